"""Accuracy with few labels and a sentence encoder, beside logistic regression on its vectors."""

import hashlib
import json
import random
import warnings
from collections.abc import Iterator
from statistics import mean

import numpy as np
from numpy.typing import NDArray
from sklearn.linear_model import LogisticRegression

from bayesift import OnnxEncoder, TextClassifier
from benchmarks.accuracy import SETS
from benchmarks.harness import ROOT, Bench, Table, percent

ENCODER = OnnxEncoder("Xenova/all-MiniLM-L6-v2")
ENGLISH_SETS = SETS[:9]
ROWS = {"train": 3000, "test": 1000}
"""How many rows of each part are encoded."""
DRAWS = {50: 20, 200: 10, 1000: 3}
"""For each number of labelled rows, how many samples of that size are trained on."""
PEER_COSTS = [3, 20, 100]
CACHE = ROOT / "build/encoded"


class Part:
    """A random sample of the "train" or "test" part of a data set, with its vectors."""

    def __init__(self, bench: Bench, name: str, part: str) -> None:
        rows = [row for row in bench.rows(name, part) if row[0].strip()]
        random.Random(0).shuffle(rows)
        self.texts, self.labels = (
            np.array(each, object) for each in zip(*rows[: ROWS[part]], strict=True)
        )
        self.vectors = encoded(list(self.texts))

    def table(self, rows: slice = slice(None)) -> dict[str, NDArray[np.generic]]:
        return {"text": self.texts[rows], "vector": self.vectors[rows]}


def encoded(texts: list[str]) -> NDArray[np.float32]:
    """Encoding takes nearly all the time, so its results are kept from run to run."""
    key = hashlib.sha256(json.dumps([ENCODER.identity(), texts]).encode()).hexdigest()
    path = CACHE / f"{key}.npy"
    if not path.exists():
        CACHE.mkdir(parents=True, exist_ok=True)
        np.save(path, ENCODER.encode(texts))
    return np.asarray(np.load(path))


def measure(train: Part, test: Part, size: int) -> list[float]:
    """The accuracy without the vectors, the peer's, ours with them, and our calibration error."""
    alone, ours, errors = [], [], []
    theirs: dict[int, list[float]] = {cost: [] for cost in PEER_COSTS}
    for rows in (slice(draw * size, (draw + 1) * size) for draw in range(DRAWS[size])):
        labels = train.labels[rows]
        alone.append(TextClassifier().fit(train.texts[rows], labels).score(test.texts, test.labels))
        model = TextClassifier(vector_column="vector").fit(train.table(rows), labels)
        evaluation = model.evaluate(test.table(), test.labels)
        ours.append(evaluation.accuracy)
        errors.append(evaluation.calibration_error)
        for cost, scores in theirs.items():
            peer = LogisticRegression(C=cost, max_iter=1000).fit(train.vectors[rows], labels)
            scores.append(peer.score(test.vectors, test.labels))
    return [mean(alone), max(map(mean, theirs.values())), mean(ours), mean(errors)]


def run(bench: Bench) -> Iterator[Table]:
    warnings.filterwarnings("ignore", "The number of unique classes")
    figures = {}
    for name in bench.chosen(ENGLISH_SETS):
        train, test = Part(bench, name, "train"), Part(bench, name, "test")
        figures[name] = [measure(train, test, size) for size in DRAWS]
    if not figures:
        return
    means = np.mean(list(figures.values()), axis=0)
    yield Table(
        "Accuracy with a sentence encoder, %",
        ["training rows", "`auto`", "the peer", "`auto` with the encoder", "its calibration error"],
        [
            [f"{size:,}", *map(percent, accuracies), f"{error:.3f}"]
            for size, (*accuracies, error) in zip(DRAWS, means, strict=True)
        ],
        f"The mean over the English sets, on up to {ROWS['test']:,} random test rows of each. "
        f"The sizes have {', '.join(map(str, DRAWS.values()))} random draws of training rows. "
        f"The encoder is {ENCODER.name}. The peer is scikit-learn's `LogisticRegression` on the "
        f"same vectors, with the best `C` of {', '.join(map(str, PEER_COSTS))} on the test rows "
        "for each set and size.",
    )
    yield Table(
        "With a sentence encoder, by set, %",
        ["set", *(title for size in DRAWS for title in (f"{size:,} rows", "the peer"))],
        [
            [name, *(percent(each) for _, peer, ours, _ in sizes for each in (ours, peer))]
            for name, sizes in figures.items()
        ],
    )
