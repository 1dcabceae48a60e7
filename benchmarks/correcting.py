"""What feeding a model its mistakes does to it, and what copies do to the estimate."""

import random
import shutil
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import mean

from benchmarks.accuracy import SETS
from benchmarks.harness import Bench, Row, Table, duration, percent, race, ratio

FIRST_ROWS = 1000
MISTAKES = 400
MOST_POOLED = 6000
WAYS = [("correct", 1), ("correct", 10), ("update", 1), ("update", 10)]


@dataclass(frozen=True)
class Score:
    accuracy: float
    calibration_error: float


def trained(bench: Bench, rows: Sequence[Row], *options: str) -> Path:
    model = bench.work / "first.model"
    bench.run("train", bench.write_rows("first.csv", rows), *options, "-o", model)
    return model


def score(bench: Bench, model: Path, test: Path) -> Score:
    result = bench.json("evaluate", "-m", model, test)
    return Score(result["accuracy"], result["calibration_error"])


def mistakes_of(bench: Bench, model: Path, rows: Sequence[Row]) -> list[Row]:
    asked, answers = bench.write_rows("asked.csv", rows), bench.work / "answers.csv"
    bench.run("predict", "-m", model, asked, "-o", answers)
    given = bench.column(answers, "prediction")
    return [row for row, label in zip(rows, given, strict=True) if label not in ("", row[1])]


def fed(bench: Bench, first: Path, pool: Sequence[Row], verb: str, rounds: int) -> tuple[Path, int]:
    """The model after its mistakes, and how many of those it still gets wrong."""
    model = Path(shutil.copy(first, bench.work / "fed.model"))
    given: list[Row] = []
    for part in range(rounds):
        batch = mistakes_of(bench, model, pool[part::rounds])[: MISTAKES // rounds]
        # Of the labels that a text has in the pool, a person would pick one.
        batch = list({text.casefold(): (text, label) for text, label in batch}.values())
        if batch:
            bench.run(verb, "-m", model, bench.write_rows("mistakes.csv", batch))
        given += batch
    latest = list({text.casefold(): (text, label) for text, label in given}.values())
    return model, len(mistakes_of(bench, model, latest))


def feeding(bench: Bench) -> Table:
    scores: dict[str, list[Score]] = {}
    still_wrong = 0
    for name in bench.chosen(SETS):
        rows, test = bench.rows(name, "train"), bench.path(name, "test")
        random.Random(0).shuffle(rows)
        first = trained(bench, rows[:FIRST_ROWS])
        scores[name] = [score(bench, first, test)]
        for verb, rounds in WAYS:
            model, wrong = fed(bench, first, rows[FIRST_ROWS:][:MOST_POOLED], verb, rounds)
            scores[name].append(score(bench, model, test))
            still_wrong += wrong if verb == "correct" else 0
    columns = list(zip(*scores.values(), strict=True))
    table = [[name, *(percent(one.accuracy) for one in row)] for name, row in scores.items()]
    table.append(["mean", *(percent(mean(one.accuracy for one in each)) for each in columns)])
    errors = [mean(one.calibration_error for one in each) for each in columns]
    table.append(["mean calibration error", *(f"{error:.3f}" for error in errors)])
    ways = [f"`{verb}`, {'at once' if rounds == 1 else 'ten rounds'}" for verb, rounds in WAYS]
    note = (
        f"A model of {FIRST_ROWS:,} rows is given up to {MISTAKES} other rows that it gets wrong. "
        f"Corrected texts that then lack their label: {still_wrong}."
    )
    return Table("Accuracy after learning from mistakes, %", ["set", "before", *ways], table, note)


def with_noise(rows: Sequence[Row], seed: int) -> list[Row]:
    draws, labels = random.Random(seed), sorted({label for _, label in rows})
    return [(text, draws.choice(labels) if draws.random() < 0.2 else own) for text, own in rows]


def ten_to_one(rows: Sequence[Row]) -> list[Row]:
    common = [row for row in rows if row[1] == rows[0][1]]
    return common + [row for row in rows if row[1] != rows[0][1]][: len(common) // 10]


def canned(rows: Sequence[Row], text: Callable[[int], str]) -> list[Row]:
    return [*rows, *((text(number), rows[0][1]) for number in range(40_000))]


def copies(bench: Bench) -> Table:
    mr, sms = bench.rows("mr", "train"), bench.rows("sms_spam", "train")
    thanks = "Thank you for your review, we will pass it on to the people who made the film"
    retweets = [(f"RT @user{number}: {text}", label) for number, (text, label) in enumerate(mr)]
    thrice = [row for seed in range(3) for row in with_noise(sms, seed)]
    cases: list[tuple[str, str, list[Row], list[str]]] = [
        ("as it is", "mr", mr, []),
        ("every row twice", "mr", mr * 2, []),
        ("every row also as a retweet", "mr", mr + retweets, []),
        ("one canned row 40,000 times", "mr", canned(mr, lambda _: thanks), []),
        ("the same with a ticket number", "mr", canned(mr, lambda n: f"{thanks} #{n}"), []),
        ("ten to one, `--priors uniform`", "mr", ten_to_one(mr), ["--priors", "uniform"]),
        ("a fifth of the labels random", "sms_spam", with_noise(sms, 0), []),
        ("the same, each text three times", "sms_spam", thrice, []),
    ]
    table = []
    for title, name, rows, options in cases:
        model = trained(bench, rows, *options)
        estimate = bench.json("inspect", "-m", model, "--top", 0)["estimate"]["accuracy"]
        truth = score(bench, model, bench.path(name, "test")).accuracy
        table.append([f"{name}, {title}", percent(estimate), percent(truth)])
    return Table("The estimate with copies, %", ["rows", "estimate", "on the test part"], table)


def one_correction(bench: Bench) -> Table:
    table = []
    for name in bench.chosen(["mr", "banking77"]):
        rows = random.Random(0).sample(bench.rows(name, "train"), 5001)
        model, output = trained(bench, rows[1:]), bench.work / "second.model"
        text, label = rows[0]
        timers = {
            "train": bench.timer("train", bench.work / "first.csv", "-o", output),
            "correct": bench.timer(
                "correct", "-m", model, "-t", text, "--label", label, "-o", output
            ),
        }
        train, correct = race(timers).values()
        table.append([name, duration(train), f"{duration(correct)} ({ratio(correct, train)})"])
    return Table("One correction to a model of 5,000 rows", ["set", "train", "correct"], table)


def run(bench: Bench) -> Iterator[Table]:
    for table in (feeding, copies, one_correction):
        yield table(bench)
