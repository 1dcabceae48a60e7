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
