"""Models saved by each release, through tests/fixtures/make, still open and answer as they did."""

import json
from pathlib import Path

import pytest

FIXTURES = Path(__file__).parent.parent / "fixtures"
MODELS = sorted(str(path.relative_to(FIXTURES)) for path in FIXTURES.glob("*/*.bsm"))


def test_this_release_has_fixtures(cli):
    assert f"{cli('--version').stdout.split()[1]}/auto.bsm" in MODELS


@pytest.mark.parametrize("name", MODELS)
def test_a_saved_model_answers_as_it_did(cli, name):
    model = FIXTURES / name
    cli("inspect", "-m", model)
    before = [json.loads(line) for line in model.with_suffix(".jsonl").read_text().splitlines()]
    now = cli.predict(model, model.with_name("asked.csv"))
    assert [row["prediction"] for row in now] == [row["prediction"] for row in before]
    for row, old in zip(now, before, strict=True):
        assert row["confidence"] == pytest.approx(old["confidence"], abs=1e-4)


@pytest.mark.parametrize("name", ["nbsvm", "columns", "vectors", "unlabelled", "corrected"])
def test_a_model_of_format_2_still_has_all_its_rows(cli, name):
    old = FIXTURES / f"0.2.0/{name}.bsm"
    described = cli.json("inspect", "-m", old)
    updated = cli.json("update", "-m", old, old.with_name("asked.csv"), "-o", "new")
    assert updated["kept_rows"] == described["kept_rows"] + 20
    for key in ["unlabelled_rows", "corrections"]:
        assert updated[key] == described[key]


@pytest.mark.parametrize("name", ["auto", "multinomial"])
def test_a_model_of_format_1_can_still_be_changed(cli, table, name):
    old = FIXTURES / f"0.1.0/{name}.bsm"
    described = cli.json("inspect", "-m", old)
    label = described["classes"][0]["label"]
    header = (described["columns"]["label"], *described["columns"]["text"])
    rows = table([(label, "a xylophone that sings"), (label, "a second xylophone")], header)

    def answers(model):
        return [row["confidence"] for row in cli.predict(model, old.with_name("asked.csv"))]

    updated = cli.json("update", "-m", old, rows, "-o", "new")
    assert (updated["rows"], updated["estimate"]) == (described["rows"] + 2, described["estimate"])
    assert cli.predict("new", "-t", "xylophone")[0]["prediction"] == label
    assert cli.json("merge", "new", old, "-o", "both")["rows"] == 2 * described["rows"] + 2
    cli("forget", "-m", "new", rows)
    assert answers("new") == pytest.approx(answers(old), abs=1e-4)
    assert b"xylophone" not in Path("new").read_bytes()
    cli("compact", "-m", old, "-o", "small", "--keep-rare")
    assert cli.predict("small", "-t", "Excellent, I love it")[0]["prediction"] == "positive"


def test_a_model_of_format_1_can_be_corrected_and_tuned(cli, reviews):
    old = FIXTURES / "0.1.0/auto.bsm"
    done = cli("correct", "-m", old, "-t", "I love it", "--label", "negative", "-o", "new")
    assert "keeps only some of its rows" in done.stderr
    assert cli.predict("new", "-t", "I love it")[0]["prediction"] == "negative"
    tuned = cli.json("merge", old, old, "--tune", reviews, "-o", "tuned")
    assert tuned["estimate"] != cli.json("merge", old, old, "-o", "plain")["estimate"]
    assert "Train it again" in cli.error("update", "-m", old.with_stem("nbsvm"), reviews, "-o", "m")
