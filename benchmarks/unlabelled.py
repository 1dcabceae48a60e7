"""What unlabelled rows add to 200 labelled ones."""

import random
from collections.abc import Iterator
from statistics import mean

from benchmarks.accuracy import SETS
from benchmarks.harness import Bench, Table, duration, percent

LABELLED, UNLABELLED, DRAWS = 200, 4_000, 5
TIMED_SET, TIMED_ROWS = "banking77", 5_000


def figures_of_draw(bench: Bench, name: str, seed: int) -> list[float]:
    rows = random.Random(seed).sample(every := bench.rows(name, "train"), len(every))
    labelled = bench.write_rows("labelled.csv", rows[:LABELLED])
    pool = bench.write_rows("pool.csv", rows[LABELLED : LABELLED + UNLABELLED])
    model, test = bench.work / "unlabelled.model", bench.path(name, "test")
    bench.run("train", labelled, "-o", model)
    alone = bench.json("evaluate", "-m", model, test)["accuracy"]
    estimate = bench.json("train", labelled, "--unlabelled", pool, "-o", model)["estimate"]
    tested = bench.json("evaluate", "-m", model, test)
    return [
        alone,
        tested["accuracy"],
        tested["accuracy"] - alone,
        estimate["accuracy"] - estimate["without_unlabelled"],
        tested["calibration_error"],
        bench.json("evaluate", "-m", model, pool)["calibration_error"],
    ]


def means(rows: list[list[float]]) -> list[float]:
    return [mean(column) for column in zip(*rows, strict=True)]


def seconds(bench: Bench) -> float:
    rows = random.Random(0).sample(bench.rows(TIMED_SET, "train"), LABELLED + TIMED_ROWS)
    labelled = bench.write_rows("labelled.csv", rows[:LABELLED])
    pool = bench.write_rows("pool.csv", rows[LABELLED:])
    return bench.seconds("train", labelled, "--unlabelled", pool, "-o", bench.work / "timed.model")


def run(bench: Bench) -> Iterator[Table]:
    figures = {
        name: means([figures_of_draw(bench, name, seed) for seed in range(DRAWS)])
        for name in bench.chosen(SETS)
    }
    figures["mean"] = means(list(figures.values()))
    rows = [
        [name, *map(percent, own[:4]), *(f"{error:.3f}" for error in own[4:])]
        for name, own in figures.items()
    ]
    header = ["set", "labels alone", "with them", "gain", "gain that `train` states"]
    header += ["calibration error", "on the unlabelled rows"]
    note = (
        f"{LABELLED} random rows of the training part keep their labels, and up to {UNLABELLED:,} "
        f"others are given as `--unlabelled`. Accuracy is in % on the test part, and the mean of "
        f"{DRAWS} draws. Training with {TIMED_ROWS:,} unlabelled rows of {TIMED_SET} took "
        f"{duration(seconds(bench))}."
    )
    yield Table("With unlabelled rows", header, rows, note)
