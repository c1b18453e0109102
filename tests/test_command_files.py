"""Files that the command finds or writes beside the ones that it is given."""

import gzip
import subprocess
import sys

import pytest
import textmill as tm


def fails(folder, line):
    words = [sys.executable, "-m", "textmill", *line.split()]
    done = subprocess.run(words, cwd=folder, capture_output=True, encoding="utf-8")
    assert done.returncode == 1
    return done.stderr


@pytest.mark.parametrize(
    "line",
    [
        "encode in.txt --sentences --length=4 -o out.npy",
        "vectorize in.txt --sentences -o out.npz",
        "embed in.txt --model=vectors.tm -o out.npy",
    ],
)
def test_sentences_come_with_their_documents(command, tmp_path, line):
    (tmp_path / "in.txt").write_text("Red fox. Red hen!\n\nOld owl.\n")
    command("embed", "in.txt", "--sentences", "--min-count=1", "-o", "vectors.tm")
    command(*line.split())
    assert [it.name for it in tmp_path.glob("*.documents.txt")] == ["out.documents.txt"]
    assert (tmp_path / "out.documents.txt").read_text() == "0\n0\n1\n2\n"


def test_the_documents_of_sentences_overwrite_no_input(tmp_path):
    (tmp_path / "a.documents.txt").write_text("Red fox. Red hen!")
    assert "is an input" in fails(tmp_path, "encode a.documents.txt --sentences -o a.txt")
    assert [it.read_text() for it in tmp_path.iterdir()] == ["Red fox. Red hen!"]


def test_every_verb_finds_a_dictionary_that_has_moved(command, tmp_path):
    docs = ["寝る猫が来る", "犬が走る"]
    (tmp_path / "in.txt").write_text("__label__a 寝る猫が来る\n", "utf-8")
    (tmp_path / "user.csv").write_text("寝る猫", "utf-8")
    tokenizer = tm.Tokenizer(language="ja", dictionary=tmp_path / "user.csv")
    for kind in (tm.Encoder, tm.Vectorizer, tm.Classifier, tm.Index):
        kind(tokenizer=tokenizer).fit(docs, ["a", "b"]).save(tmp_path / f"{kind.__name__}.tm")
    tm.Word2Vec(tokenizer=tokenizer, min_count=1).fit(docs).save(tmp_path / "Vectors.tm")
    lines = [
        "tokenize in.txt --model=Encoder.tm",
        "encode in.txt --model=Encoder.tm",
        "vectorize in.txt --model=Vectorizer.tm",
        "embed in.txt --model=Vectors.tm",
        "predict in.txt --model=Classifier.tm",
        "evaluate Classifier.tm in.txt",
        "search in.txt --model=Index.tm",
        "search in.txt --vectors=Vectors.tm --query=寝る猫",
    ]
    wanted = [command(*line.split()) for line in lines]
    (tmp_path / "user.csv").rename(tmp_path / "moved.csv")
    assert "not found or has changed" in fails(tmp_path, lines[4])
    assert [command(*line.split(), "--dictionary=moved.csv") for line in lines] == wanted
    assert all(wanted)


def test_a_web_page_is_one_document(tmp_path):
    page = "<p\nclass=a>Red fox</p>"
    (tmp_path / "a.HTM").write_text(page)
    (tmp_path / "b.html.gz").write_bytes(gzip.compress(page.encode()))
    assert list(tm.read([tmp_path / "a.HTM", tmp_path / "b.html.gz"])) == [page, page]
    assert list(tm.read(tmp_path / "a.HTM", documents="line")) == page.split("\n")
