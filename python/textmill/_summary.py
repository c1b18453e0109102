"""What a call read and what it lost."""

import sys
import warnings
from collections.abc import Iterable, Sequence
from types import FrameType
from typing import NamedTuple


class Summary(NamedTuple):
    """What the last call read and what it lost."""

    documents: int
    empty_documents: int
    tokens: int
    unknown_tokens: int
    truncated: int
    skipped_rows: int
    hints: list[str]
    row_documents: Sequence[int] = ()
    """With `sentences=True`, the number of each row's document."""
    unlabelled_rows: int = 0


def summarize(fields: tuple[int, int, int, int, int, int, list[str], list[int], int]) -> Summary:
    """The summary of a call, whose hints are raised as warnings."""
    summary = Summary(*fields)
    warn(summary.hints)
    return summary


def warn(hints: Iterable[str]) -> None:
    for hint in hints:
        # Blame the first line outside this package.
        frame: FrameType | None = sys._getframe()
        level = 1
        while frame and frame.f_globals.get("__package__") == __package__:
            frame, level = frame.f_back, level + 1
        warnings.warn(hint, stacklevel=level)
