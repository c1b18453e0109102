"""Learns subwords."""

from collections.abc import Sequence
from typing import Literal

from . import _core
from ._documents import Documents, as_documents
from ._keywords import to_json
from ._summary import summarize
from ._tokenizer import Tokenizer


def train_subwords(
    docs: Documents,
    *,
    method: Literal["bpe", "wordpiece", "unigram"] = "bpe",
    size: int = 32_000,
    alphabet: Literal["bytes", "chars"] | None = None,
    special_tokens: Sequence[str] | None = None,
    bos: bool = False,
    eos: bool = False,
    lowercase: bool = False,
    normalize: Literal["nfc", "nfkc", "none"] | None = None,
    min_count: int = 1,
    character_coverage: float = 1.0,
    threads: int | None = None,
    memory: str | int | None = None,
) -> Tokenizer:
    """Learn subwords from `docs`, which are read once, and return the tokenizer that applies them.

    Its `save("tokenizer.json")` writes the file that Hugging Face's libraries read.

    method, size: the kind of model, and its number of ids, special tokens included.
    alphabet: what pieces are made of; by default bytes for `bpe`, and otherwise characters.
    special_tokens: the first ids; by default `<pad>` and, for characters, `<unk>`.
    bos, eos: have the model put a boundary mark before and after each sequence.
    lowercase, normalize: what the model does to text. By default it keeps case, leaves bytes as
        they are, and takes characters in NFC.
    min_count: learn no piece that occurs fewer times.
    character_coverage: the share of the text whose characters get an id.

    >>> train_subwords(["low lower lowest"], size=260).tokenize("slow low")
    ['s', 'low', 'Ġlow']
    """
    options = {
        name: it for name, it in locals().items() if name not in ("docs", "threads", "memory")
    }
    subwords, summary = _core.Subwords.train(
        to_json(options), as_documents(docs), (threads, memory)
    )
    tokenizer = Tokenizer(subwords=subwords, threads=threads, memory=memory)
    tokenizer.summary_ = summarize(summary)
    return tokenizer
