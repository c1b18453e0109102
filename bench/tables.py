"""TF-IDF from columns and from Parquet, beside a list of the same texts."""

from collections.abc import Callable
from importlib import import_module
from pathlib import Path
from typing import Any

from .corpora import CACHE, IMDB, SCRIPTS, lines
from .counting import fingerprint, make
from .rows import Entry, Job, Measure, Peer, Row, timed


def tfidf_of(source: Callable[[Path], Any]) -> Job:
    def job(path: Path) -> Measure:
        vectorizer, docs = make("textmill"), source(path)
        return timed(lambda: vectorizer.fit_transform(docs), fingerprint)

    return job


def column(path: Path) -> Any:
    return import_module("polars").Series("text", lines(path))


def parquet(compression: str) -> Callable[[Path], Any]:
    def source(path: Path) -> Any:
        file = CACHE / "texts.parquet"
        column(path).to_frame().write_parquet(file, compression=compression)
        return import_module("textmill").read(file)

    return source


def through_a_list(path: Path) -> Measure:
    """What a user of Parquet would do if only lists were read."""
    parquet("snappy")(path)
    vectorizer, polars = make("textmill"), import_module("polars")

    def job() -> Any:
        texts = polars.read_parquet(CACHE / "texts.parquet")["text"].to_list()
        return vectorizer.fit_transform(texts)

    return timed(job, fingerprint)


def row(name: str, source: Callable[[bool], Path]) -> Row:
    kinds = ("uncompressed", "snappy", "zstd")
    sources = {"Polars": column} | {f"{kind} file": parquet(kind) for kind in kinds}
    return Row(
        f"TF-IDF from a column or a Parquet file, {name}",
        source,
        [Peer("list", tfidf_of(lines), 1), Peer("snappy to list", through_a_list, 1)],
        [Entry(name, tfidf_of(it), "list") for name, it in sources.items()],
    )


ROWS = {
    "columns": row("IMDB", IMDB),
    "columns-russian": row("Russian", SCRIPTS["Russian"]),
}
