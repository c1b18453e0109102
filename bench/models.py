"""Classifiers and search."""

import json
import os
import random
import subprocess
import tempfile
from collections.abc import Callable, Iterable
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import Any

from .corpora import CACHE, IMDB, corpus, data, lines
from .rows import BUILT, Entry, Job, Measure, Peer, Row, timed

CORES = os.cpu_count()
Labelled = tuple[list[str], list[str]]


def records(name: str, part: str) -> Iterable[str]:
    """A part of a data set as JSON Lines."""
    if name == "newsgroups":
        return lines(data(f"labelled/newsgroups-{part}.jsonl"))
    rows = (line.split("\t", 1) for line in lines(data(f"labelled/imdb-{part}.tsv")))
    return [json.dumps({"label": label, "text": text}, ensure_ascii=False) for label, text in rows]


def split(rows: Iterable[str]) -> Labelled:
    parsed = [json.loads(row) for row in rows]
    return [row["text"] for row in parsed], [row["label"] for row in parsed]


def percent_right(predicted: Iterable[str], labels: list[str]) -> list[float]:
    return [100 * sum(a == b for a, b in zip(predicted, labels, strict=True)) / len(labels)]


def accuracy(name: str, model: Any) -> list[float]:
    texts, labels = split(records(name, "test"))
    return percent_right(model.predict(texts), labels)


def svm() -> Any:
    from sklearn.feature_extraction.text import TfidfVectorizer
    from sklearn.pipeline import make_pipeline
    from sklearn.svm import LinearSVC

    return make_pipeline(TfidfVectorizer(ngram_range=(1, 2), sublinear_tf=True), LinearSVC())


def bayes(**options: Any) -> Any:
    from sklearn.feature_extraction.text import TfidfVectorizer
    from sklearn.naive_bayes import MultinomialNB
    from sklearn.pipeline import make_pipeline

    return make_pipeline(TfidfVectorizer(**options), MultinomialNB())


def bayes_on_our_tokens() -> Any:
    tokenize = import_module("textmill").Tokenizer().tokenize
    return bayes(tokenizer=tokenize, token_pattern=None, lowercase=False)


def ours(**options: Any) -> Callable[[], Any]:
    return lambda: import_module("textmill").Classifier(**options)


def fit(name: str, make: Callable[[], Any]) -> Job:
    def job(path: Path) -> Measure:
        model, examples = make(), split(lines(path))
        return timed(lambda: model.fit(*examples), partial(accuracy, name))

    return job


def fit_by_command(name: str, **options: str) -> Job:
    """The whole process, from a file to a saved model and its held-out scores."""

    def job(path: Path) -> Measure:
        model = CACHE / "model.tm"
        model.unlink(missing_ok=True)
        flags = [f"--{option}={value}" for option, value in options.items()]
        words = [BUILT / "textmill", "train", path, "--format=jsonl", "--column=text", *flags]
        return timed(
            partial(subprocess.check_output, [*words, "-qo", model]),
            lambda _: accuracy(name, import_module("textmill").load(model)),
        )

    return job


def fit_fasttext(path: Path) -> Measure:
    """fastText needs shuffled rows and words without punctuation, which are made beforehand."""
    import fasttext

    tokenize = import_module("textmill").Tokenizer(keep_punctuation=True).tokenize_batch
    (texts, labels), (new_texts, truths) = split(lines(path)), split(records("imdb", "test"))
    rows = [f"__label__{a} {' '.join(b)}\n" for a, b in zip(labels, tokenize(texts), strict=True)]
    random.Random(1).shuffle(rows)

    def score(model: Any) -> list[float]:
        found = model.predict([" ".join(tokens) for tokens in tokenize(new_texts)])[0]
        return percent_right((it[0].removeprefix("__label__") for it in found), truths)

    with tempfile.TemporaryDirectory(dir=CACHE) as folder:
        (Path(folder) / "train").write_text("".join(rows), "utf-8")
        options = {"wordNgrams": 2, "dim": 16, "epoch": 10, "lr": 0.5, "thread": CORES}
        train = partial(fasttext.train_supervised, f"{folder}/train", verbose=0, **options)
        return timed(train, score)


def predict(name: str, make: Callable[[], Any]) -> Job:
    def job(path: Path) -> Measure:
        model, (texts, labels) = make().fit(*split(lines(path))), split(records(name, "test"))
        return timed(lambda: model.predict(texts), lambda found: percent_right(found, labels))

    return job


def predict_one(make: Callable[[], Any]) -> Job:
    """The mean over 2,500 new reviews, after one call that is not timed."""

    def job(path: Path) -> Measure:
        model = make().fit(*split(lines(path)))
        texts, labels = split(list(records("imdb", "test"))[::10])
        model.predict(["a first call"])
        whole = timed(
            lambda: [model.predict([text])[0] for text in texts],
            lambda found: percent_right(found, labels),
        )
        return whole._replace(seconds=whole.seconds / len(texts))

    return job


def training_set(name: str) -> Callable[[bool], Path]:
    return corpus(f"{name}-train", lambda: records(name, "train"))


def linear_rows(name: str, title: str, target: float) -> dict[str, Row]:
    peer, source = "scikit-learn", training_set(name)
    return {
        f"fit-{name}": Row(
            f"The default classifier, fitted on {title}",
            source,
            [Peer(peer, fit(name, svm), target)],
            [
                Entry("Python", fit(name, ours()), peer, 0),
                Entry("command", fit_by_command(name), peer, 0),
            ],
            is_slow=True,
        ),
        f"predict-{name}": Row(
            f"Predictions for the test set of {title}",
            source,
            [Peer(peer, predict(name, svm), 15)],
            [Entry("Python", predict(name, ours()), peer, 0)],
            is_slow=True,
        ),
    }


def queries(docs: list[str]) -> list[str]:
    """10,000 runs of eight words from the documents."""
    chance = random.Random(1)

    def run(words: list[str]) -> str:
        start = chance.randrange(max(1, len(words) - 7))
        return " ".join(words[start : start + 8])

    return [run(doc.split()) for doc in chance.choices(docs, k=10_000)]


def mean_score(scores: Iterable[Iterable[float]]) -> list[float]:
    """Rounded, because single precision is summed in another order."""
    totals = [sum(map(float, hits)) for hits in scores]
    return [round(sum(totals) / len(totals), 2)]


class Bm25s:
    """bm25s, by default with its own tokenizer, which drops English stop words."""

    def __init__(self, backend: str, has_our_tokens: bool = False) -> None:
        bm25s, tokenizer = import_module("bm25s"), import_module("textmill").Tokenizer()
        self.index = bm25s.BM25(method="lucene", backend=backend)
        self.tokenize: Callable[[list[str]], Any] = partial(bm25s.tokenize, show_progress=False)
        if has_our_tokens:
            self.tokenize = tokenizer.tokenize_batch

    def fit(self, docs: list[str]) -> "Bm25s":
        self.index.index(self.tokenize(docs), show_progress=False)
        return self

    def search_batch(self, texts: list[str]) -> Any:
        tokens = self.tokenize(texts)
        return self.index.retrieve(tokens, k=10, n_threads=CORES, show_progress=False).scores


def scores_of(found: Any) -> list[float]:
    is_ours = isinstance(found, list)
    return mean_score(([score for _, score in hits] for hits in found) if is_ours else found)


def our_index() -> Any:
    return import_module("textmill").Index()


def build_index(make: Callable[[], Any]) -> Job:
    def job(path: Path) -> Measure:
        index, docs = make(), lines(path)
        return timed(
            lambda: index.fit(docs), lambda _: scores_of(index.search_batch(queries(docs)[:500]))
        )

    return job


def index_by_command(path: Path) -> Measure:
    saved = CACHE / "index.tm"
    saved.unlink(missing_ok=True)
    words = [BUILT / "textmill", "search", path, "--format=text", "-q", "--save", saved]

    def digest(_: object) -> list[float]:
        index = import_module("textmill").load(saved)
        return scores_of(index.search_batch(queries(lines(path))[:500]))

    return timed(partial(subprocess.check_output, words), digest)


def search(make: Callable[[], Any]) -> Job:
    def job(path: Path) -> Measure:
        docs = lines(path)
        index, texts = make().fit(docs), queries(docs)
        index.search_batch(["numba compiles on the first call"] * 2)
        return timed(lambda: index.search_batch(texts), scores_of)

    return job


SAME = "on our tokens"
BAYES = {"method": "naive-bayes", "weight": "tfidf"}

ROWS = {
    **linear_rows("imdb", "IMDB", 8),
    **linear_rows("newsgroups", "20 Newsgroups", 5),
    "predict-one": Row(
        "The prediction for one review",
        training_set("imdb"),
        [Peer("scikit-learn", predict_one(svm), 10)],
        # A tenth of the test set measures accuracy to about half a point.
        [Entry("Python", predict_one(ours()), "scikit-learn", -0.5)],
        is_slow=True,
    ),
    "bayes": Row(
        "Naive Bayes on TF-IDF, fitted on IMDB",
        training_set("imdb"),
        [Peer("scikit-learn", fit("imdb", bayes), 15)],
        [
            Entry("Python", fit("imdb", ours(**BAYES)), SAME),
            Entry("command", fit_by_command("imdb", **BAYES), SAME),
        ],
        {SAME: fit("imdb", bayes_on_our_tokens)},
    ),
    "embedding": Row(
        "The embedding classifier, fitted on IMDB",
        training_set("imdb"),
        [Peer("fastText", fit_fasttext, 3)],
        [
            Entry("Python", fit("imdb", ours(method="embedding")), "fastText", 0),
            Entry("10 epochs", fit("imdb", ours(method="embedding", epochs=10)), "fastText", 0),
            Entry("command", fit_by_command("imdb", method="embedding"), "fastText", 0),
        ],
        is_slow=True,
    ),
    "index": Row(
        "A BM25 index of IMDB",
        IMDB,
        [Peer("bm25s", build_index(partial(Bm25s, "numpy")), 15)],
        [Entry("Python", build_index(our_index), SAME), Entry("command", index_by_command, SAME)],
        {SAME: build_index(partial(Bm25s, "numpy", True))},
    ),
    "search": Row(
        "The top 10 of IMDB for 10,000 queries of eight words",
        IMDB,
        [Peer(f"bm25s, {it}", search(partial(Bm25s, it)), 2) for it in ("numpy", "numba")],
        [Entry("Python", search(our_index), SAME)],
        {SAME: search(partial(Bm25s, "numpy", True))},
        is_slow=True,
    ),
}
