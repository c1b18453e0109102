"""Rows of different lengths."""

from collections.abc import Iterator
from itertools import pairwise
from typing import Any, overload

import numpy as np
from numpy.typing import NDArray

from . import _core


class Ragged:
    """Rows of different lengths: row `i` is `values[offsets[i]:offsets[i + 1]]`."""

    def __init__(self, values: NDArray[Any], offsets: NDArray[np.int64]) -> None:
        self.values = values
        self.offsets = offsets

    @property
    def lengths(self) -> NDArray[np.int64]:
        """The length of each row."""
        return np.diff(self.offsets)

    def __len__(self) -> int:
        return len(self.offsets) - 1

    @overload
    def __getitem__(self, rows: int) -> NDArray[Any]: ...
    @overload
    def __getitem__(self, rows: slice | list[int] | NDArray[Any]) -> "Ragged": ...
    def __getitem__(self, rows: Any) -> "NDArray[Any] | Ragged":
        starts, ends = self.offsets[:-1][rows], self.offsets[1:][rows]
        if np.ndim(starts) == 0:
            return self.values[starts:ends]
        offsets = np.concatenate([[0], np.cumsum(ends - starts)])
        places = np.repeat(starts - offsets[:-1], ends - starts) + np.arange(offsets[-1])
        return Ragged(self.values[places], offsets)

    def __iter__(self) -> Iterator[NDArray[Any]]:
        return (self.values[start:end] for start, end in pairwise(self.offsets.tolist()))

    def tolist(self) -> list[list[int]]:
        """The rows as lists."""
        return _core.id_lists(np.ascontiguousarray(self.values, np.int64), self.offsets.tolist())

    def __repr__(self) -> str:
        return f"<Ragged of {len(self):,} rows and {len(self.values):,} {self.values.dtype} ids>"
