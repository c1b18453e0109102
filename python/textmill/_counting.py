"""What an encoder and a vectorizer share."""

import json
import os
from collections.abc import Collection, Mapping
from typing import TYPE_CHECKING, Any, ClassVar, TypeAlias, TypeVar

from . import _core
from ._documents import Documents, Path, as_documents
from ._fitted import Fitted
from ._keywords import to_json
from ._summary import summarize
from ._tokenizer import build
from ._vocab import Vocab

if TYPE_CHECKING:
    from typing_extensions import Self

Vocabulary: TypeAlias = Collection[str] | Mapping[str, int] | Vocab | Path
Model = TypeVar("Model", bound="_core.Encoder | _core.Vectorizer")


class Counting(Fitted[Model]):
    """An estimator that counts terms, and so can be fitted in parts."""

    _kind: ClassVar[Any]
    vocab_: Vocab

    def fit(self, docs: Documents, y: object = None) -> "Self":
        """Learn from `docs`, which are read once. `y` is ignored."""
        self._fit(docs, transforms=False)
        return self

    def set_params(self, **params: Any) -> "Self":
        """Change keywords. A fitted estimator uses them from its next fit on."""
        # Where the keywords alone made the model, it follows them at once.
        if vars(self).pop("_is_implied", False):
            del vars(self)["_model"]
            vars(self).pop("vocab_", None)
        return super().set_params(**params)

    def partial_fit(self, docs: Documents, y: object = None, *, keep_ids: bool = False) -> "Self":
        """Learn from more documents. The result equals one `fit` on all of them with `keep_counts`.

        With `keep_ids`, the terms so far keep their ids, and new terms follow them.
        """
        model = vars(self).get("_model") or self._blank()
        model, summary = model.partial_fit(as_documents(docs), keep_ids, self._resources)
        self._adopt(model)
        self.summary_ = summarize(summary)
        return self

    def _fit(self, docs: Documents, transforms: bool) -> Any:
        model, result, summary = self._kind.fit(
            *self._arguments(), as_documents(docs), transforms, self._resources
        )
        self._adopt(model)
        self.summary_ = summarize(summary)
        return result

    def _blank(self) -> Any:
        """A model of no documents, to which more can be added."""
        tokenizer, keywords = self._arguments(keep_counts=True)
        if not tokenizer.is_fitted():
            raise ValueError(
                "`phrases` cannot be learned in parts; fit a Tokenizer, and give its phrases_"
            )
        return self._kind.fit(tokenizer, keywords, [], False, None)[0]

    def _arguments(self, **changes: Any) -> tuple[_core.Tokenizer, str]:
        """The tokenizer, and the other options as JSON."""
        keywords = self._keywords() | changes
        return build(keywords.pop("tokenizer"), keywords.pop("preset")), to_json(keywords)

    def _keywords(self) -> dict[str, Any]:
        keywords = self._options()
        if isinstance(keywords["vocabulary"], Vocab):
            keywords["vocabulary"] = keywords["vocabulary"].to_dict()
        elif isinstance(keywords["vocabulary"], str | os.PathLike):
            keywords["vocabulary"] = json.loads(_core.read_vocabulary(keywords["vocabulary"]))
        return keywords

    def _adopt(self, model: Model) -> None:
        vars(self).pop("vocab_", None)
        vars(self).pop("idf_", None)
        vars(self).pop("_is_implied", None)
        super()._adopt(model)
        if model.vocab() is not None:
            self.vocab_ = Vocab._of(model)

    def _fit_without_documents(self) -> None:
        if self._needs_documents():
            raise self._not_fitted()
        self._fit([], transforms=False)
        vars(self)["_is_implied"] = True

    def _needs_documents(self) -> bool:
        return vars(self)["vocabulary"] is None

    def __sklearn_is_fitted__(self) -> bool:
        return super().__sklearn_is_fitted__() or not self._needs_documents()

    def __getstate__(self) -> dict[str, Any]:
        """The model is pickled as the bytes of its `.tm` file, and they hold the rest."""
        return {name: it for name, it in vars(self).items() if name not in ("vocab_", "idf_")}

    def __setstate__(self, state: dict[str, Any]) -> None:
        super().__setstate__(state)
        if "_model" in state:
            self._adopt(state["_model"])
