"""Raw text in, the numbers that models eat out.

>>> import textmill as tm
>>> tm.Vectorizer().fit_transform(["The red fox.", "A red hen!"]).shape
(2, 5)
"""

from importlib import import_module

from ._core import VERSION as __version__

# Names are imported on first use, so that the command starts without NumPy.
TYPE_CHECKING = False
if TYPE_CHECKING:
    from ._classifier import Classifier
    from ._documents import Reader, read
    from ._embedding import GloVe, Word2Vec
    from ._encoder import Encoder
    from ._estimator import NotFittedError
    from ._index import Index
    from ._load import load
    from ._merge import merge
    from ._progress import show_progress
    from ._ragged import Ragged
    from ._report import Report, report
    from ._subwords import train_subwords
    from ._summary import Summary
    from ._tokenizer import Tokenizer, stop_words
    from ._vectorizer import Vectorizer
    from ._vectors import Vectors
    from ._vocab import Vocab

__all__ = [
    "Classifier",
    "Encoder",
    "GloVe",
    "Index",
    "NotFittedError",
    "Ragged",
    "Reader",
    "Report",
    "Summary",
    "Tokenizer",
    "Vectorizer",
    "Vectors",
    "Vocab",
    "Word2Vec",
    "__version__",
    "load",
    "merge",
    "read",
    "report",
    "show_progress",
    "stop_words",
    "train_subwords",
]

_HOMES = {
    "GloVe": "embedding",
    "Word2Vec": "embedding",
    "NotFittedError": "estimator",
    "Reader": "documents",
    "read": "documents",
    "show_progress": "progress",
    "stop_words": "tokenizer",
    "train_subwords": "subwords",
}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        if name not in __all__:
            raise AttributeError(f"module 'textmill' has no attribute {name!r}")
        value = getattr(import_module(f"._{_HOMES.get(name, name.lower())}", __name__), name)
        globals()[name] = value
        return value


def __dir__() -> list[str]:
    return __all__
