"""Times each job beside its fastest peer on samples of your own text, to find where it loses.

Prints milliseconds from Python for a process's first job, and for a later one on fresh objects.
Outputs that should equal a peer's are checked; trained models are not scored.
"""

import argparse
import json
import os
import tempfile
from pathlib import Path
from statistics import median

from .corpora import SIZES, lines, sample, write_lines
from .rows import UNSCORED
from .running import ROWS, corpus_of, is_right, measure

# Each row's entry for Python.
ENTRIES = {
    **dict.fromkeys(["tfidf", "bigrams", "chars"], "tm.Vectorizer"),
    "ids": "tm.Encoder",
    **dict.fromkeys(["gpt2", "bert", "xlm-r", "bpe", "wordpiece", "unigram"], "python"),
    **dict.fromkeys(["japanese", "chinese"], "tm.Tokenizer"),
    **dict.fromkeys(["fit-imdb", "bayes", "embedding", "index", "skipgram", "cbow"], "Python"),
}
LABELLED = ["fit-imdb", "bayes", "embedding"]
OWN_TEXT = ["japanese", "chinese"]


def write_input(name: str, texts: list[str], size: int, folder: Path) -> Path:
    docs = sample(lines(corpus_of(name, "full")) if name in OWN_TEXT else texts, size)
    if name in LABELLED:
        docs = [json.dumps({"label": str(at % 2), "text": it}) for at, it in enumerate(docs)]
    return write_lines(folder / "input.txt", docs)


def compare(name: str, path: Path, repeats: int, calls: int) -> str:
    row = ROWS[name]
    entry = next(it for it in row.entries if it.name == ENTRIES[name])
    is_exact = entry.margin is None and name not in LABELLED
    os.environ.pop(UNSCORED, None)
    os.environ.update({} if is_exact else {UNSCORED: "1"})
    peers = [it.name for it in row.peers if it.needs is None or it.needs in os.environ]
    runs = {
        task: [measure(name, task, path, calls) for _ in range(repeats)]
        for task in [entry.name, *peers]
    }
    if is_exact:
        wanted = runs[entry.check][0] if entry.check in runs else measure(name, entry.check, path)
        if not is_right(entry, runs[entry.name][0][0].digest, wanted[0].digest):
            raise SystemExit(f"{name}: WRONG OUTPUT")

    def cell(call: int) -> str:
        ours, *theirs = (
            (median(it[call].seconds for it in measures), task) for task, measures in runs.items()
        )
        (seconds, _), (best, peer) = ours, min(theirs)
        return f"{1000 * seconds:10.2f}{best / seconds:7.2f}x {peer:16}"

    return "".join(map(cell, sorted({0, calls - 1})))


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m bench.sizes", description=__doc__)
    parser.add_argument("corpus", type=Path, help="a file with a document a line")
    parser.add_argument("--sizes", nargs="+", choices=SIZES, default=["1K", "1M"])
    parser.add_argument("--rows", nargs="+", choices=ENTRIES, default=[*ENTRIES])
    parser.add_argument("--repeats", type=int, default=3, help="runs to take the median of")
    options = parser.parse_args()
    texts = lines(options.corpus)
    for size in options.sizes:
        # For a large input, what a process does only once is lost in the noise.
        calls = 1 if size == "100M" else 3
        for name in options.rows:
            with tempfile.TemporaryDirectory() as folder:
                path = write_input(name, texts, SIZES[size], Path(folder))
                print(f"{size:5}{name:10}{compare(name, path, options.repeats, calls)}", flush=True)


if __name__ == "__main__":
    main()
