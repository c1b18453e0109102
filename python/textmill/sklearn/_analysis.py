"""Divides a vectorizer's analysis between Python, for the user's own code, and the engine."""

import io
from collections.abc import Callable, Iterable
from operator import attrgetter
from typing import Any, Literal, NamedTuple, TypeVar

import numpy as np
import scipy.sparse
from sklearn import get_config
from sklearn.feature_extraction.text import CountVectorizer

from .. import _core
from .._sparse import csr
from . import _patterns

Result = TypeVar("Result")

_HOOKS = frozenset(
    ["decode", "build_preprocessor", "build_tokenizer", "get_stop_words", "build_analyzer"]
    + ["_word_ngrams", "_char_ngrams", "_char_wb_ngrams"]
)
_SETTINGS = attrgetter(
    *("strip_accents", "lowercase", "preprocessor", "tokenizer", "token_pattern"),
    *("ngram_range", "analyzer", "binary", "dtype", "input"),
)


class Analysis(NamedTuple):
    """The last step that Python takes, and the engine's tokenizer and options for the rest."""

    last_step: Literal["none", "decode", "preprocess", "tokenize", "analyze"]
    tokenizer: _core.Tokenizer
    keywords: dict[str, Any]

    def feed(self, vectorizer: Any, docs: list[Any]) -> Iterable[Any]:
        """The documents after Python's steps."""
        if self.last_step == "none" and set(map(type, docs)) == {str}:
            return docs
        if self.last_step == "analyze":
            return map(list, map(vectorizer.build_analyzer(), docs))
        texts = map(vectorizer.decode, docs)
        if self.last_step in ("preprocess", "tokenize"):
            texts = map(vectorizer.build_preprocessor(), texts)
        if self.last_step == "tokenize":
            return map(list, map(vectorizer.build_tokenizer(), texts))
        # This refuses what is no str; the engine would take None for an empty text.
        return map(str.__str__, texts)


def settings(vectorizer: Any) -> tuple[Any, ...]:
    """What `analyse` depends on. scikit-learn reads these anew in each call."""
    stop_words = vectorizer.stop_words
    if isinstance(stop_words, list):
        stop_words = tuple(stop_words)
    return _SETTINGS(vectorizer), stop_words, _HOOKS.intersection(vars(vectorizer))


def analyse(vectorizer: Any) -> Analysis:
    vectorizer.build_analyzer()  # for its checks and warnings
    changed = {
        name
        for name in _HOOKS
        if getattr(getattr(vectorizer, name), "__func__", None)
        is not getattr(CountVectorizer, name)
    }
    analyzer, accents = vectorizer.analyzer, vectorizer.strip_accents
    if (
        callable(analyzer)
        or changed - {"decode", "build_preprocessor", "build_tokenizer", "get_stop_words"}
        or not 1 <= vectorizer.ngram_range[0] <= vectorizer.ngram_range[1] <= _core.LONGEST_NGRAM
    ):
        return Analysis("analyze", _tokenizer(), {})

    keywords = {"ngram_range": vectorizer.ngram_range}
    unit, stop_words = analyzer, []
    if analyzer == "char_wb":
        keywords["analyzer"] = analyzer
    elif analyzer == "word":
        stop_words = list(vectorizer.get_stop_words() or ())
        is_pattern = vectorizer.tokenizer is None and "build_tokenizer" not in changed
        unit = is_pattern and _patterns.runs(vectorizer.token_pattern)
        if not unit:
            return Analysis("tokenize", _tokenizer(stop_words=stop_words), keywords)

    if vectorizer.preprocessor is not None or callable(accents) or "build_preprocessor" in changed:
        return Analysis("preprocess", _tokenizer(unit, stop_words), keywords)
    tokenizer = _tokenizer(unit, stop_words, bool(vectorizer.lowercase), accents or None)
    is_plain = vectorizer.input == "content" and "decode" not in changed
    return Analysis("none" if is_plain else "decode", tokenizer, keywords)


def _tokenizer(
    unit: Any = "char_wb",
    stop_words: Iterable[str] = (),
    lowercase: bool = False,
    accents: str | None = None,
) -> _core.Tokenizer:
    return _core.Tokenizer.like_python(_patterns.PRINTABLE, lowercase, accents, unit, [*stop_words])


def run(
    vectorizer: Any,
    raw_documents: Any,
    engine: Callable[[list[Any]], Result],
    parent: Callable[[Any], Result],
) -> Result:
    """The engine's result, or where it has none, the parent class's result or error."""
    if isinstance(raw_documents, str) or not isinstance(raw_documents, Iterable):
        return parent(raw_documents)
    if vectorizer.input == "file":
        docs = [_Contents(file.read()) for file in raw_documents]
    else:
        docs = raw_documents if type(raw_documents) is list else list(raw_documents)
    if docs:
        try:
            return engine(docs)
        except (TypeError, ValueError):
            pass
    return parent(docs)


class _Contents(io.IOBase):
    """A file that can be read twice."""

    def __init__(self, contents: str | bytes) -> None:
        self._contents = contents

    def read(self) -> str | bytes:
        return self._contents


def engine_dtype(dtype: Any) -> str:
    """The name of `dtype` if the engine has it, or else of one to convert from."""
    name = np.dtype(dtype).name
    return name if name in ("int32", "float32", "float64") else "int64"


def sparse_kind() -> type[Any]:
    is_array = get_config().get("sparse_interface") == "sparray"
    return scipy.sparse.csr_array if is_array else scipy.sparse.csr_matrix


def matrix(parts: Any) -> Any:
    return csr(sparse_kind(), parts)
