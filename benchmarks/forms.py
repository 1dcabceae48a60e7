"""Training from each form of labels and each layout of a table, beside the same rows as CSV."""

import csv
import io
import json
import os
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

from benchmarks.formats import write
from benchmarks.harness import Bench, Table, duration, race, ratio

Rows = Sequence[tuple[str, str]]
Form = tuple[str, dict[str, str], list[str]]
"""A title, the content of each file, and the options that they need."""


def as_csv(rows: Iterable[Iterable[Any]]) -> str:
    out = io.StringIO()
    csv.writer(out, lineterminator="\n").writerows(rows)
    return out.getvalue()


def as_lines(records: Iterable[Any]) -> str:
    return "".join(json.dumps(record) + "\n" for record in records)


def layouts(rows: Rows) -> Iterator[Form]:
    texts, labels = zip(*rows, strict=True)
    by_label = {name: [text for text, label in rows if label == name] for name in set(labels)}
    documents = {
        "JSON by columns, pandas' default": {
            "text": dict(enumerate(texts)),
            "label": dict(enumerate(labels)),
        },
        "JSON by index": {
            n: {"text": text, "label": label} for n, (text, label) in enumerate(rows)
        },
        "JSON of names and rows": {"columns": ["text", "label"], "data": rows},
        "JSON of texts by label": by_label,
    }
    for title, document in documents.items():
        yield title, {"a.json": json.dumps(document)}, []
    tasks = [
        {"data": {"text": text}, "annotations": [{"result": [{"value": {"choices": [label]}}]}]}
        for text, label in rows
    ]
    names = ["--text-column=data.text", "--label-column=annotations.0.result.0.value.choices"]
    yield "nested names", {"a.json": json.dumps(tasks)}, names
    answered = as_csv([("text", "label", "answer"), *((*row, "accept") for row in rows)])
    yield "`--where`", {"a.csv": answered}, ["--where=answer=accept"]
    files = {
        f"{name}.txt": "".join(" ".join(text.split()) + "\n" for text in each)
        for name, each in by_label.items()
    }
    yield "a file for each class", files, ["--label-from-file-name"]


def label_forms(rows: Rows) -> Iterator[Form]:
    tagged = [(text, labels.split("|")) for text, labels in rows]
    names = sorted({label for _, labels in tagged for label in labels})
    marked = [(text, [int(name in labels) for name in names]) for text, labels in tagged]
    yield "lists in a cell", {"a.csv": as_csv([("text", "labels"), *tagged])}, []
    columns = as_csv([("text", *names), *((text, *bits) for text, bits in marked)])
    yield "a column for each label", {"a.csv": columns}, [f"--label-columns={','.join(names)}"]
    records: dict[str, Sequence[tuple[str, Any]]] = {
        "lists in JSON": tagged,
        "vectors in JSON": marked,
        "dictionaries in JSON": [
            (text, dict(zip(names, bits, strict=True))) for text, bits in marked
        ],
    }
    for title, pairs in records.items():
        yield title, {"a.jsonl": as_lines({"text": text, "label": x} for text, x in pairs)}, []


def compare(bench: Bench, title: str, plain: Path, forms: Iterable[Form], *options: str) -> Table:
    rows = []
    for name, files, own in forms:
        paths = [write(bench.work / "form" / file, content) for file, content in files.items()]
        size = sum(path.stat().st_size for path in paths) / plain.stat().st_size
        cells = [name, f"{size:.1f}x"]
        os.sync()
        for kind in ("auto", "multinomial"):
            common = ["--kind", kind, "-o", bench.work / "form.model"]
            ours, theirs = race(
                {
                    "ours": bench.timer("train", *paths, *own, *common),
                    "CSV": bench.timer("train", plain, *options, *common),
                }
            ).values()
            cells += [duration(ours), ratio(ours, theirs)]
        rows.append(cells)
    header = [
        "input",
        "of CSV's size",
        "default kind",
        "of CSV's time",
        "`multinomial`",
        "of CSV's time",
    ]
    return Table(title, header, rows)


def run(bench: Bench) -> Iterator[Table]:
    plain, rows = bench.path("imdb", "train"), bench.rows("imdb", "train")
    yield compare(bench, "IMDB in each layout", plain, layouts(rows))
    name = "multilabel_goemotions"
    plain, rows = bench.path(name, "train"), bench.rows(name, "train")
    yield compare(
        bench, "GoEmotions' 28 labels in each form", plain, label_forms(rows), "--multi-label"
    )
