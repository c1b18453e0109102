"""Options on their way to Rust, which checks them."""

import json
import os
from collections.abc import Iterable, Mapping
from typing import Any


def to_json(keywords: Mapping[str, Any]) -> str:
    return json.dumps(keywords, default=_plain, ensure_ascii=False)


def _plain(value: Any) -> Any:
    if isinstance(value, type):  # such as numpy.float32
        return {int: "int64", float: "float64"}.get(value, value.__name__)
    if type(value).__module__ == "numpy.dtypes":
        return value.name
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    if hasattr(value, "tolist"):
        return value.tolist()
    if isinstance(value, Mapping):
        return dict(value)
    if isinstance(value, set | frozenset):
        return sorted(value)
    if isinstance(value, Iterable) and iter(value) is not value:
        return list(value)
    raise TypeError(f"an option cannot be a {type(value).__name__}; give a list, str or number")
