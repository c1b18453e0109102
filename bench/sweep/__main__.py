"""Times every verb and Python method, with each major option, to find what is out of line.

It has no peers; `bench.sizes` has. Prints milliseconds, the best of three below 100M.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
import warnings
from collections.abc import Iterator
from functools import partial
from itertools import chain
from pathlib import Path

from ..corpora import SCRIPTS, SIZES, lines, sample, write_lines
from ..rows import BUILT
from ..running import corpus_of
from .commands import COMMANDS, untimed_verbs
from .methods import Timed, methods, untimed_methods


def write_inputs(docs: list[str], size: int, folder: Path) -> None:
    """The same text in several shapes, and as much in each other script. A label says whether a
    document's number is even."""
    words = " ".join(docs).split(" ")
    rows = (f"{at % 2}\t" + text.replace('"', " ") for at, text in enumerate(docs))
    files = {
        "in.txt": docs,
        "in.tsv": ["label\ttext", *rows],
        "short.txt": [" ".join(words[at : at + 3]) for at in range(0, len(words), 3)],
        "long.txt": [" ".join(docs)],
        "queries.txt": [" ".join(text.split()[:8]) for text in docs[:1000]],
        "few.txt": docs[:10_000],
    }
    files |= {f"files/{at}.txt": docs[at : at + 8] for at in range(0, len(docs), 8)}
    for script in ["japanese", "chinese", *map(str.lower, SCRIPTS)]:
        files[f"{script}.txt"] = sample(lines(corpus_of(script, "full")), size)
    (folder / "files").mkdir()
    for name, texts in files.items():
        write_lines(folder / name, texts)
    # Or the first command that flushes its output would wait for all of these.
    os.sync()


def processes(folder: Path) -> Iterator[Timed]:
    run = partial(subprocess.run, cwd=folder, check=True, stdout=subprocess.DEVNULL)
    for code in ["pass", "import textmill", "from textmill import Tokenizer"]:
        yield f"python: {code}", partial(run, [sys.executable, "-c", code])
    for command in COMMANDS:
        words = command.split()
        yield " ".join(words), partial(run, [BUILT / "textmill", *words, "-q"])


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m bench.sweep", description=__doc__)
    parser.add_argument("corpus", type=Path, help="a file with a document a line")
    parser.add_argument("--sizes", nargs="+", choices=SIZES, default=[*SIZES])
    options = parser.parse_args()
    warnings.simplefilter("ignore")
    texts, times = lines(options.corpus), dict[str, list[float]]()
    for size in options.sizes:
        with tempfile.TemporaryDirectory() as name:
            docs, folder = sample(texts, SIZES[size]), Path(name)
            write_inputs(docs, SIZES[size], folder)
            for title, job in chain(processes(folder), methods(docs, folder)):
                seconds = []
                for _ in range(1 if size == "100M" else 3):
                    start = time.perf_counter()
                    result = job()
                    seconds.append(time.perf_counter() - start)
                    del result
                times.setdefault(title, []).append(min(seconds))
    print("".join(f"{size:>10}" for size in options.sizes), " ms")
    for title, row in times.items():
        print("".join(f"{1000 * seconds:10.2f}" for seconds in row), "", title)
    if untimed := [*untimed_verbs(), *untimed_methods(times)]:
        raise SystemExit(f"The sweep lacks {', '.join(untimed)}")


main()
