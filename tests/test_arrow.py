"""pandas, Polars and Arrow columns."""

import subprocess
import sys

import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
import textmill as tm
from hypothesis import given, settings
from hypothesis import strategies as st

DOCS = ["Red fox, and a café that is far away", None, "red hen", ""]
LISTS = [["Red", "a fox"], None, ["hen"], []]
tokenize = tm.Tokenizer().tokenize_batch


class Stream:
    """Offers nothing but the protocol, so no Python string can be made."""

    def __init__(self, source):
        self.__arrow_c_stream__ = source.__arrow_c_stream__


class Array:
    def __init__(self, source):
        self.__arrow_c_array__ = source.__arrow_c_array__


def reader(chunks, kind=None):
    schema = pa.schema([("text", kind or pa.string())])
    batches = (pa.record_batch([chunk], schema=schema) for chunk in chunks)
    return pa.RecordBatchReader.from_batches(schema, batches)


@pytest.mark.parametrize(
    ("docs", "kind"),
    [
        (DOCS, pa.string()),
        (DOCS, pa.large_string()),
        (DOCS, pa.string_view()),
        (DOCS, pa.dictionary(pa.int8(), pa.string())),
        (LISTS, pa.list_(pa.string())),
        (LISTS, pa.large_list(pa.string_view())),
        (LISTS, pa.list_(pa.dictionary(pa.int32(), pa.string()))),
        ([["a", "b"], None, ["c", "d"]], pa.list_(pa.string(), 2)),
        ([None, None], pa.null()),
        ([None, None], pa.float64()),
    ],
    ids=str,
)
def test_every_type_reads_as_its_list(docs, kind):
    array, wanted = pa.array(docs, kind), tokenize(docs)
    assert tokenize(Array(array)) == wanted
    assert tokenize(Array(array[1:])) == wanted[1:]
    assert tokenize(Stream(pa.chunked_array([array[:1], array[:0], array[1:]]))) == wanted
    assert tokenize(Stream(pa.table({"text": array}))) == wanted
    assert tokenize(Array(pa.record_batch({"text": array})[1:])) == wanted[1:]
    assert tokenize(reader([docs, [], docs], kind)) == wanted * 2
    assert tokenize(Stream(pl.Series(array))) == wanted
    assert tokenize(pd.Series(array, dtype=pd.ArrowDtype(kind))) == wanted


def test_frames_are_read_without_python_strings(monkeypatch):
    for kind in (pd.Series, pl.Series):
        monkeypatch.setattr(kind, "to_list", None)
    frames = [pd.DataFrame({"a": DOCS}, dtype="string[pyarrow]", index=[5, 3, 2, 1])]
    frames += [pl.DataFrame({"a": DOCS}), pl.Series(DOCS, dtype=pl.Categorical)]
    assert all(tokenize(frame) == tokenize(DOCS) for frame in frames)


def test_columns_of_python_objects_are_still_read():
    for column in (pl.Series(DOCS, dtype=pl.Object), pd.Series(DOCS, dtype=object)):
        assert tokenize(column) == tokenize(DOCS)


@settings(max_examples=20)
@given(st.lists(st.lists(st.none() | st.text("ab é", max_size=30), max_size=5), max_size=5))
def test_chunks_change_nothing(chunks):
    docs = [doc for chunk in chunks for doc in chunk]
    assert tokenize(pa.chunked_array(chunks, pa.string())) == tokenize(docs)


def test_a_generator_of_batches_gives_the_same_model(tmp_path):
    docs = [f"word{at % 5000} and word{at % 7} " * 9 for at in range(20_000)]
    chunks = (docs[at : at + 777] for at in range(0, len(docs), 777))
    ours, theirs = tm.Vectorizer(threads=2), tm.Vectorizer()
    assert (ours.fit_transform(reader(chunks)) != theirs.fit_transform(docs)).nnz == 0
    assert ours.get_feature_names_out().tolist() == theirs.get_feature_names_out().tolist()


@pytest.mark.parametrize(
    ("make", "error", "cause"),
    [
        (lambda: pa.array([None, 3]), TypeError, "index 1 is a value of type Int64"),
        (lambda: pl.Series([[1]]), TypeError, "index 0 holds a value of type Int64"),
        (lambda: pa.array([["a"], ["b", None]]), TypeError, "index 1 holds a null"),
        (lambda: pa.array([b"\xff"]).view(pa.string()), TypeError, "UTF-8"),
        (lambda: Stream(pa.table({"a": ["x"], "b": ["y"]})), TypeError, '"a", "b"'),
        (lambda: reader([str(1 / at)] for at in (1, 0)), RuntimeError, "division by zero"),
    ],
)
def test_what_is_not_documents_is_refused(make, error, cause):
    with pytest.raises(error, match=cause):
        tm.Vectorizer().fit(make())


def test_a_stream_that_is_needed_twice_is_kept():
    trainer = tm.Word2Vec(min_count=1, vector_size=4)
    assert (trainer.fit_transform(reader([DOCS])) == trainer.fit_transform(DOCS)).all()


def test_pyarrow_is_not_needed():
    program = (
        "import sys; sys.modules['pyarrow'] = None; import pandas, polars, textmill\n"
        "for kind in (polars.Series, pandas.Series):\n"
        "    assert textmill.Tokenizer().tokenize_batch(kind(['A b'])) == [['a', 'b']]"
    )
    subprocess.run([sys.executable, "-c", program], check=True)
