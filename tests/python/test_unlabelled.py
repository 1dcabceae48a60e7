"""`unlabelled=` takes what `X` takes, and gives the command's model."""

import pandas as pd
import pytest

from bayesift import TextClassifier


@pytest.fixture(scope="module")
def parts(reviews):
    frame = pd.read_csv(reviews)[["review", "sentiment"]]
    return frame[:60], frame[60:].drop(columns="sentiment")


def test_every_form_gives_the_answers_of_the_command(cli, parts, tmp_path):
    labelled, pool = parts
    labelled.to_csv(tmp_path / "labelled.csv", index=False)
    pool.to_csv(tmp_path / "pool.csv", index=False)
    arguments = "labelled.csv", "--unlabelled", "pool.csv", "-o", "m.bsm"
    estimate = cli.json("train", *arguments, cwd=tmp_path)["estimate"]
    texts = pool["review"].tolist()
    wanted = TextClassifier.load(tmp_path / "m.bsm").predict_proba(texts)
    for unlabelled in [texts, iter(texts), pool, tmp_path / "pool.csv"]:
        model = TextClassifier().fit(
            labelled["review"], labelled["sentiment"], unlabelled=unlabelled
        )
        assert (model.predict_proba(texts) == wanted).all()
        assert model.unlabelled_gain_ == estimate["accuracy"] - estimate["without_unlabelled"]


def test_they_can_be_added_later_and_forgotten(parts):
    labelled, pool = parts
    model = TextClassifier().fit(labelled, "sentiment")
    alone = model.predict_proba(pool)
    at_once = TextClassifier().fit(labelled, "sentiment", unlabelled=pool).predict_proba(pool)
    assert (at_once != alone).any()
    assert (model.add_unlabelled(pool).predict_proba(pool) == at_once).all()
    assert (model.forget_unlabelled(pool).predict_proba(pool) == alone).all()
    assert model.unlabelled_gain_ is None
