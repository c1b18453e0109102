"""Worked examples whose numbers are known from elsewhere."""

import json

import numpy as np
import pytest
import textmill as tm
from textmill.sklearn import TfidfVectorizer


def test_the_time_machine_by_words(data, command):
    docs = tm.read(data / "timemachine.txt")
    encoder = tm.Encoder(preset="d2l")
    ids = encoder.fit_transform(docs)
    assert (len(ids), len(encoder.vocab_)) == (3221, 4580)
    assert " ".join(encoder.vocab_.tokens[:10]) == "<unk> the i and of a to was in that"
    assert ids[0].tolist() == [1, 19, 50, 40, 2183, 2184, 400]
    assert ids[10].tolist() == [2186, 3, 25, 1044, 362, 113, 7, 1421, 3, 1045, 1]

    printed = command("encode", data / "timemachine.txt", "--preset", "d2l")
    assert [list(map(int, line.split())) for line in printed.splitlines()] == ids.tolist()


def test_the_time_machine_by_characters(data):
    encoder = tm.Encoder(tokenizer=tm.Tokenizer(unit="char", preset="d2l"), flat=True)
    assert encoder.fit_transform(tm.read(data / "timemachine.txt")).shape == (170_580,)
    assert len(encoder.vocab_) == 28
    assert encoder.vocab_.tokens[:7] == ["<unk>", *" etain"]


@pytest.mark.parametrize(
    ("flags", "start"),
    [
        ("", [227, 96, 5, 2741, 35, 232]),
        ("--ngram-range 2,2 --bos --eos", [1865, 7088, 7313, 7314, 7315, 823]),
    ],
)
def test_fortunes(data, command, tmp_path, flags, start):
    flags += " --separator % --pattern [A-Za-z0-9]+ --no-lowercase --order first --length 248"
    command("encode", data / "fortunes-literature.txt", *flags.split(), "-o", "ids.npy")
    ids = np.load(tmp_path / "ids.npy")
    assert (ids.shape, ids.dtype, ids[-1, :6].tolist()) == ((262, 248), np.int32, start)


def test_a_fixed_vocabulary():
    words = ["a", "apple", "again", "and", "you", "try", "success", "succeed", "till"]
    docs = ["Try and try again till you succeed."]
    counts = tm.Vectorizer(vocabulary=words, weight="count").transform(docs)
    assert counts.toarray().tolist() == [[0, 0, 1, 1, 1, 2, 0, 1, 1]]
    one_hot = tm.Encoder(vocabulary=words, special_tokens=[]).one_hot(docs)
    assert np.array_equal(one_hot, np.eye(9)[[5, 3, 5, 2, 8, 4, 7]])


def test_the_english_stop_list():
    text = (
        "Hello! How are you all? This is Deep, an AI enthusiast. "
        "AI is a great thing to explore and can make computer smarter."
    )
    names = TfidfVectorizer(stop_words="english").fit([text]).get_feature_names_out()
    assert " ".join(names) == "ai computer deep enthusiast explore great hello make smarter thing"


@pytest.mark.parametrize("name", ["imdb-train", "imdb-test", "sms-spam"])
@pytest.mark.parametrize("header", [False, None])
@pytest.mark.filterwarnings("ignore:.*read as data")
def test_tables_with_stray_quotes_read_whole(data, name, header):
    path = data / f"labelled/{name}.tsv"
    expected = [line.decode().split("\t")[1] for line in path.read_bytes().splitlines()]
    assert list(tm.read(path, column=2, header=header)) == expected


@pytest.mark.parametrize("part", ["train", "test"])
def test_json_lines_read_whole(data, part):
    path = data / f"labelled/newsgroups-{part}.jsonl"
    expected = [json.loads(line)["text"] for line in path.read_bytes().splitlines()]
    assert list(tm.read(path, column="text")) == expected
