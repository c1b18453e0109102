"""One HTML page about a corpus, word vectors or a classifier."""

import html
import json
import os
from functools import cached_property
from typing import Any

from . import _core
from ._classifier import Labels, _labels
from ._documents import Documents, Path, as_documents
from ._embedding import GloVe, Word2Vec
from ._estimator import Estimator
from ._keywords import to_json
from ._summary import Summary, summarize
from ._tokenizer import Tokenizer, build
from ._vectors import Vectors
from ._vocab import Vocab

Model = Estimator | Vectors | Vocab


class Report:
    """What `textmill.report` found. A notebook displays it."""

    def __init__(self, core: _core.Report, summary: Summary) -> None:
        self._core, self.summary_ = core, summary

    @property
    def html(self) -> str:
        """The page, which needs no other file and no network."""
        return self._core.html()

    @cached_property
    def figures(self) -> dict[str, Any]:
        """The page's numbers and lists, under `corpus`, `vectors` and `classifier`."""
        return dict(json.loads(self._core.json()))

    def save(self, path: Path) -> None:
        """Write the page to an `.html` file, or its figures to a `.json` file."""
        self._core.save(path)

    def _repr_html_(self) -> str:
        # The frame keeps the page's styles and scripts apart from the notebook's.
        return (
            '<iframe sandbox="allow-scripts" title="textmill report" '
            f'style="width: 100%; height: 720px; border: 0" srcdoc="{html.escape(self.html)}">'
            "</iframe>"
        )

    def __repr__(self) -> str:
        parts = [name for name in ("corpus", "vectors", "classifier") if self.figures[name]]
        return f"<Report on {' and '.join(parts)}; save it to see it>"


def report(
    docs: Documents | Model | None = None,
    labels: Labels = None,
    *,
    model: Model | Path | None = None,
    tokenizer: Tokenizer | None = None,
    title: str | None = None,
    words: int = 5000,
    threads: int | None = None,
    memory: str | int | None = None,
) -> Report:
    """A page about documents, which are read once, or a model, or both.

    docs: the documents, or for short, a model alone.
    labels: for a classifier's confusion matrix, one for each document. For `textmill.read(...)`,
        their column, or True to find them as `Classifier.fit` does.
    model: anything fitted, or its file. It splits the documents, and may not know some tokens.
    tokenizer: what splits them, unless the model does.
    words: how many of the commonest word vectors are on the map and can be searched for.

    >>> report(["The red fox.", "the RED fox", "?"]).figures["corpus"]["duplicates"]["documents"]
    1
    """
    if isinstance(docs, Model) and model is None:
        docs, model = None, docs
    if docs is None and labels is not None:
        raise ValueError("`labels` need documents")
    source: Any = docs
    core, summary = _core.Report.create(
        None if docs is None else as_documents(docs),
        None if labels is None else (_labels(source, None if labels is True else labels),),
        None if tokenizer is None else build(tokenizer),
        _core_of(model),
        to_json({"title": title, "words": words}),
        (threads, memory),
    )
    return Report(core, summarize(summary))


def _core_of(model: Any) -> _core.Model | Path | None:
    if model is None or isinstance(model, str | os.PathLike):
        return model
    if isinstance(model, Word2Vec | GloVe):
        model = model._fitted()
    if not isinstance(model, Model):
        raise TypeError(f"`model` takes a textmill model or its path, not a {type(model).__name__}")
    core: _core.Model = model._model  # type: ignore[union-attr]
    return core
