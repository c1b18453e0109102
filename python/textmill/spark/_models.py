"""Fitted models as Spark transformers."""

from collections.abc import Iterable, Iterator
from typing import Any, ClassVar

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray
from pyspark.ml import Model
from pyspark.ml.linalg import VectorUDT
from pyspark.ml.param.shared import HasPredictionCol, HasProbabilityCol
from pyspark.sql import DataFrame, types

import textmill

from .. import _core
from ._stage import Stage, task

# How Spark's vectors tell their kinds apart.
SPARSE, DENSE = 0, 1


class _Applied(Stage, Model):
    _local: ClassVar[str]

    def __init__(self, model: Any, **columns: str) -> None:
        super().__init__()
        if not isinstance(model, getattr(textmill, self._local)):
            raise TypeError(f"{type(self).__name__} takes a fitted textmill.{self._local}")
        if (
            model.tokenizer is not None
            and model.tokenizer.sentences
            or getattr(model, "flat", False)
        ):
            raise ValueError("a stage gives a row for each row, so it takes no sentences or flat")
        self.model = type(model)._of(model._model)
        self._set(**columns)

    def _fields(self) -> list[types.StructField]:
        raise NotImplementedError

    def _columns(self, docs: pa.Array) -> list[pa.Array]:
        raise NotImplementedError

    def _transform(self, dataset: DataFrame) -> DataFrame:
        column, fields = self._text_column(dataset), self._fields()
        if taken := [field.name for field in fields if field.name in dataset.columns]:
            raise ValueError(f"there is already a column {taken[0]!r}; name another output")

        def apply(batches: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
            self.model.threads = task().cpus()
            for batch in batches:
                names = [*batch.schema.names, *(field.name for field in fields)]
                yield pa.record_batch([*batch.columns, *self._columns(batch[column])], names=names)

        return dataset.mapInArrow(apply, types.StructType([*dataset.schema, *fields]))

    def _contents(self) -> bytes:
        return bytes(self.model._model.to_bytes())

    @classmethod
    def _of(cls, contents: bytes) -> Stage:
        return cls(getattr(textmill, cls._local)._of(_core.Model.from_bytes(contents)))


class EncoderModel(_Applied):
    """Adds each document's ids as an array. `model` is the `textmill.Encoder`."""

    _local = "Encoder"

    def __init__(
        self, model: "textmill.Encoder", *, inputCol: str = "text", outputCol: str = "ids"
    ) -> None:
        super().__init__(model, inputCol=inputCol, outputCol=outputCol)

    def _fields(self) -> list[types.StructField]:
        kind = types.LongType() if self.model.dtype == "int64" else types.IntegerType()
        return [types.StructField(self.getOutputCol(), types.ArrayType(kind))]

    def _columns(self, docs: pa.Array) -> list[pa.Array]:
        ids = self.model.transform(docs)
        return [_lists(ids.offsets, ids.values) if isinstance(ids, textmill.Ragged) else _rows(ids)]


class VectorizerModel(_Applied):
    """Adds each document's sparse vector. `model` is the `textmill.Vectorizer`."""

    _local = "Vectorizer"

    def __init__(
        self, model: "textmill.Vectorizer", *, inputCol: str = "text", outputCol: str = "features"
    ) -> None:
        super().__init__(model, inputCol=inputCol, outputCol=outputCol)

    def _fields(self) -> list[types.StructField]:
        # Without this, MLlib reads the data once only to learn its width.
        width = {"ml_attr": {"num_attrs": self.model.transform([]).shape[1]}}
        return [types.StructField(self.getOutputCol(), VectorUDT(), metadata=width)]

    def _columns(self, docs: pa.Array) -> list[pa.Array]:
        matrix = self.model.transform(docs)
        sizes = pa.array(np.full(len(docs), matrix.shape[1], np.int32))
        indices = _lists(matrix.indptr, matrix.indices.astype(np.int32, copy=False))
        values = _lists(matrix.indptr, matrix.data.astype(np.float64, copy=False))
        return [_vectors(SPARSE, sizes, indices, values)]


class ClassifierModel(_Applied, HasPredictionCol, HasProbabilityCol):
    """Adds each document's label, and a vector with the probability of each of `model.classes_`."""

    _local = "Classifier"

    def __init__(
        self,
        model: "textmill.Classifier",
        *,
        inputCol: str = "text",
        predictionCol: str = "prediction",
        probabilityCol: str = "probability",
    ) -> None:
        super().__init__(
            model, inputCol=inputCol, predictionCol=predictionCol, probabilityCol=probabilityCol
        )

    def _fields(self) -> list[types.StructField]:
        kinds = {"b": types.BooleanType, "i": types.LongType, "f": types.DoubleType}
        label = kinds.get(self.model.classes_.dtype.kind, types.StringType)()
        return [
            types.StructField(self.getPredictionCol(), label),
            types.StructField(self.getProbabilityCol(), VectorUDT()),
        ]

    def _columns(self, docs: pa.Array) -> list[pa.Array]:
        chances = self.model.predict_proba(docs)
        labels = pa.array(self.model.classes_.tolist()).take(chances.argmax(axis=1))
        sizes, indices = pa.nulls(len(docs), pa.int32()), pa.nulls(len(docs), pa.list_(pa.int32()))
        return [labels, _vectors(DENSE, sizes, indices, _rows(chances))]


def _lists(offsets: NDArray[Any], values: NDArray[Any]) -> pa.Array:
    return pa.ListArray.from_arrays(pa.array(offsets, pa.int32()), values)


def _rows(table: NDArray[Any]) -> pa.Array:
    return _lists(np.arange(len(table) + 1) * table.shape[1], table.ravel())


def _vectors(kind: int, *parts: pa.Array) -> pa.Array:
    kinds = pa.array(np.full(len(parts[0]), kind, np.int8))
    return pa.StructArray.from_arrays([kinds, *parts], ["type", "size", "indices", "values"])
