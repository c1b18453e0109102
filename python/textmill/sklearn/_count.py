"""Counts over a vocabulary."""

from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from sklearn.feature_extraction import text

from .. import _core
from .._keywords import to_json
from ._analysis import Analysis, analyse, engine_dtype, matrix, run, settings
from ._vocabulary import WatchedDict, checked_terms, version


class _Engine(NamedTuple):
    made_for: tuple[Any, ...]
    analysis: Analysis
    model: _core.Vectorizer


class CountVectorizer(text.CountVectorizer):
    """scikit-learn's `CountVectorizer`, with the same parameters and results."""

    _engine: _Engine | None = None
    _vocab: _core.Vocab | None = None

    @cached_property
    def vocabulary_(self) -> dict[str, int]:
        """A dict from term to column, which is built when it is first asked for."""
        if self._vocab is None:
            raise AttributeError(f"{type(self).__name__!r} object has no attribute 'vocabulary_'")
        vocabulary = WatchedDict(zip(self._vocab.tokens(), range(len(self._vocab)), strict=True))
        vocabulary.is_learned = True
        return vocabulary

    def fit(self, raw_documents: Any, y: object = None) -> Any:
        """Learn the vocabulary."""
        if type(self).fit_transform is not CountVectorizer.fit_transform:
            return super().fit(raw_documents, y)  # A subclass may count on being called.
        run(self, raw_documents, lambda docs: self._fit(docs, False), super().fit_transform)
        return self

    def fit_transform(self, raw_documents: Any, y: object = None) -> Any:
        """Learn the vocabulary, and return the matrix of documents × terms."""
        return run(self, raw_documents, lambda docs: self._fit(docs, True), super().fit_transform)

    def transform(self, raw_documents: Any) -> Any:
        """The matrix of documents × terms."""
        return run(self, raw_documents, self._transform, super().transform)

    def get_feature_names_out(self, input_features: object = None) -> Any:
        """The term of each column."""
        if self._vocab is None or self._foreign_vocabulary() is not None:
            return super().get_feature_names_out(input_features)
        return np.array(self._vocab.tokens(), dtype=object)

    def _fit(self, docs: list[Any], transforms: bool) -> Any:
        weighting = self._start_fit()
        if self.vocabulary is None:
            self._validate_ngram_range()
            self._warn_for_unused_params()
            self._validate_vocabulary()
            columns = {name: getattr(self, name) for name in ("min_df", "max_df", "max_features")}
            columns["order"] = "bytes"
        else:
            text.CountVectorizer.fit_transform(self, [])  # Checks it, and sets vocabulary_.
            columns = {"vocabulary": checked_terms(self.vocabulary_)}
        analysis = analyse(self)
        keywords = to_json(analysis.keywords | columns | weighting)
        model, parts, _ = _core.Vectorizer.fit(
            analysis.tokenizer, keywords, analysis.feed(self, docs), transforms, None
        )
        self._vocab, self._engine = model.vocab(), None
        if self.vocabulary is None:
            self.__dict__.pop("vocabulary_", None)
        self._finish_fit(model)
        return parts and self._cast(matrix(parts))

    def _transform(self, docs: list[Any]) -> Any:
        weighting, idf = self._fitted_weighting()
        if self._vocab is None:
            self._check_vocabulary()
        foreign = self._foreign_vocabulary()
        made_for = (settings(self), weighting, version(foreign))
        engine = self._engine
        if engine is None or engine.made_for != made_for:
            engine = self._engine = self._make_engine(made_for, weighting, foreign)
        parts, _ = engine.model.transform(engine.analysis.feed(self, docs), idf, None)
        return self._cast(matrix(parts))

    def _make_engine(self, made_for: Any, weighting: dict[str, Any], foreign: Any) -> _Engine:
        analysis = analyse(self)
        keywords = analysis.keywords | {"dtype": self._engine_dtype()} | weighting
        if foreign is None and self._vocab is not None:
            model = _core.Vectorizer.with_vocab(analysis.tokenizer, to_json(keywords), self._vocab)
        else:
            keywords["vocabulary"] = checked_terms(foreign)
            model, *_ = _core.Vectorizer.fit(analysis.tokenizer, to_json(keywords), [], False, None)
        return _Engine(made_for, analysis, model)

    def _foreign_vocabulary(self) -> Any:
        """`vocabulary_` where it was given, assigned or changed, and else None."""
        vocabulary = vars(self).get("vocabulary_")
        if isinstance(vocabulary, WatchedDict) and vocabulary.is_learned and not vocabulary.edits:
            return None
        return vocabulary

    def _validate_vocabulary(self) -> None:
        super()._validate_vocabulary()
        if self.fixed_vocabulary_:
            self.vocabulary_ = WatchedDict(self.vocabulary_)

    def _start_fit(self) -> dict[str, Any]:
        """Checks the parameters, and returns the engine's weighting."""
        self._validate_params()
        return self._fitted_weighting()[0] | {"dtype": self._engine_dtype()}

    def _finish_fit(self, model: _core.Vectorizer) -> None:
        pass

    def _fitted_weighting(self) -> tuple[dict[str, Any], NDArray[np.float64] | None]:
        return {"weight": "binary" if self.binary else "count"}, None

    def _engine_dtype(self) -> str:
        return engine_dtype(self.dtype)

    def _cast(self, counts: Any) -> Any:
        return (
            counts
            if self.dtype is None or counts.dtype == self.dtype
            else counts.astype(self.dtype)
        )

    def __getstate__(self) -> dict[str, Any]:
        derived = ["_engine", "_widened", *["vocabulary_"] * (self._foreign_vocabulary() is None)]
        return {name: it for name, it in super().__getstate__().items() if name not in derived}

    def __setstate__(self, state: dict[str, Any]) -> None:
        super().__setstate__(state)
        if "vocabulary_" in state:
            self.vocabulary_ = WatchedDict(state["vocabulary_"])
