"""Accuracy and calibration on thirteen public sets, with one setting for all, and on few rows."""

import random
from collections.abc import Callable, Iterator, Sequence
from functools import cache
from pathlib import Path
from statistics import mean
from typing import Any

from benchmarks import peers
from benchmarks.harness import Bench, Table, percent

SETS = [
    "imdb",
    "20newsgroups",
    "ag_news_subset",
    "banking77",
    "mr",
    "subj",
    "sms_spam",
    "trec",
    "financial_phrasebank",
    "zh_waimai_10k",
    "de_germeval2018",
    "es_umsab",
    "th_wisesight",
]
KINDS = ["multinomial", "auto", "nbsvm"]
FEW_ROWS = [20, 50, 100, 200, 500]
DRAWS = 3


def evaluation(bench: Bench, kind: str, train: Path, name: str) -> Any:
    model = bench.work / "accuracy.model"
    bench.run("train", train, "--kind", kind, "-o", model)
    return bench.json("evaluate", "-m", model, bench.path(name, "test"))


@cache
def full_evaluation(bench: Bench, kind: str, name: str) -> Any:
    return evaluation(bench, kind, bench.path(name, "train"), name)


def with_mean(figures: dict[str, list[float]], show: Callable[[float], str]) -> Sequence[list[str]]:
    means = [mean(column) for column in zip(*figures.values(), strict=True)]
    return [[name, *map(show, row)] for name, row in {**figures, "mean": means}.items()]


def accuracy(bench: Bench) -> Table:
    families = [
        name for name, members in peers.FAMILIES.items() if peers.is_wanted(bench, members[0])
    ]
    figures = {}
    for name in bench.chosen(SETS):
        ours = [full_evaluation(bench, kind, name)["accuracy"] for kind in KINDS]
        best = [peers.most_accurate(bench, family, name) for family in families]
        theirs = [peers.measure(bench, peer, name).accuracy for peer in best]
        figures[name] = [*ours, *theirs, max(theirs)]
    header = ["set", *(f"`{kind}`" for kind in KINDS), *families, "best peer"]
    note = (
        "fastText and Vowpal Wabbit each get the better of words and pairs on the test part. "
        "No peer has a segmenter for Chinese or Thai."
    )
    return Table("Accuracy on the test parts, %", header, with_mean(figures, percent), note)


def calibration(bench: Bench) -> Table:
    figures = {
        name: [full_evaluation(bench, kind, name)["calibration_error"] for kind in KINDS]
        for name in bench.chosen(SETS)
    }
    header = ["set", *(f"`{kind}`" for kind in KINDS)]
    note = "The mean gap between confidence and accuracy, over 15 equal bins of confidence."
    return Table("Calibration error", header, with_mean(figures, "{:.3f}".format), note)


def few_rows(bench: Bench) -> Table:
    scores: dict[tuple[int, str], list[float]] = {(n, kind): [] for n in FEW_ROWS for kind in KINDS}
    for name in bench.chosen(SETS):
        rows, draws = bench.rows(name, "train"), random.Random(0)
        for size in FEW_ROWS * DRAWS:
            train = bench.write_rows("few.csv", draws.sample(rows, size))
            for kind in KINDS:
                scores[size, kind].append(evaluation(bench, kind, train, name)["accuracy"])
    table = [[size, *(percent(mean(scores[size, kind])) for kind in KINDS)] for size in FEW_ROWS]
    header = ["training rows", *(f"`{kind}`" for kind in KINDS)]
    note = f"The mean over the sets and {DRAWS} random draws, on the whole test parts."
    return Table("Accuracy with few rows, %", header, table, note)


def run(bench: Bench) -> Iterator[Table]:
    if bench.chosen(SETS):
        yield from (table(bench) for table in (accuracy, calibration, few_rows))
