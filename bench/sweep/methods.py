"""The sweep's Python calls. In this order, each finds the models that it needs."""

import pickle
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import Any

from ..corpora import write_lines

Timed = tuple[str, Callable[[], Any]]

# These only store or hand back settings.
TRIVIAL = {"get_params", "set_params", "show_progress", "count", "index"}

tm: Any = import_module("textmill")


def each(owner: Any, names: str, *arguments: Any, **keywords: Any) -> Iterator[Timed]:
    prefix = "" if owner is tm else f"{type(owner).__name__}."
    note = "".join(f", {name}={value}" for name, value in keywords.items())
    for name in names.split():
        yield prefix + name + note, partial(getattr(owner, name), *arguments, **keywords)


def one_by_one(owner: Any, names: str, items: Iterable[Any], note: str = "each") -> Iterator[Timed]:
    def call(method: Any) -> list[Any]:
        return [method(item) for item in items]

    for name in names.split():
        yield f"{type(owner).__name__}.{name}, {note}", partial(call, getattr(owner, name))


def saving(model: Any, path: Path) -> Iterator[Timed]:
    kind = type(model).__name__
    yield from each(model, "save", path)
    yield f"load, {kind}", partial(tm.load, path)
    yield f"pickle, {kind}", lambda: pickle.loads(pickle.dumps(model))


def tokens(docs: list[str], folder: Path) -> Iterator[Timed]:
    yield "read", lambda: list(tm.read(folder / "in.txt"))
    yield from each(tm, "stop_words", "en")
    yield from each(tm, "train_subwords", docs, size=9000)
    yield from each(tokenizer := tm.Tokenizer(), "tokenize_batch transform", docs)
    yield from one_by_one(tokenizer, "tokenize", docs)
    yield from one_by_one(tm.Tokenizer(strip_html=True, urls="U"), "clean", docs)
    yield from each(tokenizer := tm.Tokenizer(phrases=True), "fit fit_transform", docs)
    yield from saving(tokenizer, folder / "out.tm")


def ids(encoder: Any, docs: list[str], folder: Path) -> Iterator[Timed]:
    yield from each(encoder, "partial_fit fit fit_transform transform encode", docs)
    yield from each(encoder, "decode", encoder.transform(docs))
    yield from each(encoder, "pairs", docs, window=1)
    yield from each(encoder, "save_pairs", docs, folder / "out.npy", window=1)
    yield from saving(encoder, folder / "out.tm")
    yield from each(tm, "merge", [encoder, encoder])
    yield from each(tm.Encoder(length=16, max_features=30).fit(docs), "one_hot", docs)
    yield from each(tm.Encoder().fit_transform(docs), "tolist")
    vocab = encoder.vocab_
    yield from each(vocab, "to_dict sampling_weights")
    yield from each(vocab, "to_tokens", range(len(vocab)))
    yield from each(vocab, "__getitem__", vocab.tokens)
    yield from one_by_one(vocab, "get", vocab.tokens)
    yield from each(vocab, "export", folder / "out.json")
    yield from saving(vocab, folder / "out.tm")


def matrices(docs: list[str], folder: Path) -> Iterator[Timed]:
    yield from each(vectorizer := tm.Vectorizer(), "partial_fit fit fit_transform transform", docs)
    yield from each(vectorizer, "get_feature_names_out")
    yield from saving(vectorizer, folder / "out.tm")
    drop_in = import_module("textmill.sklearn")
    yield from each(drop_in.HashingVectorizer(), "transform", docs)
    yield from each(drop_in.TfidfVectorizer(), "fit fit_transform transform", docs)
    yield from each(counter := drop_in.CountVectorizer(), "fit fit_transform transform", docs)
    yield from each(drop_in.TfidfTransformer(), "fit transform", counter.transform(docs))


def vectors(vocab: Any, docs: list[str], folder: Path) -> Iterator[Timed]:
    for kind in [tm.GloVe, tm.Word2Vec]:
        trainer = kind(min_count=1, max_features=100_000, epochs=1)
        yield from each(trainer, "fit_transform fit transform", docs)
        yield from each(trainer, "save", folder / "out.bin")
    found = trainer.vectors_
    words = list(found)[:1000]
    yield from each(found, "load", folder / "out.bin")
    yield from saving(found, folder / "out.tm")
    yield from one_by_one(found, "most_similar __getitem__", words[:100], "up to 100")
    yield from each(found, "most_similar_batch doesnt_match", words)
    yield from each(found, "similarity", *words[:2])
    yield from each(found, "document_vectors", docs, weight="idf")
    yield from each(found, "matrix_for", vocab)
    plain = [word for word in words if word.isalpha()]
    analogies = [" ".join(plain[at : at + 4]) for at in range(len(plain) - 3)]
    yield from each(found, "evaluate", write_lines(folder / "out.txt", [": all", *analogies]))


def models(docs: list[str], folder: Path) -> Iterator[Timed]:
    labels = [at % 2 for at in range(len(docs))]
    yield from each(tm.Classifier(method="naive-bayes"), "partial_fit", docs, labels)
    yield from each(classifier := tm.Classifier(), "fit evaluate score", docs, labels)
    yield from each(classifier, "predict predict_proba predict_top", docs)
    yield from each(classifier, "top_terms", 1)
    yield from each(classifier, "explain", docs[0])
    yield from saving(classifier, folder / "out.tm")
    yield from each(index := tm.Index(), "fit", docs)
    yield from each(index, "search scores", docs[0])
    yield from each(index, "search_batch", [" ".join(text.split()[:8]) for text in docs[:1000]])
    yield from each(tm.Index().fit(docs[:10_000]), "nearest")
    yield from saving(index, folder / "out.tm")
    yield from each(tm, "report", docs)
    yield from each(tm.report(docs), "save", folder / "out.html")


def methods(docs: list[str], folder: Path) -> Iterator[Timed]:
    yield from tokens(docs, folder)
    yield from ids(encoder := tm.Encoder(length=64), docs, folder)
    yield from matrices(docs, folder)
    yield from vectors(encoder.vocab_, docs, folder)
    yield from models(docs, folder)


def untimed_methods(titles: Iterable[str]) -> list[str]:
    public = set()
    for name in tm.__all__:
        item = getattr(tm, name)
        if not isinstance(item, type):
            public |= {name} if callable(item) else set()
        elif not issubclass(item, Exception):
            public |= {f"{name}.{it}" for it in dir(item) if callable(getattr(item, it))}
    left = public - {title.partition(",")[0] for title in titles}
    last = {it: it.rpartition(".")[2] for it in left}
    return sorted(it for it, name in last.items() if name[0] != "_" and name not in TRIVIAL)
