"""Applying and training subwords."""

import math
import os
import subprocess
import sys
import tempfile
import zlib
from collections.abc import Callable
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import Any

from .corpora import CACHE, corpus, data, lines, reviews
from .rows import BUILT, Entry, Job, Measure, Peer, Row, timed

WIKI_RAW = corpus("wiki-raw", lambda: lines(data("wiki-raw.txt")))
AOZORA = corpus("aozora", lambda: lines(data("ja/aozora.txt")))
OLD_TOKENIZERS = "TOKENIZERS_0_23"
SIZE = 32_000
ONE_PERCENT_MORE = -100 * math.log(1.01)

Train = Callable[[Path, Path], Path]
"""From a corpus to a saved model, in a scratch folder."""


def pretrained(name: str) -> str:
    return str(import_module("huggingface_hub").hf_hub_download(name, "tokenizer.json"))


def checksums(values: Any, lengths: Any) -> list[int]:
    np = import_module("numpy")
    return [zlib.crc32(np.asarray(it).astype("<u4").tobytes()) for it in (values, lengths)]


def encode_by_python(name: str, path: Path) -> Measure:
    tm, np, texts = import_module("textmill"), import_module("numpy"), lines(path)
    encoder = tm.Encoder(tokenizer=tm.Tokenizer(subwords=pretrained(name))).fit([])
    return timed(
        lambda: encoder.transform(texts), lambda ids: checksums(ids.values, np.diff(ids.offsets))
    )


def encode_by_command(name: str, path: Path) -> Measure:
    def digest(_: object) -> list[int]:
        arrays = import_module("numpy").load(output)
        return checksums(arrays["values"], arrays["lengths"])

    with tempfile.TemporaryDirectory(dir=CACHE) as folder:
        output = Path(folder) / "ids.npz"
        words = [str(BUILT / "textmill"), "encode", str(path), "--subwords", pretrained(name)]
        return timed(lambda: subprocess.run([*words, "-qo", output], check=True), digest)


def encode_by_tokenizers(name: str, path: Path) -> Measure:
    def digest(rows: Any) -> list[int]:
        return checksums([id for row in rows for id in row.ids], [len(row) for row in rows])

    tokenizer = import_module("tokenizers").Tokenizer.from_file(pretrained(name)).compile()
    texts = lines(path)
    return timed(lambda: tokenizer.encode_batch(texts), digest)


def encode_by_gigatoken(name: str, path: Path) -> Measure:
    awkward, texts = import_module("awkward"), lines(path)
    tokenizer = import_module("gigatoken").Tokenizer(pretrained(name))
    return timed(
        lambda: tokenizer.encode_batch(texts),
        lambda rows: checksums(awkward.flatten(rows), awkward.num(rows)),
    )


def encode_by_nanotoken(name: str, path: Path) -> Measure:
    np, texts = import_module("numpy"), lines(path)
    tokenizer = import_module("nanotoken").Tokenizer(pretrained(name))
    return timed(
        lambda: tokenizer.encode_batch(texts),
        lambda rows: checksums(rows.ids, np.diff(rows.offsets)),
    )


def encoding(title: str, name: str, source: Callable[[bool], Path], **targets: float) -> Row:
    peers = {
        "tokenizers": encode_by_tokenizers,
        "gigatoken": encode_by_gigatoken,
        "nanotoken": encode_by_nanotoken,
    }
    return Row(
        title,
        source,
        [Peer(peer, partial(peers[peer], name), target) for peer, target in targets.items()],
        [
            Entry("python", partial(encode_by_python, name), "tokenizers"),
            Entry("command, loading", partial(encode_by_command, name), "tokenizers"),
        ],
    )


def compression(model: Path) -> list[float]:
    """100 ln(bytes a token) on film reviews, which no model has seen. One point is one percent."""
    texts = [text.replace("<br />", " ") for text in reviews()[::20]]
    if model.suffix == ".model":
        rows = import_module("sentencepiece").SentencePieceProcessor(str(model)).encode(texts)
    else:
        tm = import_module("textmill")
        rows = tm.Tokenizer(subwords=str(model)).tokenize_batch(texts)
    return [100 * math.log(sum(len(text.encode()) for text in texts) / sum(map(len, rows)))]


def training(train: Train, module: str = "os", folder_variable: str | None = None) -> Job:
    def job(path: Path) -> Measure:
        if folder_variable:
            sys.path.insert(0, os.environ[folder_variable])
        import_module(module)
        with tempfile.TemporaryDirectory(dir=CACHE) as folder:
            return timed(lambda: train(path.absolute(), Path(folder)), compression)

    return job


def train_by_python(method: str, path: Path, folder: Path) -> Path:
    tm = import_module("textmill")
    tm.train_subwords(tm.read(path), method=method, size=SIZE).save(folder / "tokenizer.json")
    return folder / "tokenizer.json"


def train_by_command(method: str, path: Path, folder: Path) -> Path:
    flags = [f"--method={method}", f"--size={SIZE}", "-qo", str(folder / "tokenizer.json")]
    subprocess.run([BUILT / "textmill", "subwords", path, *flags], check=True)
    return folder / "tokenizer.json"


def train_by_gigabpe(path: Path, folder: Path) -> Path:
    output = folder / "tokenizer.json"
    train = import_module("gigabpe").train_tokenizer
    train([str(path)], SIZE, str(output), pretokenizer="bytelevel", special_tokens=["<pad>"])
    return output


def train_by_tokenizers(method: str, path: Path, folder: Path) -> Path:
    hf = import_module("tokenizers")
    if method == "bpe":
        tokenizer = hf.ByteLevelBPETokenizer()
    else:
        tokenizer = hf.BertWordPieceTokenizer(lowercase=False)
    whole_alphabet = {} if method == "bpe" else {"limit_alphabet": SIZE}
    tokenizer.train([str(path)], vocab_size=SIZE, show_progress=False, **whole_alphabet)
    tokenizer.save(str(folder / "tokenizer.json"))
    return folder / "tokenizer.json"


def train_by_sentencepiece(path: Path, folder: Path) -> Path:
    import_module("sentencepiece").SentencePieceTrainer.train(
        input=str(path),
        model_prefix=str(folder / "unigram"),
        vocab_size=SIZE,
        character_coverage=1.0,
        hard_vocab_limit=False,
        max_sentence_length=1 << 20,
        num_threads=os.cpu_count(),
        minloglevel=2,
    )
    return folder / "unigram.model"


def learning(title: str, method: str, source: Callable[[bool], Path], *peers: Peer) -> Row:
    jobs = {
        "python": training(partial(train_by_python, method), "textmill._subwords"),
        "command": training(partial(train_by_command, method)),
    }
    entries = [Entry(name, job, peers[0].name, ONE_PERCENT_MORE) for name, job in jobs.items()]
    return Row(title, source, list(peers), entries, is_slow=method != "bpe")


def old_tokenizers(method: str, target: float) -> Peer:
    job = training(partial(train_by_tokenizers, method), "tokenizers", OLD_TOKENIZERS)
    return Peer("tokenizers 0.23", job, target, OLD_TOKENIZERS)


GPT2, BERT = "openai-community/gpt2", "google-bert/bert-base-uncased"
XLM_R = "FacebookAI/xlm-roberta-base"
ROWS = {
    "gpt2": encoding("Encode for GPT-2", GPT2, WIKI_RAW, tokenizers=1.5, gigatoken=1.5),
    "bert": encoding("Encode for BERT", BERT, WIKI_RAW, tokenizers=2, nanotoken=2),
    "xlm-r": encoding("Encode for XLM-R", XLM_R, WIKI_RAW, tokenizers=4),
    "xlm-r-japanese": encoding("Encode Japanese for XLM-R", XLM_R, AOZORA, tokenizers=2),
    "bpe": learning(
        "Train 32,000 byte-level BPE",
        "bpe",
        WIKI_RAW,
        Peer("gigabpe", training(train_by_gigabpe, "gigabpe"), 1.5),
        old_tokenizers("bpe", 1.5),
    ),
    "wordpiece": learning(
        "Train 32,000 WordPiece", "wordpiece", WIKI_RAW, old_tokenizers("wordpiece", 8)
    ),
    "unigram": learning(
        "Train 32,000 Unigram",
        "unigram",
        WIKI_RAW,
        Peer("sentencepiece", training(train_by_sentencepiece, "sentencepiece"), 5),
    ),
}
