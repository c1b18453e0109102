"""Recognises the token patterns that the engine can run: runs of one class of characters."""

import re
import sys
from functools import lru_cache

import numpy as np

from .. import _core

_CLASS = r"\\[wWdDsS]|\[\^?\]?(?:\\.|[^\\\]])*\]"
_RUNS = re.compile(
    rf"(?:\(\?u\))?(?P<edge>(?:\\b)?)(?P<repeats>(?P<chars>{_CLASS})(?P=chars)*)"
    r"(?:\+|\{(?P<least>[1-9][0-9]{0,3}),\})(?P=edge)"
)


def _characters(end: int = sys.maxunicode + 1) -> str:
    return np.arange(end, dtype="<u4").tobytes().decode("utf-32-le", "surrogatepass")


@lru_cache(maxsize=32)
def _matches(chars: str) -> _core.CharSet:
    """What this interpreter's `re` matches with a class such as `\\w`."""
    return _core.CharSet([run.span() for run in re.finditer(f"{chars}+", _characters())])


@lru_cache(maxsize=32)
def runs(pattern: str) -> tuple[_core.CharSet, _core.CharSet, int] | None:
    """The characters that make a run, those allowed in a token, and the shortest token."""
    found = _RUNS.fullmatch(pattern)
    if not found:
        return None
    chars = found["chars"]
    shortest = len(found["repeats"]) // len(chars) - 1 + int(found["least"] or 1)
    if not found["edge"]:
        return _matches(chars), _matches(chars), shortest
    # Between two \b, a class within \w must cover a whole word.
    if chars != r"\w" and re.search(rf"{chars}(?<!\w)", _characters()):
        return None
    return _matches(r"\w"), _matches(chars), shortest


def _printable() -> _core.CharSet:
    # Above the first two planes, no new character has a case or a decomposition.
    end = 0x20000
    printable = bytes(map(str.isprintable, _characters(end)))
    ranges = [run.span() for run in re.finditer(b"\x01+", printable)]
    return _core.CharSet([*ranges, (end, sys.maxunicode + 1)])


PRINTABLE = _printable()
# The default pattern's table takes 10 ms, which is little beside importing scikit-learn.
_matches(r"\w")
