"""On a cluster with executors in processes of their own."""

import os
import shutil
import sys

import numpy as np
import pytest
import textmill as tm
from pyspark.ml import Pipeline, PipelineModel
from pyspark.ml.classification import LogisticRegression
from pyspark.sql import SparkSession
from textmill import spark as stages

pytestmark = pytest.mark.skipif(
    not shutil.which("java") and "JAVA_HOME" not in os.environ, reason="Spark needs Java"
)


@pytest.fixture(scope="module")
def spark():
    import pyspark

    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("SPARK_HOME", os.path.dirname(pyspark.__file__))
        patch.setenv("SPARK_SCALA_VERSION", "2.13")
        patch.setenv("SPARK_LOCAL_IP", "127.0.0.1")
        patch.setenv("SPARK_LOCAL_HOSTNAME", "127.0.0.1")
        patch.setenv("PYSPARK_PYTHON", sys.executable)
        settings = {
            "spark.driver.host": "127.0.0.1",
            "spark.driver.bindAddress": "127.0.0.1",
            "spark.ui.enabled": "false",
            "spark.ui.showConsoleProgress": "false",
            "spark.sql.shuffle.partitions": "3",
            "spark.sql.execution.arrow.maxRecordsPerBatch": "50",
        }
        session = (
            SparkSession.builder.master("local-cluster[2,1,1024]")
            .config(map=settings)
            .getOrCreate()
        )
        yield session
        session.stop()


@pytest.fixture(scope="module")
def docs():
    chance = np.random.default_rng(1)
    words = [f"{'wé猫'[rank % 3]}{rank}" for rank in range(300)]
    texts = [" ".join(words[it % 300] for it in chance.zipf(1.3, 12)) for _ in range(400)]
    return [None, "", *(f"{text} {['no', 'yes'][at % 2]}" for at, text in enumerate(texts))]


@pytest.fixture(scope="module")
def frame(spark, docs):
    rows = [(at, text, float(at % 2)) for at, text in enumerate(docs)]
    return spark.createDataFrame(rows, "row long, text string, label double").cache()


def column(frame, name):
    return [row[name] for row in sorted(frame.select("row", name).collect())]


@pytest.mark.parametrize(
    ("kind", "options", "partitions"),
    [
        ("Vectorizer", {"ngram_range": (1, 2), "min_df": 2, "max_df": 0.9}, 1),
        ("Vectorizer", {"weight": "bm25", "max_features": 101}, 5),
        ("Vectorizer", {"n_features": 64}, 3),
        ("Encoder", {"order": "first", "min_count": 2}, 4),
        ("Encoder", {"ties": "first", "max_features": 150, "length": 8, "eos": True}, 2),
    ],
)
def test_the_model_is_that_of_one_machine(frame, docs, kind, options, partitions):
    local = getattr(tm, kind)(**options).fit(docs)
    stage = getattr(stages, kind)(outputCol="out", orderCol="row", **options)
    fitted = stage.fit(frame.repartition(partitions))
    assert fitted.model._model.to_bytes() == local._model.to_bytes()

    found, wanted = column(fitted.transform(frame), "out"), local.transform(docs)
    if kind == "Encoder":
        assert found == wanted.tolist()
    else:
        assert np.array_equal([vector.toArray() for vector in found], wanted.toarray())


def test_a_pipeline_feeds_mllib_and_is_saved(frame, tmp_path):
    tokenizer = tm.Tokenizer(stop_words=["w3"])
    Pipeline(stages=[stages.Vectorizer(tokenizer=tokenizer), LogisticRegression(maxIter=5)]).save(
        str(tmp_path / "plan")
    )
    Pipeline.load(str(tmp_path / "plan")).fit(frame).save(str(tmp_path / "fitted"))
    loaded = PipelineModel.load(str(tmp_path / "fitted"))
    assert "w3" not in loaded.stages[0].model.vocab_
    assert column(loaded.transform(frame), "prediction")[2:] == column(frame, "label")[2:]


def test_a_classifier_predicts_as_it_does_alone(frame, docs):
    local = tm.Classifier().fit(docs, ["even", "odd"] * 201)
    result = stages.ClassifierModel(local).transform(frame).cache()
    assert column(result, "prediction") == local.predict(docs).tolist()
    assert np.array_equal(
        [it.toArray() for it in column(result, "probability")], local.predict_proba(docs)
    )


def test_mistakes_are_found_on_the_driver(frame):
    for stage, message in [
        (stages.Encoder(order="first"), "orderCol"),
        (stages.Encoder(inputCol="body"), "there are row, text, label"),
        (stages.Encoder(inputCol="row"), "not text"),
        (stages.Encoder(flat=True), "a row for each row"),
        (stages.Vectorizer(tokenizer=tm.Tokenizer(phrases=True)), "phrases"),
    ]:
        with pytest.raises((ValueError, TypeError), match=message):
            stage.fit(frame)
