"""Training and predicting with two executor processes on loopback."""

import os
import sys
from pathlib import Path

import pyarrow as pa
import pytest
from numpy.testing import assert_allclose
from pyspark.ml import Pipeline, PipelineModel
from pyspark.ml.functions import array_to_vector
from pyspark.sql import SparkSession

import bayesift
from bayesift.spark import TextClassifier, TextClassifierModel
from docs.pages import run_python


@pytest.fixture(scope="module")
def spark(root, tmp_path_factory):
    folder = tmp_path_factory.mktemp("spark")
    quick_start = "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC"
    settings = {
        "spark.master": "local-cluster[2,1,1024]",
        "spark.driver.bindAddress": "127.0.0.1",
        "spark.driver.host": "127.0.0.1",
        "spark.driver.extraJavaOptions": quick_start,
        "spark.executor.extraJavaOptions": quick_start,
        "spark.executorEnv.PYTHONPATH": os.path.dirname(bayesift.__path__[0]),
        "spark.local.dir": str(folder),
        "spark.log.level": "OFF",
        "spark.master.rest.enabled": "false",
        "spark.sql.warehouse.dir": str(folder),
        "spark.ui.enabled": "false",
        "spark.ui.showConsoleProgress": "false",
    }
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(root)  # Where the session looks for the input of the docs' example.
        patch.setenv("SPARK_LOCAL_IP", "127.0.0.1")
        patch.setenv("SPARK_LOCAL_HOSTNAME", "localhost")
        patch.setenv("PYSPARK_PYTHON", sys.executable)
        session = SparkSession.builder.config(map=settings).getOrCreate()
        yield session
        session.stop()


@pytest.fixture(scope="module")
def table(examples):
    return pa.table(dict(zip(["text", "label"], map(list, examples), strict=True)))


def test_a_killed_executor_changes_no_count(spark, table, tmp_path):
    killed = tmp_path / "killed"

    def die_once(batches):
        from pyspark import TaskContext

        for batch in batches:
            yield batch
            if TaskContext.get().partitionId() == 6 and not killed.exists():
                executor = os.getpid()
                while b"ExecutorBackend" not in Path(f"/proc/{executor}/cmdline").read_bytes():
                    stat = Path(f"/proc/{executor}/stat").read_text()
                    executor = int(stat.rsplit(")", 1)[1].split()[1])
                killed.touch()
                os.kill(executor, 9)

    # Ten partitions make a tree of two levels.
    rows = spark.createDataFrame(table).repartition(10)
    model = TextClassifier(kind="multinomial", ngrams=2).fit(rows.mapInArrow(die_once, rows.schema))
    assert killed.exists()
    model.export(tmp_path / "spark.bsm")
    bayesift.TextClassifier("multinomial", ngrams=2).fit(table, "label").save(tmp_path / "one.bsm")
    assert (tmp_path / "spark.bsm").read_bytes() == (tmp_path / "one.bsm").read_bytes()


@pytest.mark.parametrize("kind", ["auto", "nbsvm"])
def test_the_model_is_that_of_one_machine(spark, table, tmp_path, kind):
    rows = spark.createDataFrame(table).repartition(3)
    TextClassifier(kind=kind).fit(rows).export(tmp_path / "spark.bsm")
    bayesift.TextClassifier(kind).fit(table, "label").save(tmp_path / "one.bsm")
    assert (tmp_path / "spark.bsm").read_bytes() == (tmp_path / "one.bsm").read_bytes()


def test_a_pipeline_saves_loads_and_predicts_as_one_machine_does(spark, table, tmp_path):
    rows = spark.createDataFrame(table).coalesce(2)
    Pipeline(stages=[TextClassifier().setStem("english")]).save(str(tmp_path / "unfitted"))
    Pipeline.load(str(tmp_path / "unfitted")).fit(rows).save(str(tmp_path / "fitted"))
    loaded = PipelineModel.load(str(tmp_path / "fitted"))
    answers = loaded.transform(rows).collect()

    local = bayesift.TextClassifier(stem="english").fit(table, "label")
    texts = [row.text for row in answers]
    assert len(texts) == len(table)
    assert loaded.stages[0].classes == local.classes_.tolist()
    assert [row.prediction for row in answers] == local.predict(texts).tolist()
    assert_allclose([row.probability for row in answers], local.predict_proba(texts), atol=1e-6)
    assert all(row.confidence == max(row.probability) for row in answers)


def test_tokens_weights_columns_and_typed_labels(spark, tmp_path):
    columns = {
        "words": [["red"], ["blue"], ["red"]],
        "shop.id": [1, 2, None],
        "weight": [3.0, 1.0, 1.0],
        "stars": [10.0, 2.0, 2.0],
    }
    rows = spark.createDataFrame(pa.table(columns)).coalesce(1)
    with_an_empty_part = rows.repartition(4)
    names = {"textCol": "words", "labelCol": "stars", "weightCol": "weight"}
    fitted = TextClassifier(kind="multinomial", categoryCols=["shop.id"], **names).fit(
        with_an_empty_part
    )
    fitted.export(tmp_path / "model.bsm")
    answers = TextClassifierModel.fromFile(tmp_path / "model.bsm").transform(rows)
    assert dict(answers.dtypes)["prediction"] == "double"

    local = bayesift.TextClassifier("multinomial", category_columns="shop.id")
    features = {name: columns[name] for name in ("words", "shop.id")}
    local.fit(features, columns["stars"], columns["weight"])
    assert_allclose([row.probability for row in answers.collect()], local.predict_proba(features))
    assert fitted.toLocal().explain({"words": ["blue"], "shop.id": 2}).prediction == 2.0


def test_vectors_of_spark_ml_and_arrays(spark):
    texts, labels = ["a", "b", "c", "d"], ["x", "x", "y", "y"]
    columns = {"text": texts, "v": [[1.0, 0.1], [2.0, 0.0], [0.0, 1.0], [0.5, 3.0]]}
    arrays = spark.createDataFrame(pa.table({**columns, "label": labels})).coalesce(1)
    fitted = TextClassifier(vectorCol="v").fit(arrays.withColumn("v", array_to_vector("v")))
    local = bayesift.TextClassifier(vector_column="v").fit(columns, labels)
    answers = fitted.transform(arrays).collect()
    assert_allclose([row.probability for row in answers], local.predict_proba(columns))
    with pytest.raises(bayesift.UsageError, match="vector of 2 numbers"):
        fitted.transform(arrays.drop("v"))


def test_the_example_of_the_docs(spark, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    run_python("docs/spark.md", spark=spark)
    assert bayesift.TextClassifier.load("reviews.bsm").predict(["I love it"]) == ["positive"]


@pytest.mark.parametrize("parameters", [{"kind": "forest"}, {"alpha": -1}])
def test_bad_parameters_fail_on_the_driver(spark, table, parameters):
    with pytest.raises(bayesift.UsageError, match=next(iter(parameters))):
        TextClassifier(**parameters).fit(spark.createDataFrame(table))
