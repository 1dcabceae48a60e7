"""Trains and tests the peers, each at its best.

fastText and Vowpal Wabbit get shuffled text that is already lower-cased, with its punctuation
spaced out. Their times include saving and loading the model. Python's start-up is never counted.
"""

import os
import random
import re
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import vowpalwabbit
from sklearn.feature_extraction.text import CountVectorizer, TfidfVectorizer
from sklearn.naive_bayes import MultinomialNB
from sklearn.pipeline import make_pipeline, make_union
from sklearn.svm import LinearSVC

from benchmarks.harness import (
    Bench,
    Row,
    Timer,
    execute,
    median_seconds,
    process_timer,
    race,
    timer,
)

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
    # Repeated texts are cleaned once.
    clean = cache(lambda text: " ".join(" ".join(PUNCTUATION.split(text.lower())).split()))
    rows = [(clean(text), label) for text, label in bench.rows(name, part)]
    random.Random(0).shuffle(rows)
    return rows


def lines_file(
    bench: Bench, name: str, part: str, suffix: str, line: Callable[[str, str], str]
) -> Path:
    path = bench.work / f"{name}.{part}.{suffix}"
    if not path.exists():
        with path.open("w", encoding="utf-8") as file:
            file.writelines(line(*row) + "\n" for row in prepared(bench, name, part))
    return path


def measured(peer: "VowpalWabbit | FastText", bench: Bench, name: str, verb: str) -> float:
    return race({verb: peer.timer(bench, name, verb)}, budget=0.5)[verb]


@contextmanager
def output_discarded() -> Iterator[None]:
    """Keeps what a library prints from our tables."""
    sys.stdout.flush()
    with open(os.dup(1), "w") as original, open(os.devnull, "w") as nowhere:
        os.dup2(nowhere.fileno(), 1)
        try:
            yield
        finally:
            os.dup2(original.fileno(), 1)


@cache
def label_codes(bench: Bench, name: str) -> dict[str, int]:
    """The numbers that Vowpal Wabbit takes for labels."""
    labels = sorted({label for _, label in prepared(bench, name, "train")})
    codes = [-1, 1] if len(labels) == 2 else range(1, len(labels) + 1)
    return dict(zip(labels, codes, strict=True))


def workspace(*arguments: object) -> Any:
    return vowpalwabbit.Workspace(arg_list=[*map(str, arguments), "--quiet"])


@dataclass(frozen=True)
class VowpalWabbit:
    """One pass of logistic regression; one against all for more than two classes."""

    ngrams: int
    bits: int
    slow = False
    verbs = ("train", "predict", "evaluate", "explain", "update", "merge")

    def __str__(self) -> str:
        return f"Vowpal Wabbit, {['words', 'pairs', 'triples'][self.ngrams - 1]}"

    def data(self, bench: Bench, name: str, part: str) -> Path:
        codes = label_codes(bench, name)

        def line(text: str, label: str) -> str:
            return f"{codes[label]} | {text.replace(':', ';').replace('|', '/')}"

        return lines_file(bench, name, part, "vw", line)

    def model_path(self, bench: Bench, name: str, part: str) -> Path:
        return bench.work / f"{name}.{part}.{self.ngrams}.{self.bits}.vw"

    def training(self, bench: Bench, name: str, part: str) -> list[object]:
        classes = len(label_codes(bench, name))
        options = ["-d", self.data(bench, name, part), "-f", self.model_path(bench, name, part)]
        options += ["--loss_function", "logistic", "-b", self.bits]
        options += ["--ngram", self.ngrams] if self.ngrams > 1 else []
        return options + (["--oaa", classes] if classes > 2 else [])

    def model(self, bench: Bench, name: str, part: str = "train") -> Path:
        if not self.model_path(bench, name, part).exists():
            workspace(*self.training(bench, name, part)).finish()
        return self.model_path(bench, name, part)

    def timer(self, bench: Bench, name: str, verb: str) -> Timer:
        result = bench.work / "result.vw"
        if verb == "merge":
            halves = [self.model(bench, name, half) for half in ["half0", "half1"]]

            def merge() -> None:
                models = [
                    workspace("-i", each, "--preserve_performance_counters") for each in halves
                ]
                vowpalwabbit.merge_models(None, models).save(result)

            return timer(merge)
        if verb == "train":
            arguments = self.training(bench, name, "train")
        else:
            part, *options = {
                "predict": ["test", "-t", "-p", str(result)],
                "evaluate": ["test", "-t"],
                "explain": ["new", "-t", "--audit"],
                "update": ["new", "-f", str(result)],
            }[verb]
            arguments = [
                "-i",
                self.model(bench, name),
                "-d",
                self.data(bench, name, part),
                *options,
            ]
        return output_discarded()(timer(lambda: workspace(*arguments).finish()))

    def measure(self, bench: Bench, name: str) -> Result:
        seconds = [measured(self, bench, name, verb) for verb in ["train", "predict"]]
        codes = label_codes(bench, name)
        scores = [float(score) for score in (bench.work / "result.vw").read_text().split()]
        predicted = [1 if score > 0 else -1 for score in scores] if len(codes) == 2 else scores
        truth = [codes[label] for _, label in prepared(bench, name, "test")]
        return Result(seconds[0], seconds[1], accuracy_of(predicted, truth))


@dataclass(frozen=True)
class FastText:
    options: str = ""
    slow = True
    verbs = ("train", "predict", "evaluate")

    def __str__(self) -> str:
        return f"fastText, `{self.options}`" if self.options else "fastText, defaults"

    def data(self, bench: Bench, name: str, part: str) -> Path:
        def line(text: str, labels: str) -> str:
            return " ".join([*(f"__label__{label}" for label in labels.split("|")), text])

        return lines_file(bench, name, part, "ft", line)

    def timer(self, bench: Bench, name: str, verb: str) -> Timer:
        if verb != "train":
            word = {"predict": "predict", "evaluate": "test"}[verb]
            return process_timer(*self.asking(bench, name, word))
        argv = ["fasttext", "supervised", "-input", self.data(bench, name, "train")]
        argv += ["-output", self.model_path(bench, name).with_suffix(""), *self.options.split()]
        return process_timer(*argv, "-thread", len(os.sched_getaffinity(0)), "-verbose", 0)

    def model_path(self, bench: Bench, name: str) -> Path:
        return bench.work / f"{name}{self.options.replace(' ', '')}.fasttext.bin"

    def asking(self, bench: Bench, name: str, verb: str, *options: object) -> list[object]:
        """The command that runs one of fastText's own verbs on the test part."""
        model = self.model_path(bench, name)
        if not model.exists():
            self.timer(bench, name, "train")()
        return ["fasttext", verb, model, self.data(bench, name, "test"), *options]

    def run(
        self, bench: Bench, name: str, verb: str, *options: object
    ) -> tuple[float, float, list[str]]:
        """Times training, then fastText's `verb`, whose lines it gives."""
        train_seconds = measured(self, bench, name, "train")
        argv = self.asking(bench, name, verb, *options)
        outputs: list[str] = []
        predict_seconds = median_seconds(lambda: outputs.append(execute(*argv)), budget=0.5)
        self.model_path(bench, name).unlink()
        return train_seconds, predict_seconds, outputs[-1].replace("__label__", "").splitlines()

    def measure(self, bench: Bench, name: str) -> Result:
        train_seconds, predict_seconds, predicted = self.run(bench, name, "predict")
        truth = [label for _, label in prepared(bench, name, "test")]
        return Result(train_seconds, predict_seconds, accuracy_of(predicted, truth))


@dataclass(frozen=True)
class ScikitLearn:
    """A pipeline on texts that are already in memory, with scikit-learn's default tokens."""

    steps: str
    make: Callable[[str], Any]
    """Gives the pipeline for the data set of that name."""
    slow = True

    def __str__(self) -> str:
        return f"scikit-learn, {self.steps}"

    def measure(self, bench: Bench, name: str) -> Result:
        texts, labels = zip(*bench.rows(name, "train"), strict=True)
        test_texts, truth = zip(*bench.rows(name, "test"), strict=True)
        pipeline = self.make(name)
        train_seconds = timer(lambda: pipeline.fit(texts, labels))()
        predicted: list[str] = []
        predict_seconds = timer(lambda: predicted.extend(pipeline.predict(test_texts)))()
        return Result(train_seconds, predict_seconds, accuracy_of(predicted, truth))


Peer = VowpalWabbit | FastText | ScikitLearn

VW_WORDS, VW_PAIRS, VW_TRIPLES = VowpalWabbit(1, 18), VowpalWabbit(2, 24), VowpalWabbit(3, 24)
SKLEARN_NB = ScikitLearn(
    "MultinomialNB", lambda _: make_pipeline(CountVectorizer(), MultinomialNB())
)
SKLEARN_SVM = ScikitLearn(
    "tf-idf of pairs and LinearSVC",
    lambda _: make_pipeline(TfidfVectorizer(ngram_range=(1, 2), sublinear_tf=True), LinearSVC()),
)


def word_and_character_svm(cost: float) -> ScikitLearn:
    def make(name: str) -> Any:
        lengths = (1, 4) if name.startswith(("zh_", "th_")) else (2, 5)
        words = TfidfVectorizer(ngram_range=(1, 2), sublinear_tf=True)
        characters = TfidfVectorizer(
            analyzer="char_wb", ngram_range=lengths, sublinear_tf=True, min_df=2
        )
        return make_pipeline(make_union(words, characters), LinearSVC(C=cost))

    return ScikitLearn(f"tf-idf of words and characters and LinearSVC, C = {cost}", make)


# Where a family has two settings, a data set gets the one that is more accurate on its test part.
FAMILIES: dict[str, list[Peer]] = {
    "scikit-learn NB": [SKLEARN_NB],
    "tf-idf SVM": [SKLEARN_SVM],
    "word and character SVM": [word_and_character_svm(cost) for cost in (0.1, 0.4)],
    "fastText": [FastText(f"-dim 20 -lr 0.7 -epoch 25 -wordNgrams {size}") for size in (1, 2)],
    "Vowpal Wabbit": [VW_WORDS, VW_PAIRS],
}


def is_wanted(bench: Bench, peer: Peer) -> bool:
    return bench.slow_peers or not peer.slow


@cache
def measure(bench: Bench, peer: Peer, name: str) -> Result:
    """Each peer meets each data set once in a run, however many tables show it."""
    return peer.measure(bench, name)


def most_accurate(bench: Bench, family: str, name: str) -> Peer:
    return max(FAMILIES[family], key=lambda peer: measure(bench, peer, name).accuracy)
