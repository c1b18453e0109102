"""Applying subwords, against Hugging Face's tokenizers."""

import copy
import json
import pickle
import random
from pathlib import Path
from unicodedata import ucd_3_2_0

import numpy as np
import pytest
import textmill as tm
import tokenizers
from huggingface_hub import hf_hub_download
from sklearn.base import clone

MODELS = {
    "gpt2": "openai-community/gpt2",
    "bert": "google-bert/bert-base-uncased",
    "xlm-r": "FacebookAI/xlm-roberta-base",
    "t5": "google-t5/t5-small",
}
PIECES = ["get", "set", "er", "day", "every", "smart", "how", "to"]
DOCS = ["Hello, wörld! Isn't tokenization fun?", "", "A second text.\nIt has 2 lines"]

# What some normalizer, pre-tokenizer or added token treats specially.
FRAGMENTS = [
    *" " * 30,
    *"\t\n\r\x0b\x0c\x1c\x1f\x85\xa0\u1680\u2003\u2028\u202f\u3000\u200b\u200d\ufeff\xad\0\x7f\ufffd",
    *"\u0301\u0338\u0340\u0344\u0600\u0d4e\u3099\ufe0f¨▁ĠİßΣſﬁ½²㈱猫がｶﾞᄀ\u1161ႠяاΩ😀🇩\U000e0041",
    *".,;:!?'\"()[]<>=_-#$%&*+/\\@^`{|}~",
    *["the", "The", "word", "a", "I", "x", "12", "3", "n", "'s", "'T", "'ll", "\r\n", "  ", "##"],
    *["<|endoftext|>", "<|", "[CLS]", "[MASK]", "[mask]", "[UNK]", "<s>", "</s>", "<mask>"],
    *["<pad>", "<unk>", "<extra_id_1>", "<extra_id_10>", "＜s＞", "<ｕnk>", "new york", "aba"],
]


def generated(count):
    chance = random.Random(1)

    def fragment():
        # The case of the newest characters depends on the compiler that built each package.
        other = chr(chance.randrange(0x20000))
        is_taken = chance.random() < 0.08 and ucd_3_2_0.category(other) not in ("Cs", "Cn")
        return other if is_taken else chance.choice(FRAGMENTS)

    return ["".join(fragment() for _ in range(chance.randrange(40))) for _ in range(count)]


@pytest.fixture(scope="module")
def files(data):
    """Like the public data, the models are fetched only where `TEXTMILL_DATA` is set."""
    return {name: hf_hub_download(repo, "tokenizer.json") for name, repo in MODELS.items()}


def peer(path):
    return tokenizers.Tokenizer.from_file(str(path)).compile()


def encoder(subwords, **options):
    return tm.Encoder(tokenizer=tm.Tokenizer(subwords=subwords), **options)


def assert_same_ids(ours, theirs, texts):
    rows = zip(texts, ours.transform(texts).tolist(), theirs.encode_batch(texts), strict=True)
    for text, found, wanted in rows:
        assert found == wanted.ids, ascii(text[:300])


@pytest.mark.parametrize("name", MODELS)
def test_ids_equal_hugging_faces(name, files, data):
    ours, theirs = encoder(files[name]), peer(files[name])
    for corpus in ["wiki-raw.txt", "ja/aozora.txt"]:
        assert_same_ids(ours, theirs, (data / corpus).read_text("utf-8").split("\n"))
    texts = generated(30_000)
    assert_same_ids(ours, theirs, [*texts, "".join(texts), "", " " * 20_000 + "a"])
    # A lone long text is shared out among the threads.
    assert_same_ids(ours.set_params(threads=3), theirs, ["".join(texts)])


def added(content, **flags):
    plain = dict.fromkeys(["single_word", "lstrip", "rstrip", "normalized", "special"], False)
    return {"id": 0, "content": content} | plain | flags


def steps(key, *items):
    return {"type": "Sequence", key: [{"type": it} if isinstance(it, str) else it for it in items]}


def metaspace(scheme, split=True):
    return {"type": "Metaspace", "replacement": "▁", "prepend_scheme": scheme, "split": split}


def byte_level(**options):
    return {"type": "ByteLevel", "add_prefix_space": False, "trim_offsets": True} | options


ODD_TOKENS = [
    added("<mask>", lstrip=True),
    added("</s>", rstrip=True),
    added("[CLS]", lstrip=True, rstrip=True),
    added("x", single_word=True),
    added("new york"),
    added("aba"),
    added("  "),
]
DIGITS = {"type": "Digits", "individual_digits": True}
STRIP = {"type": "Strip", "strip_left": False, "strip_right": True}
ONE_SPACE = {"type": "Replace", "pattern": {"Regex": " {2,}"}, "content": " "}
THREE_DIGITS = {
    "type": "Split",
    "pattern": {"Regex": r"\p{N}{1,3}| ?\p{L}+|\s+(?!\S)"},
    "behavior": "Isolated",
    "invert": False,
}
# The first value stands for the model's own.
OWN = object()
VARIANTS = [
    ("gpt2", OWN, OWN),
    ("gpt2", OWN, byte_level(add_prefix_space=True)),
    ("gpt2", ["NFC", "Lowercase"], OWN),
    ("gpt2", ["NFKC"], OWN),
    ("gpt2", OWN, steps("pretokenizers", THREE_DIGITS, byte_level(use_regex=False))),
    ("bert", OWN, OWN),
    ("bert", ["NFC"], OWN),
    ("bert", ["NFKD", "StripAccents", "Nmt"], {"type": "Whitespace"}),
    ("bert", ["NFKC"], steps("pretokenizers", "WhitespaceSplit", DIGITS)),
    ("bert", [STRIP | {"strip_left": True}], steps("pretokenizers", "BertPreTokenizer", DIGITS)),
    ("t5", OWN, OWN),
    ("t5", [OWN, STRIP, ONE_SPACE], metaspace("always")),
    ("t5", ["NFKC"], metaspace("first")),
    ("t5", OWN, metaspace("never")),
    ("t5", OWN, metaspace("first", split=False)),
    ("t5", OWN, {"type": "BertPreTokenizer"}),
    ("t5", OWN, steps("pretokenizers", metaspace("first"), DIGITS)),
]


@pytest.mark.parametrize("tokens", [[], ODD_TOKENS, [added("The word", normalized=True)]])
@pytest.mark.parametrize(("name", "normalizers", "pre_tokenizer"), VARIANTS)
def test_other_configurations(name, normalizers, pre_tokenizer, tokens, files, tmp_path):
    model = json.loads(Path(files[name]).read_text("utf-8"))
    if normalizers is not OWN:
        normalizers = [model["normalizer"] if it is OWN else it for it in normalizers]
        model["normalizer"] = steps("normalizers", *normalizers)
    if pre_tokenizer is not OWN:
        model["pre_tokenizer"] = pre_tokenizer
    model["added_tokens"] += tokens
    path = tmp_path / "tokenizer.json"
    path.write_text(json.dumps(model))
    assert_same_ids(encoder(path), peer(path), generated(4000))


@pytest.mark.parametrize("name", ["bert", "t5", "gpt2"])
@pytest.mark.parametrize("side", ["left", "right"])
def test_padding_and_cutting_equal_hugging_faces(name, side, files):
    theirs = peer(files[name])
    pad = {"bert": "[PAD]", "t5": "<pad>", "gpt2": "<|endoftext|>"}[name]
    padding = tokenizers.Padding(side, theirs.token_to_id(pad), pad_token=pad, length=9)
    cutting = tokenizers.Truncation(9, direction=side)
    rows = theirs.encode_batch(DOCS, padding=padding, truncation=cutting)
    ids, _, mask = encoder(files[name], length=9, padding=side, truncating=side).encode(DOCS)
    assert ids.tolist() == [row.ids for row in rows]
    assert mask.tolist() == [row.attention_mask for row in rows]


@pytest.mark.parametrize("name", ["bert", "t5", "gpt2"])
def test_tokens_and_text_equal_hugging_faces(name, files):
    ours, theirs = encoder(files[name]), peer(files[name])
    docs = [doc.replace("ö", "o") for doc in DOCS]
    bare = theirs.encode_batch(docs, add_special_tokens=False)
    pieces = [[theirs.id_to_token(id) for id in row.ids] for row in bare]
    assert ours.tokenizer.tokenize_batch(docs) == pieces
    assert ours.transform(pieces).tolist() == ours.transform(docs).tolist()
    assert ours.vocab_.to_dict() == theirs.get_vocab()
    ids = ours.encode(docs)[0].tolist()
    assert ours.decode(ids) == [theirs.decode(row) for row in ids]
    assert ours.decode(ids, keep_special=True) == [theirs.decode(row, False) for row in ids]
    plain = encoder(files[name], special_tokens=[])
    assert plain.transform(docs).tolist() == [row.ids for row in bare]


def test_marks_counts_and_unknown_tokens(files):
    assert encoder(files["gpt2"], eos=True, flat=True).transform(["a", "b"]).tolist() == [
        *[64, 50256, 65, 50256]
    ]
    bert = encoder(files["bert"], bos=True, eos=True)
    assert bert.fit_transform(["a a 😀"]).tolist() == [[101, 1037, 1037, 100, 102]]
    assert (bert.summary_.tokens, bert.summary_.unknown_tokens) == (3, 1)
    assert bert.vocab_.counts[[1037, 100, 101]].tolist() == [2, 1, 0]
    assert bert.decode([101, 1037, 100, 103, 102, 0]) == "a [UNK] [MASK]"


def test_the_files_own_padding_and_cutting_give_way_to_length(files, tmp_path):
    model = tokenizers.Tokenizer.from_file(files["bert"])
    model.truncation = tokenizers.Truncation(3)
    model.padding = tokenizers.Padding(pad_id=103, pad_token="[MASK]", length=20)
    model.save(tmp_path / "tokenizer.json")
    assert encoder(tmp_path, length=6).transform(["a a a"]).tolist() == [
        [101, 1037, 1037, 1037, 102, 103]
    ]


def test_a_bert_vocabulary(files, tmp_path):
    path = Path(hf_hub_download(MODELS["bert"], "vocab.txt"))
    assert_same_ids(encoder(path), peer(files["bert"]), generated(5000))
    windows = tmp_path / "windows.txt"
    windows.write_bytes(b"\xef\xbb\xbf" + path.read_bytes().replace(b"\n", b"\r\n"))
    assert_same_ids(encoder(windows), peer(files["bert"]), DOCS)
    cased = tmp_path / "vocab.txt"
    cased.write_text("[PAD]\n[UNK]\n[CLS]\n[SEP]\nCafé\ncafe\n\n##s\n", "utf-8")
    assert encoder(cased).transform(["Cafés cafe café"]).tolist() == [[2, 4, 7, 5, 1, 3]]


@pytest.mark.parametrize("gap", ["\n", "\r\n\r\n", " ", "\t7\n"])
def test_a_plain_list(gap, command, tmp_path):
    (tmp_path / "pieces.txt").write_bytes(gap.join(PIECES).encode())
    (tmp_path / "in.txt").write_text("Get smarter everyday.\nHow smartest\n")
    assert command("tokenize", "in.txt", "--subwords", "pieces.txt") == (
        "get smart er every day\nhow <unk>\n"
    )
    flags = ["--subwords", "pieces.txt", "--special-tokens", "<unk>"]
    assert command("encode", "in.txt", *flags) == "1 6 3 5 4\n7 0\n"


def test_a_plain_list_splits_our_own_words():
    tokenizer = tm.Tokenizer(subwords=["GET", "smart", "er", "e", "get"], stop_words=["the"])
    assert tokenizer.tokenize("Get the «Smarter» x", offsets=True) == [
        *[("get", 0, 3), ("smart", 9, 14), ("er", 14, 16), ("<unk>", 18, 19)]
    ]
    fixed = tm.Encoder(tokenizer=tokenizer)
    assert fixed.transform(["smarter x"]).tolist() == [[3, 4, 1]]
    assert (fixed.summary_.unknown_tokens, len(fixed.vocab_)) == (1, 6)
    counted = tm.Encoder(tokenizer=tokenizer, min_count=2).fit(["smarter geter x x"])
    assert list(counted.vocab_) == ["<pad>", "<unk>", "er"]


def test_text_may_be_cleaned_first(files):
    tokenizer = tm.Tokenizer(subwords=files["gpt2"], strip_html=True, numbers="N", lowercase=False)
    text = "<b>Pay</b> 12 now. Or not."
    assert tokenizer.tokenize(text) == tm.Tokenizer(subwords=files["gpt2"]).tokenize(
        tokenizer.clean(text)
    )
    rows = tokenizer.set_params(sentences=True).tokenize_batch(["Pay 12 now. Or not."])
    assert rows == [["Pay", "ĠN", "Ġnow", "."], ["Or", "Ġnot", "."]]


@pytest.mark.parametrize("name", ["bert", "list"])
def test_other_models_take_subwords_and_carry_them(name, files, tmp_path):
    source = tmp_path / "subwords"
    source.write_bytes(Path(files[name]).read_bytes() if name in files else b"to\nken\nis\ne\n")
    tokenizer = tm.Tokenizer(subwords=source)
    docs = ["tokenise token to", "to is token"] * 20
    pieces = tokenizer.tokenize_batch(docs)
    ids = tm.Encoder(tokenizer=tokenizer, length=8).fit(docs)
    matrix = tm.Vectorizer(tokenizer=tokenizer, ngram_range=(1, 2)).fit(docs)
    vectors = tm.Word2Vec(tokenizer=tokenizer, min_count=1, vector_size=4).fit(docs).vectors_
    assert (
        matrix.transform(docs) != tm.Vectorizer(ngram_range=(1, 2)).fit_transform(pieces)
    ).nnz == 0
    assert set(vectors) == {piece for row in pieces for piece in row}
    assert np.array_equal(vectors[list(vectors)], vectors.matrix)
    for model, file in [(tokenizer, "t.tm"), (ids, "e.tm"), (matrix, "m.tm"), (vectors, "v.tm")]:
        model.save(tmp_path / file)
    pickled = pickle.dumps(ids)
    source.unlink()

    assert tm.load(tmp_path / "t.tm").tokenize_batch(docs) == pieces
    loaded = tm.load(tmp_path / "e.tm")
    twins = [pickle.loads(pickled), pickle.loads(pickle.dumps(loaded)), copy.deepcopy(loaded)]
    for twin in [loaded, clone(loaded).fit(docs), *twins]:
        assert np.array_equal(twin.transform(docs), ids.transform(docs))
    assert (tm.load(tmp_path / "m.tm").transform(docs) != matrix.transform(docs)).nnz == 0
    means = tm.load(tmp_path / "v.tm").document_vectors(docs)
    assert np.array_equal(means, vectors.document_vectors(pieces))


def test_the_command(files, command, tmp_path):
    (tmp_path / "in.txt").write_text("Hello, wörld!\n\n a  b\n", "utf-8")
    flags = ["--subwords", files["gpt2"], "--length", 8, "--save", "e.tm", "-o", "ids.npz"]
    command("encode", "in.txt", *flags)
    arrays = np.load(tmp_path / "ids.npz")
    assert arrays["ids"][2].tolist() == [257, 220, 275] + [50256] * 5
    assert arrays["mask"].sum(axis=1).tolist() == arrays["lengths"].tolist() == [6, 0, 3]
    assert command("decode", "ids.npz", "--model", "e.tm") == "Hello, wörld!\n\n a  b\n"
    assert "subwords: bpe of 50257 pieces" in command("inspect", "e.tm")


@pytest.mark.parametrize(
    ("text_options", "options", "message"),
    [
        ({"stem": True, "language": "en"}, {}, "leave out `language`"),
        ({"lowercase": False}, {}, "leave out `lowercase`"),
        ({"stop_words": ["a"]}, {}, "leave out `stop_words`"),
        ({}, {"preset": "d2l"}, "leave out `preset`"),
        ({}, {"min_count": 2}, "its own ids"),
        ({}, {"ngram_range": (1, 2)}, "its own ids"),
        ({}, {"special_tokens": ["<x>"]}, "its own special tokens"),
        ({}, {"length": 2}, "from 3 to"),
    ],
)
def test_options_that_would_change_a_models_ids(text_options, options, message, files):
    tokenizer = tm.Tokenizer(subwords=files["bert"], **text_options)
    with pytest.raises(ValueError, match=message):
        tm.Encoder(tokenizer=tokenizer, **options).fit(["a"])


def test_a_model_gives_no_offsets(files):
    with pytest.raises(ValueError, match="no `offsets`"):
        tm.Tokenizer(subwords=files["bert"]).tokenize("a", offsets=True)


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("tokenizer.json", '{"model": {"vocab": \n', "line 2"),
        ("vocab.json", '{"a": 0}', "no tokenizer.json"),
        ("merges.txt", "#version: 0.2\na b\n", "only merges"),
        ("spiece.model", "\n\x0e", "give the model's tokenizer.json"),
        ("vocab.txt", "a\n##b\n", r"needs a line \[UNK\]"),
        ("pieces.txt", "\n \n", "no pieces"),
    ],
)
def test_files_that_cannot_be_used(name, content, message, tmp_path):
    (tmp_path / name).write_text(content)
    with pytest.raises(ValueError, match=f"{name}.*{message}"):
        tm.Tokenizer(subwords=tmp_path / name).tokenize("a")
