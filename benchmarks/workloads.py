"""The data that the tables of speed run on: short and long, few and many, in several scripts."""

import re
import subprocess
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from itertools import cycle, islice
from pathlib import Path

from benchmarks.harness import Bench, Row

FEW = 100
TEXTS_TO_PREDICT = 50_000
# Thai, and the blocks from CJK punctuation to the unified ideographs.
UNSPACED_CHARACTER = re.compile("([\u0e00-\u0e7f\u3000-\u9fff\uff00-\uffef])")


def generate(bench: Bench, times: int, seed: int, parts: int = 1) -> Path:
    """A file of `times` times IMDB's size, whose vocabulary grows with it. See growing.cpp."""
    path = bench.work / f"growing.{times}.{seed}.{parts}.csv"
    if not path.exists():
        with path.open("wb") as file:
            argv = [str(word) for word in [bench.program("bench_growing"), times, seed, parts]]
            subprocess.run(argv, stdout=file, check=True)
    return path


def spread(rows: list[Row], count: int) -> list[Row]:
    return rows[:: max(1, len(rows) // count)][:count]


@dataclass(frozen=True)
class Workload:
    """A data set in parts: "train", "test", a few "new" and "old" rows, and "half0" and "half1"."""

    title: str
    name: str
    rows: Callable[[Bench, str], list[Row]]
    """Gives the part "train" or "test"."""
    classes: int = 2
    large: bool = False
    unspaced: bool = False
    """Whether the script puts no spaces between words."""

    @property
    def source(self) -> str:
        """What `--sets` calls it."""
        return self.name.partition("-")[0]

    def path(self, bench: Bench, part: str) -> Path:
        write_parts(bench, self)
        return bench.path(self.name, part)

    def name_for_peers(self, bench: Bench) -> str:
        """The data set to give a peer, which needs spaces to find the tokens that we do."""
        write_parts(bench, self)
        return f"{self.name}-spaced" if self.unspaced else self.name


@cache
def write_parts(bench: Bench, workload: Workload) -> None:
    train, test = workload.rows(bench, "train"), workload.rows(bench, "test")
    parts = {"train": train, "test": test, "half0": train[::2], "half1": train[1::2]}
    parts |= {"new": spread(test, FEW), "old": spread(train, min(FEW, len(train) // 10))}
    for part, rows in parts.items():
        if not (bench.work / f"{workload.name}.{part}.csv").exists():
            bench.write_rows(f"{workload.name}.{part}.csv", rows)
        if workload.unspaced:
            spaced = ((UNSPACED_CHARACTER.sub(r" \1 ", text), label) for text, label in rows)
            bench.write_rows(f"{workload.name}-spaced.{part}.csv", spaced)


def few_reviews(bench: Bench, part: str) -> list[Row]:
    return spread(bench.rows("imdb", part), FEW)


def growing(bench: Bench, part: str) -> list[Row]:
    if part == "train":
        return bench.read_rows(generate(bench, 10, seed=1))
    return bench.read_rows(generate(bench, 1, seed=0)) * 10


def million_short(bench: Bench, part: str) -> list[Row]:
    return bench.read_rows(generate(bench, 2, seed=int(part == "train"), parts=20))


def whole(title: str, name: str, classes: int = 2) -> Workload:
    return Workload(title, name, lambda bench, part: bench.rows(name, part), classes, large=True)


def short_texts(title: str, name: str, classes: int = 2, *, unspaced: bool = False) -> Workload:
    def rows(bench: Bench, part: str) -> list[Row]:
        given = bench.rows(name, part)
        return given if part == "train" else list(islice(cycle(given), TEXTS_TO_PREDICT))

    return Workload(title, f"{name}-repeated", rows, classes, unspaced=unspaced)


IMDB = whole("IMDB", "imdb")
TEN_TIMES_IMDB = Workload("10 × IMDB", "growing-10", growing, large=True)
SHORT_TEXTS = Workload("a million short texts", "short", million_short, large=True)
WORKLOADS = [
    Workload("100 rows", "imdb-100", few_reviews),
    IMDB,
    TEN_TIMES_IMDB,
    short_texts("tweets", "de_germeval2018"),
    short_texts("Chinese", "zh_waimai_10k", unspaced=True),
    short_texts("Thai", "th_wisesight", 4, unspaced=True),
    whole("20 classes", "20newsgroups", 20),
    short_texts("77 classes", "banking77", 77),
]
