"""Runs textmill and its peers side by side, checks their outputs, and prints the ratios."""

import argparse
import os
from pathlib import Path

from .rows import Measure
from .running import ROWS, corpus_of, is_right, measure


def compare(name: str, size: str, corpus: Path | None, repeats: int) -> bool:
    """Prints a row's table, and returns whether all outputs were right."""
    row, path = ROWS[name], corpus or corpus_of(name, size)
    print(
        row.title + (f", but on {corpus}" if corpus else ", quick" * (size == "quick")), flush=True
    )
    peers = [peer for peer in row.peers if peer.needs is None or peer.needs in os.environ]
    for peer in row.peers:
        if peer not in peers:
            print(f"  {peer.name} is skipped: {peer.needs} does not name a built copy")
    if not peers:
        return True

    theirs, ours = [peer.name for peer in peers], [entry.name for entry in row.entries]
    runs: dict[str, list[Measure]] = {}
    for task in (
        theirs + ours + (ours if row.is_slow else theirs + ours) * (repeats - 1) + [*row.references]
    ):
        runs.setdefault(task, []).append(measure(name, task, path)[0])
    median = {task: sorted(measures)[len(measures) // 2] for task, measures in runs.items()}

    def line(task: str) -> str:
        seconds, peak_bytes, digest = median[task]
        scores = "".join(f"{score:6.1f}" for score in digest) * row.is_slow
        return f"  {task:18}{1000 * seconds:12.3f} ms{peak_bytes / 1e6:7.0f} MB{scores}"

    for peer in peers:
        print(f"{line(peer.name)}   target {peer.target:g}x")
    all_right = True
    for entry in row.entries:
        passes = all(
            is_right(entry, it.digest, median[entry.check].digest) for it in runs[entry.name]
        )
        ratios = [f"{median[it].seconds / median[entry.name].seconds:7.2f}x {it}" for it in theirs]
        print(line(entry.name) + "".join(ratios) + "   WRONG OUTPUT" * (not passes), flush=True)
        all_right &= passes
    return all_right


def main() -> int:
    parser = argparse.ArgumentParser(prog="bench/run", description=__doc__)
    parser.add_argument("rows", nargs="*", help=f"by default all of: {', '.join(ROWS)}")
    parser.add_argument("--size", choices=["quick", "full"], default="quick")
    parser.add_argument("--corpus", type=Path, help="your own file, with a document a line")
    parser.add_argument("--repeats", type=int, default=3, help="runs to take the median of")
    options = parser.parse_args()
    if unknown := [name for name in options.rows if name not in ROWS]:
        parser.error(f"there is no row {unknown[0]}; there are {', '.join(ROWS)}")
    outcomes = [
        compare(name, options.size, options.corpus, options.repeats)
        for name in options.rows or ROWS
    ]
    return 0 if all(outcomes) else 1


if __name__ == "__main__":
    raise SystemExit(main())
