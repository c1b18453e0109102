"""Vocabularies, ids and TF-IDF."""

import re
import subprocess
import zlib
from collections import Counter
from collections.abc import Callable
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import Any

from .corpora import CACHE, IMDB, IMDB_10K, SCRIPTS, lines
from .rows import BUILT, Entry, Job, Measure, Peer, Row, peak_bytes, timed

SKLEARN, DROP_IN = "sklearn.feature_extraction.text", "textmill.sklearn"


def totals(matrix: Any) -> list[float]:
    """What does not depend on the order of the columns."""
    return [*matrix.shape, matrix.nnz, matrix.sum()]


def fingerprint(matrix: Any) -> list[float]:
    """Changes if any value moves or changes."""
    import numpy as np

    rows, columns = (np.random.default_rng(1).normal(size=size) for size in matrix.shape)
    return [*totals(matrix), rows @ (matrix @ columns)]


def make(module: str, **options: Any) -> Any:
    if module == "textmill":
        return import_module(module).Vectorizer(**options)
    return import_module(module).TfidfVectorizer(**options)


def fit_transform(module: str, **options: Any) -> Job:
    def job(path: Path) -> Measure:
        vectorizer, docs = make(module, **options), lines(path)
        digest = totals if module == "textmill" else fingerprint
        return timed(lambda: vectorizer.fit_transform(docs), digest)

    return job


def on_our_tokens(**options: Any) -> dict[str, Any]:
    """Makes scikit-learn a reference for textmill's default words, which are not its own."""
    from textmill import Tokenizer

    tokenize = Tokenizer().tokenize
    if options.get("analyzer") == "char_wb":
        return options | {"preprocessor": lambda text: " ".join(tokenize(text))}
    return options | {"tokenizer": tokenize, "token_pattern": None, "lowercase": False}


def reference(**options: Any) -> Job:
    return lambda path: timed(
        lambda: make(SKLEARN, **on_our_tokens(**options)).fit_transform(lines(path)), totals
    )


def command(verb: str, *flags: str, digest: Callable[[Path], list[float]]) -> Job:
    """The whole process, from a text file to an .npz file on disk."""

    def job(path: Path) -> Measure:
        output = CACHE / "output.npz"
        output.unlink(missing_ok=True)
        words = [BUILT / "textmill", verb, path, *flags, "--format=text", "-qo", output]
        return timed(partial(subprocess.run, words, check=True), lambda _: digest(output))

    return job


def saved_matrix(path: Path) -> list[float]:
    from scipy.sparse import load_npz

    return totals(load_npz(path))


def rust(longest: int) -> Job:
    def job(path: Path) -> Measure:
        report = subprocess.check_output([BUILT / "examples/tfidf", path, str(longest)], text=True)
        *digest, seconds = map(float, re.findall(r"[0-9][0-9.]*", report))
        return Measure(seconds, peak_bytes(), digest)

    return job


def tfidf(title: str, source: Any, targets: dict[str, float], **options: Any) -> Row:
    modules = {"scikit-learn": SKLEARN, "lenlp": "lenlp.sparse"}
    shortest, longest = options.get("ngram_range", (1, 1))
    flags = [
        "--ngram-range",
        f"{shortest},{longest}",
        "--analyzer",
        options.get("analyzer", "word"),
    ]
    entries = [
        Entry("textmill.sklearn", fit_transform(DROP_IN, **options), "scikit-learn"),
        Entry("tm.Vectorizer", fit_transform("textmill", **options), "our words"),
        Entry("command", command("vectorize", *flags, digest=saved_matrix), "our words"),
    ]
    if "analyzer" not in options:
        entries.append(Entry("Rust", rust(longest), "our words"))
    peers = [
        Peer(it, fit_transform(modules[it], **options), ratio) for it, ratio in targets.items()
    ]
    return Row(title, source, peers, entries, {"our words": reference(**options)})


def transform_one(module: str, is_reference: bool = False) -> Job:
    """The mean over 2,000 reviews that the model has not seen, from its first call on."""

    def job(path: Path) -> Measure:
        from scipy.sparse import vstack

        docs = lines(path)
        vectorizer = make(module, **(on_our_tokens() if is_reference else {})).fit(docs[2000:])
        digest = totals if is_reference or module == "textmill" else fingerprint
        all_calls = timed(
            lambda: [vectorizer.transform([doc]) for doc in docs[:2000]],
            lambda rows: digest(vstack(rows, format="csr")),
        )
        return all_calls._replace(seconds=all_calls.seconds / 2000)

    return job


def ids_digest(values: Any, rows: int) -> list[float]:
    import numpy as np

    return [rows, len(values), zlib.crc32(np.asarray(values, dtype="<i4").tobytes())]


def ids_by_hand(path: Path, our_words: bool = False) -> Measure:
    docs, findall = lines(path), re.compile(r"\w+").findall
    tokenize: Any = import_module("textmill").Tokenizer().tokenize if our_words else None

    def job() -> list[list[int]]:
        tokens = [tokenize(doc) if our_words else findall(doc.lower()) for doc in docs]
        counts = Counter(token for doc in tokens for token in doc)
        ranked = sorted(counts, key=lambda token: (-counts[token], token))
        ids = {token: at for at, token in enumerate(ranked, 2)}
        return [[ids[token] for token in doc] for doc in tokens]

    return timed(job, lambda rows: ids_digest([each for row in rows for each in row], len(rows)))


def ids_by_encoder(path: Path) -> Measure:
    from textmill import Encoder

    docs = lines(path)
    return timed(
        lambda: Encoder().fit_transform(docs), lambda ids: ids_digest(vars(ids)["values"], len(ids))
    )


def saved_ids(path: Path) -> list[float]:
    import numpy as np

    arrays = np.load(path)
    return ids_digest(arrays["values"], len(arrays["lengths"]))


ROWS = {
    "tfidf": tfidf("TF-IDF, IMDB", IMDB, {"scikit-learn": 20, "lenlp": 10}),
    "bigrams": tfidf(
        "TF-IDF of words and bigrams, IMDB",
        IMDB,
        {"scikit-learn": 20, "lenlp": 6},
        ngram_range=(1, 2),
    ),
    "chars": tfidf(
        "TF-IDF of char_wb 3-5-grams, 10,000 reviews",
        IMDB_10K,
        {"scikit-learn": 25},
        analyzer="char_wb",
        ngram_range=(3, 5),
    ),
    "one": Row(
        "transform of one review",
        IMDB,
        [Peer("scikit-learn", transform_one(SKLEARN), 10)],
        [
            Entry("textmill.sklearn", transform_one(DROP_IN), "scikit-learn"),
            Entry("tm.Vectorizer", transform_one("textmill"), "our words"),
        ],
        {"our words": transform_one(SKLEARN, is_reference=True)},
    ),
    "ids": Row(
        "Vocabulary and ids, IMDB",
        IMDB,
        [Peer("re and Counter", ids_by_hand, 40)],
        [
            Entry("tm.Encoder", ids_by_encoder, "our words"),
            Entry("command", command("encode", digest=saved_ids), "our words"),
        ],
        {"our words": partial(ids_by_hand, our_words=True)},
    ),
    **{
        name.lower(): tfidf(f"TF-IDF, {name}", source, {"scikit-learn": 10})
        for name, source in SCRIPTS.items()
    },
}
