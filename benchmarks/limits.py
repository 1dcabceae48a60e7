"""Many columns, many classes and a low memory limit."""

import filecmp
import random
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from benchmarks.harness import Bench, Table, duration, megabytes
from benchmarks.ways import predicting
from benchmarks.workloads import generate

COLUMNS = [250, 1000, 4000]
CLASSES = [300, 3000, 10_000]
ROWS_OF_A_CLASS = 10
MEMORY_LIMITS = ["1GB", "256MB"]


def wide_table(bench: Bench, columns: int) -> list[object]:
    """The arguments to read 1,000 rows of correlated numbers, each of which tells a little."""
    draws, path = np.random.default_rng(0), bench.work / "wide.csv"
    labels = draws.integers(3, size=1000)
    values = 0.08 * draws.normal(size=(3, columns))[labels] + draws.normal(size=(1000, columns))
    values += 0.2 * draws.normal(size=(1000, 10)) @ draws.normal(size=(10, columns))
    names = ",".join(f"x{number}" for number in range(columns))
    cells, formats = np.column_stack([values, labels]), ["%.3f"] * columns + ["%d"]
    np.savetxt(path, cells, formats, ",", header=f"{names},label", comments="")
    return [path, "--numeric-columns", names]


def many_classes(bench: Bench, classes: int) -> Path:
    """Rows of eight words, and one more that gives the class away."""
    draws = random.Random(0)
    words = " ".join(text for text, _ in bench.read_rows(generate(bench, 1, seed=0))).split()
    starts = (draws.randrange(len(words)) for _ in range(classes * ROWS_OF_A_CLASS))
    rows = (
        (" ".join([*words[start : start + 8], f"topic{row % classes}"]), f"class{row % classes}")
        for row, start in enumerate(starts)
    )
    return bench.write_rows("classes.csv", rows)


def shapes(bench: Bench) -> Table:
    model = bench.work / "shape.model"
    table = []
    for columns in COLUMNS:
        data = wide_table(bench, columns)
        jobs = [["train", *data, "-o", model], predicting(bench, model, bench.work / "wide.csv")]
        times = [duration(bench.seconds(*job)) for job in [*jobs, ["audit", *data]]]
        table.append([f"{columns:,} numeric columns, 1,000 rows", *times])
    for classes in CLASSES:
        path = many_classes(bench, classes)
        jobs = [["train", path, "-o", model], predicting(bench, model, path), ["audit", path]]
        times = [duration(bench.seconds(*job)) for job in jobs]
        table.append([f"{classes:,} classes, {classes * ROWS_OF_A_CLASS:,} short rows", *times])
    note = "The default kind, on generated rows, which it then predicts."
    return Table("Many columns and many classes", ["", "train", "predict", "audit"], table, note)


def memory(bench: Bench) -> Table:
    data, table = generate(bench, 10, seed=1), []
    models = [bench.work / f"{limit}.model" for limit in MEMORY_LIMITS]
    for limit, model in zip(MEMORY_LIMITS, models, strict=True):
        usage = bench.usage(bench.command, "train", data, "--max-memory", limit, "-o", model)
        table.append([f"`{limit}`", duration(usage.seconds), megabytes(usage.peak_bytes)])
        if not filecmp.cmp(model, models[0], shallow=False):
            raise RuntimeError("--max-memory changed the bytes of the model")
    note = "The default kind on 10 × IMDB. Each limit gives the same bytes."
    return Table("A memory limit", ["`--max-memory`", "train", "peak memory"], table, note)


def run(bench: Bench) -> Iterator[Table]:
    for table in (shapes, memory):
        yield table(bench)
