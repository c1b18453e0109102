"""What a classifier and an index share."""

from typing import TYPE_CHECKING, Any, Generic, TypeVar

from . import _core
from ._documents import Path
from ._estimator import Estimator, NotFittedError, keywords_of
from ._keywords import to_json
from ._summary import Summary
from ._tokenizer import build
from ._vectors import Vectors
from ._vocab import Vocab

if TYPE_CHECKING:
    from typing_extensions import Self

Model = TypeVar("Model", _core.Classifier, _core.Index)


class Learned(Estimator, Generic[Model]):
    """An estimator around a model in Rust that may be built on word vectors."""

    summary_: Summary

    def save(self, path: Path) -> None:
        """Write a `.tm` file, which `textmill.load` reads."""
        self._model.save(path)

    @property
    def vocab_(self) -> Vocab:
        """The terms."""
        return Vocab._of(self._model)

    def _arguments(self, vectors_keyword: str) -> tuple[_core.Tokenizer, str, _core.Vectors | None]:
        """The tokenizer, the other options as JSON, and the vectors."""
        keywords = self._keywords()
        tokenizer, vectors = build(keywords.pop("tokenizer")), keywords.pop(vectors_keyword)
        if vectors is not None and not isinstance(vectors, Vectors):
            vectors = Vectors.load(vectors)
        return tokenizer, to_json(keywords), None if vectors is None else vectors._model

    def _keywords(self) -> dict[str, Any]:
        return self._options()

    def _adopt(self, model: Model) -> None:
        vars(self)["_model"] = model

    @classmethod
    def _of(cls, model: Model) -> "Self":
        estimator = cls(**keywords_of(model))
        estimator._adopt(model)
        return estimator

    @property
    def _model(self) -> Model:
        try:
            model: Model = vars(self)["_model"]
        except KeyError:
            message = f"this {type(self).__name__} is not fitted; call fit first"
            raise NotFittedError(message) from None
        return model

    def __sklearn_is_fitted__(self) -> bool:
        return "_model" in vars(self)


def count(topn: int) -> int:
    if topn < 0:
        raise ValueError("`topn` must not be negative")
    return topn
