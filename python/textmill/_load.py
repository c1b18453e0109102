"""Opens `.tm` files."""

import os
from collections.abc import Sequence
from typing import Any

import textmill

from . import _core
from ._documents import Path


def load(path: Path, *, dictionary: Path | Sequence[Path] = ()) -> Any:
    """The model in a `.tm` file. No code is run.

    dictionary: where a Japanese model's dictionaries are, if they have moved.
    """
    model = _core.Model.load(path)
    if dictionary and (tokenizer := model.tokenizer()):
        paths = [dictionary] if isinstance(dictionary, str | os.PathLike) else dictionary
        tokenizer.find_dictionaries(paths)
    return getattr(textmill, type(model).__name__)._of(model)
