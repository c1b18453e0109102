"""Documents in files, and in the containers that people keep them in."""

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, Literal, Protocol, TypeAlias

from . import _core
from ._keywords import to_json
from ._summary import warn

Path: TypeAlias = str | os.PathLike[str]


class _ArrowStream(Protocol):
    def __arrow_c_stream__(self, requested_schema: Any = None) -> object: ...


class _ArrowArray(Protocol):
    def __arrow_c_array__(self, requested_schema: Any = None) -> tuple[object, object]: ...


Documents: TypeAlias = Iterable[str | Sequence[str] | None] | _ArrowStream | _ArrowArray


class Reader:
    """Documents in files. It holds none of them, and can be read any number of times."""

    def __init__(self, paths: list[str], keywords: str) -> None:
        self._arguments = (paths, keywords)
        self._core = _core.Reader(paths, keywords)

    def __iter__(self) -> Iterator[str]:
        for texts, hints in _core.Batches(self._core):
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
    format: Literal["text", "csv", "tsv", "jsonl", "parquet"] | None = None,
    encoding: str = "utf-8",
) -> Reader:
    """The documents in files or folders: plain text, CSV, TSV, JSON Lines or Parquet.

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
    column = _column(docs, "documents")
    return column if _is_arrow(column) else _values(column)


def rereadable(docs: Any) -> Any:
    """`docs`, or a list of them if they may be used up by one reading."""
    if _is_arrow(docs) and not hasattr(docs, "__len__"):
        return [doc for batch, _ in _core.Batches(docs) for doc in batch]
    return list(docs) if isinstance(docs, Iterator) else docs


def as_labels(labels: Any) -> list[Any]:
    """`labels` as a list of Python's own values."""
    if isinstance(labels, bytes | Mapping | set | frozenset):
        raise TypeError(f"the labels are a {type(labels).__name__}; give one for each document")
    return list(_values(_column(labels, "labels")))


def _is_arrow(column: Any) -> bool:
    """Whether `column` holds Arrow arrays, which the extension reads as they are."""
    if not (hasattr(column, "__arrow_c_stream__") or hasattr(column, "__arrow_c_array__")):
        return False
    dtype = getattr(column, "dtype", None)
    if hasattr(column, "iloc"):  # pandas would convert any other column, and need PyArrow for it.
        return str(getattr(dtype, "storage", "")).startswith("pyarrow")
    return type(dtype).__name__ != "Object"  # Polars holds Python's own objects in these.


def _values(column: Any) -> Iterable[Any]:
    for method in ("to_pylist", "to_list", "tolist"):
        if hasattr(column, method):
            return list(getattr(column, method)())
    return column  # type: ignore[no-any-return]


def _column(table: Any, what: str) -> Any:
    """The only column of a table. Anything else is a column already."""
    shape: Any = getattr(table, "shape", ())
    if len(shape) != 2:
        return table
    width = shape[1]
    names = list(getattr(table, "column_names", getattr(table, "columns", range(width))))
    if width != 1:
        raise TypeError(f"the {what} are a table with the columns {names}; give one of them")
    return table[:, 0] if hasattr(table, "dtype") else table[names[0]]
