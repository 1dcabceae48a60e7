"""Training from each input format beside plain CSV, and how soon input past a limit is refused."""

import gzip
import json
import os
import shutil
import zipfile
from collections.abc import Callable, Iterator
from pathlib import Path

from benchmarks.harness import Bench, Table, Timer, duration, execute, process_timer, race, ratio

Floor = Callable[[list[float]], float]
"""Makes one yardstick of several times."""

# For each suffix, the shell commands that make such a file from "$1", and that unpack "$1".
PACKERS = {
    "gz": ('gzip --keep "$1"', 'gzip -dc "$1"'),
    "zst": ('zstd --quiet "$1"', 'zstd -dc "$1"'),
    "xz": ('xz -1 --keep "$1"', 'xz -dc "$1"'),
    "zip": ('zip -qj "$1.zip" "$1"', 'unzip -p "$1"'),
}


def training(bench: Bench, source: Path) -> Timer:
    return bench.timer("train", source, "--kind", "multinomial", "-o", bench.work / "format.model")


def shell(script: str, *arguments: object) -> Timer:
    return process_timer("sh", "-c", script, "sh", *arguments)


def write(path: Path, text: str) -> Path:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, encoding="utf-8")
    return path


def formats(bench: Bench) -> Table:
    plain, reviews = bench.path("imdb", "train"), bench.rows("imdb", "train")
    rows = []

    def add(
        title: str, ours: Timer, yardstick: str = "CSV", floor: Floor = max, **tools: Timer
    ) -> None:
        os.sync()
        seconds, *others = race({"ours": ours, "CSV": training(bench, plain), **tools}).values()
        least = floor(others)
        rows.append([title, duration(seconds), yardstick, duration(least), ratio(seconds, least)])

    script = 'cat "$1" | "$2" train - --kind multinomial --quiet -o "$3"'
    add("CSV through a pipe", shell(script, plain, bench.command, bench.work / "format.model"))
    objects = (json.dumps({"text": text, "label": label}) + "\n" for text, label in reviews)
    add("JSON Lines", training(bench, write(bench.work / "imdb.jsonl", "".join(objects))))
    lines = (f"__label__{label} {' '.join(text.split())}\n" for text, label in reviews)
    add("fastText's lines", training(bench, write(bench.work / "imdb.txt", "".join(lines))))

    for suffix, (pack, unpack) in PACKERS.items():
        execute("sh", "-c", pack, "sh", plain)
        packed, yardstick = (
            Path(f"{plain}.{suffix}"),
            f"the slower of CSV and `{unpack.split()[0]}`",
        )
        add(f"CSV in .{suffix}", training(bench, packed), yardstick, tool=shell(unpack, packed))
        packed.unlink()

    folder = bench.work / "folder"
    for number, (text, label) in enumerate(reviews):
        write(folder / label / f"{number}.txt", text)
    title, cat = f"a folder of {len(reviews):,} files", 'find "$1" -type f -exec cat {} +'
    add(title, training(bench, folder), "`cat` plus CSV", sum, tool=shell(cat, folder))
    shutil.rmtree(folder)

    header = ["input", "train", "yardstick", "its time", "of the yardstick's time"]
    return Table("IMDB in each format, `multinomial`", header, rows)


def oversized_files(bench: Bench) -> Iterator[tuple[str, Path]]:
    yield (
        "a record of 100 MB",
        write(bench.work / "long.csv", f"text,label\nok,a\n{'x ' * 50_000_000},b\n"),
    )
    yield "JSON a million deep", write(bench.work / "deep.json", "[" * 10**6 + "]" * 10**6)
    yield "a million columns", write(bench.work / "wide.csv", ("a," * 10**6 + "b\n") * 3)
    bomb = bench.work / "bomb.zip"
    with (
        zipfile.ZipFile(bomb, "w", zipfile.ZIP_DEFLATED) as archive,
        archive.open("rows.csv", "w") as file,
    ):
        file.write(b"text,label\n")
        for _ in range(500):
            file.write((b"so good " * 1250 + b",a\n") * 100)
    yield "a zip file of 1 MB that holds 500 MB of rows", bomb
    bomb = bench.work / "bomb.csv.gz"
    bomb.write_bytes(gzip.compress(b"text,label\n" + b"good,a\nbad,b\n" * 15_000_000))
    yield "a gzip file of 0.4 MB that holds 30 million rows", bomb


def refusals(bench: Bench) -> Table:
    script = 'ulimit -v 1000000; exec "$1" train "$2" -o "$2.model" --quiet'

    def cells(path: Path) -> list[str]:
        usage = bench.usage("sh", "-c", script, "sh", bench.command, path, may_refuse=True)
        return [usage.refusal.split(": ", 1)[1], duration(usage.seconds)]

    rows = [[title, *cells(path)] for title, path in oversized_files(bench)]
    header = ["input", "message", "refused after"]
    return Table("Input past a limit", header, rows, "Under a memory cap of 1 GB.")


def run(bench: Bench) -> Iterator[Table]:
    yield formats(bench)
    yield refusals(bench)
