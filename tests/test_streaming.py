"""Files that are larger than the memory budget, on their way in and out."""

import filecmp
import subprocess
import sys

import numpy as np
import pytest
import textmill as tm
from test_command_files import fails
from test_memory import COMMAND, MEASURE

pytestmark = pytest.mark.skipif(
    sys.platform != "linux", reason="peaks are read as Linux gives them"
)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """Six million tokens of few words, so that only the outputs are large."""
    folder, chance = tmp_path_factory.mktemp("streaming"), np.random.default_rng(1)
    texts = [" ".join(f"w{it}" for it in chance.integers(999, size=at % 200)) for at in range(997)]
    rows = (f"{at % 3}\t{texts[at % 997]}\n" for at in range(60_000))
    (folder / "in.tsv").write_text("label\ttext\n" + "".join(rows))
    tm.Word2Vec(vector_size=400, epochs=1).fit(texts).vectors_.save(folder / "v.bin")
    tm.Encoder().fit(texts).save(folder / "encoder.tm")
    return folder


def peak(folder, *words):
    """In MiB."""
    job = [sys.executable, "-c", MEASURE, *COMMAND, *words, "-q", "--memory=80M"]
    return int(subprocess.check_output(job, cwd=folder)) / 1024


@pytest.mark.parametrize(
    ("suffix", "words"),
    [
        ("npz", "vectorize"),
        ("mtx", "vectorize --weight count"),
        ("svm", "vectorize --label label --weight binary"),
        ("parquet", "vectorize --keep text"),
        ("npz", "encode --dtype int64"),
        ("npz", "encode --length 500 --padding left"),
        ("tsv", "encode"),
        ("parquet", "encode --length 300 --keep label"),
        ("npy", "encode --one-hot --max-features 20"),
        ("npy", "embed --model v.bin --weight idf"),
    ],
)
def test_a_writer_keeps_the_budget_and_changes_no_byte(folder, suffix, words):
    job, files = [*words.split(), "in.tsv", "--column=text", "-o"], [f"a.{suffix}", f"b.{suffix}"]
    subprocess.run([*COMMAND, *job, files[0], "-q"], cwd=folder, check=True)
    assert peak(folder, *job, files[1]) <= 1.2 * 80
    assert filecmp.cmp(*(folder / name for name in files), shallow=False)


@pytest.mark.parametrize("words", ["x.npy --length=500", "x.npy --flat", "x.npz", "x.parquet"])
def test_ids_are_decoded_in_pieces(folder, words):
    job = [*COMMAND, "encode", "in.tsv", "--column=text", "--model=encoder.tm", "-qo"]
    subprocess.run([*job, *words.split()], cwd=folder, check=True)
    assert peak(folder, "decode", words.split()[0], "--model=encoder.tm", "-o", "x.txt") <= 80
    texts = list(tm.read(folder / "in.tsv", column="text"))
    wanted = " ".join(filter(None, texts)) if "flat" in words else "\n".join(texts)
    assert (folder / "x.txt").read_text() == wanted + "\n"


@pytest.mark.parametrize(
    ("name", "start", "unit", "flag", "cause"),
    [
        ("a.txt", "a\n", "word ", "-q", "line 2: this line"),
        ("a.txt", "", "word\n", "--documents=file", "this document"),
        ("a.csv", 'text\na\n"', "word\n", "-q", "line 3: this row"),
        ("a.jsonl", '{"a": "', "word ", "-q", "line 1: this line"),
    ],
)
def test_a_long_document_is_refused_where_it_starts(tmp_path, name, start, unit, flag, cause):
    (tmp_path / name).write_text(start + unit * 3_000_000)
    message = fails(tmp_path, f"vocab {name} {flag} --memory=64M")
    assert name in message and cause in message and "--memory" in message


def test_a_matrix_that_cannot_fit_is_refused(folder):
    with pytest.raises(ValueError, match="the result needs about"):
        tm.Vectorizer(memory="80M").fit_transform(tm.read(folder / "in.tsv", column="text"))
