"""Time and memory as the input grows to a hundred times IMDB, and on input of an odd shape."""

import filecmp
import json
import os
import random
import string
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from benchmarks.harness import Bench, Row, Table, Usage, duration, megabytes, ratio
from benchmarks.ways import predicting
from benchmarks.workloads import generate

KINDS = ["multinomial", "auto"]
MEMORY_LIMIT = "1GB"


def training_files(bench: Bench, times: int) -> list[Path]:
    """A hundred times IMDB is ten files, so that every core helps to write it."""
    if times <= 10:
        return [generate(bench, times, seed=1)]
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        return list(pool.map(lambda part: generate(bench, 10, seed=1 + part), range(times // 10)))


def typical(bench: Bench, *arguments: object, may_refuse: bool = False) -> Usage:
    """The middle one of up to five runs, which stop once two seconds are spent."""
    os.sync()
    runs: list[Usage] = []
    while len(runs) < 5 and sum(run.seconds for run in runs) < 2:
        runs.append(bench.usage(bench.command, *arguments, "--quiet", may_refuse=may_refuse))
    return sorted(runs, key=lambda run: run.seconds)[(len(runs) - 1) // 2]


def model_path(bench: Bench, kind: str) -> Path:
    return bench.work / f"scale.{kind}.model"


def growth(bench: Bench) -> Table:
    rows = []
    for kind in KINDS:
        model, first = model_path(bench, kind), None
        for times in (1, 10, 100):
            files, test = training_files(bench, times), [generate(bench, 1, seed=0)] * times
            train = typical(bench, "train", *files, "--kind", kind, "-o", model, "--json")
            both = [train, typical(bench, *predicting(bench, model, *test))]
            first = first or both
            row = [f"`{kind}`, {times} × IMDB", f"{json.loads(train.output)['features']:,}"]
            for usage, base in zip(both, first, strict=True):
                time = f"{duration(usage.seconds)} ({ratio(usage.seconds, base.seconds)})"
                row += [time, megabytes(usage.peak_bytes)]
            rows.append([*row, megabytes(model.stat().st_size)])
    header = ["", "features", "train", "its peak", "predict", "its peak", "model file"]
    note = (
        "Copies of a file add no features, so `benchmarks/growing.cpp` generates this text. At "
        "IMDB's size (35 MB here) it has about as many words, pairs and triples, and they go on "
        "growing by Heaps' law. Each model predicts as much text as it learned from. In brackets: "
        "of the time for 1 × IMDB. A peak is of resident memory, with the model's mapped pages."
    )
    return Table("Text whose vocabulary grows", header, rows, note)


def limited(bench: Bench) -> Table:
    """Follows `growth`, which leaves the models of the same files without a limit."""
    files, model, rows = training_files(bench, 100), bench.work / "limited.model", []
    for kind in KINDS:
        options = ["--kind", kind, "--max-memory", MEMORY_LIMIT, "-o", model]
        usage = typical(bench, "train", *files, *options)
        if not filecmp.cmp(model, model_path(bench, kind), shallow=False):
            raise RuntimeError(f"--max-memory changed the bytes of the {kind} model")
        rows.append([f"`{kind}`", *cells(usage)])
        model_path(bench, kind).unlink()
    size = megabytes(sum(file.stat().st_size for file in files))
    for path in [model, *files]:
        path.unlink()
    note = f"100 × IMDB is {size}. Each model has the same bytes as without the option."
    return Table(f"Training with `--max-memory {MEMORY_LIMIT}`", ["", "time", "peak"], rows, note)


def odd_shapes(bench: Bench) -> Iterator[tuple[str, list[Row]]]:
    reviews, draws = bench.read_rows(generate(bench, 2, seed=1)), random.Random(0)
    long_text = " ".join(text for text, _ in reviews)[:60_000_000]
    words = long_text[:10_000_000].split()

    def phrase() -> str:
        start = draws.randrange(len(words))
        return " ".join(words[start : start + 8])

    yield "one text of 60 MB, and 100 others", [(long_text, "positive"), *reviews[:100]]
    yield "a million rows of one word", [(word, draws.choice("ab")) for word in words[: 10**6]]
    long_word = "".join(draws.choices(string.ascii_lowercase, k=10_000_000))
    yield "one word of 10 MB, and 100 texts", [(long_word, "positive"), *reviews[:100]]
    yield (
        "50,000 texts, each with an id for a label",
        [(text, f"id{number}") for number, (text, _) in enumerate(reviews)],
    )
    yield (
        "20,000 classes of four short rows",
        [
            (f"{phrase()} topic{number % 20_000}", f"class{number % 20_000}")
            for number in range(80_000)
        ],
    )


def cells(usage: Usage) -> tuple[str, str]:
    return duration(usage.seconds), megabytes(usage.peak_bytes)


def shapes(bench: Bench) -> Table:
    model, rows, refusals = bench.work / "odd.model", [], []
    for title, content in odd_shapes(bench):
        path = bench.write_rows("odd.csv", content)
        train = typical(bench, "train", path, "-o", model, may_refuse=True)
        if train.refusal:
            refusals.append(f"The refusal says: “{train.refusal}.”")
            time, peak = cells(train)
            rows.append([title, f"refused in {time}", peak, "", ""])
        else:
            predict = typical(bench, *predicting(bench, model, path))
            rows.append([title, *cells(train), *cells(predict)])
    header = ["", "train", "its peak", "predict", "its peak"]
    note = " ".join(["The default kind, which then predicts the same rows.", *refusals])
    return Table("Input of an odd shape", header, rows, note)


def run(bench: Bench) -> Iterator[Table]:
    for table in (growth, limited, shapes):
        yield table(bench)
