"""Opens `.tm` files."""

from typing import Any

import textmill

from . import _core
from ._documents import Path


def load(path: Path) -> Any:
    """The tokenizer, vocabulary, encoder, vectorizer or vectors in a `.tm` file. No code is run."""
    model = _core.Model.load(path)
    return getattr(textmill, type(model).__name__)._of(model)
