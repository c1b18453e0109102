"""Fitting and applying TF-IDF on Spark, with two executors of one core each."""

import os
import sys
from collections.abc import Callable
from importlib import import_module
from pathlib import Path
from typing import Any

from .corpora import corpus, reviews
from .rows import Entry, Job, Measure, Peer, Row, timed

WORDS = "[a-z0-9]+"


def mllib() -> list[Any]:
    feature = import_module("pyspark.ml.feature")
    return [
        feature.RegexTokenizer(inputCol="value", outputCol="words", pattern=WORDS, gaps=False),
        feature.CountVectorizer(inputCol="words", outputCol="counts"),
        feature.IDF(inputCol="counts", outputCol="features"),
    ]


def textmill() -> list[Any]:
    from textmill import Tokenizer
    from textmill.spark import Vectorizer

    return [Vectorizer(inputCol="value", tokenizer=Tokenizer(pattern=WORDS))]


def fit_and_transform(stages: Callable[[], list[Any]]) -> Job:
    """The text is cached first. Summing the vectors makes Spark compute every one."""

    def job(path: Path) -> Measure:
        pyspark, ml, stat = map(import_module, ["pyspark", "pyspark.ml", "pyspark.ml.stat"])
        os.environ |= {
            "SPARK_HOME": pyspark.__path__[0],
            "SPARK_SCALA_VERSION": "2.13",
            "SPARK_LOCAL_IP": "127.0.0.1",
            "PYSPARK_PYTHON": sys.executable,
        }
        builder = import_module("pyspark.sql").SparkSession.builder
        settings = {"ui.enabled": "false", "executor.memory": "4g", "sql.shuffle.partitions": "2"}
        builder = builder.config(map={f"spark.{name}": it for name, it in settings.items()})
        with builder.master("local-cluster[2,1,4096]").getOrCreate() as spark:
            frame = spark.read.text(str(path)).repartition(4).cache()
            frame.count()

            def run() -> Any:
                result = ml.Pipeline(stages=stages()).fit(frame).transform(frame)
                return result.select(stat.Summarizer.numNonZeros(result.features)).first()[0]

            return timed(run, lambda holders: [len(holders), sum(holders)])

    return job


ROWS = {
    "spark": Row(
        "TF-IDF on Spark, IMDB four times",
        corpus("imdb-4", lambda: reviews() * 4),
        [Peer("MLlib", fit_and_transform(mllib), 2)],
        [Entry("textmill.spark", fit_and_transform(textmill), "MLlib")],
    )
}
