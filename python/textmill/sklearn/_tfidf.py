"""TF-IDF from text, and from counts."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.feature_extraction import text
from sklearn.utils.validation import check_is_fitted, validate_data

from .. import _core
from .._keywords import to_json
from ._analysis import run, sparse_kind
from ._count import CountVectorizer


class TfidfTransformer(text.TfidfTransformer, auto_wrap_output_keys=None):  # type: ignore[call-arg]
    """scikit-learn's `TfidfTransformer`, with the same parameters and results."""

    def transform(self, X: Any, copy: bool = True) -> Any:
        """The TF-IDF of a matrix of counts."""
        check_is_fitted(self)
        floats = [np.float64, np.float32]
        X = validate_data(self, X, accept_sparse="csr", dtype=floats, copy=copy, reset=False)
        X = sparse_kind()(X)
        idf = _idf(self)
        if X.data.min(initial=1) <= 0 or idf is not None and not np.isfinite(idf).all():
            return super().transform(X, copy=False)
        data = np.ascontiguousarray(X.data, dtype=np.float64)
        indices = np.ascontiguousarray(X.indices, dtype=np.int32).view(np.uint32)
        keywords = to_json(_weighting(self, binary=False))
        _core.weigh(keywords, idf, X.indptr.astype(np.uintp), indices, data)
        if data is not X.data:
            X.data[:] = data
        return X


class TfidfVectorizer(CountVectorizer, text.TfidfVectorizer):
    """scikit-learn's `TfidfVectorizer`, with the same parameters and results."""

    _widened: tuple[Any, Any] = (None, None)

    def fit(self, raw_documents: Any, y: object = None) -> Any:
        """Learn the vocabulary and the idf."""
        run(
            self,
            raw_documents,
            lambda docs: self._fit(docs, False),
            super(CountVectorizer, self).fit,
        )
        return self

    def _start_fit(self) -> dict[str, Any]:
        self._validate_params()
        if self.dtype not in (np.float32, np.float64, np.int64, np.int32):
            raise TypeError("the counts themselves depend on this dtype")
        self._check_params()
        weighting = _weighting(self, self.binary) | {"dtype": self._engine_dtype()}
        if self.use_idf:
            weighting |= {"weight": "tfidf", "idf": "smooth" if self.smooth_idf else "unsmoothed"}
        return weighting

    def _finish_fit(self, model: _core.Vectorizer) -> None:
        names = ("norm", "use_idf", "smooth_idf", "sublinear_tf")
        self._tfidf = TfidfTransformer(**{name: getattr(self, name) for name in names})
        self._tfidf.n_features_in_ = len(self._vocab or ())
        if (idf := model.idf()) is not None:
            if self.vocabulary is not None:
                idf[idf == 0] = np.inf  # Without smoothing, scikit-learn divides by a df of 0.
            self._tfidf.idf_ = idf.astype(self._engine_dtype(), copy=False)

    def _fitted_weighting(self) -> tuple[dict[str, Any], NDArray[np.float64] | None]:
        if "_tfidf" not in vars(self) or self.dtype not in (
            np.float64,
            np.float32,
            np.int64,
            np.int32,
        ):
            raise TypeError("scikit-learn has the error or the rule for this")
        idf = getattr(self._tfidf, "idf_", None)
        if self._widened[0] is not idf:
            self._widened = idf, _idf(self._tfidf)
        return _weighting(self._tfidf, self.binary), self._widened[1]

    def _engine_dtype(self) -> str:
        return "float32" if self.dtype == np.float32 else "float64"

    def _cast(self, counts: Any) -> Any:
        return counts


def _weighting(params: Any, binary: bool) -> dict[str, Any]:
    tf = "binary" if binary else "log" if params.sublinear_tf else "raw"
    return {"weight": "count", "tf": tf, "norm": params.norm or "none"}


def _idf(transformer: Any) -> NDArray[np.float64] | None:
    """No copy is made of a float64 array, so changes to it take effect as in scikit-learn."""
    idf = getattr(transformer, "idf_", None)
    return None if idf is None else np.ascontiguousarray(idf, dtype=np.float64)
