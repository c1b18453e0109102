"""The command with absurd options, with its own inputs as outputs, and when it is killed."""

import re
import subprocess
import sys
import time
from pathlib import Path

import pytest

COMMAND = [sys.executable, "-m", "textmill"]
BILLION = "1000000000"


def failure(folder, words):
    """Standard input never ends, so a refusal must come before the documents are read."""
    with subprocess.Popen(
        [*COMMAND, *words.split()],
        cwd=folder,
        stdin=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
    ) as process:
        try:
            assert process.wait(timeout=30) in (1, 2)
        finally:
            process.kill()
        return process.stderr.read()


@pytest.mark.parametrize(
    ("verb", "flag", "value"),
    [
        ("vectorize", "--ngram-range", "1,1000"),
        ("vectorize", "--n-features", BILLION),
        ("encode", "--length", BILLION),
        ("pairs", "--window", BILLION),
        ("tokenize --phrases", "--phrase-passes", BILLION),
        ("tokenize", "--memory", "1K"),
        ("subwords", "--size", BILLION),
        ("embed -o v.tm", "--vector-size", BILLION),
        ("embed -o v.tm", "--window", BILLION),
        ("embed -o v.tm", "--negative", BILLION),
        ("embed -o v.tm", "--epochs", BILLION),
        ("train -o m.tm", "--folds", BILLION),
        ("train -o m.tm", "--ngram-range", "1,1000"),
        ("train -o m.tm --method embedding", "--vector-size", BILLION),
        ("train -o m.tm --method embedding", "--hidden-size", BILLION),
    ],
)
def test_absurd_options_are_refused_at_once(tmp_path, verb, flag, value):
    assert flag in failure(tmp_path, f"{verb} {flag} {value}")
    assert not any(tmp_path.iterdir())


@pytest.mark.parametrize(
    "words",
    [
        "tokenize mine.txt -o mine.txt",
        "tokenize . -o ./mine.txt",
        "tokenize mine.txt -o link.txt",
        "tokenize --stop-words mine.txt -o mine.txt",
        "tokenize --subwords mine.txt -o mine.txt",
        "vocab --vocabulary mine.txt --save mine.txt",
        "vectorize --vocabulary mine.txt --feature-names mine.txt",
        "subwords mine.txt -o mine.txt",
        "train mine.txt -o mine.txt",
        "convert mine.txt -o mine.txt",
        "merge mine.txt -o mine.txt",
    ],
)
def test_an_input_is_never_overwritten(tmp_path, words):
    (tmp_path / "mine.txt").write_text("word\n")
    (tmp_path / "link.txt").symlink_to("mine.txt")
    assert "would be overwritten" in failure(tmp_path, words)
    assert (tmp_path / "mine.txt").read_text() == "word\n"


@pytest.mark.skipif(sys.platform != "linux", reason="it watches the process through /proc")
@pytest.mark.parametrize("verb", ["tokenize", "encode --vocabulary words"])
def test_a_killed_run_leaves_the_old_output(tmp_path, verb):
    (tmp_path / "words").write_text("fox\n")
    (tmp_path / "out.txt").write_text("old")
    if "encode" in verb:
        subprocess.run(
            [*COMMAND, *verb.split(), "words", "--save", "e.tm"], cwd=tmp_path, check=True
        )
        verb = "encode --model e.tm"
    before = set(tmp_path.iterdir())
    words = [*COMMAND, *verb.split(), "-o", "out.txt"]
    with subprocess.Popen(words, cwd=tmp_path, stdin=subprocess.PIPE, bufsize=0) as process:
        deadline, io = time.monotonic() + 120, Path(f"/proc/{process.pid}/io")
        while int(re.search(r"wchar: (\d+)", io.read_text())[1]) < 1 << 20:
            assert time.monotonic() < deadline
            process.stdin.write(b"the red fox\n" * 100_000)
        process.kill()
    assert (tmp_path / "out.txt").read_text() == "old"
    assert set(tmp_path.iterdir()) == before


def test_each_verb_has_an_example_and_completions(command):
    verbs = re.findall(r"^  ([a-z]+)  ", command("--help").split("Options:")[0], re.MULTILINE)
    assert {"tokenize", "train", "merge"} < set(verbs)
    completions = command("completions", "bash")
    for verb in set(verbs) - {"help"}:
        assert f"textmill {verb} " in command(verb, "--help").split("Example")[1]
        assert verb in completions


def test_outputs_that_would_be_lost_or_misread_are_refused(tmp_path):
    (tmp_path / "sub").mkdir()
    assert "two outputs" in failure(tmp_path, "encode -o sub/../e.txt --save e.txt")
    assert "*.tm" in failure(tmp_path, "train -o predictions.csv")
    (tmp_path / "values.tsv").write_text("0.5\t-1.5\t2.0\n-0.25\t1.0\t3.0\n")
    assert "values.tsv" in failure(tmp_path, "convert values.tsv -o v.tm")
