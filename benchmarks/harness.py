"""What every section shares: the command, the data, timing and Markdown tables."""

import csv
import gzip
import json
import os
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parent.parent
Row = tuple[str, str]
"""A text and its label."""

csv.field_size_limit(sys.maxsize)


@dataclass
class Table:
    """Prints as Markdown. The first column names the row; the others are figures."""

    title: str
    header: Sequence[str]
    rows: Sequence[Sequence[object]]
    note: str = ""

    def __str__(self) -> str:
        rule = ["---"] + ["---:"] * (len(self.header) - 1)
        lines = ["| " + " | ".join(map(str, row)) + " |" for row in [self.header, rule, *self.rows]]
        return "\n\n".join(filter(None, [f"### {self.title}", self.note, "\n".join(lines)])) + "\n"


def duration(seconds: float) -> str:
    """About three digits, in the unit that suits them."""
    units = [("s", 1.0), ("ms", 1e-3), ("µs", 1e-6)]
    unit, size = next((pair for pair in units if seconds >= pair[1]), units[-1])
    value = seconds / size
    return f"{value:.{2 if value < 10 else 1 if value < 100 else 0}f} {unit}"


def ratio(top: float, bottom: float) -> str:
    value = top / bottom
    return f"{value:.{2 if value < 10 else 1}f}x"


def percent(share: float) -> str:
    return f"{100 * share:.2f}"


def megabytes(size: float) -> str:
    return f"{size / 1e6:.{2 if size < 1e7 else 0}f} MB"


def median_seconds(work: Callable[[], object], budget: float = 1.5, most_runs: int = 21) -> float:
    """The median time of `work`, which is repeated until `budget` seconds are spent."""
    times: list[float] = []
    while len(times) < most_runs and sum(times) < budget:
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return statistics.median(times)


def execute(*argv: object, env: Mapping[str, str] | None = None, status: int = 0) -> str:
    """Runs a program to its end and returns its output. Any other exit status is an error."""
    words = [str(word) for word in argv]
    done = subprocess.run(
        words, stdin=subprocess.DEVNULL, capture_output=True, env=env and {**os.environ, **env}
    )
    if done.returncode != status:
        raise RuntimeError(f"{' '.join(words)}: status {done.returncode}: {done.stderr.decode()}")
    return done.stdout.decode()


def process_seconds(*argv: object, env: Mapping[str, str] | None = None) -> float:
    """The median time of a whole process."""
    return median_seconds(lambda: execute(*argv, env=env))


@dataclass(frozen=True)
class Bench:
    """The settings of one run."""

    command: Path
    data: Path
    work: Path
    """A folder for files of this run, removed at its end."""
    slow_peers: bool = True
    """False leaves out whatever peer takes more than a few seconds."""
    sets: tuple[str, ...] = ()
    """If not empty, sections that go through several data sets take only these."""

    def chosen(self, names: Iterable[str]) -> list[str]:
        return [name for name in names if not self.sets or name in self.sets]

    def path(self, name: str, part: str) -> Path:
        """The "train" or "test" part of a data set, as plain CSV."""
        path = self.work / f"{name}.{part}.csv"
        if not path.exists():
            packed = self.data / "sets" / name / f"{part}.csv.gz"
            path.write_bytes(gzip.decompress(packed.read_bytes()))
        return path

    def rows(self, name: str, part: str) -> list[Row]:
        with self.path(name, part).open(newline="", encoding="utf-8") as file:
            return [(text, label) for text, label in csv.reader(file)][1:]

    def write_rows(self, name: str, rows: Iterable[Row]) -> Path:
        """Saves a CSV file called `name`, with the columns text and label."""
        path = self.work / name
        with path.open("w", newline="", encoding="utf-8") as file:
            writer = csv.writer(file)
            writer.writerow(["text", "label"])
            writer.writerows(rows)
        return path

    def run(self, *arguments: object) -> str:
        return execute(self.command, *arguments, "--quiet")

    def json(self, *arguments: object) -> Any:
        return json.loads(self.run(*arguments, "--json"))

    def seconds(self, *arguments: object, env: Mapping[str, str] | None = None) -> float:
        """The median time of the whole command."""
        return process_seconds(self.command, *arguments, "--quiet", env=env)

    def peak_bytes(self, *argv: object) -> int:
        """The most memory that a program, or any one process that it starts, held at once."""
        # A child of this large process would inherit its peak, so the small GNU time starts it.
        report = self.work / "peak"
        execute("time", "--format=%M", f"--output={report}", *argv)
        return int(report.read_text()) * 1024
