"""Accuracy and calibration on thirteen public sets, with one setting for all, and on few rows."""

import random
from collections.abc import Callable, Iterator, Sequence
from functools import cache
from pathlib import Path
from statistics import mean
from typing import Any

from benchmarks import peers
from benchmarks.harness import Bench, Table, duration, percent, ratio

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
STRONGEST_PEER = "word and character SVM"
LARGE_SETS = ["imdb", "20newsgroups"]
# These are model-written.
PRAISE = (
    "good great fun funny interesting enjoyable entertaining amazing beautiful brilliant wonderful "
    "excellent charming perfect impressive convincing engaging memorable clever exciting"
)
NEGATIONS = [
    "not {}",
    "not very {}",
    "never {}",
    "it isn't {}",
    "it wasn't {} at all",
    "this movie is not {}",
    "the film was not really {}",
    "I didn't find it {}",
    "not a {} film",
    "The acting wasn't {}.",
]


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
        "The word and character SVM is scikit-learn's `LinearSVC` on tf-idf of words, pairs and "
        "character 2- to 5-grams (1 to 4 for Chinese and Thai). It gets the better of C = 0.1 and "
        "0.4 on the test part, and fastText and Vowpal Wabbit the better of words and pairs. "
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


def negation(bench: Bench) -> Table:
    texts = [(form.format(word), "negative") for form in NEGATIONS for word in PRAISE.split()]
    negated, model = bench.write_rows("negated.csv", texts), bench.work / "negation.model"

    def share(name: str, kind: str) -> str:
        bench.run("train", bench.path(name, "train"), "--kind", kind, "-o", model)
        return percent(bench.json("evaluate", "-m", model, negated)["accuracy"])

    rows = [[name, *(share(name, kind) for kind in KINDS)] for name in bench.chosen(["imdb", "mr"])]
    note = (
        f"""Of {len(texts)} model-written texts such as "not great" and "it wasn't fun at all"."""
    )
    header = ["trained on", *(f"`{kind}`" for kind in KINDS)]
    return Table("Negated praise that is called negative, %", header, rows, note)


def training_times(bench: Bench) -> Table:
    rows = []
    for name in bench.chosen(name for name in SETS if name not in LARGE_SETS):
        ours = bench.seconds("train", bench.path(name, "train"), "-o", bench.work / "timed.model")
        peer = peers.most_accurate(bench, STRONGEST_PEER, name)
        theirs = peers.measure(bench, peer, name).train_seconds
        rows.append([name, duration(ours), duration(theirs), ratio(theirs, ours)])
    note = "Ours is the whole process. The peer's is `fit` alone, on texts that are in memory."
    header = ["set", "`auto`", STRONGEST_PEER, "ratio"]
    return Table("Time to train on the smaller sets", header, rows, note)


def run(bench: Bench) -> Iterator[Table]:
    if bench.chosen(SETS):
        yield from (table(bench) for table in (accuracy, calibration, few_rows, negation))
        if bench.slow_peers:
            yield training_times(bench)
