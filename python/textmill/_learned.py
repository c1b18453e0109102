"""What a classifier and an index share."""

from typing import Any, TypeVar

from . import _core
from ._fitted import Fitted
from ._keywords import to_json
from ._tokenizer import build
from ._vectors import core_of
from ._vocab import Vocab

Model = TypeVar("Model", bound="_core.Classifier | _core.Index")


class Learned(Fitted[Model]):
    """An estimator that may be built on word vectors."""

    @property
    def vocab_(self) -> Vocab:
        """The terms."""
        return Vocab._of(self._model)

    def _arguments(self, vectors_keyword: str) -> tuple[_core.Tokenizer, str, _core.Vectors | None]:
        """The tokenizer, the other options as JSON, and the vectors."""
        keywords = self._keywords()
        tokenizer, vectors = build(keywords.pop("tokenizer")), keywords.pop(vectors_keyword)
        return tokenizer, to_json(keywords), core_of(vectors)

    def _keywords(self) -> dict[str, Any]:
        return self._options()


def count(topn: int) -> int:
    if topn < 0:
        raise ValueError("`topn` must not be negative")
    return topn
