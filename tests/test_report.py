"""The report's figures, against NumPy, scikit-learn and plain counting."""

import json
import os
import re
import subprocess
import sys
from collections import Counter
from itertools import accumulate
from pathlib import Path

import numpy as np
import pytest
import textmill as tm
from sklearn.decomposition import PCA
from sklearn.manifold import trustworthiness
from sklearn.metrics import confusion_matrix

TICKETS = Path(__file__).parent.parent / "examples/tickets.csv"
SPACES = tm.Tokenizer(unit="whitespace")
pytestmark = pytest.mark.filterwarnings("ignore:many documents hold HTML")


def corpus_of(docs, **keywords):
    return tm.report(docs, **keywords).figures["corpus"]


def pairs(counted):
    return [(it["text"], it["count"]) for it in counted]


def commonest(counts, most):
    return sorted(counts.items(), key=lambda it: (-it[1], it[0].encode()))[:most]


def test_figures_of_real_reviews(reviews):
    docs = [" ".join(re.findall("[a-z]+", text.lower())) for text in reviews[:8000]]
    rows = [text.split() for text in docs]
    corpus = corpus_of(iter(docs))
    lengths, counts = np.array([len(row) for row in rows]), Counter(" ".join(docs).split())
    assert (corpus["documents"], corpus["tokens"]) == (8000, lengths.sum())

    found = corpus["lengths"]
    assert [found[name] for name in ("shortest", "median", "p95", "p99", "longest")] == list(
        np.percentile(lengths, [0, 50, 95, 99, 100], method="inverted_cdf")
    )
    bins = np.bincount(np.minimum(lengths // found["bin_width"], len(found["bins"])))
    assert [*found["bins"], found["beyond_bins"]] == list(bins)

    vocabulary, ranked = corpus["vocabulary"], sorted(counts.values(), reverse=True)
    covered = list(accumulate(ranked))
    assert pairs(vocabulary["commonest"]) == commonest(counts, 20)
    assert vocabulary["size"] == vocabulary["curve"][-1]["size"] == len(counts)
    for it in vocabulary["curve"]:
        assert (it["count"], it["covered"]) == (ranked[it["size"] - 1], covered[it["size"] - 1])
    for percent, it in vocabulary["by_coverage"]:
        assert covered[it["size"] - 2] < percent / 100 * covered[-1] <= covered[it["size"] - 1]
    for least, it in vocabulary["by_min_count"]:
        kept = [count for count in ranked if count >= least]
        assert (it["size"], it["covered"]) == (len(kept), sum(kept))

    for n, name in [(2, "bigrams"), (3, "trigrams")]:
        grams = Counter(
            " ".join(row[at : at + n]) for row in rows for at in range(len(row) - n + 1)
        )
        assert pairs(corpus[name]) == commonest(grams, 20)
        assert all(it["count"] == it["at_most"] for it in corpus[name])

    assert corpus["duplicates"]["documents"] == len(docs) - len(set(docs)) > 0
    for it in corpus["duplicates"]["examples"]:
        text = docs[it["first"]]
        assert (docs.index(text), docs.count(text)) == (it["first"], it["count"])
    assert 1000 < corpus["steps"]["sample"] < 2500
    assert 1.9e6 < corpus["steps"]["start"]["tokens"] * len(" ".join(docs)) / lengths.sum() < 2.2e6


def test_threads_change_no_byte(reviews):
    assert len({tm.report(reviews[:5000], threads=threads).html for threads in (1, 2, 5)}) == 1


def test_each_step_is_told_apart():
    docs = ["The <b>cats</b> saw 12 cats!", "See http://a.org, the cat"]
    options = {"strip_html": True, "urls": "drop", "numbers": "N", "stop_words": ["the"]}
    tokenizer = tm.Tokenizer(language="en", stem=True, **options)
    steps = corpus_of(docs, tokenizer=tokenizer)["steps"]
    found = {
        it["name"]: (dict(pairs(it["removed"])), dict(pairs(it["added"]))) for it in steps["each"]
    }
    assert list(found.items()) == [
        ("strip_html", ({"<": 2, ">": 2, "b": 2, "/": 1}, {})),
        ("urls", ({"/": 2, ":": 1, "a.org": 1, "http": 1}, {})),
        ("numbers", ({"12": 1}, {"N": 1})),
        ("normalize", ({}, {})),
        ("lowercase", ({"See": 1, "The": 1}, {"see": 1, "the": 1})),
        ("punctuation", ({"!": 1, ",": 1}, {})),
        ("stop_words", ({"the": 2}, {})),
        ("stem", ({"cats": 2}, {"cat": 2})),
    ]
    assert (steps["sample"], steps["start"]["tokens"], steps["each"][-1]["tokens"]) == (None, 22, 6)


@pytest.mark.parametrize(
    "options",
    [
        {"language": "ja", "keep_pos": "名詞", "stop_words": True, "lemmatize": True},
        {"language": "zh", "strip_ruby": True},
        {"phrases": True, "phrase_scoring": "npmi", "phrase_min_count": 2},
        {"sentences": True, "replace": {"o": "0"}, "strip_accents": True},
        {"unit": "char"},
        {"pattern": r"\w\w"},
        {"preset": "d2l"},
    ],
    ids=lambda options: next(iter(options)),
)
def test_the_steps_end_at_the_tokenizers_own_tokens(options):
    docs = ["In New York. Café two.", "To New York!", "猫が魚を食べた。犬《いぬ》も来た。"]
    rows = tm.Tokenizer(**options).fit(docs).tokenize_batch(docs)
    corpus = corpus_of(docs, tokenizer=tm.Tokenizer(**options))
    assert corpus["documents"] == len(rows)
    assert corpus["tokens"] == corpus["steps"]["each"][-1]["tokens"] == sum(map(len, rows))


def test_empty_and_duplicate_documents_of_any_kind():
    corpus = corpus_of(["a b", " ", "?!", None, "A, b", ["a", "b"], [], "b a", ["c"], "c"])
    assert corpus["empty"] == {
        "documents": 4,
        "blank": 3,
        "examples": [{"document": 2, "text": "?!"}],
    }
    assert corpus["duplicates"] == {
        "documents": 3,
        "examples": [
            {"first": 0, "count": 3, "text": "A, b"},
            {"first": 8, "count": 2, "text": "c"},
        ],
    }
    assert pairs(corpus["bigrams"]) == [("a b", 3)]


def test_a_document_that_is_repeated_late_joins_the_most_repeated():
    docs = [f"w{number}" for number in range(50)] * 3 + ["late"] * 4
    first = corpus_of(docs)["duplicates"]["examples"][0]
    assert first == {"first": 150, "count": 4, "text": "late"}


def test_a_long_document_is_cut_for_the_steps_alone():
    corpus = corpus_of(["é " * 1_000_000])
    assert (corpus["tokens"], corpus["steps"]["sample"]) == (1_000_000, 1)
    assert corpus["steps"]["start"]["tokens"] < 1_000_000


def test_unknown_tokens_are_those_of_the_model(reviews):
    old, new = reviews[:300], [*reviews[300:600], "<pad>"]
    pieces = tm.train_subwords(old, method="wordpiece", size=300)
    for tokenizer, texts in [(SPACES, new), (pieces, [*new, "猫 犬"])]:
        encoder = tm.Encoder(tokenizer=tokenizer).fit(old)
        encoder.transform(texts)
        report = tm.report(texts, model=encoder)
        unknown = report.figures["corpus"]["unknown"]["tokens"]
        assert unknown == report.summary_.unknown_tokens == encoder.summary_.unknown_tokens > 0

    known = set(" ".join(old).lower().split())
    expected = Counter(word for word in " ".join(new).lower().split() if word not in known)
    vectorizer = tm.Vectorizer(tokenizer=SPACES, ngram_range=(1, 2)).fit(old)
    assert pairs(corpus_of(new, model=vectorizer)["unknown"]["commonest"]) == commonest(
        expected, 20
    )
    for options in [{"ngram_range": (2, 2)}, {"analyzer": "char_wb"}, {"n_features": 64}]:
        assert corpus_of(new, model=tm.Vectorizer(**options).fit(old))["unknown"] is None


def test_the_map_keeps_neighbours_together_and_lists_the_exact_ones(reviews):
    model = tm.Word2Vec(vector_size=32).fit(reviews[::4])
    found = tm.report(model, words=1000, threads=1).figures["vectors"]
    assert found == tm.report(model.vectors_, words=1000, threads=3).figures["vectors"]
    assert found["losses"] == model.losses_

    keys = list(model.vectors_)
    units = model.vectors_[keys] / np.linalg.norm(model.vectors_[keys], axis=1, keepdims=True)
    cosines = units[:1000] @ units.T
    np.fill_diagonal(cosines, -1)
    rows = np.array([keys.index(word) for word in found["words"]])
    listed = np.array(found["neighbours"])
    best = -np.sort(-cosines)[:, :10]
    np.testing.assert_allclose(listed[..., 1], best, atol=6e-4)
    named = np.take_along_axis(cosines, rows[listed[..., 0].astype(int)], axis=1)
    np.testing.assert_allclose(named, best, atol=1e-5)

    flat = PCA(2).fit_transform(units[:1000])
    ours, pca = (trustworthiness(units[:1000], it) for it in (np.array(found["places"]), flat))
    assert ours > max(0.85, pca + 0.05)


@pytest.mark.parametrize("matrix", [[[1]], [[0, 0], [0, 0]], [[1, 2]] * 3, [[3e38, 1], [0, 1e-40]]])
def test_odd_vectors_have_places(matrix):
    report = tm.report(tm.Vectors("abc"[: len(matrix)], matrix))
    places = np.array(report.figures["vectors"]["places"], dtype=float)
    assert places.shape == (len(matrix), 2) and ((places >= 0) & (places <= 1)).all()


def test_the_confusion_matrix_and_the_strongest_terms(reviews):
    labels = np.array(
        [["short", "medium", "long"][min(len(it) // 800, 2)] for it in reviews[:3000]]
    )
    model = tm.Classifier().fit(reviews[:1000], labels[:1000])
    docs, truth = reviews[1000:3000], [None, *labels[1001:]]
    report = tm.report(iter(docs), truth, model=model)
    classes = report.figures["classifier"]["classes"]
    expected = confusion_matrix(truth[1:], model.predict(docs[1:]))
    assert [it["confusion"] for it in classes] == expected.tolist()
    for it in classes:
        assert list(map(tuple, it["terms"])) == model.top_terms(it["label"])
    assert (report.summary_.documents, report.summary_.unlabelled_rows) == (2000, 1)


def test_of_many_classes_the_largest_are_shown():
    labels = [*range(60)] * 2 + [59]
    docs = [f"w{label}" for label in labels]
    found = tm.report(docs, labels, model=tm.Classifier().fit(docs, labels)).figures["classifier"]
    assert (found["count"], [it["label"] for it in found["classes"]]) == (60, [*range(49), 59])
    assert found["classes"][-1]["confusion"] == [0] * 49 + [3]


def test_the_command_writes_what_python_does(command, tmp_path):
    docs = tm.read(TICKETS, column="text")
    assert command("report", TICKETS, "--column", "text") == tm.report(docs).html

    command("train", TICKETS, "--column", "text", "--label", "topic", "-o", "m.tm")
    command("report", "m.tm", TICKETS, "--column", "text", "--label", "topic", "-o", "r.json")
    report = tm.report(docs, "topic", model=tmp_path / "m.tm")
    assert json.loads((tmp_path / "r.json").read_bytes()) == report.figures
    assert command("report", "m.tm") == tm.report(tm.load(tmp_path / "m.tm")).html

    (tmp_path / "marked.txt").write_text("__label__billing my invoice\n")
    marked = tm.report(tm.read(tmp_path / "marked.txt"), True, model=tmp_path / "m.tm")
    assert command("report", "m.tm", "marked.txt", "--label") == marked.html
    assert marked.figures["corpus"]["tokens"] == 2

    (tmp_path / "glove.txt").write_text("my 1 0\ndog 1 1\n")
    command("report", "marked.txt", "--model", "glove.txt", "--title", "T", "-o", "r.html")
    report = tm.report(tm.read(tmp_path / "marked.txt"), model=tmp_path / "glove.txt", title="T")
    report.save(tmp_path / "saved.html")
    assert (tmp_path / "r.html").read_bytes() == (tmp_path / "saved.html").read_bytes()


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("page.html -o page.html", "would be overwritten"),
        ("page.html -o r.pdf", "use .html"),
        ("page.html --words 0", "--words must be"),
        ("page.html --label", "scoring a classifier"),
        ("e.tm", "there are no documents"),
        ("e.tm page.html --no-lowercase", "was settled"),
        ("page.html --model cut.tm", "cut.tm"),
        (os.devnull, "there are no documents"),
    ],
)
def test_the_command_refuses(words, message, tmp_path):
    (tmp_path / "page.html").write_text("some text")
    tm.Encoder().fit(["a"]).save(tmp_path / "e.tm")
    (tmp_path / "cut.tm").write_bytes((tmp_path / "e.tm").read_bytes()[:-9])
    line = [sys.executable, "-m", "textmill", "report", *words.split()]
    done = subprocess.run(line, cwd=tmp_path, capture_output=True, text=True)
    assert (done.returncode, done.stdout) == (1, "") and message in done.stderr
    assert (tmp_path / "page.html").read_text() == "some text"


def test_python_refuses():
    with pytest.raises(TypeError, match="lone str"):
        tm.report("novel.txt")
    with pytest.raises(TypeError, match="`model` takes"):
        tm.report(["a"], model=3)
    with pytest.raises(tm.NotFittedError):
        tm.report(tm.Word2Vec())
    with pytest.raises(ValueError, match="leave out `tokenizer`"):
        tm.report(["a"], model=tm.Encoder().fit(["a"]), tokenizer=SPACES)
    with pytest.raises(ValueError, match="raise `?memory"):
        tm.report(map(str, range(1_000_000)), memory="64M")
    model = tm.Classifier().fit(["a", "b"], [0, 1])
    with pytest.raises(ValueError, match="2 documents and 1 labels"):
        tm.report(["a", "b"], [0], model=model)
    with pytest.raises(ValueError, match="no document has a label"):
        tm.report(["a"], [None], model=model)
