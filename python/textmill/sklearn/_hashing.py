"""Counts without a vocabulary."""

from typing import Any

import numpy as np
from sklearn.feature_extraction import text

from .. import _core
from .._keywords import to_json
from ._analysis import Analysis, analyse, engine_dtype, matrix, run, settings


class HashingVectorizer(text.HashingVectorizer, auto_wrap_output_keys=None):  # type: ignore[call-arg]
    """scikit-learn's `HashingVectorizer`, with the same parameters and results."""

    _engine: tuple[Any, Analysis, _core.Vectorizer] | None = None

    def transform(self, X: Any) -> Any:
        """The matrix of documents × hashed terms."""
        return run(self, X, self._transform, super().transform)

    def _transform(self, docs: list[Any]) -> Any:
        made_for = (settings(self), self.n_features, self.alternate_sign, self.norm)
        if self._engine is None or self._engine[0] != made_for:
            self._engine = (made_for, *self._make_engine())
        _, analysis, model = self._engine
        return matrix(model.transform(analysis.feed(self, docs), None, None)[0])

    def _make_engine(self) -> tuple[Analysis, _core.Vectorizer]:
        self._validate_ngram_range()
        analysis, dtype = analyse(self), engine_dtype(self.dtype)
        if np.dtype(self.dtype) != dtype:
            raise TypeError("the sums themselves depend on this dtype")
        keywords = analysis.keywords | {
            "n_features": self.n_features,
            "alternate_sign": bool(self.alternate_sign),
            "weight": "binary" if self.binary else "count",
            "norm": self.norm or "none",
            "dtype": "float64" if self.norm and dtype != "float32" else dtype,
        }
        model, *_ = _core.Vectorizer.fit(analysis.tokenizer, to_json(keywords), [], False, None)
        return analysis, model

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in super().__getstate__().items() if name != "_engine"}
