"""What all estimators around a model in Rust share."""

import json
from typing import TYPE_CHECKING, Any, Generic, TypeVar

from . import _core
from ._documents import Path
from ._estimator import Estimator
from ._summary import Summary
from ._tokenizer import Tokenizer

if TYPE_CHECKING:
    from typing_extensions import Self

Model = TypeVar("Model", bound="_core.Encoder | _core.Vectorizer | _core.Classifier | _core.Index")


def keywords_of(model: Any) -> dict[str, Any]:
    """The keywords of the estimator that would fit a loaded model again."""
    keywords: dict[str, Any] = json.loads(model.keywords())
    keywords["tokenizer"] = (tokenizer := model.tokenizer()) and Tokenizer._of(tokenizer)
    return keywords | {"ngram_range": tuple(keywords["ngram_range"])}


class Fitted(Estimator, Generic[Model]):
    """An estimator around a model in Rust."""

    summary_: Summary

    def save(self, path: Path) -> None:
        """Write a `.tm` file, which `textmill.load` reads."""
        self._model.save(path)

    def _adopt(self, model: Model) -> None:
        vars(self)["_model"] = model

    @classmethod
    def _of(cls, model: Model) -> "Self":
        estimator = cls(**keywords_of(model))
        estimator._adopt(model)
        return estimator

    @property
    def _model(self) -> Model:
        if "_model" not in vars(self):
            self._fit_without_documents()
        model: Model = vars(self)["_model"]
        return model

    def _fit_without_documents(self) -> None:
        raise self._not_fitted()

    def __sklearn_is_fitted__(self) -> bool:
        return "_model" in vars(self)
