"""Trains and tests the peers, each at its best.

fastText and Vowpal Wabbit get shuffled text that is already lower-cased, with its punctuation
spaced out. Their times include saving and loading the model. Python's start-up is never counted.
"""

import os
import random
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import vowpalwabbit
from sklearn.feature_extraction.text import CountVectorizer, TfidfVectorizer
from sklearn.naive_bayes import MultinomialNB
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC

from benchmarks.harness import Bench, Row, execute, median_seconds

# ASCII's and the general block's punctuation, but for the apostrophe.
PUNCTUATION = re.compile(r"([!-&(-/:-@\[-`{-~\u2010-\u2018\u201a-\u2027])")


@dataclass(frozen=True)
class Result:
    train_seconds: float
    predict_seconds: float
    accuracy: float


def accuracy_of(predicted: Sequence[object], truth: Sequence[object]) -> float:
    return sum(a == b for a, b in zip(predicted, truth, strict=True)) / len(truth)


@cache
def prepared(bench: Bench, name: str, part: str) -> list[Row]:
    rows = [
        (" ".join(" ".join(PUNCTUATION.split(text.lower())).split()), label)
        for text, label in bench.rows(name, part)
    ]
    random.Random(0).shuffle(rows)
    return rows


def write_lines(path: Path, rows: Sequence[Row], line: Callable[[str, str], str]) -> Path:
    path.write_text("".join(line(text, label) + "\n" for text, label in rows), encoding="utf-8")
    return path


@dataclass(frozen=True)
class VowpalWabbit:
    """One pass of logistic regression; one against all for more than two classes."""

    ngrams: int
    slow = False

    def __str__(self) -> str:
        return f"Vowpal Wabbit, {['words', 'pairs', 'triples'][self.ngrams - 1]}"

    def measure(self, bench: Bench, name: str) -> Result:
        train, test = prepared(bench, name, "train"), prepared(bench, name, "test")
        labels = sorted({label for _, label in train})
        binary = len(labels) == 2
        codes = dict(zip(labels, [-1, 1] if binary else range(1, len(labels) + 1), strict=True))

        def line(text: str, label: str) -> str:
            return f"{codes[label]} | {text.replace(':', ';').replace('|', '/')}"

        def seconds(*arguments: object) -> float:
            words = [*map(str, arguments), "--quiet"]
            return median_seconds(lambda: vowpalwabbit.Workspace(arg_list=words).finish())

        train_file = write_lines(bench.work / "train.vw", train, line)
        test_file = write_lines(bench.work / "test.vw", test, line)
        model, output = bench.work / "model.vw", bench.work / "predictions.vw"
        options = ["--loss_function", "logistic", *([] if binary else ["--oaa", len(labels)])]
        options += ["-b", 18] if self.ngrams == 1 else ["-b", 24, "--ngram", self.ngrams]
        train_seconds = seconds("-d", train_file, "-f", model, *options)
        predict_seconds = seconds("-d", test_file, "-i", model, "-t", "-p", output)
        scores = [float(score) for score in output.read_text().split()]
        predicted = [1 if score > 0 else -1 for score in scores] if binary else scores
        truth = [codes[label] for _, label in test]
        return Result(train_seconds, predict_seconds, accuracy_of(predicted, truth))


@dataclass(frozen=True)
class FastText:
    options: str = ""
    slow = True

    def __str__(self) -> str:
        return f"fastText, `{self.options}`" if self.options else "fastText, defaults"

    def run(self, bench: Bench, name: str, *predict: object) -> tuple[float, float, list[str]]:
        """Times training, then the verb and arguments in `predict`, whose lines it gives."""

        def line(text: str, labels: str) -> str:
            return " ".join([*(f"__label__{label}" for label in labels.split("|")), text])

        train = write_lines(bench.work / "train.ft", prepared(bench, name, "train"), line)
        test = write_lines(bench.work / "test.ft", prepared(bench, name, "test"), line)
        model = bench.work / "fasttext"
        options = [*self.options.split(), "-thread", len(os.sched_getaffinity(0)), "-verbose", 0]
        train_seconds = median_seconds(
            lambda: execute("fasttext", "supervised", "-input", train, "-output", model, *options)
        )
        outputs: list[str] = []
        predict_seconds = median_seconds(
            lambda: outputs.append(
                execute("fasttext", predict[0], f"{model}.bin", test, *predict[1:])
            )
        )
        return train_seconds, predict_seconds, outputs[-1].replace("__label__", "").splitlines()

    def measure(self, bench: Bench, name: str) -> Result:
        train_seconds, predict_seconds, predicted = self.run(bench, name, "predict")
        truth = [label for _, label in prepared(bench, name, "test")]
        return Result(train_seconds, predict_seconds, accuracy_of(predicted, truth))


@dataclass(frozen=True)
class ScikitLearn:
    """A pipeline on texts that are already in memory, with scikit-learn's default tokens."""

    steps: str
    make: Callable[[], Any]
    slow = True

    def __str__(self) -> str:
        return f"scikit-learn, {self.steps}"

    def measure(self, bench: Bench, name: str) -> Result:
        texts, labels = zip(*bench.rows(name, "train"), strict=True)
        test_texts, truth = zip(*bench.rows(name, "test"), strict=True)
        pipeline = self.make()
        train_seconds = median_seconds(lambda: pipeline.fit(texts, labels), most_runs=1)
        predicted: list[str] = []
        predict_seconds = median_seconds(
            lambda: predicted.extend(pipeline.predict(test_texts)), most_runs=1
        )
        return Result(train_seconds, predict_seconds, accuracy_of(predicted, truth))


Peer = VowpalWabbit | FastText | ScikitLearn

SKLEARN_NB = ScikitLearn("MultinomialNB", lambda: make_pipeline(CountVectorizer(), MultinomialNB()))
SKLEARN_NB_PAIRS = ScikitLearn(
    "MultinomialNB on pairs",
    lambda: make_pipeline(CountVectorizer(ngram_range=(1, 2), binary=True), MultinomialNB()),
)
SKLEARN_SVM = ScikitLearn(
    "tf-idf of pairs and LinearSVC",
    lambda: make_pipeline(TfidfVectorizer(ngram_range=(1, 2), sublinear_tf=True), LinearSVC()),
)

# Where a family has two settings, a data set gets the one that is more accurate on its test part.
FAMILIES: dict[str, list[Peer]] = {
    "scikit-learn NB": [SKLEARN_NB],
    "tf-idf SVM": [SKLEARN_SVM],
    "fastText": [FastText(f"-dim 20 -lr 0.7 -epoch 25 -wordNgrams {size}") for size in (1, 2)],
    "Vowpal Wabbit": [VowpalWabbit(1), VowpalWabbit(2)],
}


def is_wanted(bench: Bench, peer: Peer) -> bool:
    return bench.slow_peers or not peer.slow


@cache
def measure(bench: Bench, peer: Peer, name: str) -> Result:
    """Each peer meets each data set once in a run, however many tables show it."""
    return peer.measure(bench, name)


def most_accurate(bench: Bench, family: str, name: str) -> Peer:
    return max(FAMILIES[family], key=lambda peer: measure(bench, peer, name).accuracy)
