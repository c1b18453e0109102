"""Training, loading and searching word vectors."""

import os
import subprocess
import tempfile
import zlib
from collections.abc import Callable
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import Any

from .corpora import CACHE, WIKI, WIKI_1M, data
from .rows import BUILT, Entry, Job, Measure, Peer, Row, timed

CORES = str(os.cpu_count())
Train = Callable[[Path, Path], Path]
"""From a corpus to saved vectors, in a scratch folder."""


def scores(path: Path) -> list[float]:
    """The mean, then analogies, WordSim-353, SimLex-999 and MEN. Tests hold these to gensim's."""
    vectors = import_module("textmill").Vectors.load(path)
    found = [vectors.evaluate(data("eval/questions-words.txt"), restrict_vocab=30_000)]
    found += [
        vectors.evaluate(data(f"eval/{it}"))
        for it in ("wordsim353.tsv", "simlex999.txt", "men3000.txt")
    ]
    percents = [100 * each["score"] for each in found]
    return [sum(percents) / 4, *percents]


def training(train: Train, module: str = "os") -> Job:
    def job(corpus: Path) -> Measure:
        import_module(module)
        with tempfile.TemporaryDirectory(dir=CACHE) as folder:
            return timed(lambda: train(corpus.absolute(), Path(folder)), scores)

    return job


def by_command(**options: Any) -> Job:
    def train(corpus: Path, folder: Path) -> Path:
        flags = [f"--{name.replace('_', '-')}={value}" for name, value in options.items()]
        subprocess.run(
            [BUILT / "textmill", "embed", corpus, *flags, "-qo", folder / "v.bin"], check=True
        )
        return folder / "v.bin"

    return training(train)


def by_python(method: str, **options: Any) -> Job:
    def train(corpus: Path, folder: Path) -> Path:
        tm = import_module("textmill")
        trainer = (
            tm.GloVe(**options) if method == "glove" else tm.Word2Vec(method=method, **options)
        )
        trainer.fit(tm.read(corpus)).save(folder / "v.bin")
        return folder / "v.bin"

    return training(train, "textmill._embedding")


def by_gensim(**options: Any) -> Job:
    def train(corpus: Path, folder: Path) -> Path:
        from gensim.models import Word2Vec

        model = Word2Vec(corpus_file=str(corpus), workers=int(CORES), **options)
        model.wv.save_word2vec_format(str(folder / "v.bin"), binary=True)
        return folder / "v.bin"

    return training(train, "gensim.models")


def by_pword2vec(size: int, corpus: Path, folder: Path) -> Path:
    flags = f"-size {size} -window 5 -negative 5 -sample 1e-3 -iter 5 -min-count 5 -batch-size 11"
    flags += f" -threads {CORES} -binary 1 -debug 0"
    program = [os.environ["PWORD2VEC"], "-train", str(corpus), "-output", str(folder / "v.bin")]
    subprocess.run(program + flags.split(), check=True, capture_output=True)
    return folder / "v.bin"


def by_stanford(corpus: Path, folder: Path) -> Path:
    def run(line: str, source: Path, target: str) -> None:
        program, *flags = line.split()
        with source.open("rb") as stdin, (folder / target).open("wb") as stdout:
            words = [str(Path(os.environ["GLOVE"]) / program), "-verbose", "0", *flags]
            subprocess.run(
                words, stdin=stdin, stdout=stdout, stderr=subprocess.DEVNULL, cwd=folder, check=True
            )

    run("vocab_count -min-count 5", corpus, "vocab")
    run("cooccur -memory 4 -vocab-file vocab -window-size 15", corpus, "counts")
    run("shuffle -memory 4", folder / "counts", "shuffled")
    flags = f"-threads {CORES} -x-max 10 -iter 15 -vector-size 100 -binary 0 -save-file v"
    run(f"glove -input-file shuffled -vocab-file vocab {flags}", corpus, "log")
    return folder / "v.txt"


def trained(title: str, peers: list[Peer], with_defaults: bool = True, **options: Any) -> Row:
    peer = peers[0].name
    entries = [
        Entry("command", by_command(**options), peer, -0.5),
        Entry("Python", by_python(**options), peer, -0.5),
    ]
    if with_defaults:
        entries.append(Entry("our defaults", by_command(method=options["method"]), peer, 2))
    return Row(title, WIKI, peers, entries, is_slow=True)


def skipgram(size: int, gensim: float, pword2vec: float) -> Row:
    peers = [
        Peer("gensim", by_gensim(sg=1, vector_size=size), gensim),
        Peer("pWord2Vec", training(partial(by_pword2vec, size)), pword2vec, "PWORD2VEC"),
    ]
    title = f"Skip-gram, {size} dimensions"
    return trained(
        title, peers, size == 100, method="skipgram", vector_size=size, sample=1e-3, epochs=5
    )


def small(method: str, peer: Peer) -> Row:
    entry = Entry("our defaults", by_command(method=method), peer.name, 0)
    return Row(f"Each tool's {method} on a million words", WIKI_1M, [peer], [entry], is_slow=True)


def strained(method: str, **options: Any) -> Row:
    """Settings that are hard on a partitioned schedule, the same for both tools."""
    options = {"sample": 1e-3, "epochs": 5, "learning_rate": 0.025} | options
    theirs = by_gensim(
        sg=int(method == "skipgram"), sample=options["sample"], alpha=options["learning_rate"]
    )
    entry = Entry("command", by_command(method=method, **options), "gensim", -1)
    return Row(f"{method} with {options}", WIKI, [Peer("gensim", theirs, 1)], [entry], is_slow=True)


def random_vectors(name: str, words: int, size: int) -> Callable[[bool], Path]:
    """Clustered like real vectors, with GloVe's five digits; and the same as a .tm file."""

    def make(is_full: bool) -> Path:
        import numpy as np

        path, count = (
            CACHE / f"{name}-{'full' if is_full else 'quick'}.txt",
            words // (1 if is_full else 10),
        )
        if not path.with_suffix(".tm").exists():
            CACHE.mkdir(exist_ok=True)
            chance = np.random.default_rng(1)
            centres = chance.normal(0.1, 0.3, (500, size))[chance.integers(500, size=count)]
            line = "word%d" + " %.5g" * size + "\n"
            with path.open("w") as file:
                file.writelines(
                    line % (at, *row) for at, row in enumerate(chance.normal(centres, 0.4))
                )
            import_module("textmill").Vectors.load(path).save(path.with_suffix(".tm"))
        return path

    return make


def load_gensim(path: Path) -> Measure:
    from gensim.models import KeyedVectors

    load = partial(KeyedVectors.load_word2vec_format, str(path), no_header=True)
    return timed(load, lambda it: [len(it), it.vectors.sum(dtype=float)])


def load_ours(suffix: str, path: Path) -> Measure:
    load = partial(import_module("textmill").Vectors.load, path.with_suffix(suffix))
    return timed(load, lambda it: [len(it), it.matrix.sum(dtype=float)])


def searching(
    make: Callable[[Any, list[str]], Callable[[], Any]], count: int, per_query: bool
) -> Job:
    """Rows that tie to the last digit may swap, so the digest ignores each query's order."""

    def job(path: Path) -> Measure:
        vectors = import_module("textmill").Vectors.load(path.with_suffix(".tm"))
        words = list(vectors)[:count]
        measure = timed(
            make(vectors, words),
            lambda found: [zlib.crc32(repr([sorted(map(str, it)) for it in found]).encode())],
        )
        return measure._replace(seconds=measure.seconds / (len(words) if per_query else 1))

    return job


def one_by_one(model: Any, words: list[str]) -> Callable[[], Any]:
    return lambda: [[word for word, _ in model.most_similar(query)] for query in words]


def one_by_one_gensim(vectors: Any, words: list[str]) -> Callable[[], Any]:
    model = import_module("gensim.models").KeyedVectors(vectors.vector_size)
    model.add_vectors(list(vectors), vectors.matrix.copy())
    return one_by_one(model, words)


def all_at_once(vectors: Any, words: list[str]) -> Callable[[], Any]:
    return lambda: [[word for word, _ in hits] for hits in vectors.most_similar_batch(words)]


def all_at_once_by(peer: str, vectors: Any, words: list[str]) -> Callable[[], Any]:
    np, keys, matrix = import_module("numpy"), list(vectors), vectors.matrix.copy()
    faiss = import_module(peer)

    def job() -> list[list[str]]:
        units = matrix / np.linalg.norm(matrix, axis=1, keepdims=True)
        if peer == "faiss":
            index = faiss.IndexFlatIP(units.shape[1])
            index.add(units)
            nearest = index.search(units[: len(words)], 11)[1]
        else:
            blocks = np.array_split(units[: len(words)], len(words) // 250)
            nearest = np.vstack(
                [np.argpartition(it @ units.T, -11)[:, -11:].copy() for it in blocks]
            )
        return [
            [keys[row] for row in rows if row != at] for at, rows in enumerate(nearest.tolist())
        ]

    return job


STANFORD = partial(Peer, "Stanford GloVe", training(by_stanford), needs="GLOVE")
NEIGHBOURS = random_vectors("neighbours", 70_880, 300)
ROWS = {
    "skipgram": skipgram(100, 25, 4),
    "skipgram-300": skipgram(300, 14, 3),
    "cbow": trained(
        "CBOW, 100 dimensions",
        [Peer("gensim", by_gensim(sg=0), 7)],
        method="cbow",
        sample=1e-3,
        epochs=5,
        learning_rate=0.05,
    ),
    "glove": trained(
        "GloVe, 100 dimensions", [STANFORD(25)], method="glove", window=15, x_max=10, epochs=15
    ),
    "skipgram-1m": small("skipgram", Peer("gensim", by_gensim(sg=1), 1)),
    "cbow-1m": small("cbow", Peer("gensim", by_gensim(sg=0), 1)),
    "glove-1m": small("glove", STANFORD(1)),
    **{f"{it}-all-words": strained(it, sample=0) for it in ("skipgram", "cbow")},
    **{f"{it}-double-rate": strained(it, learning_rate=0.05) for it in ("skipgram", "cbow")},
    "load": Row(
        "Load 400,000 x 50 GloVe text",
        random_vectors("glove", 400_000, 50),
        [Peer("gensim", load_gensim, 30)],
        [
            Entry("Vectors.load", partial(load_ours, ".txt"), "gensim"),
            Entry("the same as .tm", partial(load_ours, ".tm"), "gensim"),
        ],
    ),
    "query": Row(
        "Top 10 of 70,880 x 300: the mean of the first 1,000 queries",
        NEIGHBOURS,
        [Peer("gensim", searching(one_by_one_gensim, 1000, True), 2)],
        [Entry("most_similar", searching(one_by_one, 1000, True), "gensim")],
    ),
    "queries": Row(
        "Top 10 of 70,880 x 300: 10,000 queries at once",
        NEIGHBOURS,
        [
            Peer(name, searching(partial(all_at_once_by, name.lower()), 10_000, False), 2)
            for name in ("faiss", "NumPy")
        ],
        [Entry("most_similar_batch", searching(all_at_once, 10_000, False), "NumPy")],
    ),
}
