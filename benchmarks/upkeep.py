"""The verbs that correct, shrink and explain a model: their speed and their quality."""

import random
from collections.abc import Iterator, Sequence
from pathlib import Path

from benchmarks.harness import Bench, Row, Table, duration, megabytes, percent, ratio

FLIPPED_SHARE = 0.05
SUSPECTS = 100


def trained(bench: Bench, name: str, rows: Sequence[Row], *options: str) -> Path:
    model = bench.work / f"{name}.model"
    bench.run("train", bench.write_rows("part.csv", rows), *options, "-o", model)
    return model


def shuffled_reviews(bench: Bench) -> list[Row]:
    rows = bench.rows("imdb", "train")
    random.Random(0).shuffle(rows)
    return rows


def imdb_accuracy(bench: Bench, model: Path) -> float:
    return float(bench.json("evaluate", "-m", model, bench.path("imdb", "test"))["accuracy"])


def speed(bench: Bench) -> Table:
    train, test, reviews = (
        bench.path("imdb", "train"),
        bench.path("imdb", "test"),
        shuffled_reviews(bench),
    )
    model, result, page = (bench.work / name for name in ["whole.model", "result", "report.html"])
    training = bench.seconds("train", train, "-o", model)
    halves = [trained(bench, f"half{half}", reviews[half::2]) for half in range(2)]
    news = bench.write_rows("new.csv", bench.rows("imdb", "test")[::250])
    rows = []

    def add(title: str, arguments: Sequence[object], yardstick: str, floor: float) -> None:
        seconds = bench.seconds(*arguments)
        rows.append(
            [title, duration(seconds), f"`{yardstick}`", duration(floor), ratio(seconds, floor)]
        )

    add("`update` with 100 rows", ["update", "-m", model, news, "-o", result], "train", training)
    add("`merge` of two halves", ["merge", *halves, "-o", result], "train", training)
    add("`audit`", ["audit", train], "train", training)
    for verb, output in [("predict", ["-o", result]), ("evaluate", [])]:
        plain = [verb, "-m", model, test, *output]
        add(f"`{verb} --report`", [*plain, "--report", page], verb, bench.seconds(*plain))
    header = ["", "time", "yardstick", "its time", "of the yardstick's time"]
    return Table("Speed with the default model of IMDB", header, rows)


def in_parts(bench: Bench) -> Table:
    reviews = shuffled_reviews(bench)

    def parts(count: int, first_has_ten: bool) -> list[list[Row]]:
        if first_has_ten:
            return [reviews[:10], *(reviews[10 + part :: count - 1] for part in range(count - 1))]
        return [reviews[part::count] for part in range(count)]

    def updated(first: list[Row], *others: list[Row]) -> Path:
        model = trained(bench, "updated", first)
        for part in others:
            bench.run("update", "-m", model, bench.write_rows("part.csv", part))
        return model

    def merged(*pieces: list[Row]) -> Path:
        models = [trained(bench, f"part{number}", part) for number, part in enumerate(pieces)]
        bench.run("merge", *models, "-o", bench.work / "merged.model")
        return bench.work / "merged.model"

    scores = {"trained at once": imdb_accuracy(bench, trained(bench, "whole", reviews))}
    for first_has_ten, remark in [(False, ""), (True, ", the first part of ten rows")]:
        scores[f"ten updates{remark}"] = imdb_accuracy(bench, updated(*parts(11, first_has_ten)))
        scores[f"a merge of eight{remark}"] = imdb_accuracy(bench, merged(*parts(8, first_has_ten)))
    rows = [[title, percent(score)] for title, score in scores.items()]
    return Table("IMDB learned in parts", ["", "accuracy, %"], rows)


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


def large_report(bench: Bench) -> Table:
    queries = bench.rows("banking77", "train")
    model, page = trained(bench, "banking", queries), bench.work / "report.html"
    source = bench.write_rows("million.csv", (queries[row % len(queries)] for row in range(10**6)))
    rows = []
    for verb, output in [("predict", ["-o", bench.work / "result"]), ("evaluate", [])]:
        seconds = bench.seconds(verb, "-m", model, source, *output, "--report", page)
        rows.append([f"`{verb} --report`", duration(seconds), megabytes(page.stat().st_size)])
    return Table("Reports of a million rows in 77 classes", ["", "time", "page"], rows)


def run(bench: Bench) -> Iterator[Table]:
    for table in (speed, in_parts, compaction, auditing, large_report):
        yield table(bench)
