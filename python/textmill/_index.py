"""Finds documents."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, Literal, TypeAlias

import numpy as np
from numpy.typing import NDArray

from . import _core
from ._documents import Documents, Path, as_documents
from ._learned import Learned, count
from ._summary import summarize
from ._tokenizer import Tokenizer
from ._vectors import Vectors

if TYPE_CHECKING:
    from typing_extensions import Self

Hits: TypeAlias = list[tuple[int, float]]


class Index(Learned[_core.Index]):
    """Finds the documents that best match a query, exactly.

    Hits are `(row, score)`, best first, with rows from 0. A document that shares no term with the
    query is no hit.

    method: `bm25` (Lucene's), `tfidf` (cosine) or `vectors` (the cosine of averaged word vectors).
    ngram_range, analyzer: what a term is, as in `Vectorizer`.
    k1, b: BM25's constants.
    vectors: `Vectors`, or a file of them. They imply the method `vectors`.

    >>> [row for row, score in Index().fit(["red fox", "old owl", "red hen"]).search("Red hen")]
    [2, 0]
    """

    def __init__(
        self,
        *,
        tokenizer: Tokenizer | None = None,
        method: Literal["bm25", "tfidf", "vectors"] = "bm25",
        ngram_range: tuple[int, int] = (1, 1),
        analyzer: Literal["word", "char", "char_wb"] = "word",
        k1: float = 1.5,
        b: float = 0.75,
        vectors: Vectors | Path | None = None,
        threads: int | None = None,
        memory: str | int | None = None,
    ) -> None:
        self._store(locals())

    def fit(self, docs: Documents, y: object = None) -> "Self":
        """Index `docs`, which are read once. `y` is ignored."""
        tokenizer, keywords, vectors = self._arguments("vectors")
        model, summary = _core.Index.fit(
            tokenizer, keywords, as_documents(docs), vectors, self._resources
        )
        self._adopt(model)
        self.summary_ = summarize(summary)
        return self

    def search(
        self, query: str | Sequence[str], topn: int = 10, *, min_score: float | None = None
    ) -> Hits:
        """The best documents for one query: a text, or a list of ready tokens."""
        return self.search_batch([query], topn, min_score=min_score)[0]

    def search_batch(
        self, queries: Documents, topn: int = 10, *, min_score: float | None = None
    ) -> list[Hits]:
        """`search` for many queries, on all cores."""
        found, summary = self._model.search(
            as_documents(queries), count(topn), min_score, self._resources
        )
        self.summary_ = summarize(summary)
        return found

    def scores(self, query: str | Sequence[str]) -> NDArray[np.float32]:
        """Every document's score for one query."""
        return self._model.scores([query])

    def nearest(self, topn: int = 10, *, min_score: float | None = None) -> list[Hits]:
        """Each document's nearest others. The score is a cosine, so a copy has 1."""
        return self._model.search(None, count(topn), min_score, self._resources)[0]

    @property
    def openings_(self) -> list[str]:
        """The first words of each document."""
        if "_openings" not in vars(self):
            self._openings = self._model.openings()
        return self._openings

    def _keywords(self) -> dict[str, Any]:
        keywords = super()._keywords()
        is_implied = keywords["vectors"] is not None and keywords["method"] == "bm25"
        return keywords | {"method": "vectors"} if is_implied else keywords

    def _adopt(self, model: _core.Index) -> None:
        vars(self).pop("_openings", None)
        super()._adopt(model)

    @classmethod
    def _of(cls, model: _core.Index) -> "Self":
        index, vectors = super()._of(model), model.vectors()
        if vectors is not None:
            index.set_params(tokenizer=None, vectors=Vectors._of(vectors))
        return index
