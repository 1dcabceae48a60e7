"""Shares, trends, thresholds and frames, beside what the command gives."""

import numpy as np
import pandas as pd
import pytest
from pytest import approx

from bayesift import DataError, TextClassifier, UsageError


@pytest.fixture(scope="module")
def frame(reviews):
    rows = pd.read_csv(reviews)
    days = pd.date_range("2024-01-01 09:30", periods=len(rows), freq="D")
    return rows.assign(day=days, n=np.arange(len(rows)) % 3 + 1)


@pytest.fixture(scope="module")
def model(frame):
    return TextClassifier().fit(frame["review"][::2], frame["sentiment"][::2])


def test_a_report_is_the_commands_however_the_columns_are_given(cli, model, frame, tmp_path):
    path = tmp_path / "rows.csv"
    frame.to_csv(path, index=False)
    model.save(tmp_path / "model")
    options = ["--by", "product,day", "--every", "month", "--weight-column", "n"]
    summary = cli.json("predict", "-m", tmp_path / "model", path, *options)
    expected = [
        [*group["values"], one["label"], one["estimate"], one["high"], one["rows"]]
        for group in summary["groups"]
        for one in group["classes"]
    ]
    for X, by, weights in [
        (path, ["product", "day"], "n"),
        (frame, ("product", "day"), "n"),
        (frame["review"], frame[["product", "day"]], frame["n"]),
        (iter(frame["review"]), [frame["product"], frame["day"]], list(frame["n"])),
    ]:
        report = model.report(X, by=by, every="month", sample_weight=weights)
        table = report.to_frame()[["product", "day", "label", "estimate", "high", "rows"]]
        assert table.to_numpy().tolist() == expected
        assert report.shares[summary["classes"][0]["label"]].low == summary["classes"][0]["low"]


def test_two_strings_are_the_groups_of_two_texts(model):
    assert list(model.report(["good", "bad"], by=["y", "x"]).groups) == ["x", "y"]
    with pytest.raises(DataError, match="3 rows but 4 values in by"):
        model.report(["good"] * 3, by=list("abcd"))


def test_predict_gives_a_class_even_to_a_blank_text(model):
    texts = ["", "ёжик", "Excellent, I love it"]
    likeliest = model.classes_[model.predict_proba(texts).argmax(axis=1)].tolist()
    assert model.predict(texts).tolist() == likeliest
    assert model.score(texts, likeliest) == 1
    assert model.predict(texts, min_confidence=0).tolist() == [None, None, "positive"]
    report = model.report(texts)
    assert (report.rows, report.blank, report.unsure) == (3, 1, 1)


def test_a_threshold_for_a_label_of_any_type(frame):
    X, y = frame["review"], frame["sentiment"] == "negative"
    model = TextClassifier().fit(X[::2], y[::2])
    scores = model.evaluate(X[1::2], y[1::2], for_label=True, target_recall=0.97)
    given = model.predict(X[1::2], threshold={True: scores.target.threshold})
    assert given.dtype == bool
    assert given[y[1::2]].mean() == approx(scores.target.recall)
    assert scores.target.recall >= 0.97
    assert scores.baseline == approx(max(y[1::2].mean(), 1 - y[1::2].mean()))
    with pytest.raises(UsageError, match="labels are"):
        model.predict(X, threshold={"spam": 0.5})


def test_evaluations_and_audits_as_frames(model, frame):
    X, y = frame["review"], frame["sentiment"]
    table = model.evaluate(X, y).to_frame().set_index("label")
    assert table["support"].to_dict() == y.value_counts().to_dict()
    assert table["recall"].to_dict() == approx((model.predict(X) == y).groupby(y).mean().to_dict())
    audit = model.audit(X, y)
    assert audit.to_frame()["text"].tolist() == [X[suspect.row] for suspect in audit.suspects] != []
