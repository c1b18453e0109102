"""Parquet files, in and out."""

import datetime as dt
import decimal
import json
import subprocess
import sys

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import textmill as tm
from scipy.sparse import csr_matrix, load_npz
from test_command_files import fails

TEXTS = ["Red fox, red hen", None, "old owl", "red café"]
TABLE = pa.table(
    {
        "id": pa.array([7, 8, None, 10], pa.int16()),
        " Text": TEXTS,
        "tokens": [["a b", "C"], None, [], ["d"]],
        "label": [1, 0, 0, 1],
        "when": pa.array([dt.datetime(2020, 1, 2, 3, 4)] * 4, pa.timestamp("us", "Asia/Tokyo")),
        "day": [dt.date(2020, 1, 2)] * 4,
        "price": [decimal.Decimal("1.50")] * 4,
        "share": pa.array([0.1] * 4, pa.float32()),
        "kind": pa.array(["x", "y", "x", None]).dictionary_encode(),
        "place": [{"x": 1, "y": [True]}] * 4,
    }
)
KEEP = [f"--keep={name}" for name in TABLE.column_names]


@pytest.fixture(autouse=True)
def table(tmp_path):
    pq.write_table(TABLE, tmp_path / "in.parquet", row_group_size=3)
    return tmp_path / "in.parquet"


@pytest.mark.parametrize("compression", ["none", "snappy", "zstd", "gzip", "lz4"])
def test_files_of_other_programs_are_read(tmp_path, compression):
    pq.write_table(TABLE, tmp_path / "a.parquet", compression=compression)
    frame = pl.DataFrame({"text": TEXTS})
    frame.write_parquet(tmp_path / "b", compression=compression.replace("none", "uncompressed"))
    pd.DataFrame({"text": TEXTS}, index=[4, 2, 1, 0]).to_parquet(tmp_path / "c.parquet.gzip")
    paths = [tmp_path / name for name in ("a.parquet", "b", "c.parquet.gzip")]
    assert list(tm.read(paths, column="text")) == [text or "" for text in TEXTS] * 3


def test_columns_are_text_tokens_or_labels(table, tmp_path):
    assert list(tm.read(table, column=["kind", 1])) == ["x 7", "y 8", "x", "10"]
    (tmp_path / "a.csv").write_text("tokens\nThe end\n")
    mixed = tm.read([tmp_path / "a.csv", table, tmp_path / "a.csv"], column="tokens")
    assert list(mixed) == ["The end", ["a b", "C"], [], [], ["d"], "The end"]
    assert tm.Tokenizer().tokenize_batch(mixed)[:2] == [["the", "end"], ["a b", "C"]]
    for label, classes in [("label", [0, 1]), ("kind", ["x", "y"]), ("id", [7, 8, 10])]:
        model = tm.Classifier().fit(tm.read(table, column="text"), label)
        assert repr(model.classes_.tolist()) == repr(classes)


def test_a_folder_from_spark_is_one_table(tmp_path):
    (folder := tmp_path / "parts").mkdir()
    for at in (0, 2):
        pq.write_table(TABLE.select([1])[at : at + 2], folder / f"part-{at}.snappy.parquet")
    (folder / "_SUCCESS").touch()
    assert list(tm.read(folder)) == [text or "" for text in TEXTS]


def test_faults_name_their_cause(table, tmp_path):
    (tmp_path / "cut.parquet").write_bytes(table.read_bytes()[:-9])
    pq.write_table(TABLE, tmp_path / "b.parquet", compression="brotli")
    (tmp_path / "a.jsonl").write_text('{"id": "x", "text": "a"}')
    for line, cause in [
        ("vocab in.parquet", '"id", " Text"'),
        ("vocab in.parquet --column=place", "row 1: a cell of the type Struct"),
        ("vocab in.parquet --column=tokens --column=id", "cannot be joined"),
        ("vocab cut.parquet", "not a whole Parquet file"),
        ("vocab b.parquet --column=text", "Brotli"),
        ("encode in.parquet --column=text --keep=id -o x.npy", ".parquet"),
        ("encode in.parquet --column=text --keep=id --sentences -o x.parquet", "--sentences"),
        ("encode in.parquet --column=text --flat -o x.parquet", "--flat"),
        ("encode in.parquet a.jsonl --column=text --keep=id -o x.parquet", "another type"),
        ("vectorize in.parquet --column=text --keep=none -o x.parquet", 'no --keep "none"'),
    ]:
        assert cause in fails(tmp_path, line)
    assert not list(tmp_path.glob("x.*"))
    words = [sys.executable, "-m", "textmill", "vocab"]
    assert b"Parquet" in subprocess.run(words, input=table.read_bytes(), capture_output=True).stderr


def test_tokens_are_lists(command, tmp_path):
    def written(*flags):
        command("tokenize", "in.parquet", "--column=text", "-o", "x.parquet", *flags)
        return pq.read_table(tmp_path / "x.parquet").to_pydict()

    tokens = tm.Tokenizer().tokenize_batch(TEXTS)
    assert written() == {"tokens": tokens}
    assert written("--sentences") == {"document": [0, 1, 2, 3], "tokens": tokens}
    located = written("--offsets")
    assert [located[it][3] for it in ("tokens", "starts", "ends")] == [tokens[3], [0, 4], [3, 8]]
    assert written("--features", "--language=ja")["features"][2][0][0] == "名詞"


def test_ids_come_after_the_kept_columns(command, tmp_path):
    command("encode", "in.parquet", "--column=text", *KEEP, "--save=m.tm", "-o", "x.parquet")
    found = pq.read_table(tmp_path / "x.parquet")
    assert found.drop_columns("ids").schema == pq.read_schema(tmp_path / "in.parquet")
    assert found.drop_columns("ids").to_pydict() == TABLE.to_pydict()
    assert found["ids"].to_pylist() == tm.Encoder().fit_transform(TEXTS).tolist()
    assert command("decode", "x.parquet", "--model=m.tm").startswith("red fox red hen\n\nold owl")

    flags = ["--model=m.tm", "--length=3", "--dtype=int64"]
    command("encode", "in.parquet", "--column=text", *flags, "-o", "x.parquet")
    found = pl.read_parquet(tmp_path / "x.parquet")
    assert found.schema == {"ids": pl.List(pl.Int64), "length": pl.Int64}
    assert found["ids"].to_list() == tm.Encoder(length=3).fit_transform(TEXTS).tolist()
    assert found["length"].to_list() == [3, 0, 2, 2]


@pytest.mark.parametrize("source", ["big.parquet", "big.jsonl", "big.csv", "-"])
def test_sparse_rows_stay_beside_their_cells(command, tmp_path, source):
    rows = [{"size": at, "text": f"w{at % 900} v{at % 7} " * 9} for at in range(9000)]
    frame = pl.DataFrame(rows)
    frame.write_parquet(tmp_path / "big.parquet", row_group_size=1000)
    frame.write_ndjson(tmp_path / "big.jsonl")
    frame.write_csv(tmp_path / "big.csv")
    words = [sys.executable, "-m", "textmill", "vectorize", source, "--column=text", "--keep=size"]
    piped = (tmp_path / "big.jsonl").read_bytes()
    subprocess.run([*words, "-qo", "x.parquet"], input=piped, cwd=tmp_path, check=True)
    command("vectorize", "big.csv", "--column=text", "-o", "x.npz")

    found = pq.read_table(tmp_path / "x.parquet")
    assert found["size"].to_pylist() == list(map(str if "csv" in source else int, range(9000)))
    indices, values = (found[name].combine_chunks() for name in ("indices", "values"))
    shape = len(found), found["vector_size"][0].as_py()
    matrix = csr_matrix((values.values, indices.values, indices.offsets), shape)
    assert (matrix != load_npz(tmp_path / "x.npz")).nnz == 0


def test_predictions_keep_types(command, tmp_path):
    command("train", "in.parquet", "--column=text", "--label=label", "-o", "m.tm")
    predict = ["predict", "in.parquet", "--column=text", "--model=m.tm", *KEEP]
    command(*predict, "--topn=5", "--explain=1", "-o", "x.parquet")
    found, model = pq.read_table(tmp_path / "x.parquet"), tm.load(tmp_path / "m.tm")
    assert found.select(TABLE.column_names).to_pydict() == TABLE.to_pydict()
    assert found["predicted_label"].to_pylist() == model.predict(TEXTS).tolist()
    assert found["probability"].to_pylist() == pytest.approx(model.predict_proba(TEXTS).max(1))
    assert found.column_names[-3:] == ["label_2", "probability_2", "terms"]

    command(*predict, "-o", "x.jsonl")
    first = json.loads((tmp_path / "x.jsonl").read_text("utf-8").splitlines()[0])
    assert list(first.values())[:10] == [
        *(7, TEXTS[0], ["a b", "C"], 1, "2020-01-02T03:04:00Z", "2020-01-02", "1.50", 0.1, "x"),
        {"x": 1, "y": [True]},
    ]


def test_document_vectors_are_lists(command, tmp_path):
    vectors = tm.Word2Vec(min_count=1, vector_size=4).fit(TEXTS).vectors_
    vectors.save(tmp_path / "v.tm")
    for name in ("x.parquet", "x.npy"):
        command("embed", "in.parquet", "--column=text", "--model=v.tm", "-o", name)
    found = pq.read_table(tmp_path / "x.parquet")["vector"].to_pylist()
    assert found == np.load(tmp_path / "x.npy").tolist() and np.any(found)


@pytest.mark.parametrize("verb", ["tokenize", "encode", "vectorize"])
def test_no_documents_give_a_table_without_rows(command, tmp_path, verb):
    pq.write_table(TABLE[:0], tmp_path / "none.parquet")
    command(verb, "in.parquet", "--column=text", "--save=m.tm", "-o", "some.parquet")
    command(verb, "none.parquet", "--column=text", "--model=m.tm", "-o", "x.parquet")
    assert pq.read_table(tmp_path / "x.parquet") == pq.read_table(tmp_path / "some.parquet")[:0]
