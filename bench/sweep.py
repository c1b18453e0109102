"""Times every verb and Python method, with each major option, to find what is out of line.

Usage: python -m bench.sweep [SIZE...], where a size is 1K, 1M or 100M. The text is
cased Wikipedia with every fifth line Japanese; a label says whether a line's length is even.
"""

import argparse
import pickle
import subprocess
import sys
import tempfile
import time
import warnings
from collections.abc import Callable, Iterator
from functools import partial
from itertools import chain, cycle
from pathlib import Path
from typing import Any

from .corpora import data, lines
from .rows import BUILT

Timed = tuple[str, Callable[[], Any]]

SIZES = {"1K": 1 << 10, "1M": 1 << 20, "100M": 100 << 20}
TEXT_OPTIONS = """--unit char | --unit whitespace | --pattern \\w+
    | --normalize nfkc --strip-accents
    | --keep-punctuation | --strip-html | --strip-ruby | --urls U --emails E --numbers N
    | --replace (\\d+)th=>$1 | --sentences | --language en --stop-words --stem
    | --language en --lemmatize | --language fr | --language ja | --language zh | --phrases
    | --subwords bpe.json | --offsets"""
# In this order, each finds the files that it needs.
COMMANDS = [
    "subwords in.txt --size 9000 -o bpe.json",
    *(f"subwords in.txt --size 9000 --method {it} -o o.json" for it in ["wordpiece", "unigram"]),
    *(
        f"tokenize {it} -o out.txt"
        for it in ["in.txt", "short.txt", "long.txt", "in.tsv --column 2"]
    ),
    "tokenize files -o out.txt",
    "tokenize in.txt -o out.jsonl",
    *(f"tokenize in.txt -o out.txt {it}" for it in TEXT_OPTIONS.split("|")),
    "vocab in.txt -o out.tsv --save encoder.tm",
    "vocab in.txt -o out.json --ngram-range 1,2",
    *(f"encode in.txt --length 64 -o ids.{it}" for it in ["txt", "tsv", "npy", "npz", "parquet"]),
    *(f"encode {it}.txt -o out.npz" for it in ["in", "short", "long"]),
    "encode in.txt --model encoder.tm -o out.npz",
    *(f"decode ids.{it} --model encoder.tm -o out.txt" for it in ["txt", "npy"]),
    "merge encoder.tm encoder.tm -o out.tm",
    "inspect encoder.tm",
    *(f"vectorize in.txt -o out.{it}" for it in ["npz", "svm", "mtx", "parquet"]),
    *(f"vectorize {it} -o out.npz" for it in ["short.txt", "long.txt", "files"]),
    "vectorize in.txt -o out.npz --ngram-range 1,2 --min-df 2 --weight bm25",
    "vectorize in.txt -o out.npz --n-features 1048576",
    "pairs in.txt --window 1 -o out.npy",
    "embed in.txt --min-count 2 --epochs 1 -o vectors.tm",
    *(f"embed in.txt --min-count 2 --epochs 1 --method {it} -o out.tm" for it in ["cbow", "glove"]),
    "embed in.txt --model vectors.tm -o out.npy",
    *(f"convert vectors.tm -o out.{it}" for it in ["vec", "bin"]),
    "similar vectors.tm the",
    *(f"train in.tsv --method {it} -o model.tm" for it in ["embedding", "naive-bayes", "linear"]),
    "predict in.txt --model model.tm -o out.tsv",
    "evaluate model.tm in.tsv",
    "search in.txt --query the --save index.tm",
    "search --model index.tm --query the",
    "report in.txt -o out.html",
]


def texts(size: int) -> list[str]:
    english, japanese = cycle(lines(data("wiki-raw.txt"))), cycle(lines(data("ja/aozora.txt")))
    found: list[str] = []
    while size > 0:
        text = next(japanese if len(found) % 5 == 4 else english).replace("\t", " ")
        found.append(" ".join(text.split())[: max(size // 8, 100)])
        size -= len(found[-1].encode()) + 1
    return found


def write_inputs(docs: list[str], folder: Path) -> None:
    words = " ".join(docs).split(" ")
    files = {
        "in.txt": docs,
        "in.tsv": ["label\ttext", *(f"{len(it) % 2}\t" + it.replace('"', " ") for it in docs)],
        "short.txt": [" ".join(words[at : at + 3]) for at in range(0, len(words), 3)],
        "long.txt": [" ".join(docs)],
    }
    files |= {f"files/{at}.txt": docs[at : at + 8] for at in range(0, len(docs), 8)}
    (folder / "files").mkdir()
    for name, contents in files.items():
        (folder / name).write_text("\n".join(contents), "utf-8")


def methods(docs: list[str], folder: Path) -> Iterator[Timed]:
    import textmill as tm

    def each(owner: Any, names: str, *arguments: Any) -> Iterator[Timed]:
        for name in names.split():
            yield f"{type(owner).__name__}.{name}", partial(getattr(owner, name), *arguments)

    tokenizer, encoder, vectorizer = tm.Tokenizer(), tm.Encoder(length=64), tm.Vectorizer()
    yield "read", lambda: list(tm.read(folder / "in.txt"))
    yield from each(tokenizer, "tokenize_batch", docs)
    yield "Tokenizer.tokenize, each", lambda: [tokenizer.tokenize(text) for text in docs]
    yield from each(encoder, "fit fit_transform transform encode partial_fit", docs)
    yield from each(encoder, "decode", encoder.transform(docs))
    yield from each(encoder.vocab_, "to_dict")
    yield from each(vectorizer, "fit fit_transform transform", docs)
    yield from each(vectorizer, "get_feature_names_out")
    yield from each(vectorizer, "save", folder / "out.tm")
    yield "load", lambda: tm.load(folder / "out.tm")
    yield "pickle", lambda: pickle.loads(pickle.dumps(vectorizer))
    yield from each(trainer := tm.Word2Vec(min_count=2, epochs=1), "fit transform", docs)
    yield from each(trainer.vectors_, "most_similar", "the")
    yield from each(trainer.vectors_, "matrix_for", encoder.vocab_)
    yield from each(
        classifier := tm.Classifier(), "fit evaluate", docs, [len(it) % 2 for it in docs]
    )
    yield from each(classifier, "predict predict_proba predict_top", docs)
    yield from each(index := tm.Index(), "fit", docs)
    yield from each(index, "search", docs[0])


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m bench.sweep", description=__doc__)
    parser.add_argument("sizes", nargs="*", default=[*SIZES])
    options = parser.parse_args()
    warnings.simplefilter("ignore")
    times: dict[str, list[float]] = {}
    for size in options.sizes:
        with tempfile.TemporaryDirectory() as name:
            docs, folder = texts(SIZES[size]), Path(name)
            write_inputs(docs, folder)
            run = partial(subprocess.run, cwd=folder, check=True, stdout=subprocess.DEVNULL)
            starts = [
                (it, partial(run, [sys.executable, "-c", it])) for it in ["", "import textmill"]
            ]
            commands = [
                (it, partial(run, [BUILT / "textmill", *it.split(), "-q"])) for it in COMMANDS
            ]
            jobs: Iterator[Timed] = chain(starts, commands, methods(docs, folder))
            for title, job in jobs:
                start = time.perf_counter()
                job()
                times.setdefault(" ".join(title.split()), []).append(time.perf_counter() - start)
    print("".join(f"{size:>10}" for size in options.sizes), " ms")
    for title, row in times.items():
        print("".join(f"{1000 * seconds:10.1f}" for seconds in row), "", title or "python")


if __name__ == "__main__":
    main()
