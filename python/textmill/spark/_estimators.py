"""Fitting on a cluster: tasks count, a shuffle sums and prunes, and the driver gives the ids."""

from collections.abc import Iterable, Iterator
from itertools import chain
from typing import Any, ClassVar

import numpy as np
import pyarrow as pa
from pyspark.ml import Estimator
from pyspark.ml.param import Param, Params, TypeConverters
from pyspark.sql import DataFrame
from pyspark.sql import functions as F

import textmill

from .. import _core
from .._fitted import keywords_of
from ._models import EncoderModel, VectorizerModel
from ._stage import Stage, quoted, task

# The row without a term holds the totals.
COUNTS = "term string, count long, documents long, first long"
ROWS_IN_A_BATCH = 1 << 16


class _Fitting(Stage, Estimator[Any]):
    _applied: ClassVar[Any]

    orderCol: Param[str] = Param(
        Params._dummy(),
        "orderCol",
        "the column that orders the documents, where ids go by first appearance",
        TypeConverters.toString,
    )

    def __init__(self, columns: dict[str, str | None], options: dict[str, Any]) -> None:
        super().__init__()
        self.estimator = getattr(textmill, self._applied._local)(**options)
        self._set(**{name: value for name, value in columns.items() if value is not None})

    def _fit(self, dataset: DataFrame) -> Any:
        column = self._text_column(dataset)
        # A fit on nothing checks the options here, and resolves them.
        blank = self.estimator._of(self.estimator._blank())
        self._applied(blank)
        if "first" in (blank.order, blank.ties):
            if not self.isSet(self.orderCol):
                raise ValueError("rows have no order, so ids by first appearance need an orderCol")
            order = quoted(self.getOrDefault(self.orderCol))
            dataset = dataset.repartitionByRange(order).sortWithinPartitions(order)

        counts = dataset.select(quoted(column)).mapInArrow(lambda it: _count(blank, it), COUNTS)
        sums = F.sum("count").alias("count"), F.sum("documents").alias("documents")
        counts = counts.groupBy("term").agg(*sums, F.min("first").alias("first")).persist()
        try:
            totals = counts.where(F.col("term").isNull()).first()
            occurrences, documents = (totals["count"], totals["documents"]) if totals else (0, 0)
            table = _pruned(
                counts.where(F.col("term").isNotNull()),
                blank,
                documents,
                self.estimator.keep_counts,
            ).toArrow()
        finally:
            counts.unpersist()
        numbers = [table[name].to_numpy().astype(np.uint64) for name in table.column_names[1:]]
        tokenizer, keywords = self.estimator._arguments()
        terms, sizes = table["term"].to_pylist(), [documents, occurrences]
        kind, resources = self._applied._local, self.estimator._resources
        fitted = _core.fit_counts(kind, tokenizer, keywords, terms, numbers, sizes, resources)
        model = self.estimator._of(fitted)
        return self._applied(model, inputCol=column, outputCol=self.getOutputCol())

    def _contents(self) -> bytes:
        """`keep_counts`, and then a model of no documents, which holds the other options."""
        return bytes([self.estimator.keep_counts]) + bytes(self.estimator._blank().to_bytes())

    @classmethod
    def _of(cls, contents: bytes) -> Stage:
        keywords = keywords_of(_core.Model.from_bytes(contents[1:]))
        keywords["keep_counts"] = bool(contents[0])
        return cls(**keywords)


class Encoder(_Fitting):
    """Fits a `textmill.Encoder`, whose keywords it takes, on a column of texts or of tokens."""

    _applied = EncoderModel

    def __init__(
        self,
        *,
        inputCol: str = "text",
        outputCol: str = "ids",
        orderCol: str | None = None,
        **options: Any,
    ) -> None:
        super().__init__(
            {"inputCol": inputCol, "outputCol": outputCol, "orderCol": orderCol}, options
        )


class Vectorizer(_Fitting):
    """Fits a `textmill.Vectorizer`, whose keywords it takes, on a column of texts or of tokens."""

    _applied = VectorizerModel

    def __init__(
        self,
        *,
        inputCol: str = "text",
        outputCol: str = "features",
        orderCol: str | None = None,
        **options: Any,
    ) -> None:
        super().__init__(
            {"inputCol": inputCol, "outputCol": outputCol, "orderCol": orderCol}, options
        )


def _count(blank: Any, batches: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
    """One partition's counts."""
    batches = iter(batches)
    if (first := next(batches, None)) is None:
        return
    blank.threads = task().cpus()
    fitted = blank.fit(pa.RecordBatchReader.from_batches(first.schema, chain([first], batches)))
    text, offsets, (counts, holders, firsts), documents, occurrences = fitted._model.all_counts()
    terms = pa.LargeStringArray.from_buffers(len(counts), pa.py_buffer(offsets), pa.py_buffer(text))
    names = ["term", "count", "documents", "first"]
    yield pa.record_batch([pa.nulls(1, pa.string()), [occurrences], [documents], [0]], names=names)
    table = pa.record_batch(
        [terms, counts, holders, firsts + (task().partitionId() << 32)], names=names
    )
    for start in range(0, len(table), ROWS_IN_A_BATCH):
        piece = table.slice(start, ROWS_IN_A_BATCH)
        yield piece.set_column(0, "term", pa.concat_arrays([piece["term"]]).cast(pa.string()))


def _pruned(counts: DataFrame, options: Any, documents: int, keeps_counts: bool) -> DataFrame:
    """Spares the driver the terms that the options are sure to drop."""
    if keeps_counts:
        return counts
    fewest, most = (
        it * documents if isinstance(it, float) else it for it in (options.min_df, options.max_df)
    )
    counts = counts.where(
        (F.col("count") >= options.min_count) & F.col("documents").between(fewest, most)
    )
    if options.max_features is None:
        return counts
    is_binary = "binary" in (getattr(options, "weight", None), getattr(options, "tf", None))
    standing = (
        F.desc("documents" if is_binary else "count"),
        "first" if options.ties == "first" else "term",
    )
    # Text that spells a special token takes no place in the vocabulary.
    spare = len(getattr(options, "special_tokens", ()))
    return counts.orderBy(*standing).limit(min(options.max_features + spare, 2**31 - 1))
