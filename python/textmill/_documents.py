"""Documents in files, and in the containers that people keep them in."""

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, Literal, TypeAlias

from . import _core
from ._keywords import to_json
from ._summary import warn

Path: TypeAlias = str | os.PathLike[str]
Documents: TypeAlias = Iterable[str | Sequence[str] | None]


class Reader:
    """Documents in files. It holds none of them, and can be read any number of times."""

    def __init__(self, paths: list[str], keywords: str) -> None:
        self._arguments = (paths, keywords)
        self._core = _core.Reader(paths, keywords)

    def __iter__(self) -> Iterator[str]:
        for texts, hints in self._core.batches():
            warn(hints)
            yield from texts

    def __reduce__(self) -> tuple[type["Reader"], tuple[list[str], str]]:
        return type(self), self._arguments

    def __repr__(self) -> str:
        return f"Reader({self._arguments[0]!r})"


def read(
    path: Path | Iterable[Path],
    *,
    documents: Literal["line", "paragraph", "file"] | None = None,
    separator: str | None = None,
    column: str | int | Sequence[str | int] = (),
    delimiter: str | None = None,
    header: bool | None = None,
    quoting: Literal["double", "none"] | None = None,
    format: Literal["text", "csv", "tsv", "jsonl"] | None = None,
    encoding: str = "utf-8",
) -> Reader:
    """The documents in files or folders: plain text, CSV, TSV or JSON Lines, also compressed.

    A document is a row of a table, a line of a file, or a file of a folder, unless `documents` or
    `separator` says otherwise. `column` takes names, or numbers that count from 1. Estimators read
    the result in Rust, without making Python strings.
    """
    paths = [path] if isinstance(path, str | os.PathLike) else path
    columns = column if isinstance(column, Iterable) and not isinstance(column, str) else [column]
    keywords = {
        "documents": documents,
        "separator": separator,
        "column": [str(name) for name in columns if name is not None],
        "delimiter": delimiter,
        "header": header,
        "quoting": quoting,
        "format": format,
        "encoding": encoding,
    }
    return Reader([os.path.expanduser(each) for each in paths], to_json(keywords))


def as_documents(docs: Any) -> _core.Reader | Iterable[Any]:
    """`docs` as the extension takes them. Refuses what would iterate as something else."""
    if type(docs) is list:
        return docs
    if isinstance(docs, Reader):
        return docs._core
    if isinstance(docs, str | bytes | os.PathLike | Mapping):
        raise TypeError(
            f"the documents are a lone {type(docs).__name__}; give an iterable of texts, such as "
            "[text], or textmill.read(path) for a file"
        )
    return _values(docs, "documents")


def as_labels(labels: Any) -> list[Any]:
    """`labels` as a list of Python's own values."""
    if isinstance(labels, bytes | Mapping | set | frozenset):
        raise TypeError(f"the labels are a {type(labels).__name__}; give one for each document")
    return list(_values(labels, "labels"))


def _values(column: Any, what: str) -> Iterable[Any]:
    shape: Any = getattr(column, "shape", ())
    if len(shape) == 2:
        column = _only_column(column, shape[1], what)
    for method in ("to_pylist", "to_list", "tolist"):
        if hasattr(column, method):
            return list(getattr(column, method)())
    return column  # type: ignore[no-any-return]


def _only_column(table: Any, width: int, what: str) -> Any:
    names = list(getattr(table, "column_names", getattr(table, "columns", range(width))))
    if width != 1:
        raise TypeError(f"the {what} are a table with the columns {names}; give one of them")
    return table[:, 0] if hasattr(table, "dtype") else table[names[0]]
