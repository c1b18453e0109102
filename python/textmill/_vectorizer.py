"""Documents as rows of a sparse matrix."""

from functools import cached_property
from typing import Any, Literal

import numpy as np
from numpy.typing import DTypeLike, NDArray
from scipy.sparse import csr_matrix

from . import _core
from ._counting import Counting, Vocabulary
from ._documents import Documents, as_documents
from ._sparse import csr
from ._summary import summarize
from ._tokenizer import Tokenizer


class Vectorizer(Counting[_core.Vectorizer]):
    """Turns documents into a sparse matrix of counts, TF-IDF or BM25.

    By default a term that is in df of N documents, and tf times in this one, has the weight
    `tf * (1 + ln((N + 1) / (df + 1)))`, and each row is then scaled to length 1.

    ngram_range, analyzer: what a term is.
    min_count, min_df, max_df, max_features: which terms get a column.
    keep_counts: keep the counts of pruned terms too, for `partial_fit` and `merge`.
    order, ties: the order of the columns.
    vocabulary: fixed columns, as a list, a dict or a file.
    n_features, alternate_sign: hash terms into columns, with no vocabulary.
    weight: `count`, `binary`, `tfidf` or `bm25`.
    tf: `raw`, `length` (tf / terms in the document), `log` (1 + ln tf) or `binary`.
    idf: `smooth` as above, `textbook` (ln(N / df)) or `unsmoothed` (1 + ln(N / df)).
    norm: `l1`, `l2` or None. `auto` is `l2` for tfidf, and else None.
    k1, b: BM25's constants.
    dtype: by default int64 for whole numbers, and else float64.

    >>> Vectorizer(weight="count").fit_transform(["red fox", "red red"]).toarray().tolist()
    [[1, 1], [2, 0]]
    """

    _kind = _core.Vectorizer

    def __init__(
        self,
        *,
        tokenizer: Tokenizer | None = None,
        preset: Literal["d2l"] | None = None,
        ngram_range: tuple[int, int] = (1, 1),
        analyzer: Literal["word", "char", "char_wb"] = "word",
        min_count: int = 1,
        min_df: float = 1,
        max_df: float = 1.0,
        max_features: int | None = None,
        order: Literal["count", "first", "bytes"] = "count",
        ties: Literal["bytes", "first"] | None = None,
        vocabulary: Vocabulary | None = None,
        keep_counts: bool = False,
        n_features: int | None = None,
        alternate_sign: bool = False,
        weight: Literal["count", "binary", "tfidf", "bm25"] = "tfidf",
        tf: Literal["raw", "length", "log", "binary"] = "raw",
        idf: Literal["smooth", "textbook", "unsmoothed"] = "smooth",
        norm: Literal["auto", "l1", "l2", "none"] | None = "auto",
        k1: float = 1.5,
        b: float = 0.75,
        dtype: DTypeLike | None = None,
        threads: int | None = None,
        memory: str | int | None = None,
    ) -> None:
        self._store(locals())

    def fit_transform(self, docs: Documents, y: object = None) -> "csr_matrix[Any]":
        """`fit` and `transform` with one reading of `docs`."""
        return _matrix(self._fit(docs, transforms=True))

    def transform(self, docs: Documents) -> "csr_matrix[Any]":
        """A row for each document. Unknown terms have no column."""
        parts, summary = self._model.transform(as_documents(docs), None, self._resources)
        self.summary_ = summarize(summary)
        return _matrix(parts)

    def get_feature_names_out(self, input_features: object = None) -> NDArray[np.object_]:
        """The term of each column."""
        vocab = self._model.vocab()
        if vocab is None:
            raise ValueError("with `n_features`, terms are hashed and columns have no names")
        return np.array(vocab.tokens(), dtype=object)

    @cached_property
    def idf_(self) -> NDArray[np.float64]:
        """Each column's inverse document frequency, for TF-IDF and BM25. It is read-only."""
        idf = self._model.idf()
        if idf is None:
            raise AttributeError("only the weights tfidf and bm25 have an idf_")
        idf.flags.writeable = False
        return idf

    def _keywords(self) -> dict[str, Any]:
        keywords = super()._keywords()
        return keywords | {"norm": keywords["norm"] or "none"}

    def _needs_documents(self) -> bool:
        given = vars(self)
        has_columns = given["vocabulary"] is not None or given["n_features"] is not None
        learns_phrases = getattr(given["tokenizer"], "phrases", False) is True
        return not has_columns or learns_phrases or given["weight"] in ("tfidf", "bm25")


def _matrix(parts: Any) -> "csr_matrix[Any]":
    matrix: csr_matrix[Any] = csr(csr_matrix, parts)
    return matrix
