"""bayesift.spark beside Spark ML, in one Spark process that has every core."""

import os
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet
from pyspark.ml import Pipeline
from pyspark.ml.classification import NaiveBayes
from pyspark.ml.feature import CountVectorizer, RegexTokenizer
from pyspark.sql import SparkSession, functions

import bayesift.spark
from benchmarks.harness import Bench, Table, duration, percent, ratio, timer

COPIES = 10


def run(bench: Bench) -> Iterator[Table]:
    spark = start_spark(bench)
    try:
        train, test = (spark.read.parquet(copies(bench, part)) for part in ("train", "test"))
        ours = measure(bayesift.spark.TextClassifier(kind="multinomial"), train, test)
        rows = [['bayesift, `kind="multinomial"`', *map(duration, ours[:2]), percent(ours[2])]]
        if bench.slow_peers:
            theirs = measure(spark_ml(), train, test)
            name = "RegexTokenizer, CountVectorizer and NaiveBayes"
            rows.append([name, *map(duration, theirs[:2]), percent(theirs[2])])
            rows.append(["ratio", ratio(theirs[0], ours[0]), ratio(theirs[1], ours[1]), ""])
    finally:
        spark.stop()
    yield Table(
        f"{COPIES} copies of IMDB in Parquet",
        ["pipeline", "fit", "transform", "accuracy, %"],
        rows,
        "Each is warmed up on a thousand rows, then timed once.",
    )


def start_spark(bench: Bench) -> Any:
    os.environ.update(
        SPARK_LOCAL_IP="127.0.0.1", SPARK_LOCAL_HOSTNAME="localhost", PYSPARK_PYTHON=sys.executable
    )
    settings = {
        "spark.master": "local[*]",
        "spark.driver.memory": "4g",
        "spark.executorEnv.PYTHONPATH": str(Path(bayesift.__path__[0]).parent),
        "spark.local.dir": str(bench.work),
        "spark.log.level": "ERROR",
        "spark.sql.warehouse.dir": str(bench.work),
        "spark.ui.enabled": "false",
        "spark.ui.showConsoleProgress": "false",
    }
    return SparkSession.builder.config(map=settings).getOrCreate()


def copies(bench: Bench, part: str) -> str:
    """A folder with a file for each copy."""
    texts, labels = zip(*bench.rows("imdb", part), strict=True)
    classes = sorted(set(labels))
    table = pa.table({"text": texts, "label": [float(classes.index(label)) for label in labels]})
    folder = bench.work / f"imdb-{part}"
    folder.mkdir()
    for copy in range(COPIES):
        pyarrow.parquet.write_table(table, folder / f"{copy}.parquet")
    return str(folder)


def spark_ml() -> Any:
    words = RegexTokenizer(inputCol="text", outputCol="words", pattern=r"\W+")
    counts = CountVectorizer(inputCol="words", outputCol="features")
    return Pipeline(stages=[words, counts, NaiveBayes()])


def measure(estimator: Any, train: Any, test: Any) -> tuple[float, float, float]:
    """The seconds to fit and to transform, and the accuracy."""

    def accuracy(model: Any, rows: Any) -> float:
        right = (functions.col("prediction") == functions.col("label")).cast("double")
        return float(model.transform(rows).agg(functions.avg(right)).first()[0])

    few = train.sample(0.004, seed=0)
    accuracy(estimator.fit(few), few)
    results: list[Any] = []
    fit = timer(lambda: results.append(estimator.fit(train)))()
    transform = timer(lambda: results.append(accuracy(results[0], test)))()
    return fit, transform, results[1]
