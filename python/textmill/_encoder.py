"""Documents as sequences of ids."""

from collections.abc import Iterator, Sequence
from typing import Any, Literal

import numpy as np
from numpy.typing import DTypeLike, NDArray

from . import _core
from ._counting import Counting, Vocabulary
from ._documents import Documents, Path, as_documents
from ._keywords import to_json
from ._ragged import Ragged
from ._summary import summarize
from ._tokenizer import Tokenizer


class Encoder(Counting[_core.Encoder]):
    """Builds a vocabulary, and turns documents into sequences of ids and back.

    ngram_range, analyzer: what a term is.
    min_count, min_df, max_df, max_features: which terms are kept. The rest become `<unk>`.
    keep_counts: keep the counts of pruned terms too, for `partial_fit` and `merge`.
    order, ties: the order of the ids, after the special tokens.
    vocabulary: a fixed vocabulary, as a list, a dict or a file. It needs no `fit`, and nor does a
        tokenizer with `subwords`.
    special_tokens: by default `<pad>` and `<unk>`, with the ids 0 and 1.
    bos, eos: put `<bos>` before and `<eos>` after each sequence. Both survive a cut.
    length, padding, truncating: pad or cut each sequence, and on which side.
    flat: join all documents into one sequence.
    dtype: int32 or int64.

    >>> Encoder(length=3).fit(["red fox", "red hen"]).transform(["Red owl"]).tolist()
    [[2, 1, 0]]
    """

    _kind = _core.Encoder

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
        special_tokens: Sequence[str] | None = None,
        bos: bool = False,
        eos: bool = False,
        length: int | None = None,
        padding: Literal["left", "right"] = "right",
        truncating: Literal["left", "right"] = "right",
        flat: bool = False,
        dtype: DTypeLike = "int32",
        threads: int | None = None,
        memory: str | int | None = None,
    ) -> None:
        self._store(locals())

    def fit_transform(self, docs: Documents, y: object = None) -> Ragged | NDArray[Any]:
        """`fit` and `transform` with one reading of `docs`."""
        return _sequences(self._fit(docs, transforms=True))

    def transform(self, docs: Documents) -> Ragged | NDArray[Any]:
        """An array of documents × `length`; with `flat`, one sequence; otherwise a `Ragged`."""
        return _sequences(self._apply(docs, "transform"))

    def encode(self, docs: Documents) -> tuple[NDArray[Any], NDArray[Any], NDArray[np.bool_]]:
        """The ids, padded to `length` or else to the longest; the lengths; and the mask."""
        ids, lengths, mask = self._apply(docs, "encode")
        return ids, lengths, mask

    def one_hot(self, docs: Documents) -> NDArray[np.uint8]:
        """Documents × `length` × vocabulary, or without `length`, all tokens × vocabulary."""
        return np.asarray(self._apply(docs, "one_hot"))

    def pairs(
        self,
        docs: Documents,
        window: int = 5,
        *,
        random_window: bool = False,
        sample: float = 0.0,
        seed: int = 1,
        batch_size: int | None = None,
    ) -> NDArray[Any] | Iterator[NDArray[Any]]:
        """Skip-gram (word, target) ids as an array of pairs × 2, in the order of the text.

        With `batch_size`, an iterator of such arrays, which never holds all pairs at once.
        `vocab_.sampling_weights()` gives the chances for drawing negatives.
        """
        if batch_size is not None and batch_size < 1:
            raise ValueError("`batch_size` must be at least 1")
        pairs = self._pairs(
            docs, window=window, random_window=random_window, sample=sample, seed=seed
        )
        if batch_size is None:
            return pairs.all(self._resources).reshape(-1, 2)
        return _batches(pairs, batch_size)

    def save_pairs(
        self,
        docs: Documents,
        path: Path,
        window: int = 5,
        *,
        random_window: bool = False,
        sample: float = 0.0,
        seed: int = 1,
        exponent: float = 0.75,
    ) -> None:
        """Stream `pairs` to `.npy`, `.tsv` or `.ctf`, with the vocabulary maps and weights."""
        pairs = self._pairs(
            docs, window=window, random_window=random_window, sample=sample, seed=seed
        )
        pairs.save(path, exponent, self._resources)

    def decode(self, ids: Any, *, keep_special: bool = False) -> str | list[str]:
        """The text of one sequence, or the texts of several.

        Padding and boundary marks are left out, unless `keep_special` is set.
        """
        if not isinstance(ids, Ragged | list | tuple):
            ids = np.asarray(ids)
        if isinstance(ids, Ragged):
            values, offsets = ids.values, ids.offsets.tolist()
        elif isinstance(ids, np.ndarray) and ids.ndim == 2:
            values, offsets = ids.ravel(), [row * ids.shape[1] for row in range(len(ids) + 1)]
        elif len(ids) > 0 and np.ndim(ids[0]) == 1:
            values = np.concatenate([_integers(row) for row in ids])
            offsets = np.cumsum([0, *map(len, ids)]).tolist()
        else:
            return self._model.decode(_integers(ids), [0, len(ids)], keep_special, None)[0]
        return self._model.decode(_integers(values), offsets, keep_special, self._resources)

    def _needs_documents(self) -> bool:
        has_pieces = getattr(vars(self)["tokenizer"], "subwords", None) is not None
        return super()._needs_documents() and not has_pieces

    def _pairs(self, docs: Documents, **options: Any) -> _core.Pairs:
        pairs, summary = self._model.pairs(as_documents(docs), to_json(options), self._resources)
        self.summary_ = summarize(summary)
        return pairs

    def _apply(self, docs: Documents, method: Literal["transform", "encode", "one_hot"]) -> Any:
        result, summary = self._model.apply(as_documents(docs), method, self._resources)
        self.summary_ = summarize(summary)
        return result


def _sequences(result: Any) -> Ragged | NDArray[Any]:
    return Ragged(*result) if isinstance(result, tuple) else result


def _batches(pairs: _core.Pairs, size: int) -> Iterator[NDArray[Any]]:
    waiting, count = [], 0
    for number in range(pairs.batches()):
        waiting.append(pairs.batch(number).reshape(-1, 2))
        count += len(waiting[-1])
        if count >= size:
            joined, count = np.concatenate(waiting), count % size
            yield from joined[: len(joined) - count].reshape(-1, size, 2)
            waiting = [joined[len(joined) - count :]]
    if count:
        yield np.concatenate(waiting)


def _integers(ids: Any) -> NDArray[np.int64]:
    array = np.asarray(ids)
    if array.ndim != 1 or array.size > 0 and array.dtype.kind not in "iu":
        raise TypeError("decode takes integer ids in one or two dimensions")
    return np.ascontiguousarray(array, dtype=np.int64)
