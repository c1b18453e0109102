"""SciPy matrices from arrays that are known to be sound."""

from functools import cache
from typing import Any


@cache
def _blank(kind: Any) -> dict[str, Any]:
    matrix = kind((1, 1))
    matrix.has_canonical_format = True
    return dict(vars(matrix))


def csr(kind: Any, parts: tuple[Any, Any, Any, tuple[int, int]]) -> Any:
    """Skips SciPy's constructor, whose checks take longer than vectorizing a page of text."""
    data, indices, indptr, shape = parts
    matrix = kind.__new__(kind)
    vars(matrix).update(_blank(kind), data=data, indices=indices, indptr=indptr, _shape=shape)
    return matrix
