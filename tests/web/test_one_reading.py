"""One table gives one model and the same answers, whichever way it comes."""

import random

import pandas as pd
import polars as pl
import pytest

from bayesift import TextClassifier

WORDS = ["red", "blue", "très", "天气", "so,", '"no"', "it's", "two\nlines", "7", "NaN", "a;b"]
# The values that a column of labels or categories may have.
KINDS = [
    [True, False],
    [0, 1, 2],
    [1.0, 2.0, -3.0],
    [0.5, 1.0, 1e-05],
    [1e16, 20.0],
    ["007", "7", "1.10"],
    ["Red", "red blue", "é"],
]
COLUMNS = {"text_column": "text", "numeric_columns": "size", "category_columns": "kind"}
OPTIONS = [f"--{name.replace('_', '-')}={value}" for name, value in COLUMNS.items()]


def table_of(seed):
    pick = random.Random(seed)
    labels, kinds = KINDS[seed % len(KINDS)], KINDS[(3 * seed + 1) % len(KINDS)]
    rows = [
        {
            "text": " ".join(pick.choices(WORDS, k=pick.randint(1, 6))),
            "size": pick.choice([None, pick.randint(-9, 99), pick.randint(1, 999) / 4]),
            "kind": pick.choice([None, *kinds]),
            "label": labels[row % len(labels)],
        }
        for row in range(30)
    ]
    return rows, pd.DataFrame(rows)


def as_typed(row):
    """As a person would write its values in a form."""
    size, kind = row["size"], row["kind"]
    return {
        "TEXT": row["text"],
        "size": "n/a" if size is None else f"{size:.2f}".replace(".", ","),
        "kind": "" if kind is None else f" {str(kind).upper() if kind is True else kind} ",
    }


@pytest.mark.parametrize("seed", range(2 * len(KINDS)))
def test_one_table_is_read_one_way(cli, serve, tmp_path, seed):
    rows, frame = table_of(seed)
    files = {
        "a.csv": frame.to_csv(index=False),
        "b.csv": pd.DataFrame(list(map(as_typed, rows))).assign(label=frame.label).to_csv(sep=";"),
        "c.csv": pl.DataFrame(rows).write_csv(),
        "a.jsonl": frame.to_json(orient="records", lines=True),
        "a.json": frame.to_json(),
    }
    for name, content in files.items():
        (tmp_path / name).write_text(content, encoding="utf-8")
    path = tmp_path / "model.bsm"

    def answers(*source, **options):
        found = cli.predict(path, *source, **options)
        return [(row["prediction"], round(row["confidence"], 3)) for row in found]

    cli("train", tmp_path / "a.csv", *OPTIONS, "--kind=multinomial", "-o", path)
    expected = answers(tmp_path / "a.csv")
    accuracy = cli.json("evaluate", "-m", path, tmp_path / "a.csv")["accuracy"]
    assert accuracy > 0.3

    server = serve(path)
    for objects in (rows, list(map(as_typed, rows))):
        found = server.json("/v1/predict", {"rows": objects})["predictions"]
        assert [(row["prediction"], round(row["confidence"], 3)) for row in found] == expected

    for name, content in files.items():
        assert answers(tmp_path / name) == answers(stdin=content) == expected, name
        cli("train", "-", *OPTIONS, "--kind=multinomial", "-o", path, stdin=content)
        assert answers(tmp_path / "a.csv") == expected, name

    for table in (rows, frame, pl.DataFrame(rows), list(map(as_typed, rows))):
        loaded = TextClassifier.load(path)
        assert loaded.predict(table).tolist() == [label for label, _ in expected]
        assert loaded.score(table, frame.label) == pytest.approx(accuracy, abs=1e-4)
        model = TextClassifier("multinomial", **COLUMNS).fit(table, frame.label)
        assert model.score(tmp_path / "a.csv") == pytest.approx(accuracy, abs=1e-4)
        model.save(tmp_path / "python.bsm")
        found = cli.predict(tmp_path / "python.bsm", tmp_path / "a.jsonl")
        assert [(row["prediction"], round(row["confidence"], 3)) for row in found] == expected
