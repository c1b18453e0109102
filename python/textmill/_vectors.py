"""Word vectors."""

import json
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from typing import Any, Literal, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _core
from ._documents import Documents, Path, as_documents
from ._keywords import to_json
from ._summary import Summary, summarize
from ._vocab import Vocab

Terms: TypeAlias = str | NDArray[Any] | Sequence[str | NDArray[Any]] | None
Hits: TypeAlias = list[tuple[str, float]]


class _Explanation:
    """Looks for close spellings only if the message is read, so that `except KeyError` is fast."""

    def __init__(self, model: _core.Vectors, word: str) -> None:
        self._model, self._word = model, word

    def __repr__(self) -> str:
        return self._model.explain(self._word)

    def __reduce__(self) -> tuple[type[str], tuple[str]]:
        return str, (repr(self),)


class Vectors:
    """Words and their vectors, commonest first.

    `vectors[word]` is a word's vector, and `vectors[[...]]` those of several. Trained vectors spell
    a query as their tokenizer would; imported ones take it as written. A word with no vector raises
    `KeyError`, which suggests close spellings.

    >>> vectors = Vectors(["cat", "dog", "car"], [[1, 0], [3, 4], [0, 1]])
    >>> [word for word, cosine in vectors.most_similar("cat")]
    ['dog', 'car']
    """

    summary_: Summary

    def __init__(self, keys: Iterable[str], matrix: ArrayLike) -> None:
        keys, rows = list(keys), np.ascontiguousarray(matrix, dtype=np.float32)
        if rows.ndim != 2 or len(rows) != len(keys):
            raise ValueError(f"{len(keys)} keys need as many rows, not a matrix of {rows.shape}")
        self._model = _core.Vectors.create(keys, rows.ravel())

    @classmethod
    def _of(cls, model: _core.Vectors) -> "Vectors":
        vectors = cls.__new__(cls)
        vectors._model = model
        return vectors

    @classmethod
    def load(cls, path: Path, *, limit: int | None = None) -> "Vectors":
        """Read `.tm`, word2vec, GloVe or `.vec`, also compressed, up to `limit` words."""
        model, summary = _core.Vectors.read(path, limit)
        vectors = cls._of(model)
        vectors.summary_ = summarize(summary)
        return vectors

    def save(self, path: Path) -> None:
        """Write `.tm`, `.vec` or `.txt`, `.glove`, `.bin`, or `.tsv` for TensorBoard."""
        self._model.write(path)

    @cached_property
    def matrix(self) -> NDArray[np.float32]:
        """All vectors, read-only, in the order of `vocab`."""
        return self._model.matrix()

    @cached_property
    def vocab(self) -> Vocab:
        """The keys, and for trained vectors their counts."""
        return Vocab._of(self._model)

    @property
    def vector_size(self) -> int:
        """The number of values in each vector."""
        return int(self.matrix.shape[1])

    def __len__(self) -> int:
        return len(self.matrix)

    def __iter__(self) -> Iterator[str]:
        return iter(self.vocab)

    def __contains__(self, word: object) -> bool:
        return isinstance(word, str) and self._model.find(word) is not None

    def __getitem__(self, words: str | Iterable[str]) -> NDArray[np.float32]:
        rows = self._row(words) if isinstance(words, str) else list(map(self._row, words))
        return self.matrix.take(rows, axis=0)

    def similarity(self, a: str, b: str) -> float:
        """The cosine of two words' vectors."""
        return self._model.similarity(a, b)

    def doesnt_match(self, words: Iterable[str]) -> str:
        """The odd one out: the word that is least like the mean of all."""
        return self._model.doesnt_match(list(words))

    def most_similar(
        self,
        positive: Terms = None,
        negative: Terms = None,
        topn: int = 10,
        *,
        method: Literal["add", "mul"] = "add",
        restrict_vocab: int | None = None,
    ) -> Hits:
        """The exact `topn` nearest words with their scores, by 3CosAdd or 3CosMul.

        `positive` and `negative` are words or vectors. The words are left out of the answer.
        """
        options = {"topn": topn, "method": method, "restrict_vocab": restrict_vocab}
        queries = [(_terms(positive), _terms(negative))]
        return self._model.most_similar(queries, to_json(options), None)[0]

    def most_similar_batch(
        self,
        positive: Iterable[Terms],
        negative: Iterable[Terms] | None = None,
        topn: int = 10,
        *,
        method: Literal["add", "mul"] = "add",
        restrict_vocab: int | None = None,
        threads: int | None = None,
    ) -> list[Hits]:
        """`most_similar` for each item of `positive`, with the matching item of `negative`."""
        if isinstance(positive, str):
            raise TypeError("the queries are a lone str; give a list, or call most_similar")
        positives = list(map(_terms, positive))
        negatives = [[]] * len(positives) if negative is None else map(_terms, negative)
        options = {"topn": topn, "method": method, "restrict_vocab": restrict_vocab}
        queries = list(zip(positives, negatives, strict=True))
        return self._model.most_similar(queries, to_json(options), (threads, None))

    def document_vectors(
        self,
        docs: Documents,
        weight: Literal["mean", "idf"] = "mean",
        *,
        threads: int | None = None,
        memory: str | int | None = None,
    ) -> NDArray[np.float32]:
        """The average vector of each document's known words; zeros where it has none."""
        rows, summary = self._model.document_vectors(as_documents(docs), weight, (threads, memory))
        self.summary_ = summarize(summary)
        return rows

    def matrix_for(
        self, vocab: Vocab, *, seed: int = 1
    ) -> tuple[NDArray[np.float32], NDArray[np.bool_]]:
        """An embedding matrix for the ids of an encoder's `vocab_`, and which were found.

        A token takes the vector of the same key, or else of the commonest key that normalises to
        it. `<pad>` gets zeros, and any other token a seeded random row at the vectors' scale.
        """
        if not isinstance(vocab, Vocab):
            raise TypeError("matrix_for takes a Vocab, such as encoder.vocab_")
        return self._model.matrix_for(vocab._model, vocab._tokenizer, seed)

    def evaluate(
        self, path: Path, *, method: Literal["add", "mul"] = "add", restrict_vocab: int = 300_000
    ) -> dict[str, Any]:
        """The `score` and `coverage` on a file of analogies or of rated word pairs."""
        return dict(json.loads(self._model.evaluate(path, method, restrict_vocab)))

    def _row(self, word: str) -> int:
        row = self._model.find(word)
        if row is None:
            raise KeyError(_Explanation(self._model, word))
        return row

    def __reduce__(self) -> tuple[Any, tuple[_core.Vectors]]:
        return self._of, (self._model,)

    def __repr__(self) -> str:
        return f"<Vectors of {len(self):,} words and {self.vector_size} values>"


def core_of(vectors: Vectors | Path | None) -> _core.Vectors | None:
    """The model of an option that takes vectors or their file."""
    if vectors is None:
        return None
    return (vectors if isinstance(vectors, Vectors) else Vectors.load(vectors))._model


def _terms(terms: Any) -> list[str | NDArray[np.float32]]:
    if terms is None:
        return []
    if (
        isinstance(terms, str)
        or len(terms) > 0
        and not isinstance(terms[0], str)
        and np.ndim(terms[0]) == 0
    ):
        terms = [terms]
    return [it if isinstance(it, str) else np.asarray(it, dtype=np.float32) for it in terms]
