"""Tokens and their ids."""

from collections.abc import Iterable, Iterator
from functools import cached_property
from numbers import Integral
from typing import Literal, overload

import numpy as np
from numpy.typing import NDArray

from . import _core
from ._documents import Path


class Vocab:
    """Terms with their ids and counts: the `vocab_` of an encoder or a vectorizer.

    `vocab[token]` is the token's id, or else that of `<unk>`; where there is no `<unk>`, it raises
    `KeyError`. `vocab[[...]]` looks up several. Iterating gives the tokens in id order.
    """

    def __init__(self, model: _core.Vocab, tokenizer: _core.Tokenizer | None) -> None:
        self._model, self._tokenizer = model, tokenizer

    @classmethod
    def _of(cls, owner: _core.Model) -> "Vocab":
        model = owner.vocab()
        assert model is not None
        return cls(model, owner.tokenizer())

    def __len__(self) -> int:
        return len(self._model)

    def __iter__(self) -> Iterator[str]:
        return iter(self._model.tokens())

    def __contains__(self, token: object) -> bool:
        return isinstance(token, str) and self._model.get(token) is not None

    @overload
    def __getitem__(self, tokens: str) -> int: ...  # type: ignore[overload-overlap]
    @overload
    def __getitem__(self, tokens: Iterable[str]) -> list[int]: ...
    def __getitem__(self, tokens: str | Iterable[str]) -> int | list[int]:
        if isinstance(tokens, str):
            return self._model.id(tokens)
        if not isinstance(tokens, Iterable):
            raise TypeError("a Vocab is indexed by tokens; to_tokens goes from ids to tokens")
        return list(map(self._model.id, tokens))

    def get(self, token: str, default: int | None = None) -> int | None:
        """The token's own id, or `default`."""
        found = self._model.get(token)
        return default if found is None else found

    @overload
    def to_tokens(self, ids: int) -> str: ...
    @overload
    def to_tokens(self, ids: Iterable[int]) -> list[str]: ...
    def to_tokens(self, ids: int | Iterable[int]) -> str | list[str]:
        """The token of an id, or the tokens of several."""
        if isinstance(ids, int | Integral):
            return self._model.token(int(ids))
        return list(map(self._model.token, ids))

    @property
    def tokens(self) -> list[str]:
        """A new list of the tokens in id order."""
        return self._model.tokens()

    @property
    def special_tokens(self) -> list[str]:
        """The special tokens in id order."""
        return self._model.special_tokens()

    @cached_property
    def counts(self) -> NDArray[np.int64]:
        """How often each term occurred. The count of `<unk>` is that of all terms left out."""
        return self._model.counts()

    @cached_property
    def document_counts(self) -> NDArray[np.int64]:
        """How many documents held each term."""
        return self._model.document_counts()

    def sampling_weights(self, exponent: float = 0.75) -> NDArray[np.float64]:
        """The chance of drawing each id as a negative: count ** exponent, scaled to sum to 1."""
        return self._model.sampling_weights(exponent)

    def to_dict(self) -> dict[str, int]:
        """A new dict from token to id."""
        return dict(zip(self._model.tokens(), range(len(self)), strict=True))

    def export(
        self, path: Path, direction: Literal["token-to-id", "id-to-token"] | None = None
    ) -> None:
        """Write `.json`, or tab-separated `.txt` or `.tsv`.

        Without `direction`, JSON maps token to id, and text lists token and count.
        """
        self._model.export(path, direction)

    def save(self, path: Path) -> None:
        """Write a `.tm` file, which `textmill.load` reads."""
        self._model.save(path)

    def __repr__(self) -> str:
        first = ", ".join(map(repr, self.to_tokens(range(min(len(self), 8)))))
        return f"<Vocab of {len(self):,}: {first}{', ...' * (len(self) > 8)}>"
