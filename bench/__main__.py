"""Runs textmill and its peers side by side, checks their outputs, and prints the ratios."""

import argparse
import json
import math
import subprocess
import sys
from pathlib import Path

from . import counting
from .rows import Job, Measure, Row

ROWS = counting.ROWS


def jobs(row: Row) -> dict[str, Job]:
    return {peer.name: peer.job for peer in row.peers} | {it.name: it.job for it in row.entries}


def in_new_process(*request: str) -> str:
    """Each run starts cold. So does making a corpus, to keep this process small: its children
    would report its peak memory as their own."""
    words = [sys.executable, "-m", "bench", "--child", json.dumps(request)]
    return subprocess.check_output(words, text=True).splitlines()[-1]


def child(name: str, task: str, argument: str) -> None:
    row = ROWS[name]
    if task == "corpus":
        print(row.corpus(argument == "full"))
    else:
        print(json.dumps((jobs(row) | dict(row.references))[task](Path(argument))))


def compare(name: str, size: str, corpus: Path | None, repeats: int) -> bool:
    """Prints a row's table, and returns whether all outputs were right."""
    row, path = ROWS[name], str(corpus or in_new_process(name, "corpus", size))
    runs: dict[str, list[Measure]] = {}
    for task in [*jobs(row)] * repeats + [*row.references]:
        runs.setdefault(task, []).append(Measure(*json.loads(in_new_process(name, task, path))))
    median = {task: sorted(measures)[len(measures) // 2] for task, measures in runs.items()}

    def line(task: str) -> str:
        seconds, peak_bytes, _ = median[task]
        return f"  {task:18}{1000 * seconds:11.3f} ms{peak_bytes / 1e6:7.0f} MB"

    print(
        row.title
        + (f", but on {corpus}" if corpus else "" if size == "full" else ", a tenth of it")
    )
    for peer in row.peers:
        print(f"{line(peer.name)}   target {peer.target:g}x")
    all_right = True
    for entry in row.entries:
        expected = median[entry.check].digest
        is_right = all(
            math.isclose(found, wanted, rel_tol=1e-10)
            for run in runs[entry.name]
            for found, wanted in zip(run.digest, expected, strict=True)
        )
        ratios = "".join(
            f"{median[peer.name].seconds / median[entry.name].seconds:7.1f}x {peer.name}"
            for peer in row.peers
        )
        print(line(entry.name) + ratios + ("" if is_right else "   WRONG OUTPUT"), flush=True)
        all_right &= is_right
    return all_right


def main() -> int:
    parser = argparse.ArgumentParser(prog="bench/run", description=__doc__)
    parser.add_argument("rows", nargs="*", help=f"by default all of: {', '.join(ROWS)}")
    parser.add_argument("--size", choices=["quick", "full"], default="quick")
    parser.add_argument("--corpus", type=Path, help="your own file, with a document a line")
    parser.add_argument("--repeats", type=int, default=3, help="runs to take the median of")
    parser.add_argument("--child", type=json.loads, help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.child:
        child(*options.child)
        return 0
    if unknown := [name for name in options.rows if name not in ROWS]:
        parser.error(f"there is no row {unknown[0]}; there are {', '.join(ROWS)}")
    outcomes = [
        compare(name, options.size, options.corpus, options.repeats)
        for name in options.rows or ROWS
    ]
    return 0 if all(outcomes) else 1


if __name__ == "__main__":
    raise SystemExit(main())
