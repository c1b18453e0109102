"""Classifiers, against scikit-learn and on public data."""

import csv
import json
import pickle
import subprocess
import sys
import warnings
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pytest
import textmill as tm
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn import metrics
from sklearn.base import clone, is_classifier
from sklearn.datasets import load_svmlight_file
from sklearn.feature_extraction.text import CountVectorizer, TfidfVectorizer
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.naive_bayes import MultinomialNB
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC

pytestmark = pytest.mark.filterwarnings("ignore:.*HTML tags")

TICKETS = Path(__file__).parent.parent / "examples/tickets.csv"
TEXTS, TOPICS = (list(tm.read(TICKETS, column=name)) for name in ("text", "topic"))
OUR_TOKENS = {"tokenizer": tm.Tokenizer().tokenize, "token_pattern": None, "lowercase": False}
MODELS = [
    {},
    {"method": "naive-bayes", "weight": "tfidf"},
    {"method": "embedding"},
    {"method": "embedding", "hidden_size": 12, "vector_size": 20},
]
each_model = pytest.mark.parametrize("options", MODELS, ids=str)


def tsv(path):
    return [list(tm.read(path, column=column, header=False)) for column in (2, 1)]


@pytest.fixture(scope="module")
def sms(data):
    return tsv(data / "labelled/sms-spam.tsv")


@pytest.fixture(scope="module")
def posts(data):
    path = data / "labelled/newsgroups-train.jsonl"
    return [list(tm.read(path, column=name))[::4] for name in ("text", "label")]


def calibration_error(model, texts, labels):
    """The mean gap between confidence and accuracy, over ten equally full bins."""
    chances = model.predict_proba(texts)
    is_right, sure = model.classes_[chances.argmax(1)] == labels, chances.max(1)
    bins = np.array_split(np.argsort(sure), 10)
    return np.mean([abs(sure[it].mean() - is_right[it].mean()) for it in bins])


@pytest.mark.parametrize(("method", "least"), [("linear", 0.912), ("embedding", 0.897)])
def test_accuracy_and_calibration_on_imdb(data, method, least):
    train, test = (tsv(data / f"labelled/imdb-{part}.tsv") for part in ("train", "test"))
    model = tm.Classifier(method=method).fit(*train)
    assert model.score(*test) >= least
    assert abs(model.held_out_["accuracy"] - model.score(*test)) < 0.015
    assert calibration_error(model, *test) < 0.02
    assert "worst" in dict(model.top_terms("neg")) and "excellent" in dict(model.top_terms("pos"))


def test_accuracy_on_newsgroups(data):
    train, test = (
        tm.read(data / f"labelled/newsgroups-{part}.jsonl", column="text")
        for part in ("train", "test")
    )
    assert tm.Classifier().fit(train).score(test) >= 0.866


def test_short_texts_do_as_well_as_with_a_tfidf_svm(sms):
    peer = make_pipeline(TfidfVectorizer(ngram_range=(1, 2), sublinear_tf=True), LinearSVC())
    ours, theirs = (
        cross_val_score(it, *sms, scoring="f1_macro").mean() for it in (tm.Classifier(), peer)
    )
    assert ours > max(theirs - 0.003, 0.96)


@pytest.mark.parametrize("method", ["linear", "embedding"])
def test_a_rare_class_is_found(sms, method):
    texts, labels = map(np.array, sms)
    is_taught = np.arange(len(texts)) < 4000
    is_kept = is_taught & ((labels == "ham") | (np.arange(len(texts)) % 8 == 0))

    def recall(**options):
        model = tm.Classifier(method=method, **options).fit(texts[is_kept], labels[is_kept])
        return model.evaluate(texts[~is_taught], labels[~is_taught])["classes"][1]["recall"]

    assert 0.65 < recall() < recall(class_weight="balanced")


@pytest.mark.parametrize(
    ("weight", "peer"),
    [
        ("count", CountVectorizer(**OUR_TOKENS)),
        ("binary", CountVectorizer(binary=True, **OUR_TOKENS)),
        ("tfidf", TfidfVectorizer(**OUR_TOKENS)),
    ],
)
@pytest.mark.parametrize("options", [{}, {"alpha": 0.01, "class_weight": "balanced"}], ids=str)
def test_naive_bayes_equals_scikit_learn(posts, weight, peer, options):
    (texts, labels), new = (it[::2] for it in posts), posts[0][1::8]
    bayes = MultinomialNB(alpha=options.get("alpha", 1), fit_prior=not options)
    theirs = make_pipeline(clone(peer), bayes).fit(texts, labels)
    ours = tm.Classifier(method="naive-bayes", weight=weight, **options).fit(texts, labels)
    np.testing.assert_allclose(ours.predict_proba(new), theirs.predict_proba(new), atol=1e-9)
    assert ours.predict(new).tolist() == theirs.predict(new).tolist()


texts = st.lists(st.sampled_from("abcdef"), max_size=6).map(" ".join)
corpora = st.lists(st.tuples(texts, st.integers(0, 3)), min_size=1, max_size=25).filter(
    lambda rows: any(text for text, _ in rows)
)


@pytest.mark.filterwarnings("ignore")
@settings(max_examples=40)
@given(corpora)
def test_naive_bayes_equals_scikit_learn_on_any_corpus(rows):
    docs, labels = zip(*rows, strict=True)
    theirs = make_pipeline(CountVectorizer(**OUR_TOKENS), MultinomialNB()).fit(docs, labels)
    ours = tm.Classifier(method="naive-bayes").fit(docs, labels)
    np.testing.assert_allclose(ours.predict_proba(docs), theirs.predict_proba(docs), atol=1e-12)


@pytest.mark.filterwarnings("ignore")
@settings(max_examples=60)
@given(corpora, st.sampled_from([*MODELS, {"method": "naive-bayes", "alpha": 0}]))
def test_any_corpus_gives_sound_probabilities(rows, options):
    docs, labels = map(list, zip(*rows, strict=True))
    model = tm.Classifier(**options).fit(docs, labels)
    new = [*docs, "", "unknown", "a b c d e f"]
    chances = model.predict_proba(new)
    assert chances.shape == (len(new), len(set(labels))) and (chances >= 0).all()
    np.testing.assert_allclose(chances.sum(1), 1)
    for ranked, label, row in zip(
        model.predict_top(new, 9), model.predict(new), chances, strict=True
    ):
        assert ranked[0][0] == label
        assert [chance for _, chance in ranked] == sorted(row, reverse=True)


@each_model
def test_a_few_examples_are_learned(options):
    assert tm.Classifier(**options).fit(TEXTS, TOPICS).score(TEXTS, TOPICS) == 1
    for docs in (["red fox", "old owl"], ["red fox", "old owl", "red hen", "big cat", "a", "b"]):
        labels = [at % 2 for at in range(len(docs))]
        assert tm.Classifier(**options).fit(docs, labels).predict(docs).tolist() == labels


@pytest.mark.parametrize("method", ["linear", "embedding"])
@pytest.mark.parametrize("labels", [TOPICS, ["usual"] * len(TOPICS)])
def test_a_class_of_one_row_is_learned(method, labels):
    model = tm.Classifier(method=method).fit([*TEXTS, "Quantum flux broke"], [*labels, "odd"])
    assert model.held_out_["documents"] == len(TEXTS)
    assert model.predict(["Quantum flux broke", TEXTS[0]]).tolist() == ["odd", labels[0]]


@each_model
def test_threads_and_saving_change_nothing(posts, options, tmp_path):
    saved = set()
    for threads in (1, 2, 7):
        model = tm.Classifier(threads=threads, **options).fit(*posts)
        model.save(tmp_path / "model.tm")
        saved.add((tmp_path / "model.tm").read_bytes())
    assert len(saved) == 1
    for copy in (tm.load(tmp_path / "model.tm"), pickle.loads(pickle.dumps(model))):
        assert (copy.predict_proba(posts[0][::9]) == model.predict_proba(posts[0][::9])).all()
        assert copy.held_out_ == model.held_out_ and copy.classes_.dtype == model.classes_.dtype


def test_a_loaded_model_has_the_options_that_fit_it_again(tmp_path):
    tm.Classifier(method="embedding", seed=5).fit(TEXTS, TOPICS).save(tmp_path / "a.tm")
    clone(tm.load(tmp_path / "a.tm")).fit(TEXTS, TOPICS).save(tmp_path / "b.tm")
    assert (tmp_path / "a.tm").read_bytes() == (tmp_path / "b.tm").read_bytes()


def test_learned_phrases_are_used_and_saved(tmp_path):
    tokenizer = tm.Tokenizer(
        phrases=True, phrase_min_count=1, phrase_threshold=5, stem=True, language="en"
    )
    for made in (tm.Classifier(tokenizer=tokenizer), tm.Index(tokenizer=tokenizer)):
        made.fit(TEXTS, TOPICS).save(tmp_path / "model.tm")
        model = tm.load(tmp_path / "model.tm")
        assert "login_code" in model.vocab_
        if isinstance(model, tm.Index):
            assert {row for row, _ in model.search("Login codes")} == {38, 44}
        else:
            assert [term for term, _ in model.explain("Login codes")] == ["login_code"]


def test_grid_search():
    grid = {"method": ["linear", "naive-bayes"], "tokenizer__unit": ["word", "char"]}
    search = GridSearchCV(tm.Classifier(), grid, cv=4, error_score="raise").fit(TEXTS, TOPICS)
    assert is_classifier(search) and search.best_params_["tokenizer__unit"] == "word"
    is_billing = np.array(TOPICS) == "billing"
    assert cross_val_score(tm.Classifier(), TEXTS, is_billing, scoring="roc_auc").mean() > 0.8


@pytest.mark.parametrize(
    ("labels", "classes"),
    [
        ([10, 9, None], [9, 10]),
        ([np.int8(10), np.int8(9), pd.NA], [9, 10]),
        (pd.Series([1, 0, None]), [0.0, 1.0]),
        (pd.Series(["b", "a", None], dtype="category"), ["a", "b"]),
        (pl.Series([True, False, None]), [False, True]),
        (np.array([["2"], ["1"], [" "]]), ["1", "2"]),
    ],
)
def test_labels_keep_their_type_and_gaps_are_no_class(labels, classes, tmp_path):
    fitted = tm.Classifier().fit(["red fox", "old owl", "big cat"], labels)
    assert fitted.summary_.unlabelled_rows == 1 and "cat" not in fitted.vocab_
    fitted.save(tmp_path / "model.tm")
    for model in (fitted, tm.load(tmp_path / "model.tm")):
        assert repr(model.predict(["old owl", "red fox"]).tolist()) == repr(classes)
        assert model.predict([]).shape == (0,) and model.predict_proba([]).shape == (0, 2)


def test_held_out_scores_do_not_reward_copies_or_leaks():
    """The labels are random, so any success is a leak."""
    chance = np.random.default_rng(1)
    docs = [" ".join(f"w{it}" for it in chance.integers(3000, size=12)) for _ in range(600)]
    labels = chance.integers(2, size=600).tolist()
    for options in MODELS:
        model = tm.Classifier(**options).fit(docs * 3, labels * 3)
        assert model.held_out_["accuracy"] < 0.6
    assert tm.Classifier(folds=0).fit(docs, labels).held_out_ is None


def test_scores_equal_scikit_learn(posts):
    model = tm.Classifier().fit(*(it[:2000:5] for it in posts))
    (docs, labels), predicted = (it[301::5] for it in posts), model.predict(posts[0][301::5])
    with pytest.warns(UserWarning, match="no class for"):
        found = model.evaluate(docs, labels)
    names = [it["label"] for it in found["classes"]]
    wanted = metrics.precision_recall_fscore_support(
        labels, predicted, labels=names, zero_division=0
    )
    for key, values in zip(("precision", "recall", "f1", "support"), wanted, strict=True):
        np.testing.assert_allclose([it[key] for it in found["classes"]], values)
    assert found["confusion"] == metrics.confusion_matrix(labels, predicted, labels=names).tolist()
    assert found["accuracy"] == pytest.approx(metrics.accuracy_score(labels, predicted))
    assert found["macro_f1"] == pytest.approx(metrics.f1_score(labels, predicted, average="macro"))


@each_model
@pytest.mark.parametrize("labels", [TOPICS, [it == "billing" for it in TOPICS]])
def test_explanations_add_up_to_the_prediction(options, labels):
    model, text = tm.Classifier(**options).fit(TEXTS, labels), "Refund the invoice, not the parcel"
    label = labels[0]
    assert model.explain(text, 1, label=label)[0][0] in (
        "refund",
        "invoice",
        "refund the",
        "the invoice",
    )
    assert {"invoice", "refund", "charged"} & dict(model.top_terms(label, 5)).keys()
    if "hidden_size" not in options:
        logs, at = np.log(model.predict_proba([text, ""])), model.classes_.tolist().index(label)
        margins = logs[:, at] - np.delete(logs, at, axis=1).mean(1)
        total = sum(weight for _, weight in model.explain(text, 99, label=label))
        assert total == pytest.approx(margins[0] - margins[1], rel=1e-4)


def test_pretrained_vectors_are_the_start():
    """At this rate training barely moves them, so alike words must get alike answers."""
    vectors = tm.Vectors(["Fox", "wolf", "owl"], [[1, 0, 0], [1, 0, 0], [0, 1, 0]])
    model = tm.Classifier(method="embedding", initial=vectors, learning_rate=1e-6, folds=0)
    fox, wolf, owl = model.fit(["fox", "wolf", "owl"], [0, 1, 1]).predict_proba(
        ["fox", "wolf", "owl"]
    )[:, 0]
    assert model.options_["vector_size"] == 3 and abs(fox - wolf) < 1e-3 < abs(fox - owl) / 10


@pytest.mark.parametrize(
    ("options", "labels", "message"),
    [
        ({}, [0, 1], "3 documents and 2 labels"),
        ({}, [0, 1, 0, 1], "3 documents and 4 labels"),
        ({}, [None] * 3, "no document has a label"),
        ({}, [[0], [1], [0]], "one str, int, float or bool"),
        ({}, None, "a label for each document"),
        ({"alpha": 1}, [0, 1, 0], "`alpha` is for the `method` naive-bayes"),
        ({"cost": 0}, [0, 1, 0], "`cost` must be from 0.000001 to"),
        ({"folds": 1}, [0, 1, 0], "`folds`"),
    ],
)
def test_mistakes_are_named(options, labels, message):
    with pytest.raises((ValueError, TypeError), match=message):
        tm.Classifier(**options).fit(["a", "b", "c"], labels)


@pytest.mark.parametrize(
    ("labels", "hint"),
    [("aaa", "every label is"), ("aAb", "two classes"), (["a", "NA", "b"], "taken for a class")],
)
def test_doubtful_labels_are_hinted_at(labels, hint):
    with pytest.warns(UserWarning, match=hint):
        tm.Classifier().fit(["a", "b", "c"], list(labels))


def test_every_source_of_labels_gives_the_same_model(command, tmp_path):
    rows = sorted(zip(TOPICS, TEXTS, strict=True))
    for number, (topic, text) in enumerate(rows):
        (tmp_path / "folders" / topic).mkdir(parents=True, exist_ok=True)
        (tmp_path / "folders" / topic / f"{number:02}.txt").write_text(text)
    (tmp_path / "folders/README").write_text("No example.")
    (tmp_path / "marked.txt").write_text("".join(f"__label__{a} {b}\n" for a, b in rows) + "none\n")
    frame = pd.DataFrame([*rows, (None, "Not labelled yet.")], columns=["Label", "text"])
    frame.to_csv(tmp_path / "table.csv", sep=";")
    frame.to_json(tmp_path / "table.jsonl", orient="records", lines=True)

    with warnings.catch_warnings():
        warnings.simplefilter("error")
        tm.Classifier().fit(frame["text"], frame["Label"]).save(tmp_path / "python.tm")
    classes = [f"folders/{topic}" for topic in sorted(set(TOPICS))]
    for source in (
        ["folders"],
        classes,
        ["marked.txt"],
        ["table.csv", "--column=3"],
        ["table.jsonl"],
    ):
        command("train", *source, "-o", "model.tm")
        assert (tmp_path / "model.tm").read_bytes() == (tmp_path / "python.tm").read_bytes(), source
        assert json.loads(command("evaluate", "model.tm", *source, "--json"))["documents"] == 48


def test_predictions_carry_columns_and_stay_text(command, tmp_path):
    rows = [{"id": 7, "label": "=1+1", "text": "My invoice"}, {"id": -1, "label": 'a,"\nb'}]
    (tmp_path / "new.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
    command("train", TICKETS, "--label=topic", "-o", "model.tm")
    for name in ("out.csv", "out.jsonl"):
        flags = "--column=text --keep=id --keep=label --topn=2 --explain=1 --model=model.tm"
        command("predict", "new.jsonl", *flags.split(), "-o", name)
    with (tmp_path / "out.csv").open(newline="") as file:
        table = list(csv.DictReader(file))
    assert [(it["id"], it["label"]) for it in table] == [("7", "'=1+1"), ("-1", 'a,"\nb')]
    first = json.loads((tmp_path / "out.jsonl").read_text().splitlines()[0])
    (best, chance), (second, rest) = tm.load(tmp_path / "model.tm").predict_top(["My invoice"], 2)[
        0
    ]
    assert first == {
        **{"id": 7, "label": "=1+1", "predicted_label": best, "probability": round(chance, 6)},
        **{"label_2": second, "probability_2": round(rest, 6), "terms": "invoice"},
    }


def test_kept_columns_stay_with_their_rows_across_batches(command, data, tmp_path):
    path, flags = data / "labelled/sms-spam.tsv", ["--no-header", "--column=2"]
    command("train", path, *flags, "--label=1", "-o", "model.tm")
    lines = command("predict", path, *flags, "--keep=1", "--model=model.tm").splitlines()
    assert len(lines) == 5574 and np.mean([a == b for a, b, _ in map(str.split, lines)]) > 0.995


@pytest.mark.parametrize(
    ("flags", "header", "form"),
    [
        ([], "", "{}"),
        (["--column=text"], "", '{{"text": "{}"}}'),
        (["--column=text", "--format=csv"], "id,text\n", '1,"{}"'),
    ],
)
def test_a_pipe_is_answered_line_by_line(command, tmp_path, flags, header, form):
    command("train", TICKETS, "--label=topic", "-o", "model.tm")
    predict = tm.load(tmp_path / "model.tm").predict
    words = [sys.executable, "-m", "textmill", "predict", "-q", "--model=model.tm", *flags]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen(words, cwd=tmp_path, **pipes) as child, ThreadPoolExecutor() as pool:
        try:
            child.stdin.write(header)
            for text in ("in", "a refund", "", "parcel"):
                print(form.format(text), file=child.stdin, flush=True)
                assert pool.submit(child.stdout.readline).result(60).split()[0] == predict([text])
        finally:
            child.stdin.close()
    assert child.returncode == 0


def test_svmlight_has_the_labels(command, tmp_path):
    (tmp_path / "in.csv").write_text("stars,mood,text\n5,up,red fox\n-1.5,down,old owl\n")
    for label, wanted in [("stars", [5, -1.5]), ("mood", [1, 0])]:
        command("vectorize", "in.csv", "--column=text", "--label", label, "-o", "out.svm")
        assert load_svmlight_file(str(tmp_path / "out.svm"))[1].tolist() == wanted


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("train in.csv --label=y -o in.csv", "is an input"),
        ("train in.txt -o out.tm", "no document has a label"),
        ("predict in.txt --model=model.tm -o model.tm", "is an input"),
        ("predict in.txt --model=model.tm -o out.npy", "use .txt, .tsv, .csv, .jsonl"),
        ("predict in.csv --column=x --keep=id --model=model.tm", 'no --keep "id"'),
        ("evaluate model.tm in.csv --label=y --method=mul", "--method is for word vectors"),
        ("vectorize in.csv --label=y -o out.svm", "document 3 has no label"),
        ("vectorize in.csv --label=y -o out.npz", "is for svmlight"),
        ("train in.csv --label=y --sentences", "leave out --sentences"),
        ("vectorize in.csv --label=y --sentences -o out.svm", "not for --sentences"),
        ("search in.txt --query=a --sentences", "leave out --sentences"),
        ("predict in.txt --model=model.tm --dictionary=.", "uses no Japanese --dictionary"),
        ("search in.txt", "nothing to do"),
        ("search --model=model.tm --query=a", "holds no index"),
    ],
)
def test_the_command_refuses_and_writes_nothing(tmp_path, line, message):
    (tmp_path / "in.csv").write_text("x,y\nred,1\nold,2\nbig,\n")
    (tmp_path / "in.txt").write_text("red\n")
    tm.Classifier().fit(["red", "old"], [1, 2]).save(tmp_path / "model.tm")
    before = {it: it.read_bytes() for it in tmp_path.iterdir()}
    words = [sys.executable, "-m", "textmill", *line.split()]
    done = subprocess.run(words, cwd=tmp_path, capture_output=True, text=True)
    assert (done.returncode, done.stdout) == (1, "") and message in done.stderr, done.stderr
    assert {it: it.read_bytes() for it in tmp_path.iterdir()} == before


def test_classes_of_one_row_take_only_their_share():
    chance = np.random.default_rng(1)
    y = [f"c{it}" for it in chance.integers(3, size=1500)]
    docs = [
        " ".join(
            [*(f"w{it}" for it in chance.integers(60, size=8)), label * (chance.random() < 0.7)]
        )
        for label in y
    ]
    typos = [f"typo{it}" for it in range(30)]
    model = tm.Classifier().fit(docs + [f"w1 w2 {it}" for it in typos], y + typos)
    assert model.predict_proba(docs)[:, 3:].sum(axis=1).mean() < 0.04


def test_equal_labels_of_other_types_count_as_right():
    docs = ["a", "a b", "c", "c d", "e", "e f"]
    assert tm.Classifier().fit(docs[:4], [1, 1, 0, 0]).score(["a", "c"], [True, False]) == 1
    mixed = tm.Classifier().fit(docs, ["1.0", "1.0", "2.0", "2.0", "other", "other"])
    assert mixed.score(["a", "c"], [1.0, 2.0]) == 1
