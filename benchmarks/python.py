"""The Python package beside scikit-learn, on data that is already in memory."""

import timeit
from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np
import sklearn.naive_bayes
from sklearn.feature_extraction.text import CountVectorizer

import bayesift
from benchmarks import peers
from benchmarks.harness import Bench, Table, beside, duration, median_seconds, race, timer

FOR_COUNTS = ["MultinomialNB", "ComplementNB", "BernoulliNB"]
FOR_DENSE = [*FOR_COUNTS, "GaussianNB", "CategoricalNB"]


def run(bench: Bench) -> Iterator[Table]:
    header = ["model", "fit", "predict", "one short text"]
    yield Table(
        "Python: TextClassifier on IMDB, from a list of strings",
        header,
        [
            *text_rows(bench, "multinomial", peers.SKLEARN_NB),
            *text_rows(bench, "auto", peers.SKLEARN_SVM),
        ],
        "In brackets, how many times as fast as the row below.",
    )
    yield Table(
        "The matrix estimators",
        ["estimator, matrix", "fit", "predict", "predict_proba"],
        [
            [f"{name}, {title}", *matrix_cells(name, X, y)]
            for title, names, X, y in matrices(bench)
            for name in names
        ],
        "In brackets, how many times as fast as scikit-learn's estimator.",
    )


def text_rows(bench: Bench, kind: str, peer: peers.Peer) -> Iterator[list[str]]:
    texts, labels = map(list, zip(*bench.rows("imdb", "train"), strict=True))
    asked = [text for text, _ in bench.rows("imdb", "test")]
    model = bayesift.TextClassifier(kind)
    fit = median_seconds(lambda: model.fit(texts, labels))
    predict = median_seconds(lambda: model.predict(asked))
    calls = 10_000
    one = timeit.repeat(lambda: model.predict(["This film was not very good."]), number=calls)
    theirs = peers.measure(bench, peer, "imdb") if peers.is_wanted(bench, peer) else None
    yield [
        f'`kind="{kind}"`',
        beside(fit, theirs.train_seconds if theirs else None),
        beside(predict, theirs.predict_seconds if theirs else None),
        duration(float(np.median(one)) / calls),
    ]
    if theirs:
        times = duration(theirs.train_seconds), duration(theirs.predict_seconds)
        yield [str(peer), *times, ""]


def matrices(bench: Bench) -> Iterator[tuple[str, list[str], Any, Any]]:
    for name in bench.chosen(["imdb", "20newsgroups"]):
        texts, labels = zip(*bench.rows(name, "train"), strict=True)
        classes = np.unique(labels, return_inverse=True)[1]
        yield (
            f"sparse counts of {name}",
            FOR_COUNTS,
            CountVectorizer().fit_transform(texts),
            classes,
        )
    random = np.random.default_rng(0)
    X, y = random.integers(8, size=(200_000, 100)).astype(float), random.integers(10, size=200_000)
    yield "dense 200,000 by 100, 10 classes", FOR_DENSE, X, y
    yield "its first 100 rows", FOR_DENSE, X[:100], y[:100]


def matrix_cells(name: str, X: Any, y: Any) -> Iterator[str]:
    models = [getattr(module, name)() for module in (bayesift, sklearn.naive_bayes)]
    for method, arguments in [("fit", (X, y)), ("predict", (X,)), ("predict_proba", (X,))]:
        ours, theirs = (timer(partial(getattr(model, method), *arguments)) for model in models)
        yield beside(**race({"ours": ours, "theirs": theirs}, budget=0.2))
