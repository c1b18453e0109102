"""What all estimators take, and how they behave among scikit-learn's."""

import copy
import json
import pickle
import subprocess
import sys

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
import textmill as tm
from safetensors import safe_open
from sklearn.base import clone
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline

DOCS = ["red fox", None, "red hen", ""]
IDS = [[2, 3], [], [2, 4], []]


@pytest.mark.parametrize(
    "make",
    [
        list,
        tuple,
        iter,
        pd.Series,
        pl.Series,
        pa.array,
        lambda docs: pd.Series(docs, dtype="string", index=[9, 8, 7, 6]),
        lambda docs: pd.Series(docs, dtype="category"),
        lambda docs: pd.DataFrame({"text": docs}),
        lambda docs: pl.DataFrame({"text": docs}),
        lambda docs: pa.table({"text": docs}),
        lambda docs: np.array([doc or "" for doc in docs]),
        lambda docs: np.array(docs, dtype=object)[:, None],
        lambda docs: [doc and doc.split() for doc in docs],
        lambda docs: pd.Series([np.array((doc or "").split()) for doc in docs]),
    ],
)
def test_every_container_gives_a_row_for_each_document(make):
    assert tm.Encoder().fit_transform(make(DOCS)).tolist() == IDS
    encoder = tm.Encoder().fit(make(DOCS))
    assert encoder.summary_[:3] == (4, 2, 4)
    assert encoder.transform(make(DOCS)).tolist() == IDS


@pytest.mark.parametrize(
    ("docs", "error", "cause"),
    [
        ("red fox", TypeError, "lone str"),
        ({"a": "red fox"}, TypeError, "lone dict"),
        (pd.DataFrame({"a": ["x"], "b": ["y"]}), TypeError, r"\['a', 'b'\]"),
        (["a", b"b"], TypeError, "index 1 is a value of type bytes"),
        (["a", ["b", 3]], TypeError, "index 1 holds a value of type int"),
        (["a", "b\ud800"], UnicodeError, "index 1"),
        (["b\ud800" * 200], UnicodeError, "index 0"),
        ((str(1 / number) * 50 for number in range(-9000, 1)), ZeroDivisionError, "division"),
    ],
)
def test_what_is_not_documents_is_refused(docs, error, cause):
    with pytest.raises(error, match=cause):
        tm.Vectorizer().fit(docs)


def test_strings_of_every_width_arrive_whole_and_unchanged():
    docs = [unit * count for unit in ("a b ", "é b ", "я b ", "😀я ") for count in (1, 99)]
    sizes = list(map(sys.getsizeof, docs))
    assert tm.Tokenizer(unit="whitespace").tokenize_batch(docs) == [doc.split() for doc in docs]
    assert list(map(sys.getsizeof, docs)) == sizes


def test_no_documents_give_no_rows():
    assert tm.Vectorizer().fit(DOCS).transform([]).shape == (0, 3)
    assert tm.Encoder(length=5).fit(DOCS).transform([]).shape == (0, 5)
    assert tm.Tokenizer().tokenize_batch([]) == []
    with pytest.raises(tm.NotFittedError):
        tm.Vectorizer().transform(DOCS)


def test_a_reader_can_be_read_again(tmp_path):
    (tmp_path / "a.csv").write_text("id,text\n1,red fox\n,\n2,\n")
    docs = tm.read(tmp_path / "a.csv", column="text")
    assert list(docs) == list(pickle.loads(pickle.dumps(docs))) == ["red fox", ""]
    assert tm.Encoder().fit(docs).summary_.skipped_rows == 1
    with pytest.raises(FileNotFoundError, match="b.csv"):
        tm.read(tmp_path / "b.csv")


def test_offsets_index_the_python_string():
    text = "😀 Cre\u0300me, s’il"
    found = tm.Tokenizer().tokenize(text, offsets=True)
    assert [(token, text[start:end]) for token, start, end in found] == [
        ("crème", "Cre\u0300me"),
        ("s'il", "s’il"),
    ]


def test_a_changed_tokenizer_changes_but_a_fitted_model_does_not():
    tokenizer = tm.Tokenizer()
    encoder = tm.Encoder(tokenizer=tokenizer).fit(["red"])
    assert tokenizer.tokenize("Red") == ["red"]
    assert tokenizer.set_params(lowercase=False).tokenize("Red") == ["Red"]
    assert encoder.transform(["Red"]).tolist() == [[2]]


def test_a_subclass_may_have_keywords_of_its_own():
    class Short(tm.Encoder):
        def __init__(self, first, length=2, *, last="z"):
            super().__init__(length=length)
            self.first, self.last = first, last

    assert clone(Short("a")).get_params() == {"first": "a", "length": 2, "last": "z"}
    assert repr(Short("a", last="y")) == "Short(first='a', last='y')"


def test_grid_search():
    docs, labels = ["Good film", "good film"] * 6, [0, 1] * 6
    grid = {
        "vectorizer__tokenizer__lowercase": [True, False],
        "vectorizer__min_df": np.arange(1, 3),
    }
    search = GridSearchCV(make_pipeline(tm.Vectorizer(), LogisticRegression()), grid, cv=2)
    assert search.fit(docs, labels).best_params_["vectorizer__tokenizer__lowercase"] is False
    assert search.predict(docs).tolist() == labels
    chain = make_pipeline(tm.Tokenizer(), tm.Vectorizer()).fit(docs)
    assert chain.transform(docs).shape == (12, 2)
    with pytest.raises(ValueError, match="no option 'min_freq'"):
        tm.Vectorizer().set_params(min_freq=2)


@pytest.mark.parametrize(
    "estimator",
    [
        tm.Tokenizer(stop_words={"the", "hen"}),
        tm.Encoder(ngram_range=(2, 2), bos=True, length=3, preset="d2l"),
        tm.Encoder(vocabulary=["RED", "fox"], length=2),
        tm.Vectorizer(analyzer="char", ngram_range=(1, 2), max_df=0.9),
        tm.Vectorizer(weight="bm25", n_features=8),
    ],
    ids=repr,
)
def test_saved_pickled_and_cloned_models_agree(estimator, tmp_path):
    def result(model):
        rows = model.transform([*DOCS, "the Red owl"])
        return rows.toarray().tolist() if hasattr(rows, "toarray") else [list(row) for row in rows]

    path = tmp_path / "model.tm"
    estimator.fit(DOCS).save(path)
    saved, pickled, loaded = path.read_bytes(), pickle.dumps(estimator), tm.load(path)
    assert saved in pickled and repr(pickle.loads(pickled)) == repr(estimator)
    for twin in (loaded, pickle.loads(pickled), copy.deepcopy(estimator), clone(loaded).fit(DOCS)):
        assert type(twin) is type(estimator) and result(twin) == result(estimator)
        twin.save(path)
        assert path.read_bytes() == saved


def test_a_model_file_is_safetensors(tmp_path):
    vectorizer = tm.Vectorizer(threads=1).fit(DOCS)
    vectorizer.save(tmp_path / "model.tm")
    with safe_open(tmp_path / "model.tm", "numpy") as file:
        assert np.array_equal(file.get_tensor("idf"), vectorizer.idf_)
        assert json.loads(file.metadata()["textmill"])["format_version"] == 1
    (tmp_path / "cut.tm").write_bytes((tmp_path / "model.tm").read_bytes()[:-9])
    with pytest.raises(ValueError, match="cut.tm: this model is damaged or cut off"):
        tm.load(tmp_path / "cut.tm")


def test_scikit_learn_is_not_needed():
    code = "import sys; sys.modules['sklearn'] = None; import textmill as tm\n"
    code += "print(tm.Vectorizer().fit_transform(['a b']).shape); import textmill.sklearn"
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert done.stdout == "(1, 2)\n" and "pip install scikit-learn" in done.stderr


def test_a_model_that_needs_no_fit_follows_its_keywords():
    vectorizer = tm.Vectorizer(n_features=8, weight="count")
    assert vectorizer.transform(["a"]).shape == (1, 8)
    assert vectorizer.set_params(n_features=16).transform(["a"]).shape == (1, 16)
