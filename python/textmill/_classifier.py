"""Tells the class of a document."""

import json
from collections.abc import Iterable, Sequence
from copy import copy
from typing import TYPE_CHECKING, Any, Literal, TypeAlias

import numpy as np
from numpy.typing import NDArray

from . import _core
from ._documents import Documents, Path, Reader, as_documents, as_labels
from ._learned import Learned, count
from ._summary import summarize
from ._tokenizer import Tokenizer
from ._vectors import Vectors

if TYPE_CHECKING:
    from typing_extensions import Self

Label: TypeAlias = bool | int | float | str
Labels: TypeAlias = Iterable[Label | None] | str | int | None


class Classifier(Learned[_core.Classifier]):
    """Learns to label documents. The same seed gives the same bytes on any threads.

    Options that are left at None are chosen for the method and the corpus.

    method: `linear` (a support vector machine with calibrated probabilities), `naive-bayes`
        (multinomial) or `embedding` (averaged term vectors and a softmax).
    ngram_range, analyzer, min_df, max_features: the terms, as in `Vectorizer`.
    keep_counts: for `naive-bayes`, keep the counts of pruned terms, for `partial_fit` and `merge`.
    class_weight: `balanced` makes all classes count the same, however few rows they have.
    cost: for `linear`, the cost of a mistake in training, which scikit-learn calls `C`.
    weight, alpha: for `naive-bayes`, the terms' values and what is added to each count.
    vector_size, hidden_size, epochs, learning_rate: for `embedding`.
    initial: for `embedding`, `Vectors` or a file of them to start from.
    folds: one of this many parts is held out for `held_out_`, and of a small corpus each in turn.

    >>> texts = ["a fine film", "fine acting", "a dull film", "dull acting"]
    >>> Classifier().fit(texts, [1, 1, 0, 0]).predict(["Fine!", "So dull."]).tolist()
    [1, 0]
    """

    classes_: NDArray[Any]
    """The labels in order, with the type that they came in."""
    held_out_: dict[str, float] | None
    """`accuracy` and `macro_f1` on the held-out `documents`, or None if there were none."""
    options_: dict[str, Any]
    """The options that were used, with those that were left at None filled in."""

    def __init__(
        self,
        *,
        tokenizer: Tokenizer | None = None,
        method: Literal["linear", "naive-bayes", "embedding"] = "linear",
        ngram_range: tuple[int, int] | None = None,
        analyzer: Literal["word", "char", "char_wb"] = "word",
        min_df: float | None = None,
        max_features: int | None = None,
        keep_counts: bool = False,
        class_weight: Literal["balanced"] | None = None,
        cost: float | None = None,
        weight: Literal["count", "binary", "tfidf"] | None = None,
        alpha: float | None = None,
        vector_size: int | None = None,
        hidden_size: int | None = None,
        epochs: int | None = None,
        learning_rate: float | None = None,
        initial: Vectors | Path | None = None,
        folds: int = 5,
        seed: int = 1,
        threads: int | None = None,
        memory: str | int | None = None,
    ) -> None:
        self._store(locals())

    def fit(self, docs: Documents, y: Labels = None) -> "Self":
        """Learn from `docs`, which are read once, and their labels `y`.

        A document whose label is None, NaN or blank is left out. For `textmill.read(...)`, `y` may
        name the labels' column, or be None for folder names and `__label__` words.
        """
        tokenizer, keywords, initial = self._arguments("initial")
        model, summary = _core.Classifier.fit(
            tokenizer, keywords, as_documents(docs), _labels(docs, y), initial, self._resources
        )
        self._adopt(model)
        self.summary_ = summarize(summary)
        return self

    def partial_fit(
        self, docs: Documents, y: Labels = None, classes: object = None, *, keep_ids: bool = False
    ) -> "Self":
        """For `naive-bayes`, learn from more documents. The result equals one `fit` on all of them.

        New labels may come at any time, so scikit-learn's `classes` is ignored. With `keep_ids`,
        the terms so far keep their ids.
        """
        labels = _labels(docs, y)
        if "_model" in vars(self):
            model, summary = self._model.fit_more(
                as_documents(docs), labels, keep_ids, self._resources
            )
        else:
            first = copy(self).set_params(keep_counts=True, folds=0)
            tokenizer, keywords, _ = first._arguments("initial")
            if not tokenizer.is_fitted():
                raise ValueError("`phrases` cannot be learned in parts; give a list of them")
            model, summary = _core.Classifier.fit(
                tokenizer, keywords, as_documents(docs), labels, None, self._resources
            )
        self._adopt(model)
        self.summary_ = summarize(summary)
        return self

    def predict(self, docs: Documents) -> NDArray[Any]:
        """The likeliest label of each document."""
        places, summary = self._model.predict(as_documents(docs), self._resources)
        self.summary_ = summarize(summary)
        return self.classes_[places]

    def predict_proba(self, docs: Documents) -> NDArray[np.float64]:
        """For each document, the probability of each of `classes_`."""
        chances, summary = self._model.probabilities(as_documents(docs), self._resources)
        self.summary_ = summarize(summary)
        return chances.reshape(-1, len(self.classes_))

    def predict_top(self, docs: Documents, topn: int = 3) -> list[list[tuple[Label, float]]]:
        """For each document, its likeliest labels with their probabilities."""
        found, summary = self._model.predict_top(
            as_documents(docs), count(topn), self.classes_.tolist(), self._resources
        )
        self.summary_ = summarize(summary)
        return found

    def evaluate(self, docs: Documents, y: Labels = None) -> dict[str, Any]:
        """`accuracy`, `macro_f1`, the scores of the `classes`, and the `confusion` matrix, which
        has a row for each true class. Labels are given as to `fit`."""
        text, summary = self._model.evaluate(as_documents(docs), _labels(docs, y), self._resources)
        self.summary_ = summarize(summary)
        return dict(json.loads(text))

    def score(self, docs: Documents, y: Labels = None) -> float:
        """The accuracy."""
        return float(self.evaluate(docs, y)["accuracy"])

    def top_terms(self, label: Label, topn: int = 10) -> list[tuple[str, float]]:
        """The terms that weigh most for a class, with their weights."""
        return self._model.top_terms(label, count(topn))

    def explain(
        self, text: str | Sequence[str], topn: int = 10, *, label: Label | None = None
    ) -> list[tuple[str, float]]:
        """The terms of one document that weigh most for its predicted class, or for `label`.

        A weight is what the term adds to that class's score, less the mean for the other classes.
        """
        return self._model.explain([text], label, count(topn))[0]

    def _adopt(self, model: _core.Classifier) -> None:
        super()._adopt(model)
        self.classes_ = np.array(json.loads(model.classes()))
        self.held_out_, self.options_ = json.loads(model.held_out()), json.loads(model.keywords())

    def __sklearn_tags__(self) -> Any:
        from sklearn.utils import ClassifierTags

        tags = super().__sklearn_tags__()
        tags.estimator_type, tags.target_tags.required = "classifier", True
        tags.classifier_tags, tags.transformer_tags = ClassifierTags(), None
        return tags


def _labels(docs: Documents, y: Labels) -> list[Any] | str | None:
    if not isinstance(y, str | int | None):
        return as_labels(y)
    if not isinstance(docs, Reader):
        raise TypeError("y takes a label for each document; only textmill.read(...) can find them")
    return None if y is None else str(y)
