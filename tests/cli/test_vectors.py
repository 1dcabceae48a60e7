"""A column of vectors, through every verb."""

import csv
import json
import random

import numpy as np
import pytest
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis

SIZE = 12
LABELS = ["a", "b", "c"]


def make_rows(count, seed):
    """The words say nothing. The vectors tell the label to a model that learns their covariance."""
    draw, noise = random.Random(seed), np.random.default_rng(seed)
    rows = []
    for _ in range(count):
        label = draw.randrange(3)
        vector = noise.normal(size=SIZE) + 2 * noise.normal() + 2.5 * np.eye(SIZE)[label]
        text = " ".join(f"w{draw.randrange(300)}" for _ in range(6))
        rows.append({"text": text, "embedding": vector.round(4).tolist(), "label": LABELS[label]})
    return rows


TRAIN, TEST = make_rows(300, 1), make_rows(400, 2)


def write(path, rows):
    with path.open("w", newline="", encoding="utf-8") as file:
        if path.suffix == ".csv":
            csv.writer(file).writerows([list(rows[0]), *(row.values() for row in rows)])
        elif path.suffix == ".json":
            json.dump(rows, file)
        else:
            file.writelines(json.dumps(row) + "\n" for row in rows)
    return path


def without(rows, name):
    return [{key: value for key, value in row.items() if key != name} for row in rows]


@pytest.fixture
def fit(cli, tmp_path):
    def run(rows, *options, name="rows.csv"):
        data, model = write(tmp_path / name, rows), tmp_path / f"{name}.bsm"
        cli("train", data, "--vector-column", "embedding", "-o", model, *options)
        return model

    return run


@pytest.fixture
def model(fit):
    return fit(TRAIN)


@pytest.fixture
def held_out(tmp_path):
    return write(tmp_path / "test.csv", TEST)


@pytest.mark.parametrize("kind", ["auto", "nbsvm"])
@pytest.mark.parametrize("dropped", [None, "text"])
def test_it_is_as_accurate_as_scikit_learn_and_knows_it(cli, fit, held_out, kind, dropped):
    (X, y), (X_test, y_test) = (
        ([row["embedding"] for row in rows], [row["label"] for row in rows])
        for rows in (TRAIN, TEST)
    )
    theirs = LinearDiscriminantAnalysis().fit(X, y).score(X_test, y_test)
    model = fit(without(TRAIN, dropped), "--kind", kind)
    ours = cli.json("evaluate", "-m", model, held_out)
    # Theirs is spared the words, in which the mix finds some use by chance.
    assert ours["accuracy"] > theirs - (0.02 if dropped else 0.05) > 0.8
    assert ours["calibration_error"] < 0.06
    described = cli.json("inspect", "-m", model)
    assert described["estimate"]["accuracy"] == pytest.approx(ours["accuracy"], abs=0.05)
    assert described["columns"]["vector"] == {"name": "embedding", "size": SIZE, "encoder": ""}


def test_copies_and_random_labels_do_not_flatter_the_estimate(cli, fit):
    draw, noise = random.Random(0), np.random.default_rng(0)
    rows = [
        {**row, "embedding": noise.normal(size=200).tolist(), "label": draw.choice("xy")}
        for row in TRAIN[:150]
    ]
    copies = [{**row, "embedding": [x + 0.01 for x in row["embedding"]]} for row in rows]
    assert cli.json("inspect", "-m", fit(rows + copies))["estimate"]["accuracy"] < 0.62


def test_the_same_rows_give_the_same_bytes(cli, fit, tmp_path):
    rows = [*TRAIN, {**TRAIN[0], "embedding": TRAIN[1]["embedding"]}]
    whole = fit(rows).read_bytes()
    assert fit(rows[::-1], "--threads", 1, name="back.jsonl").read_bytes() == whole
    assert fit(rows, name="rows.json").read_bytes() == whole
    doubled = [{**row, "embedding": [2 * x for x in row["embedding"]]} for row in rows]
    assert fit(doubled, name="doubled.csv").read_bytes() == whole

    first, second = fit(rows[:200], name="first.csv"), fit(rows[200:], name="second.csv")
    out = tmp_path / "out.bsm"
    cli("merge", second, first, "-o", out)
    assert out.read_bytes() == whole
    cli("update", "-m", first, tmp_path / "second.csv", "-o", out)
    assert out.read_bytes() == whole
    cli("forget", "-m", out, tmp_path / "second.csv")
    assert out.read_bytes() == first.read_bytes()


def test_a_text_is_known_again_though_its_vector_was_rounded_otherwise(cli, fit, model, tmp_path):
    row = {**TRAIN[0], "embedding": [round(x, 1) for x in TRAIN[0]["embedding"]]}
    out = tmp_path / "out.bsm"
    cli("forget", "-m", model, write(tmp_path / "old.csv", [row]), "-o", out)
    assert out.read_bytes() == fit(TRAIN[1:], name="rest.csv").read_bytes()

    other = next(label for label in LABELS if label != row["label"])
    cli("correct", "-m", model, write(tmp_path / "fix.csv", [{**row, "label": other}]))
    assert cli.predict(model, write(tmp_path / "ask.csv", TRAIN[:1]))[0]["prediction"] == other


def test_the_vector_is_one_piece_of_evidence_that_adds_up(cli, model, tmp_path):
    one = write(tmp_path / "one.jsonl", TEST[:1])
    found = cli.json("explain", "-m", model, one)
    assert found["evidence"][0]["feature"] == "(vector)"
    first, second = (each["probability"] for each in cli.predict(model, one, "--top", 2)[0]["top"])
    total = found["bias"] + sum(each["weight"] for each in found["evidence"])
    assert total == pytest.approx(np.log(first / second), abs=0.02)


def test_an_audit_finds_the_label_that_the_vector_contradicts(cli, tmp_path):
    wrong = {"text": "w1 w2", "embedding": np.eye(SIZE)[0].tolist(), "label": "b"}
    data = write(tmp_path / "rows.csv", [*TRAIN, wrong])
    suspect = cli.json("audit", data, "--vector-column", "embedding")["suspects"][0]
    assert (suspect["text"], suspect["suggested"]) == ("w1 w2", "a")


def test_folds_reports_and_compact_models_have_the_vectors(cli, model, held_out, tmp_path):
    folds = cli.json("evaluate", held_out, "--vector-column", "embedding", "--folds", 3)
    assert folds["accuracy"] > 0.8
    cli("predict", "-m", model, held_out, "--report", tmp_path / "report.html")
    assert "(vector)" in (tmp_path / "report.html").read_text()
    cli("compact", "-m", model, "-o", tmp_path / "small.bsm")
    full, small = (cli.predict(each, held_out) for each in (model, tmp_path / "small.bsm"))
    assert (
        np.mean([a["prediction"] == b["prediction"] for a, b in zip(full, small, strict=True)])
        > 0.98
    )


def test_several_labels_a_row(cli, fit, tmp_path):
    def relabel(rows):
        return [
            {**row, "label": [name for name, i in (("p", 4), ("q", 6)) if x[i] > x[i + 1]]}
            for row in rows
            for x in [row["embedding"]]
        ]

    model = fit(relabel(TRAIN), name="rows.jsonl")
    scores = cli.json("evaluate", "-m", model, write(tmp_path / "test.jsonl", relabel(TEST)))
    assert scores["micro_f1"] > 0.88


def test_zeros_say_nothing_and_a_row_of_nothing_is_blank(cli, model, tmp_path):
    rows = [{"text": "w1", "embedding": [0] * SIZE}, {"text": "", "embedding": None}]
    data = write(tmp_path / "ask.jsonl", rows)
    plain, blank = cli.predict(model, data)
    assert plain["confidence"] < 0.5
    assert blank["prediction"] is None


@pytest.mark.parametrize(
    ("cell", "complaint"),
    [
        ("", "is missing"),
        ("[1, 2]", "has 2 numbers, not 12"),
        ("[0.1 0.2 ... 0.3]", "cut short"),
        ("soon", "not a list of finite numbers"),
    ],
)
def test_a_bad_vector_is_named_by_its_line(cli, fit, model, tmp_path, cell, complaint):
    rows = [{**TEST[0], "embedding": cell}, *TRAIN]
    data = write(tmp_path / "bad.csv", rows)
    message = cli.error("train", data, "--vector-column", "embedding", "-o", tmp_path / "no.bsm")
    assert "bad.csv, line 2" in message
    assert complaint in message
    assert fit(rows, "--skip-bad-rows", name="bad.csv").read_bytes() == model.read_bytes()


def test_it_says_what_is_missing(cli, fit, model, held_out, tmp_path):
    need = 'needs each row\'s vector of 12 numbers, in "embedding"'
    bare = write(tmp_path / "bare.csv", without(TEST, "embedding"))
    for verb in ("predict", "evaluate", "update"):
        assert need in cli.error(verb, "-m", model, bare)
    assert need in cli.error("predict", "-m", model, "-t", "w1", status=2)
    assert need in cli.error("correct", "-m", model, "-t", "w1", "--label", "a", status=2)

    train = ["train", held_out, "-o", tmp_path / "no.bsm", "--vector-column"]
    assert "cannot learn from vectors" in cli.error(
        *train, "embedding", "--kind", "complement", status=2
    )
    assert "test.csv: the first rows have no vector" in cli.error(*train, "text")
    short = fit([{**row, "embedding": row["embedding"][:5]} for row in TRAIN], name="short.csv")
    assert "differ in --vector-column" in cli.error(
        "merge", model, short, "-o", tmp_path / "no.bsm"
    )
