import json

import numpy as np
import textmill as tm
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose


def reference(rows, window):
    return [
        [word, row[other]]
        for row in rows
        for at, word in enumerate(row)
        for other in range(max(at - window, 0), min(at + window + 1, len(row)))
        if other != at
    ]


@given(st.lists(st.text("abcd ", max_size=60), max_size=6), st.sampled_from([1, 2, 8, 9, 1000]))
def test_pairs_equal_the_reference(docs, window):
    encoder = tm.Encoder(tokenizer=tm.Tokenizer(unit="char")).fit(["abc"])
    assert encoder.pairs(docs, window).tolist() == reference(
        encoder.transform(docs).tolist(), window
    )


def test_windows_cross_batches_but_not_documents():
    docs = [" ".join(f"w{at % 997}" for at in range(50_000)), "", "lone", "a b"]
    encoder = tm.Encoder().fit(docs)
    pairs = encoder.pairs(docs, 3)
    assert pairs.tolist() == reference(encoder.transform(docs).tolist(), 3)
    batches = list(encoder.pairs(docs, 3, batch_size=100_000))
    assert list(map(len, batches)) == [100_000, 100_000, len(pairs) - 200_000]
    assert np.array_equal(np.concatenate(batches), pairs)


def test_random_windows_and_subsampling():
    docs = [" ".join(f"the w{at}" for at in range(20_000))]
    encoder = tm.Encoder().fit(docs)
    pairs = encoder.pairs(docs, 5, random_window=True)
    assert abs(len(pairs) / 40_000 - 6) < 0.1
    assert np.array_equal(pairs, encoder.set_params(threads=7).pairs(docs, 5, random_window=True))
    assert len(pairs) != len(encoder.pairs(docs, 5, random_window=True, seed=2))
    kept = (encoder.pairs(docs, 1, sample=0.005)[:, 0] == encoder.vocab_["the"]).sum() / 2
    assert abs(kept / 20_000 - 0.11) < 0.01


def test_the_command_writes_pairs_and_their_companions(command, tmp_path):
    (tmp_path / "in.txt").write_text("a b a\nc b")
    expected = [[2, 3], [3, 2], [3, 2], [2, 3], [1, 3], [3, 1]]
    for name in ("p.npy", "p.tsv", "p.ctf"):
        command("pairs", "in.txt", "--window", 1, "--min-count", 2, "-o", name)
    assert np.load(tmp_path / "p.npy").tolist() == expected
    assert np.loadtxt(tmp_path / "p.tsv", int).tolist() == expected
    lines = [f"|word {word}:1\t|target {target}:1" for word, target in expected]
    assert (tmp_path / "p.ctf").read_text().splitlines() == lines

    tokens = json.loads((tmp_path / "p.id_to_token.json").read_text())
    assert tokens == ["<pad>", "<unk>", "a", "b"]
    assert json.loads((tmp_path / "p.token_to_id.json").read_text()) == {
        it: tokens.index(it) for it in tokens
    }
    weights = np.array([0, 1, 2, 2]) ** 0.75
    assert_allclose(np.load(tmp_path / "p.weights.npy"), weights / weights.sum())

    docs = tm.read(tmp_path / "in.txt")
    tm.Encoder(min_count=2).fit(docs).save_pairs(docs, tmp_path / "q.ctf", window=1)
    for end in ("ctf", "weights.npy", "id_to_token.json", "token_to_id.json"):
        assert (tmp_path / f"q.{end}").read_bytes() == (tmp_path / f"p.{end}").read_bytes()
