"""What compacting costs in accuracy, what an audit finds, and reports."""

import random
from collections.abc import Iterator, Sequence
from itertools import cycle, islice
from pathlib import Path

from benchmarks.harness import Bench, Row, Table, duration, megabytes, percent, race, ratio

FLIPPED_SHARE = 0.05
SUSPECTS = 100


def trained(bench: Bench, name: str, rows: Sequence[Row], *options: str) -> Path:
    model = bench.work / f"{name}.model"
    bench.run("train", bench.write_rows("part.csv", rows), *options, "-o", model)
    return model


def imdb_accuracy(bench: Bench, model: Path) -> float:
    return float(bench.json("evaluate", "-m", model, bench.path("imdb", "test"))["accuracy"])


def compaction(bench: Bench) -> Table:
    rows = []
    for kind in ["auto", "nbsvm"]:
        full, small = (
            trained(bench, "full", bench.rows("imdb", "train"), "--kind", kind),
            bench.work / "small.model",
        )
        bench.run("compact", "-m", full, "-o", small, "--size", "1MB")
        for title, model in [(f"`{kind}`", full), (f"`{kind}`, compacted", small)]:
            rows.append(
                [title, megabytes(model.stat().st_size), percent(imdb_accuracy(bench, model))]
            )
    return Table("IMDB with `compact --size 1MB`", ["", "file", "accuracy, %"], rows)


def flips_found(bench: Bench, name: str, seed: int) -> int:
    rows, draws = bench.rows(name, "train"), random.Random(seed)
    labels = sorted({label for _, label in rows})
    flipped = draws.sample(range(len(rows)), round(FLIPPED_SHARE * len(rows)))
    for index in flipped:
        text, label = rows[index]
        rows[index] = text, draws.choice([other for other in labels if other != label])
    audit = bench.json("audit", bench.write_rows("flipped.csv", rows), "--top", SUSPECTS)
    return len({suspect["row"] - 1 for suspect in audit["suspects"]} & set(flipped))


def auditing(bench: Bench) -> Table:
    seeds = range(1, 4)
    names = bench.chosen(["subj", "ag_news_subset"])
    rows = [[name, *(flips_found(bench, name, seed) for seed in seeds)] for name in names]
    note = f"Flipped rows among the first {SUSPECTS} suspects, with {FLIPPED_SHARE:.0%} flipped."
    return Table(
        "Wrong labels found by `audit`", ["set", *(f"seed {seed}" for seed in seeds)], rows, note
    )


def reports(bench: Bench) -> Table:
    queries, page = bench.rows("banking77", "train"), bench.work / "report.html"
    million = bench.write_rows("million.csv", islice(cycle(queries), 10**6))
    rows = []
    for title, name, source in [
        ("IMDB", "imdb", bench.path("imdb", "test")),
        ("a million rows in 77 classes", "banking77", million),
    ]:
        model = trained(bench, "reported", bench.rows(name, "train"))
        for verb, output in [("predict", ["-o", bench.work / "result"]), ("evaluate", [])]:
            plain = [verb, "-m", model, source, *output]
            timers = {"with": bench.timer(*plain, "--report", page), "without": bench.timer(*plain)}
            seconds, without = race(timers).values()
            size = megabytes(page.stat().st_size)
            rows.append([f"`{verb}`, {title}", duration(seconds), ratio(seconds, without), size])
    return Table("With `--report`", ["", "time", "of the time without it", "page"], rows)


def run(bench: Bench) -> Iterator[Table]:
    for table in (compaction, auditing, reports):
        yield table(bench)
