"""Text to tokens."""

import json
from collections.abc import Collection
from functools import cached_property
from typing import TYPE_CHECKING, Any, Literal, overload

from . import _core
from ._documents import Documents, Path, as_documents
from ._estimator import Estimator
from ._keywords import to_json
from ._summary import Summary, summarize

if TYPE_CHECKING:
    from typing_extensions import Self


class Tokenizer(Estimator):
    """Splits text into tokens. Every text option lives here; other classes take `tokenizer=`.

    unit: `word` (any script), `char` (graphemes), `whitespace` or `pattern`.
    pattern: a regular expression in Rust's syntax, matched after case and accents are dealt with.
    lowercase, normalize, strip_accents: what makes two spellings one token.
    keep_punctuation: with words, also keep punctuation, symbols and emoji.
    stop_words: tokens to drop, normalised like the text.
    preset: another tool's habits.

    >>> Tokenizer().tokenize("Doesn’t «ÉTÉ» end.Start")
    ["doesn't", 'été', 'end', 'start']
    """

    summary_: Summary

    def __init__(
        self,
        *,
        unit: Literal["word", "char", "whitespace", "pattern"] = "word",
        pattern: str | None = None,
        lowercase: bool = True,
        normalize: Literal["nfc", "nfkc", "none"] | None = "nfc",
        strip_accents: bool = False,
        keep_punctuation: bool = False,
        stop_words: Collection[str] | None = None,
        preset: Literal["d2l"] | None = None,
        threads: int | None = None,
    ) -> None:
        self._store(locals())
        self.threads = threads

    @overload
    def tokenize(self, text: str, *, offsets: Literal[False] = False) -> list[str]: ...
    @overload
    def tokenize(self, text: str, *, offsets: Literal[True]) -> list[tuple[str, int, int]]: ...
    def tokenize(self, text: str, *, offsets: bool = False) -> list[Any]:
        """The tokens of one text. With `offsets`, each is `(token, start, end)` in `text`."""
        if not isinstance(text, str):
            raise TypeError(
                f"tokenize takes one str, not {type(text).__name__}; see tokenize_batch"
            )
        return self._model.tokenize_with_offsets(text) if offsets else self._model.tokenize(text)

    def tokenize_batch(self, docs: Documents) -> list[list[str]]:
        """The tokens of each document, on all cores."""
        tokens, summary = self._model.tokenize_batch(as_documents(docs), self.threads)
        self.summary_ = summarize(summary)
        return tokens

    def fit(self, docs: Documents, y: object = None) -> "Self":
        """Check the options. There is nothing to learn; this lets a `Pipeline` hold a tokenizer."""
        self._model = self._build()
        return self

    def transform(self, docs: Documents) -> list[list[str]]:
        """The same as `tokenize_batch`."""
        return self.tokenize_batch(docs)

    def fit_transform(self, docs: Documents, y: object = None) -> list[list[str]]:
        """`fit`, then `transform`."""
        return self.fit(docs).transform(docs)

    def save(self, path: Path) -> None:
        """Write a `.tm` file, which `textmill.load` reads."""
        self._model.save(path)

    @cached_property
    def _model(self) -> _core.Tokenizer:
        return self._build()

    def _build(self, preset: str | None = None) -> _core.Tokenizer:
        keywords = self.get_params()
        del keywords["threads"]
        keywords["normalize"] = keywords["normalize"] or "none"
        keywords["preset"] = preset or keywords["preset"]
        return _core.Tokenizer.create(to_json(keywords))

    @classmethod
    def _of(cls, model: _core.Tokenizer) -> "Self":
        return cls(**json.loads(model.keywords()))

    def __setattr__(self, name: str, value: object) -> None:
        if name != "summary_":
            vars(self).pop("_model", None)
        super().__setattr__(name, value)

    def __sklearn_is_fitted__(self) -> bool:
        return True


def build(tokenizer: object, preset: str | None = None) -> _core.Tokenizer:
    """An estimator's own copy of its `tokenizer`."""
    if not isinstance(tokenizer, Tokenizer | None):
        raise TypeError(
            "tokenizer takes a textmill.Tokenizer; to use a function of your own, apply it first "
            "and give the lists of tokens as the documents"
        )
    return (tokenizer or Tokenizer())._build(preset)
