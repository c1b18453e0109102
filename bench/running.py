"""Runs a row's jobs, each in a new process, so that it starts cold."""

import json
import math
import subprocess
import sys
from pathlib import Path
from typing import Any

from . import counting, languages, models, spark, subwords, tables, vectors
from .rows import Entry, Measure

ROWS = (
    counting.ROWS
    | vectors.ROWS
    | languages.ROWS
    | subwords.ROWS
    | models.ROWS
    | tables.ROWS
    | spark.ROWS
)


def corpus_of(row: str, size: str) -> Path:
    """Made in a new process too, to keep this one small: its children would report its peak
    memory as their own."""
    return Path(_ask(row, "corpus", size, 1))


def measure(row: str, task: str, path: Path, calls: int = 1) -> list[Measure]:
    """A peer, entry or reference, so many times in one process."""
    return [Measure(*fields) for fields in _ask(row, task, str(path), calls)]


def is_right(entry: Entry, found: list[float], wanted: list[float]) -> bool:
    if entry.margin is not None:
        return found[0] >= wanted[0] + entry.margin
    return all(math.isclose(*pair, rel_tol=1e-10) for pair in zip(found, wanted, strict=True))


def _ask(*request: object) -> Any:
    words = [sys.executable, "-m", "bench.running", json.dumps(request)]
    return json.loads(subprocess.check_output(words, text=True).splitlines()[-1])


def _answer(name: str, task: str, argument: str, calls: int) -> object:
    row = ROWS[name]
    if task == "corpus":
        return str(row.corpus(argument == "full"))
    jobs = {it.name: it.job for it in row.peers} | {it.name: it.job for it in row.entries}
    return [(jobs | dict(row.references))[task](Path(argument)) for _ in range(calls)]


if __name__ == "__main__":
    print(json.dumps(_answer(*json.loads(sys.argv[1]))))
