"""The benchmarks' inputs, as files with a document a line."""

import os
import random
from collections.abc import Callable, Iterable
from itertools import accumulate, cycle
from pathlib import Path

CACHE = Path(__file__).parent / ".cache"


def data(name: str) -> Path:
    path = Path(os.environ.get("TEXTMILL_DATA", "")) / name
    if not path.exists():
        raise FileNotFoundError(f"TEXTMILL_DATA must name a folder with {name}; see docs/speed.md")
    return path


def lines(path: Path) -> list[str]:
    with path.open(encoding="utf-8", newline="\n") as file:
        return [line.removesuffix("\n") for line in file]


def corpus(name: str, make: Callable[[], Iterable[str]]) -> Callable[[bool], Path]:
    def written(is_full: bool) -> Path:
        path = CACHE / f"{name}-{'full' if is_full else 'quick'}.txt"
        if not path.exists():
            texts = list(make())[:: 1 if is_full else 10]
            CACHE.mkdir(exist_ok=True)
            write_lines(path.with_suffix(".part"), texts).rename(path)
        return path

    return written


SIZES = {"1K": 1 << 10, "1M": 1 << 20, "100M": 100 << 20}


def sample(texts: list[str], size: int) -> list[str]:
    """`size` bytes from all over `texts`, in at least 16 documents. Too few texts are repeated."""
    stride = max(1, sum(map(len, texts)) // size // 2)
    source, found, left = cycle(texts[::stride]), [], size
    while left > 0:
        found.append(" ".join(next(source).split()).encode()[: size // 16].decode(errors="ignore"))
        left -= len(found[-1].encode()) + 1
    return found


def write_lines(path: Path, texts: Iterable[str]) -> Path:
    path.write_text("".join(f"{text}\n" for text in texts), "utf-8", newline="\n")
    return path


def reviews() -> list[str]:
    files = [data(f"labelled/imdb-{part}.tsv") for part in ("train", "test")]
    return [line.split("\t", 1)[1] for file in files for line in lines(file)]


def sampled(language: str) -> Callable[[], Iterable[str]]:
    """20,000 texts of about 150 real words at their real frequencies, in punctuated sentences."""

    def make() -> Iterable[str]:
        import wordfreq

        frequencies = wordfreq.get_frequency_dict(language)
        words, weights = list(frequencies), list(accumulate(frequencies.values()))
        chance = random.Random(1)
        marks = {"de": ("„“", "."), "hi": ("‘’", "।")}
        quotes, stop = marks.get(language, ("«»", "."))

        def dress(word: str) -> str:
            forms = [word, f"{word},", word.capitalize(), word.join(quotes)]
            return chance.choices(forms, [84, 10, 5, 1])[0]

        def sentence() -> str:
            first, *rest = chance.choices(words, cum_weights=weights, k=chance.randint(5, 25))
            return " ".join([first.capitalize(), *map(dress, rest)]).rstrip(",") + stop

        for _ in range(20_000):
            yield " ".join(sentence() for _ in range(chance.randint(1, 19)))

    return make


def wikipedia(words: float) -> Callable[[], Iterable[str]]:
    def make() -> Iterable[str]:
        texts = lines(data("wiki-17m.txt"))
        totals = accumulate(text.count(" ") + 1 for text in texts)
        return [text for text, total in zip(texts, totals, strict=True) if total <= words]

    return make


WIKI = corpus("wiki", wikipedia(float("inf")))
WIKI_1M = corpus("wiki-1m", wikipedia(1e6))
SCRIPTS = {
    name: corpus(code, sampled(code))
    for name, code in {
        "Russian": "ru",
        "German": "de",
        "Hindi": "hi",
        "Arabic": "ar",
        "Greek": "el",
        "Korean": "ko",
        "Vietnamese": "vi",
    }.items()
}
IMDB = corpus("imdb", reviews)
IMDB_10K = corpus("imdb-10k", lambda: reviews()[:10_000])
