"""textmill as stages of a Spark ML `Pipeline`. They run in Python workers, and need no JAR.

A fitted stage's `model` is the one that a single machine would fit, and serves without Spark.
"""

try:
    import pyarrow
    import pyspark
except ImportError as error:
    raise ImportError('textmill.spark needs PySpark and PyArrow: pip install ".[spark]"') from error

from ._estimators import Encoder, Vectorizer
from ._models import ClassifierModel, EncoderModel, VectorizerModel

del pyarrow, pyspark

__all__ = ["ClassifierModel", "Encoder", "EncoderModel", "Vectorizer", "VectorizerModel"]
