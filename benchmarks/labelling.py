"""What 200 labels given through `bayesift label` are worth, beside 200 random labels and `train`.

A simulated person answers the page's own routes with the set's labels.
"""

import http.client
import json
import random
import shutil
import subprocess
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from statistics import mean
from typing import Any
from urllib.parse import urlsplit

from benchmarks.accuracy import SETS
from benchmarks.harness import Bench, Row, Table, percent

LABELS = 200
MOST_ROWS = 4000
DRAWS = 3


class Session:
    """A running `bayesift label`."""

    def __init__(self, process: subprocess.Popen[bytes]) -> None:
        assert process.stdout
        self.pid = process.pid
        self.url = json.loads(process.stdout.readline())["url"]
        address = urlsplit(self.url)
        self.connection = http.client.HTTPConnection(address.netloc)
        self.headers = {"Authorization": f"Bearer {address.fragment.removeprefix('token=')}"}
        self.file = self.ask("state")["file"]

    def ask(self, route: str, **change: object) -> Any:
        body = json.dumps({"file": self.file, **change}).encode() if change else None
        self.connection.request("POST" if change else "GET", f"/page/{route}", body, self.headers)
        response = self.connection.getresponse()
        answer = json.load(response)
        if response.status != 200:
            raise RuntimeError(f"{route}: {answer}")
        return answer

    def name_labels(self, rows: Sequence[Row]) -> list[str]:
        names = sorted({label for _, label in rows})
        self.ask("labels", add=names)
        return names

    def label(self, rows: Sequence[Row], names: list[str], count: int) -> None:
        """As on the page, each row is chosen while the one before it is still on show."""
        [shown] = self.ask("rows?more=1")["rows"]
        for _ in range(count):
            row = shown["row"]
            _, shown = self.ask(f"rows?row={row}&more=1")["rows"]
            self.ask("answer", id=str(row), row=row, labels=[names.index(rows[row][1])])


@contextmanager
def labelling(bench: Bench, rows: Sequence[Row]) -> Iterator[Session]:
    """Starts on the texts of `rows`, in the folder `labelling`."""
    shutil.rmtree(bench.work / "labelling", ignore_errors=True)
    pile = bench.write_rows("pile.csv", [(text, "") for text, _ in rows])
    argv = [str(bench.command), "label", str(bench.work / "labelling"), str(pile), "--json", "-q"]
    with subprocess.Popen(argv, stdout=subprocess.PIPE) as process:
        try:
            yield Session(process)
        finally:
            process.terminate()


@dataclass(frozen=True)
class Outcome:
    random: float
    """Accuracy on the test part, as is the next."""
    page: float
    shown: float
    low: float
    high: float
    truth: float
    """Accuracy on other rows of the training part, which are like those of the file."""

    @property
    def holds(self) -> bool:
        return self.low <= self.truth <= self.high


def simulate(bench: Bench, name: str, seed: int) -> Outcome:
    def accuracy(model: Path, rows: Path) -> float:
        return float(bench.json("evaluate", "-m", model, rows)["accuracy"])

    rows = bench.rows(name, "train")
    random.Random(seed).shuffle(rows)
    size = min(MOST_ROWS, len(rows) * 2 // 3)
    pile, others = rows[:size], bench.write_rows("others.csv", rows[size:][:MOST_ROWS])
    with labelling(bench, pile) as session:
        session.label(pile, session.name_labels(rows), LABELS)
        shown = session.ask("progress")["accuracy"]
    model, plain = bench.work / "labelling/model.bsm", bench.work / "plain.bsm"
    bench.run("train", bench.write_rows("random.csv", pile[:LABELS]), "-o", plain)
    test = bench.path(name, "test")
    return Outcome(
        accuracy(plain, test),
        accuracy(model, test),
        shown["share"],
        shown["low"],
        shown["high"],
        accuracy(model, others),
    )


def summary(title: str, runs: Sequence[Outcome]) -> list[str]:
    plain, page = mean(one.random for one in runs), mean(one.page for one in runs)
    return [
        title,
        percent(plain),
        percent(page),
        f"{100 * (page - plain):+.2f}",
        percent(mean(one.shown for one in runs)),
        f"{50 * mean(one.high - one.low for one in runs):.1f}",
        percent(mean(one.truth for one in runs)),
        f"{sum(one.holds for one in runs)} of {len(runs)}",
    ]


def run(bench: Bench) -> Iterator[Table]:
    runs = {name: [simulate(bench, name, s) for s in range(DRAWS)] for name in bench.chosen(SETS)}
    runs["mean"] = [one for each in runs.values() for one in each]
    yield Table(
        f"Accuracy after {LABELS} labels, %",
        ["set", "random and `train`", "`label`", "gain", "shown", "±", "truth", "interval held it"],
        [summary(name, each) for name, each in runs.items()],
        f"Means of {DRAWS} draws of a file of up to {MOST_ROWS:,} training rows. The first three "
        "figures are on the set's test part. The truth is the final model's accuracy on training "
        "rows that were not in the file.",
    )
