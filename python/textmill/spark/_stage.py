"""What all stages share: their columns, and how a `Pipeline` saves them."""

import os
from typing import Any

from pyspark import TaskContext
from pyspark.ml.param.shared import HasInputCol, HasOutputCol
from pyspark.ml.util import (
    DefaultParamsReader,
    DefaultParamsWriter,
    MLReadable,
    MLReader,
    MLWritable,
    MLWriter,
)
from pyspark.sql import DataFrame
from pyspark.sql.types import ArrayType, StringType

# Spark's rows are not made for values of hundreds of megabytes.
PIECE = 1 << 23


class Stage(HasInputCol, HasOutputCol, MLWritable, MLReadable[Any]):
    """Beside its parameters, a stage saves some bytes: its options, or its `.tm` file."""

    def _contents(self) -> bytes:
        raise NotImplementedError

    @classmethod
    def _of(cls, contents: bytes) -> "Stage":
        raise NotImplementedError

    def _text_column(self, frame: DataFrame) -> str:
        name = self.getInputCol()
        if name not in frame.columns:
            raise ValueError(f"there is no column {name!r}; there are {', '.join(frame.columns)}")
        kind = frame.schema[name].dataType
        if not isinstance(kind.elementType if isinstance(kind, ArrayType) else kind, StringType):
            raise TypeError(f"the column {name!r} holds {kind.simpleString()}, not text or tokens")
        return name

    def write(self) -> MLWriter:
        return _Writer(self)

    @classmethod
    def read(cls) -> MLReader[Any]:
        return _Reader(cls)


class _Writer(MLWriter):
    def __init__(self, stage: Stage) -> None:
        super().__init__()
        self.stage = stage

    def saveImpl(self, path: str) -> None:
        DefaultParamsWriter.saveMetadata(self.stage, path, self.sparkSession)
        contents = self.stage._contents()
        pieces = [(at, contents[at : at + PIECE]) for at in range(0, len(contents), PIECE)]
        frame = self.sparkSession.createDataFrame(pieces, "start long, bytes binary")
        frame.write.parquet(os.path.join(path, "data"))


class _Reader(MLReader[Any]):
    def __init__(self, kind: type[Stage]) -> None:
        super().__init__()
        self.kind = kind

    def load(self, path: str) -> Stage:
        metadata = DefaultParamsReader.loadMetadata(path, self.sparkSession)
        pieces = sorted(self.sparkSession.read.parquet(os.path.join(path, "data")).collect())
        stage = self.kind._of(b"".join(piece.bytes for piece in pieces))
        stage._resetUid(metadata["uid"])
        DefaultParamsReader.getAndSetParams(stage, metadata)
        return stage


def task() -> TaskContext:
    context = TaskContext.get()
    if context is None:
        raise RuntimeError("this runs only in a Spark task")
    return context


def quoted(column: str) -> str:
    """Spark reads a dot in a bare name as a field of a struct."""
    return "`" + column.replace("`", "``") + "`"
