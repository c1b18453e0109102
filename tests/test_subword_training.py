"""Training subwords, against the trainers of tokenizers 0.23 and SentencePiece."""

import json
import os
import subprocess
import sys

import pytest
import sentencepiece
import textmill as tm
import tokenizers
from hypothesis import given
from hypothesis import strategies as st
from test_subwords import FRAGMENTS, generated

KINDS = {
    "bytes": {"method": "bpe"},
    "chars": {"method": "bpe", "alphabet": "chars"},
    "wordpiece": {"method": "wordpiece"},
    "unigram": {"method": "unigram"},
}

# Two releases of one package cannot share a process.
OLD_PEER = """
import json, sys, tokenizers
from tokenizers import Tokenizer, pre_tokenizers, trainers
assert tokenizers.__version__.startswith("0.23.")
path, kind, size, seen, unseen = json.load(sys.stdin)
tokenizer = Tokenizer.from_file(path)
if kind:
    options = dict(vocab_size=size, show_progress=False, special_tokens=["<pad>", "<unk>"])
    if kind == "bytes":
        alphabet = pre_tokenizers.ByteLevel.alphabet()
        options |= dict(initial_alphabet=alphabet, special_tokens=["<pad>"])
    if kind == "unigram":
        options |= dict(unk_token="<unk>")
    trainer = {"wordpiece": trainers.WordPieceTrainer, "unigram": trainers.UnigramTrainer}
    tokenizer.train_from_iterator(seen, trainer.get(kind, trainers.BpeTrainer)(**options))
ids = [row.ids for row in tokenizer.encode_batch(unseen)]
json.dump({"ids": ids, "model": json.loads(tokenizer.to_str())["model"]}, sys.stdout)
"""


@pytest.fixture(scope="module")
def old_peer():
    """Encodes with tokenizers 0.23, after training its model anew in the same pipeline if asked."""
    folder = os.environ.get("TOKENIZERS_0_23")
    if not folder:
        pytest.skip("TOKENIZERS_0_23 does not name a folder with tokenizers 0.23; see scripts/test")

    def run(path, unseen, kind=None, size=0, seen=()):
        request = json.dumps([str(path), kind, size, seen, unseen])
        environment = os.environ | {"PYTHONPATH": folder}
        words = [sys.executable, "-c", OLD_PEER]
        return json.loads(subprocess.check_output(words, input=request, env=environment, text=True))

    return run


@pytest.fixture(scope="module")
def corpora(data):
    """Text to train on, and text from further on in the same file."""
    english = (data / "wiki-raw.txt").read_text("utf-8").split("\n")
    japanese = (data / "ja/aozora.txt").read_text("utf-8").split("\n")
    return {
        "english": (english[:6000], english[-3000:]),
        "japanese": (japanese[:1200], japanese[1200:1800]),
    }


def ids_of(tokenizer, texts):
    return tm.Encoder(tokenizer=tokenizer).transform(texts).tolist()


def count(rows):
    return sum(map(len, rows))


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize(
    "options",
    [
        {},
        {"special_tokens": ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "<|a|>"], "bos": True, "eos": True},
        {"lowercase": True, "normalize": "nfkc", "eos": True},
    ],
)
def test_files_give_the_same_ids_in_both_releases(kind, options, corpora, old_peer, tmp_path):
    (seen, unseen), path = corpora["english"], tmp_path / "tokenizer.json"
    seen = seen[:2000] + corpora["japanese"][0][:100] + [" ".join(FRAGMENTS[:90])]
    tokenizer = tm.train_subwords(seen, size=6000, **KINDS[kind], **options)
    tokenizer.save(path)
    texts = unseen[:500] + corpora["japanese"][1] + generated(500)
    new = tokenizers.Tokenizer.from_file(path).compile()
    assert new.get_vocab_size() == 6000
    ids = ids_of(tokenizer, texts)
    assert ids == [row.ids for row in new.encode_batch(texts)]
    assert ids == old_peer(path, texts)["ids"]


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("language", ["english", "japanese"])
def test_needs_no_more_tokens_than_the_peers(kind, language, corpora, old_peer, tmp_path):
    (seen, unseen), path = corpora[language], tmp_path / "tokenizer.json"
    tokenizer = tm.train_subwords(seen, size=6000, **KINDS[kind])
    tokenizer.save(path)
    theirs, tokens = old_peer(path, unseen, kind, 6000, seen), count(ids_of(tokenizer, unseen))
    assert tokens <= 1.01 * count(theirs["ids"])
    if kind in ("bytes", "chars"):
        ours = json.loads(path.read_text("utf-8"))["model"]
        assert (ours["merges"], ours["vocab"]) == (
            theirs["model"]["merges"],
            theirs["model"]["vocab"],
        )
    if kind == "unigram":
        sentencepiece.SentencePieceTrainer.train(
            sentence_iterator=iter(seen),
            model_prefix=str(tmp_path / "peer"),
            vocab_size=6000,
            minloglevel=2,
        )
        peer = sentencepiece.SentencePieceProcessor(str(tmp_path / "peer.model"))
        assert tokens <= 1.01 * count(peer.encode(unseen))


@pytest.mark.parametrize("kind", KINDS)
def test_the_same_text_gives_the_same_file(kind, corpora, command, tmp_path):
    seen = corpora["english"][0]
    (tmp_path / "in.txt").write_text("\n".join(seen), "utf-8")
    flags = [f"--{name}={value}" for name, value in KINDS[kind].items()]
    file = command("subwords", "in.txt", "--size", 3000, "--threads", 1, *flags)
    tm.train_subwords(seen[::-1], size=3000, threads=3, **KINDS[kind]).save(tmp_path / "t.json")
    assert (tmp_path / "t.json").read_bytes() == file.encode()


@pytest.mark.skipif(sys.platform != "linux", reason="it reads Linux's measure of memory")
@pytest.mark.parametrize("kind", KINDS)
def test_text_without_spaces_takes_under_2_gb(kind, data):
    program = (
        "import sys, textmill as tm;"
        f"tm.train_subwords(tm.read(sys.argv[1]), **{KINDS[kind]});"
        "print(open('/proc/self/status').read().split('VmHWM:')[1].split()[0])"
    )
    kilobytes = subprocess.check_output([sys.executable, "-c", program, data / "ja/aozora.txt"])
    assert int(kilobytes) < 2_000_000


BYTES = tm.Encoder(tokenizer=tm.train_subwords(generated(300), size=700))


@given(st.lists(st.text() | st.sampled_from([*generated(50), "<pad>", " <pad> "]), min_size=1))
def test_bytes_give_any_text_back(texts):
    assert BYTES.decode(BYTES.encode(texts)[0]) == texts


def test_special_tokens_take_the_first_ids_and_are_not_learned():
    docs = ["<|sep|>low<|sep|> lower<|sep|>"] * 9
    options = {"method": "unigram", "special_tokens": ["<|sep|>", "[UNK]"], "eos": True}
    encoder = tm.Encoder(tokenizer=tm.train_subwords(docs, size=11, **options)).fit([])
    assert list(encoder.vocab_)[:3] == ["<|sep|>", "[UNK]", "<eos>"]
    assert set(list(encoder.vocab_)[3:]) == {"▁low", "▁lower", *"▁lower"}
    assert encoder.vocab_.to_tokens(encoder.transform(["low<|sep|>z"])[0]) == [
        *["▁low", "<|sep|>", "▁", "[UNK]", "<eos>"]
    ]


def test_rare_characters_and_pairs_can_be_left_out():
    docs = ["ab ab ab ab cd cd z"]
    with pytest.warns(UserWarning, match="only 9 pieces"):
        tokenizer = tm.train_subwords(
            docs, alphabet="chars", size=99, min_count=3, character_coverage=0.9
        ).fit([])
    assert tokenizer.tokenize("ab cd z") == ["▁ab", "▁", "c", "d", "▁", "<unk>"]


@pytest.mark.parametrize(
    ("docs", "options", "message"),
    [
        (["a"], {"size": 256}, "take 257 ids"),
        (["abc"], {"size": 5, "method": "unigram"}, "take 6 ids.*`character_coverage`"),
        (["a"], {"method": "unigram", "alphabet": "bytes"}, "only the `method` bpe"),
        (["a"], {"character_coverage": 0.9}, "bytes cover every character"),
        (["a"], {"special_tokens": ["<s>", "<s>"]}, "twice"),
        (["a"], {"special_tokens": [""]}, "empty token"),
        (["a"], {"special_tokens": ["<猫>"]}, "in ASCII"),
        (["a"], {"method": "lzw"}, "`method` is not valid"),
        (["", None], {}, "no text"),
        ([["a", "b"]], {}, "lists of tokens"),
    ],
)
def test_what_cannot_be_trained(docs, options, message):
    with pytest.raises(ValueError, match=message):
        tm.train_subwords(docs, **options)
