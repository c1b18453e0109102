"""Several fitted models into one."""

from collections.abc import Iterable
from typing import Any, TypeVar

from . import _core
from ._classifier import Classifier
from ._encoder import Encoder
from ._vectorizer import Vectorizer

Mergeable = TypeVar("Mergeable", Encoder, Vectorizer, Classifier)


def merge(models: Iterable[Mergeable], *, keep_ids: bool = False) -> Mergeable:
    """The model that one fit on all their documents, in this order, would give.

    It prunes as the first does; a model that prunes must have been fitted with `keep_counts`.
    With `keep_ids`, the first model's terms keep their ids, and new terms follow them.

    >>> merge([Encoder().fit(["red fox"]), Encoder().fit(["old fox"])]).vocab_["fox"]
    2
    """
    parts: list[Any] = list(models)
    if not parts or not all(isinstance(it, Encoder | Vectorizer | Classifier) for it in parts):
        raise TypeError("merge takes one or more fitted encoders, vectorizers or classifiers")
    first = parts[0]
    merged: Mergeable = first._of(
        _core.Model.merge([it._model for it in parts], keep_ids, first._resources)
    )
    return merged.set_params(threads=first.threads, memory=first.memory)
