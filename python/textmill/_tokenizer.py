"""Text to tokens."""

import json
import os
from collections.abc import Collection, Mapping, Sequence, Set
from functools import cache, cached_property
from typing import TYPE_CHECKING, Any, Literal, overload

from . import _core
from ._documents import Documents, Path, as_documents
from ._estimator import Estimator, NotFittedError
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
    subwords: a `tokenizer.json` or BERT `vocab.txt`, which brings its own normalisation and ids;
        the result of `train_subwords`; or a list or file of pieces, matched longest first.
    preset: another tool's habits.
    strip_html, strip_ruby: remove the markup of web pages, and of Japanese novels.
    replace: regular expressions and their new texts, applied in order.
    urls, emails, numbers: `keep`, `drop`, or a placeholder such as `N`.
    sentences: give a row for each sentence; `summary_.row_documents` has their documents.
    language: an ISO 639-1 code, which selects the segmenter, stop list, stemmer and lemmas.
    stop_words: `True` for the language's, or a list or file, normalised like the text.
    stem: Snowball stems.
    lemmatize: `True` for English or Japanese, or a mapping or file from forms to lemmas.
    dictionary: a compiled MeCab folder and user dictionaries; for Chinese, jieba's user files.
    user_words: more words for Japanese or Chinese.
    keep_pos, drop_pos: Japanese parts of speech, such as `名詞` or `名詞,固有名詞`.
    phrases: `True` to learn collocations in `fit`, or a list or file of them.
    phrase_scoring, phrase_threshold, phrase_min_count, phrase_passes: how they are learned.

    >>> Tokenizer().tokenize("Doesn’t «ÉTÉ» end.Start")
    ["doesn't", 'été', 'end', 'start']
    """

    summary_: Summary
    phrases: Any
    subwords: Any

    def __init__(
        self,
        *,
        unit: Literal["word", "char", "whitespace", "pattern"] = "word",
        pattern: str | None = None,
        lowercase: bool = True,
        normalize: Literal["nfc", "nfkc", "none"] | None = "nfc",
        strip_accents: bool = False,
        keep_punctuation: bool = False,
        subwords: "Path | Collection[str] | Tokenizer | _core.Subwords | None" = None,
        preset: Literal["d2l"] | None = None,
        strip_html: bool = False,
        strip_ruby: bool = False,
        replace: Mapping[str, str] | Sequence[tuple[str, str]] = (),
        urls: str = "keep",
        emails: str = "keep",
        numbers: str = "keep",
        sentences: bool = False,
        language: str | None = None,
        stop_words: bool | Collection[str] | Path | None = None,
        stem: bool = False,
        lemmatize: bool | Mapping[str, str] | Path = False,
        dictionary: Path | Sequence[Path] = (),
        user_words: Collection[str] | None = None,
        keep_pos: str | Collection[str] = (),
        drop_pos: str | Collection[str] = (),
        phrases: bool | Collection[str | Sequence[str]] | Path = False,
        phrase_scoring: Literal["count", "npmi"] = "count",
        phrase_threshold: float | None = None,
        phrase_min_count: int = 5,
        phrase_passes: int = 1,
        threads: int | None = None,
        memory: str | int | None = None,
    ) -> None:
        self._store(locals())

    @overload
    def tokenize(
        self, text: str, *, offsets: Literal[False] = False, features: Literal[False] = False
    ) -> list[str]: ...
    @overload
    def tokenize(
        self, text: str, *, offsets: Literal[True], features: Literal[False] = False
    ) -> list[tuple[str, int, int]]: ...
    @overload
    def tokenize(
        self, text: str, *, offsets: bool = False, features: Literal[True]
    ) -> list[tuple[Any, ...]]: ...
    def tokenize(self, text: str, *, offsets: bool = False, features: bool = False) -> list[Any]:
        """The tokens of one text.

        With `offsets`, each is `(token, start, end)` in `text`. With `features`, each tuple ends
        in the list of what the Japanese dictionary says of the token.
        """
        if not isinstance(text, str):
            raise TypeError(
                f"tokenize takes one str, not {type(text).__name__}; see tokenize_batch"
            )
        if not (offsets or features):
            return self._fitted.tokenize(text, (self.threads, None))
        tokens = self._fitted.locate(text, features)
        return [it[: 3 if offsets else 1] + it[3:] * features for it in tokens]

    def tokenize_batch(self, docs: Documents) -> list[list[str]]:
        """The tokens of each document, on all cores."""
        tokens, summary = self._fitted.tokenize_batch(as_documents(docs), self._resources)
        self.summary_ = summarize(summary)
        return tokens

    def clean(self, text: str) -> str:
        """The text without markup and with its replacements, before it is folded and split."""
        return self._model.clean(text)

    def fit(self, docs: Documents, y: object = None) -> "Self":
        """Learn the phrases if `phrases=True`, and otherwise only check the options."""
        model = self._build()
        if not model.is_fitted():
            model, summary = model.fit(as_documents(docs), self._resources)
            self.summary_ = summarize(summary)
        self._model = model
        return self

    def transform(self, docs: Documents) -> list[list[str]]:
        """The same as `tokenize_batch`."""
        return self.tokenize_batch(docs)

    def fit_transform(self, docs: Documents, y: object = None) -> list[list[str]]:
        """`fit`, then `transform`."""
        tokens, summary, self._model = self._build().fit_transform(
            as_documents(docs), self._resources
        )
        self.summary_ = summarize(summary)
        return tokens

    @property
    def phrases_(self) -> list[tuple[str, ...]]:
        """Each phrase's words, best first within each pass. `phrases=` takes this list."""
        return [tuple(words) for words in json.loads(self._fitted.keywords())["phrases"] or []]

    def save(self, path: Path) -> None:
        """Write a `.tm` file, which `textmill.load` reads, or a subword model as `.json`."""
        if self._subwords is not None and os.fspath(path).lower().endswith(".json"):
            self._subwords.save(path)
        else:
            self._fitted.save(path)

    @cached_property
    def _subwords(self) -> _core.Subwords | None:
        """The file is read once, however many estimators take this tokenizer."""
        given = self.subwords
        if isinstance(given, _core.Subwords | None):
            return given
        if isinstance(given, str | os.PathLike):
            return _core.Subwords.read(given)
        if isinstance(given, Tokenizer):
            return given._subwords
        if not isinstance(given, Collection) or not all(isinstance(it, str) for it in given):
            raise TypeError("subwords takes the path of a file, or a list of str")
        return _core.Subwords(sorted(given) if isinstance(given, Set) else list(given))

    @cached_property
    def _model(self) -> _core.Tokenizer:
        return self._build()

    @property
    def _fitted(self) -> _core.Tokenizer:
        if self.phrases is True and not self._model.is_fitted():
            raise NotFittedError("this Tokenizer has not yet learned its phrases; call fit first")
        return self._model

    def _build(self, preset: str | None = None) -> _core.Tokenizer:
        keywords = self._options()
        del keywords["subwords"]
        keywords["normalize"] = keywords["normalize"] or "none"
        keywords["preset"] = preset or keywords["preset"]
        if isinstance(keywords["replace"], Mapping):
            keywords["replace"] = list(keywords["replace"].items())
        for name in ["dictionary", "keep_pos", "drop_pos"]:
            value = keywords[name]
            keywords[name] = [value] if isinstance(value, str | os.PathLike) else value or []
        return _core.Tokenizer.create(to_json(keywords), self._subwords)

    @classmethod
    def _of(cls, model: _core.Tokenizer) -> "Self":
        keywords = json.loads(model.keywords())
        for name in ["replace", "dictionary", "keep_pos", "drop_pos"]:
            keywords[name] = tuple(keywords[name])
        tokenizer = cls(**keywords | {"subwords": model.subwords()})
        tokenizer._model = model
        return tokenizer

    def __setattr__(self, name: str, value: object) -> None:
        if name not in ("summary_", "threads", "memory"):
            vars(self).pop("_model", None)
        if name == "subwords":
            vars(self).pop("_subwords", None)
        super().__setattr__(name, value)

    def __sklearn_is_fitted__(self) -> bool:
        return self.phrases is not True or self._model.is_fitted()


def stop_words(language: str) -> list[str]:
    """The words that `stop_words=True` drops for a language, to read or to extend.

    >>> "the" in stop_words("en"), "not" in stop_words("en")
    (True, False)
    """
    return _core.stop_words(language)


def build(tokenizer: object, preset: str | None = None) -> _core.Tokenizer:
    """An estimator's own copy of its `tokenizer`."""
    if not isinstance(tokenizer, Tokenizer | None):
        raise TypeError(
            "tokenizer takes a textmill.Tokenizer; to use a function of your own, apply it first "
            "and give the lists of tokens as the documents"
        )
    if tokenizer is None and preset is None:
        return _default()
    return (tokenizer or Tokenizer())._build(preset)


@cache
def _default() -> _core.Tokenizer:
    """It learns nothing, so all estimators can share it."""
    return _core.Tokenizer.create("{}", None)
