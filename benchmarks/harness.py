"""What every section shares: the command, the data, timing and Markdown tables."""

import csv
import gzip
import json
import os
import random
import statistics
import subprocess
import sys
import textwrap
import time
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from subprocess import DEVNULL, PIPE
from typing import Any

ROOT = Path(__file__).resolve().parent.parent
Row = tuple[str, str]
"""A text and its label."""
Timer = Callable[[], float]
"""Does some work, and gives the seconds that it took."""

csv.field_size_limit(sys.maxsize)


@dataclass
class Table:
    """Prints as Markdown. The first column names the row; the others are figures."""

    title: str
    header: Sequence[str]
    rows: Sequence[Sequence[object]]
    note: str = ""

    def grid(self) -> str:
        rule = ["---"] + ["---:"] * (len(self.header) - 1)
        lines = (" | ".join(map(str, row)) for row in [self.header, rule, *self.rows])
        return "\n".join(f"| {line} |" for line in lines)

    def __str__(self) -> str:
        note = textwrap.fill(self.note, 100, break_long_words=False, break_on_hyphens=False)
        return "\n\n".join(filter(None, [f"### {self.title}", note, self.grid()])) + "\n"


def duration(seconds: float) -> str:
    """About three digits, in the unit that suits them."""
    units = [("s", 1.0), ("ms", 1e-3), ("µs", 1e-6)]
    unit, size = next((pair for pair in units if seconds >= pair[1]), units[-1])
    value = seconds / size
    return f"{value:.{2 if value < 10 else 1 if value < 100 else 0}f} {unit}"


def ratio(top: float, bottom: float) -> str:
    value = top / bottom
    return f"{value:.{2 if value < 10 else 1 if value < 100 else 0}f}x"


def beside(ours: float, theirs: float | None) -> str:
    """Our time, and how many times as fast as theirs it is."""
    return duration(ours) + (f" ({ratio(theirs, ours)})" if theirs else "")


def percent(share: float) -> str:
    return f"{100 * share:.2f}"


def megabytes(size: float) -> str:
    return f"{size / 1e6:,.{2 if size < 1e7 else 0}f} MB"


def timer(work: Callable[[], object]) -> Timer:
    def seconds() -> float:
        start = time.perf_counter()
        work()
        return time.perf_counter() - start

    return seconds


def race(timers: Mapping[str, Timer], budget: float = 1.5) -> dict[str, float]:
    """The median of each timer. They take turns, so that a busy spell slows them all alike.

    The order changes, as whatever follows a large run finds the caches and memory cold. Rounds go
    on until `budget` seconds are spent, or somewhat longer for the sake of a third.
    """
    times: dict[str, list[float]] = {name: [] for name in timers}
    draws, rounds = random.Random(0), 0
    while rounds < 21 and sum(map(sum, times.values())) < budget + (1.5 if rounds < 3 else 0):
        for name in draws.sample(list(timers), len(timers)):
            times[name].append(timers[name]())
        rounds += 1
    return {name: statistics.median(seconds) for name, seconds in times.items()}


def median_seconds(work: Callable[[], object], budget: float = 1.5) -> float:
    return race({"work": timer(work)}, budget)["work"]


def execute(*argv: object, env: Mapping[str, str] | None = None, output: int = PIPE) -> str:
    """Runs a program to its end and returns its output. Its failure is an error."""
    words = [str(word) for word in argv]
    done = subprocess.run(
        words, stdin=DEVNULL, stdout=output, stderr=PIPE, env=env and {**os.environ, **env}
    )
    if done.returncode != 0:
        raise RuntimeError(f"{' '.join(words)}: status {done.returncode}: {done.stderr.decode()}")
    return (done.stdout or b"").decode()


def process_timer(*argv: object, env: Mapping[str, str] | None = None) -> Timer:
    """Times a whole process, whose output is thrown away."""
    return timer(lambda: execute(*argv, env=env, output=DEVNULL))


@dataclass(frozen=True)
class Usage:
    """What one run of a program took."""

    seconds: float
    peak_bytes: int
    """The most memory that it, or any one process that it started, held at once."""
    output: str
    refusal: str
    """The first sentence of its message, if it failed."""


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

    def program(self, name: str) -> Path:
        """Another program of the same build."""
        return self.command.with_name(name)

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
        return self.read_rows(self.path(name, part))

    def read_rows(self, path: Path) -> list[Row]:
        with path.open(newline="", encoding="utf-8") as file:
            return [(text, label) for text, label in csv.reader(file)][1:]

    def column(self, path: Path, name: str) -> list[str]:
        with path.open(newline="", encoding="utf-8") as file:
            return [row[name] for row in csv.DictReader(file)]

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

    def timer(self, *arguments: object, env: Mapping[str, str] | None = None) -> Timer:
        """Times the whole command."""
        return process_timer(self.command, *arguments, "--quiet", env=env)

    def seconds(self, *arguments: object) -> float:
        return race({"command": self.timer(*arguments)}, budget=1)["command"]

    def usage(self, *argv: object, may_refuse: bool = False) -> Usage:
        # A child of this large process would inherit its peak, so the small GNU time starts it.
        report = self.work / "peak"
        words = ["time", "--quiet", "--format=%M", f"--output={report}", *map(str, argv)]
        start = time.perf_counter()
        done = subprocess.run(words, stdin=DEVNULL, capture_output=True, text=True)
        seconds = time.perf_counter() - start
        if done.returncode not in ([0, 1] if may_refuse else [0]):
            raise RuntimeError(f"{' '.join(words)}: status {done.returncode}: {done.stderr}")
        message = done.stderr.replace(f"{self.work}/", "").removeprefix("bayesift: ").strip()
        refusal = message.split(". ")[0].rstrip(".") if done.returncode else ""
        return Usage(seconds, int(report.read_text()) * 1024, done.stdout, refusal)
