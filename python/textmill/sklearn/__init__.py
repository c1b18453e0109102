"""scikit-learn's text vectorizers on textmill's engine: change one import, and keep the numbers.

The classes inherit their parameters, checks and helper methods from scikit-learn's. What the engine
cannot take, such as tokens that are not strings, goes to the parent class, and so does anything
that fails, so that errors are scikit-learn's own.
"""

try:
    from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS
except ModuleNotFoundError as missing:
    raise ModuleNotFoundError(
        "textmill.sklearn needs scikit-learn: pip install scikit-learn", name=missing.name
    ) from missing

from ._count import CountVectorizer
from ._hashing import HashingVectorizer
from ._tfidf import TfidfTransformer, TfidfVectorizer

__all__ = [
    "ENGLISH_STOP_WORDS",
    "CountVectorizer",
    "HashingVectorizer",
    "TfidfTransformer",
    "TfidfVectorizer",
]
