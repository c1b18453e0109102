"""A memory budget changes no result."""

import filecmp
import os
import subprocess
import sys

import numpy as np
import pytest
import textmill as tm

# Runs a command, and prints its peak resident memory in KiB. A child of the test's own process
# would start out with that process's size.
MEASURE = (
    "import resource, subprocess, sys; subprocess.run(sys.argv[1:], check=True); "
    "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
)
COMMAND = [sys.executable, "-m", "textmill"]


@pytest.fixture(scope="module")
def corpus(data, tmp_path_factory):
    """About 4 million words, which is too many for the least budget."""
    path = tmp_path_factory.mktemp("corpus") / "wiki.txt"
    with (data / "wiki-17m.txt").open() as file:
        path.write_text("".join(file.readlines(24 << 20)))
    return path


@pytest.mark.skipif(sys.platform != "linux", reason="the peak is read as Linux gives it")
@pytest.mark.parametrize(
    ("output", "words"),
    [
        ("x.npz", "vectorize --ngram-range 1,3 --min-df 4"),
        ("x.svm", "vectorize --ngram-range 2,2 --max-features 50000 --weight binary"),
        ("x.npy", "encode --ngram-range 1,2 --max-features 9999 --ties first --length 300"),
        ("x.tsv", "vocab --ngram-range 1,2 --min-count 3 --order first"),
        ("x.bin", "embed --vector-size 16 --epochs 1 --min-count 20"),
        ("x.bin", "embed --vector-size 16 --epochs 1 --min-count 20 --method cbow --sample 1e-5"),
        ("x.bin", "embed --vector-size 16 --epochs 1 --min-count 20 --method glove --sample 1e-3"),
        ("x.npy", "pairs --window 1 --sample 1e-4"),
    ],
)
def test_a_budget_is_kept_and_changes_no_byte(corpus, tmp_path, output, words):
    job = [*COMMAND, *words.split(), corpus, "-q", "-o"]
    subprocess.run([*job, tmp_path / output], check=True)
    (temporary := tmp_path / "temporary").mkdir()
    within = [sys.executable, "-c", MEASURE, *job, tmp_path / f"within-{output}", "--memory", "80M"]
    peak = int(subprocess.check_output(within, env=os.environ | {"TMPDIR": str(temporary)}))
    assert filecmp.cmp(tmp_path / output, tmp_path / f"within-{output}", shallow=False)
    assert peak <= 1.2 * 80 * 1024
    assert not any(temporary.iterdir())


def test_python_takes_a_budget(corpus):
    options = {"ngram_range": (1, 2), "min_df": 200, "order": "first"}
    docs = list(tm.read(corpus))[::2]
    whole = tm.Encoder(**options).fit_transform(docs)
    assert np.array_equal(
        tm.Encoder(**options, memory="64M").fit_transform(docs).values, whole.values
    )
    with pytest.raises(ValueError, match="64M or more"):
        tm.Encoder(memory="2").fit(["a"])


def test_what_cannot_fit_is_refused_with_its_size(corpus):
    for estimator in [tm.Vectorizer(ngram_range=(1, 2)), tm.Word2Vec(vector_size=300)]:
        with pytest.raises(
            ValueError, match=r"needs about \d{3}M .* budget is 64M; raise"
        ) as refusal:
            estimator.set_params(memory="64M").fit(tm.read(corpus))
    needed = str(refusal.value).split("about ")[1].split()[0]
    assert (
        tm.Word2Vec(vector_size=300, epochs=1, window=1, memory=needed).fit(tm.read(corpus)).losses_
    )


@pytest.mark.skipif(os.name != "posix", reason="a limit on file sizes stands in for a full disk")
def test_a_full_disk_is_a_clear_error(corpus, tmp_path):
    job = [*COMMAND, "vocab", corpus, "--ngram-range", "1,2", "--memory", "64M", "-o", "x.tsv"]
    shell = ["bash", "-c", 'trap "" XFSZ; ulimit -f 2000; exec "$@"', "-", *job]
    done = subprocess.run(shell, cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 1
    assert "TMPDIR" in done.stderr and "--memory" in done.stderr
    assert not any(tmp_path.iterdir())
