"""Training from each input format beside plain CSV, and how soon input past a limit is refused."""

import json
import shutil
import zipfile
from collections.abc import Iterator
from pathlib import Path

from benchmarks.harness import (
    Bench,
    Table,
    duration,
    execute,
    median_seconds,
    process_seconds,
    ratio,
)

# For each suffix, the shell commands that make such a file from "$1", and that unpack "$1".
PACKERS = {
    "gz": ('gzip --keep "$1"', 'gzip -dc "$1"'),
    "zst": ('zstd --quiet "$1"', 'zstd -dc "$1"'),
    "xz": ('xz -1 --keep "$1"', 'xz -dc "$1"'),
    "zip": ('zip -qj "$1.zip" "$1"', 'unzip -p "$1"'),
}


def train_seconds(bench: Bench, source: Path) -> float:
    return bench.seconds(
        "train", source, "--kind", "multinomial", "-o", bench.work / "format.model"
    )


def shell_seconds(script: str, path: Path) -> float:
    return process_seconds("sh", "-c", f"{script} > /dev/null", "sh", path)


def write(path: Path, text: str) -> Path:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, encoding="utf-8")
    return path


def formats(bench: Bench) -> Table:
    plain, reviews = bench.path("imdb", "train"), bench.rows("imdb", "train")
    csv_seconds = train_seconds(bench, plain)
    rows = [["CSV", duration(csv_seconds), "", "", ""]]

    def add(title: str, source: Path, yardstick: str, floor: float) -> None:
        seconds = train_seconds(bench, source)
        rows.append([title, duration(seconds), yardstick, duration(floor), ratio(seconds, floor)])

    objects = (json.dumps({"text": text, "label": label}) + "\n" for text, label in reviews)
    add("JSON Lines", write(bench.work / "imdb.jsonl", "".join(objects)), "CSV", csv_seconds)
    lines = (f"__label__{label} {' '.join(text.split())}\n" for text, label in reviews)
    add("fastText's lines", write(bench.work / "imdb.txt", "".join(lines)), "CSV", csv_seconds)

    for suffix, (pack, unpack) in PACKERS.items():
        execute("sh", "-c", pack, "sh", plain)
        packed = Path(f"{plain}.{suffix}")
        floor = max(csv_seconds, shell_seconds(unpack, packed))
        add(f"CSV in .{suffix}", packed, f"the slower of CSV and `{unpack.split()[0]}`", floor)
        packed.unlink()

    folder = bench.work / "folder"
    for number, (text, label) in enumerate(reviews):
        write(folder / label / f"{number}.txt", text)
    cat_seconds = shell_seconds('find "$1" -type f -exec cat {} +', folder)
    add(f"a folder of {len(reviews):,} files", folder, "`cat` plus CSV", cat_seconds + csv_seconds)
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


def refusals(bench: Bench) -> Table:
    script = 'ulimit -v 1000000; exec "$1" train "$2" -o "$2.model" --quiet 2>&1'

    def cells(path: Path) -> list[str]:
        def refusal() -> str:
            return execute("sh", "-c", script, "sh", bench.command, path, status=1)

        first_sentence = refusal().split(": ", 2)[-1].strip().split(". ")[0].rstrip(".")
        return [first_sentence, duration(median_seconds(refusal))]

    rows = [[title, *cells(path)] for title, path in oversized_files(bench)]
    header = ["input", "message", "refused after"]
    return Table("Input past a limit", header, rows, "Under a memory cap of 1 GB.")


def run(bench: Bench) -> Iterator[Table]:
    yield formats(bench)
    yield refusals(bench)
