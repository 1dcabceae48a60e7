"""explain, inspect, tokenize and audit."""

import csv
import json
import math
import random

import pytest
from pytest import approx

COLOURS = [("a", "red red blue"), ("b", "blue blue red, green")]


@pytest.mark.parametrize("kind", ["auto", "multinomial", "complement", "bernoulli", "nbsvm"])
def test_the_parts_add_up_to_the_log_odds(cli, trained, review_rows, kind):
    model = trained(review_rows, kind=kind)
    text = "Café <b>GREAT</b> value, but not waterproofish"
    why = cli.json("explain", "-m", model, "-t", text)
    [row] = cli.predict(model, "-t", text, "--top", 2)
    best, second = row["top"]
    assert (why["prediction"], why["against"]) == (best["label"], second["label"])
    assert why["bias"] + sum(one["weight"] for one in why["evidence"]) == approx(
        math.log(best["probability"] / second["probability"]), abs=1e-3
    )
    [great] = (one for one in why["evidence"] if one["feature"] == "great")
    assert text.encode()[great["begin"] : great["end"]] == b"GREAT"


def test_explain_lists_weights_worked_by_hand(cli, trained):
    model = trained([("a", "red red blue"), ("b", "blue blue red")])
    lines = cli("explain", "-m", model, "-t", "red red blue").stdout.splitlines()
    assert lines[2].startswith("a, 60.0% sure")
    step = math.log(3 / 2)
    assert lines[3].split()[:3] == [f"{2 * step:+.3f}", "red", "×2"]
    assert lines[4].split()[:2] == [f"{-step:+.3f}", "blue"]


def test_explain_one_row_of_a_file(cli, review_model, reviews, review_rows):
    of_row = cli.json("explain", "-m", review_model, reviews, "--row", 7)
    assert of_row == cli.json("explain", "-m", review_model, "-t", review_rows[6][1])
    assert "300 rows" in cli.error("explain", "-m", review_model, reviews, "--row", 301, status=2)


def test_inspect_shows_options_and_telling_features(cli, trained, review_rows):
    model = trained(review_rows, "--alpha", 0.5, "--presence")
    assert "--alpha 0.5 --presence" in cli("inspect", "-m", model).stdout
    shown = cli.json("inspect", "-m", model, "--top", 15)
    assert (shown["options"]["alpha"], shown["options"]["presence"]) == (0.5, True)
    negative, positive = ([one["feature"] for one in of["top"]] for of in shown["classes"])
    assert len(negative) == len(positive) == 15
    assert "useless" in negative
    assert "great" in positive


def test_counts_are_a_table_with_the_commonest_first(cli, trained):
    counts = cli("inspect", "-m", trained(COLOURS), "--counts").stdout
    assert counts == 'feature,a,b\nblue,1,2\nred,2,1\n",",0,1\ngreen,0,1\n'


def test_tokenize(cli):
    assert (
        cli("tokenize", "-t", "Didn't <b>love</b> it!", "Two").stdout == "didn't love it !\ntwo\n"
    )
    assert cli.json("tokenize", "-t", "Running cats", "--stem", "english") == {
        "tokens": ["run", "cat"]
    }


def test_audit_finds_a_wrong_label_and_a_conflict(cli, table, review_rows):
    wrong = ("negative", "Great value, excellent quality, easy to use. Love it, very happy.")
    data = table([*review_rows, wrong, ("positive", "So-so."), ("negative", "So-so.")])
    found = cli.json("audit", data, "--top", 3)
    assert len(found["suspects"]) == 3
    first = found["suspects"][0]
    assert (first["row"], first["label"], first["suggested"]) == (301, "negative", "positive")
    assert [conflict["rows"] for conflict in found["conflicts"]] == [[302, 303]]
    shown = cli("audit", data).stdout
    assert "Great value" in shown
    assert "302 (positive), 303 (negative)" in shown


@pytest.mark.parametrize(("name", "least"), [("subj", 95), ("ag_news_subset", 80)])
def test_audit_finds_flipped_labels(cli, data_set, table, name, least):
    with data_set(name, "train").open(newline="") as file:
        rows = [[row["label"], row["text"]] for row in csv.DictReader(file)]
    draw = random.Random(0)
    labels = sorted({label for label, _ in rows})
    flipped = draw.sample(range(len(rows)), len(rows) // 20)
    for index in flipped:
        rows[index][0] = draw.choice([label for label in labels if label != rows[index][0]])
    suspects = cli.json("audit", table(rows), "--top", 100)["suspects"]
    assert sum(suspect["row"] - 1 in flipped for suspect in suspects) >= least


def test_many_texts_are_tokenized_in_order(cli, table):
    data = table([(f'Row {n} "ß"\\',) for n in range(50_000)], ["text"])
    expected = [["row", str(n), '"', "ss", '"', "\\"] for n in range(50_000)]
    plain, as_json = (cli("tokenize", data, "--threads", 3, *more) for more in ([], ["--json"]))
    assert [line.split() for line in plain.stdout.splitlines()] == expected
    assert [json.loads(line)["tokens"] for line in as_json.stdout.splitlines()] == expected
