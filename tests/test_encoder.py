import json

import numpy as np
import pytest
import textmill as tm
from hypothesis import given
from hypothesis import strategies as st

DOCS = ["red fox red hen", "", "old owl"]
SPLIT = tm.Tokenizer(unit="whitespace")


def test_ragged_rows():
    ids = tm.Encoder().fit_transform(DOCS)
    assert ids.tolist() == [[2, 3, 2, 4], [], [5, 6]]
    assert (ids.values.dtype, ids.offsets.tolist()) == (np.int32, [0, 4, 4, 6])
    assert ids[-1].tolist() == [5, 6]
    assert ids[[2, 0]].tolist() == ids[::-2].tolist() == [[5, 6], [2, 3, 2, 4]]
    with pytest.raises(IndexError):
        ids[3]


@given(
    st.lists(st.lists(st.sampled_from("abc"), max_size=8), max_size=5),
    st.integers(3, 7),
    st.tuples(*[st.sampled_from(["left", "right"])] * 2),
    st.tuples(st.booleans(), st.booleans()),
)
def test_padding_and_cutting(docs, length, sides, marks):
    (padding, truncating), (bos, eos) = sides, marks
    encoder = tm.Encoder(length=length, padding=padding, truncating=truncating, bos=bos, eos=eos)
    vocab = encoder.set_params(dtype=np.int64).fit(["a b"]).vocab_
    ids, lengths, mask = encoder.encode(docs)
    assert ids.shape == mask.shape == (len(docs), length)
    assert ids.dtype == np.int64 and np.array_equal(ids, encoder.transform(docs))
    room = length - bos - eos
    for doc, row, count, is_real in zip(docs, ids, lengths, mask, strict=True):
        kept = doc[:room] if truncating == "right" else doc[-room:]
        real = vocab[["<bos>"] * bos + kept + ["<eos>"] * eos]
        zeros = [0] * (length - len(real))
        assert row.tolist() == (real + zeros if padding == "right" else zeros + real)
        assert count == len(real) and np.array_equal(is_real, row != 0)
    assert encoder.summary_.truncated == sum(len(doc) > room for doc in docs)


def test_decoding():
    encoder = tm.Encoder(eos=True).fit(DOCS)
    ids, _, _ = encoder.encode([*DOCS, "cat"])
    assert encoder.decode(ids) == [*DOCS, "<unk>"]
    assert encoder.decode(encoder.transform(DOCS)) == DOCS
    assert encoder.decode(encoder.transform(DOCS).tolist()) == DOCS
    assert encoder.decode(ids[2], keep_special=True) == "old owl <eos> <pad> <pad>"
    for wrong in (-1, 99):
        with pytest.raises(ValueError, match=f"id {wrong} is outside"):
            encoder.decode([3, wrong])
    with pytest.raises(TypeError, match="integer"):
        encoder.decode([1.5])


def test_max_features_leaves_special_tokens_on_top():
    encoder = tm.Encoder(max_features=2)
    assert encoder.fit_transform(["ant ant ant bee bee cow"]).tolist() == [[2, 2, 2, 3, 3, 1]]
    assert encoder.vocab_.counts.tolist() == [0, 1, 3, 2]


def test_ties_at_the_cut_go_by_bytes():
    words = [f"w{number:03}" for number in range(100)]
    assert tm.Encoder(max_features=10).fit(words[::-1]).vocab_.tokens[2:] == words[:10]


def test_text_never_becomes_a_special_token():
    encoder, docs = tm.Encoder(tokenizer=SPLIT, eos=True), ["<unk> a <pad> <eos>"]
    assert encoder.fit_transform(docs).tolist() == [[1, 3, 1, 1, 2]]
    assert encoder.transform(docs).tolist() == [[1, 3, 1, 1, 2]]
    assert encoder.vocab_.tokens == ["<pad>", "<unk>", "<eos>", "a"]


def test_lookups(tmp_path):
    vocab = tm.Encoder().fit(DOCS).vocab_
    assert (vocab["red"], vocab["cat"], vocab[["<pad>", "fox"]]) == (2, 1, [0, 3])
    assert ("cat" in vocab, "red" in vocab, vocab.get("cat")) == (False, True, None)
    assert vocab.to_tokens(np.array([2, 3])) == ["red", vocab.to_tokens(np.int32(3))]
    with pytest.raises(KeyError, match="cat"):
        tm.Vectorizer().fit(DOCS).vocab_["cat"]

    path = tmp_path / "vocab.json"
    vocab.export(path)
    assert json.loads(path.read_text()) == vocab.to_dict()
    vocab.export(path, "id-to-token")
    assert json.loads(path.read_text()) == list(vocab)
    assert tm.Encoder(vocabulary=path).fit([]).vocab_.tokens == vocab.tokens


@pytest.mark.parametrize(
    ("options", "tokens"),
    [
        ({"vocabulary": ["a", "b"]}, "<pad> <unk> a b"),
        ({"vocabulary": {"b": 1, "a": 0}}, "a b <pad> <unk>"),
        ({"vocabulary": {"a": 1, "b": 2}}, "<pad> a b <unk>"),
        ({"vocabulary": ["[UNK]", "a"], "length": 4}, "[UNK] a <pad>"),
        ({"special_tokens": ["<mask>", "<unk>"], "bos": True}, "<mask> <unk> <bos> a"),
        ({"preset": "d2l", "length": 4}, "<unk> <pad> a"),
    ],
)
def test_given_ids_never_move(options, tokens):
    assert tm.Encoder(**options).fit(["a"]).vocab_.tokens == tokens.split()


def test_without_an_unknown_token_the_loss_is_reported():
    encoder = tm.Encoder(special_tokens=[]).fit(["a b"])
    with pytest.warns(UserWarning, match="left out") as caught:
        assert encoder.transform(["a z b"]).tolist() == [[0, 1]]
    assert encoder.summary_.unknown_tokens == 1 and caught[0].filename == __file__
    with pytest.raises(ValueError, match="<pad>"):
        encoder.encode(["a", "a b"])


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"length": 2, "bos": True, "eos": True}, "`length` must be from 3"),
        ({"length": 10**12}, "`length` must be"),
        ({"length": -1}, "`length` is not valid"),
        ({"length": 5, "flat": True}, "`flat`"),
        ({"padding": "post"}, "`padding` is not valid.*`left` or `right`"),
        ({"min_df": 1.5}, "`min_df`"),
        ({"min_df": 2, "max_df": 1}, "more documents"),
        ({"ngram_range": (2, 1)}, "`ngram_range`"),
        ({"vocabulary": ["a", "a"]}, "twice"),
        ({"vocabulary": {"a": 7}}, "no gap"),
        ({"vocabulary": ["a"], "min_count": 2}, "taken whole"),
        ({"tokenizer": tm.Tokenizer(stop_words="english")}, "`stop_words` takes true"),
    ],
)
def test_wrong_options_are_named(options, cause):
    with pytest.raises(ValueError, match=cause):
        tm.Encoder(**options).fit(DOCS)


def test_the_command_writes_what_numpy_loads(command, tmp_path):
    (tmp_path / "in.txt").write_text("\n".join(DOCS))

    def written(name, *flags):
        command("encode", "in.txt", "-o", name, *flags)
        path = tmp_path / name
        return np.loadtxt(path, dtype=int) if name.endswith("tsv") else np.load(path)

    ids, lengths, mask = tm.Encoder().fit(DOCS).encode(DOCS)
    assert np.array_equal(written("a.npy"), ids) and np.array_equal(written("a.tsv"), ids)
    padded = written("a.npz", "--length", 4, "--dtype", "int64")
    assert (padded["ids"].dtype, padded["mask"].dtype) == (np.int64, bool)
    for name, expected in {"ids": ids, "lengths": lengths, "mask": mask}.items():
        assert np.array_equal(padded[name], expected)
    ragged = written("b.npz", "--save", "m.tm")
    assert ragged["offsets"].tolist() == [0, 4, 4, 6]
    assert np.array_equal(ragged["values"], written("b.npy", "--flat"))
    assert np.array_equal(written("c.npy", "--one-hot", "--length", 4), np.eye(7)[ids])
    assert np.array_equal(written("c.tsv", "--one-hot"), np.eye(7)[ids[mask]])

    np.savez_compressed(tmp_path / "theirs.npz", ids=np.asfortranarray(ids, dtype=np.uint16))
    for name in ("b.npz", "theirs.npz"):
        assert command("decode", name, "--model", "m.tm").splitlines() == DOCS


def test_many_rows_are_decoded_and_listed_in_order():
    docs = [f"w{at} {'é' * (at % 20 + 1)} x" if at % 5 else "" for at in range(60_000)]
    encoder = tm.Encoder(length=4, threads=3).fit(docs)
    assert encoder.decode(encoder.transform(docs)) == docs
    ids = tm.Encoder().fit_transform(docs)
    assert ids.tolist() == [row.tolist() for row in ids]
