"""What a benchmark is made of."""

import os
import sys
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

Result = TypeVar("Result")

BUILT = Path(__file__).parent.parent / "target" / "release"
UNSCORED = "TEXTMILL_BENCH_UNSCORED"
"""With this variable set, no digest is made. A model of a kilobyte has no score worth the time."""


class Measure(NamedTuple):
    """One run: its time, its process's peak memory, and numbers that sum up its output."""

    seconds: float
    peak_bytes: int
    digest: list[float]


Job = Callable[[Path], Measure]
"""Runs in a process of its own, on the file that holds the row's input."""


@dataclass(frozen=True)
class Peer:
    name: str
    job: Job
    target: float
    """How many times faster textmill should be."""
    needs: str | None = None
    """The environment variable that names a built copy. Without it, the peer is skipped."""


@dataclass(frozen=True)
class Entry:
    """One way to do the job with textmill."""

    name: str
    job: Job
    check: str
    """The name of the peer, or of an untimed reference, whose output this one must equal."""
    margin: float | None = None
    """For trained vectors: the least by which the first number of the digest must beat theirs."""


@dataclass(frozen=True)
class Row:
    title: str
    corpus: Callable[[bool], Path]
    """Makes the input, at full size or else at a tenth of it."""
    peers: list[Peer]
    entries: list[Entry]
    references: Mapping[str, Job] = field(default_factory=dict)
    is_slow: bool = False
    """Its peers take minutes, so they run once."""


def timed(job: Callable[[], Result], digest: Callable[[Result], list[Any]]) -> Measure:
    """Runs `job`. Memory is read before the digest, which is no part of the job."""
    start = time.perf_counter()
    result = job()
    seconds = time.perf_counter() - start
    peak, numbers = peak_bytes(), [] if UNSCORED in os.environ else digest(result)
    return Measure(seconds, peak, [float(number) for number in numbers])


def peak_bytes() -> int:
    """The greater of the peak resident memory of this process and of its commands."""
    import resource

    peaks = [
        resource.getrusage(who).ru_maxrss
        for who in (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN)
    ]
    return max(peaks) * (1 if sys.platform == "darwin" else 1024)
