"""Trains word vectors."""

import json
from typing import TYPE_CHECKING, Any, Literal

import numpy as np
from numpy.typing import NDArray

from . import _core
from ._documents import Documents, Path, as_documents, rereadable
from ._estimator import Estimator
from ._keywords import to_json
from ._summary import Summary, summarize
from ._tokenizer import Tokenizer, build
from ._vectors import Vectors, core_of

if TYPE_CHECKING:
    from typing_extensions import Self


class _Embedding(Estimator):
    method: str
    vectors_: Vectors
    losses_: list[float]
    """The mean loss of each epoch."""
    options_: dict[str, Any]
    """The options that were used, with those that were left at None filled in."""
    summary_: Summary

    def fit(self, docs: Documents, y: object = None) -> "Self":
        """Train on `docs`, which are read once. The result is `vectors_`."""
        keywords: dict[str, Any] = self._options() | {"method": self.method}
        tokenizer, initial = build(keywords.pop("tokenizer")), core_of(keywords.pop("initial"))
        model, summary = _core.Vectors.train(
            tokenizer, to_json(keywords), as_documents(docs), initial, self._resources
        )
        self.vectors_, self.losses_ = Vectors._of(model), model.losses()
        self.options_, self.summary_ = json.loads(model.keywords()), summarize(summary)
        return self

    def transform(self, docs: Documents) -> NDArray[np.float32]:
        """The mean vector of each document's words."""
        return self._fitted().document_vectors(docs, threads=self.threads, memory=self.memory)

    def fit_transform(self, docs: Documents, y: object = None) -> NDArray[np.float32]:
        """`fit`, then `transform`."""
        docs = rereadable(docs)
        return self.fit(docs).transform(docs)

    def save(self, path: Path) -> None:
        """The same as `vectors_.save`."""
        self._fitted().save(path)

    def _fitted(self) -> Vectors:
        if not hasattr(self, "vectors_"):
            raise self._not_fitted()
        return self.vectors_


class Word2Vec(_Embedding):
    """Trains word2vec with negative sampling. The same seed gives the same bytes on any threads.

    Options that are left at None are chosen for the method and the size of the corpus.

    method: `skipgram` or `cbow`.
    window: the most words on each side that count as context.
    min_count, max_features: which words get a vector. The rest are dropped.
    negative: the wrong answers that are drawn for each right one.
    sample: thin out words that make up more than this share of the corpus.
    parts: how the vocabulary is split, and so the most threads that can train.
    initial: `Vectors`, or a file of them, to start from.

    >>> Word2Vec(vector_size=8).fit(["the red fox", "the red hen"] * 50).vectors_["Fox"].shape
    (8,)
    """

    def __init__(
        self,
        *,
        tokenizer: Tokenizer | None = None,
        method: Literal["skipgram", "cbow"] = "skipgram",
        vector_size: int = 100,
        window: int | None = None,
        min_count: int = 5,
        max_features: int | None = None,
        epochs: int | None = None,
        negative: int | None = None,
        sample: float | None = None,
        learning_rate: float | None = None,
        parts: int | None = None,
        seed: int = 1,
        initial: Vectors | Path | None = None,
        threads: int | None = None,
        memory: str | int | None = None,
    ) -> None:
        self._store(locals())


class GloVe(_Embedding):
    """Trains GloVe. The same seed gives the same bytes on any threads.

    The options are those of `Word2Vec`, with `x_max`, the count from which a pair of words has its
    full weight, in place of `negative`. A word's vector is the sum of its two rows.
    """

    method = "glove"

    def __init__(
        self,
        *,
        tokenizer: Tokenizer | None = None,
        vector_size: int = 100,
        window: int | None = None,
        min_count: int = 5,
        max_features: int | None = None,
        epochs: int | None = None,
        x_max: float | None = None,
        sample: float | None = None,
        learning_rate: float | None = None,
        parts: int | None = None,
        seed: int = 1,
        initial: Vectors | Path | None = None,
        threads: int | None = None,
        memory: str | int | None = None,
    ) -> None:
        self._store(locals())
