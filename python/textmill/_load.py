"""Opens `.tm` files."""

from typing import Any

import textmill

from . import _core
from ._documents import Path


def load(path: Path) -> Any:
    """The tokenizer, vocabulary, encoder or vectorizer in a `.tm` file. No code is run."""
    model = _core.Model.load(path)
    if isinstance(model, _core.Vocab):
        return textmill.Vocab(model)
    return getattr(textmill, type(model).__name__)._of(model)
