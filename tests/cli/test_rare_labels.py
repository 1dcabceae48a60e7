"""Baselines, warnings of labels that are rarely found, and thresholds."""

import random

import pytest
from pytest import approx
from sklearn.metrics import precision_recall_curve, precision_score, recall_score

COLOURS = [("a", "red red blue"), ("b", "blue blue red")]


def complaints(seed, rows):
    """One row in 25 is a complaint, and its words only hint at that."""
    chance = random.Random(seed)
    labels = ["complaint" if row % 25 == 0 else "other" for row in range(rows)]

    def word(label):
        return f"w{chance.randrange(30 if label == 'complaint' and chance.random() < 0.3 else 150)}"

    return [(label, " ".join(word(label) for _ in range(8))) for label in labels]


@pytest.fixture
def rare(trained, table):
    """A model, the path of rows to test, and whether each of those is a complaint."""
    rows = complaints(2, 2500)
    model = trained(complaints(1, 5000), kind="auto")
    return model, table(rows), [label == "complaint" for label, _ in rows]


def test_the_baseline_stands_beside_the_accuracy_with_warnings(cli, rare):
    model, path, _ = rare
    done = cli("evaluate", "-m", model, path, "--target-precision", 0.9)
    assert "baseline 96.00%" in done.stdout
    assert "--min-confidence 0:" not in done.stdout
    assert "no better than" in done.stderr
    assert 'rarely found: "complaint"' in done.stderr
    assert cli.json("evaluate", "-m", model, path)["baseline"] == 0.96


def test_training_gives_the_baseline_and_the_warnings_too(cli, table):
    arguments = ["train", table(complaints(1, 5000)), "-o", "m"]
    done = cli(*arguments)
    assert "baseline 96.0%" in done.stdout
    assert "no better than" in done.stderr
    assert 'rarely found: "complaint"' in done.stderr
    assert cli.json(*arguments)["estimate"]["baseline"] == approx(0.96)


def test_a_good_model_draws_no_warning(cli, reviews):
    assert "warning" not in cli("train", reviews, "-o", "m").stderr
    assert cli.json("evaluate", reviews, "--folds", 5)["warnings"] == []


@pytest.mark.parametrize("target", [["--target-recall", 0.8], ["--target-precision", 0.15], []])
def test_the_threshold_is_scikit_learns_best_and_predict_keeps_its_promise(cli, rare, target):
    model, path, truths = rare
    found = cli.json("evaluate", "-m", model, path, "--for-label", "Complaint", *target)["target"]
    tops = (row["top"] for row in cli.predict(model, path, "--top", 2))
    scores = [one["probability"] for top in tops for one in top if one["label"] == "complaint"]
    precision, recall, _ = precision_recall_curve(truths, scores)
    if not target:
        f1 = 2 / (1 / found["precision"] + 1 / found["recall"])
        assert f1 == approx((2 * precision * recall / (precision + recall + 1e-12)).max())
    elif target[0] == "--target-recall":
        assert found["precision"] == approx(precision[recall >= 0.8].max())
    else:
        assert found["recall"] == approx(recall[precision >= 0.15].max())

    option = ["--threshold", f"{found['label']}={found['threshold']}"]
    given = [row["prediction"] == "complaint" for row in cli.predict(model, path, *option)]
    promised = approx((found["precision"], found["recall"]))
    assert (precision_score(truths, given), recall_score(truths, given)) == promised
    tested = cli.json("evaluate", "-m", model, path, *option)["classes"][0]
    assert (tested["precision"], tested["recall"]) == promised


def test_a_target_out_of_reach(cli, trained, table):
    rows = table([("b", "red red"), ("a", "red"), ("b", "blue")])
    arguments = ["evaluate", "-m", trained(COLOURS), rows, "--for-label", "a"]
    assert cli.json(*arguments, "--target-precision", 0.9)["target"] is None
    assert "No threshold reaches" in cli(*arguments, "--target-precision", 0.9).stdout


def test_a_threshold_gives_and_withholds_a_label(cli, trained):
    model, texts = trained(COLOURS), ["-t", "red", "red red red", "blue"]
    low = cli.predict(model, *texts, "--threshold", "b=30%", "--top", 2, "--reasons", 1)
    assert [row["prediction"] for row in low] == ["b", "a", "b"]
    assert (low[0]["confidence"], low[0]["top"][0]["label"], low[0]["reasons"]) == (
        approx(0.4),
        "a",
        [],
    )
    for option, expected in [("a=0.7", ["b", "a", "b"]), ("a=0.7,b=0.5", [None, "a", "b"])]:
        assert [
            row["prediction"] for row in cli.predict(model, *texts, "--threshold", option)
        ] == expected


def test_thresholds_of_a_multi_label_model(cli, trained):
    model = trained([("a|b", "red"), ("a", "red"), ("a", "red"), ("c", "blue")], "--multi-label")
    (row,) = cli.predict(
        model, "-t", "red", "--threshold", "a=1", "--threshold", "c=0.01", "--min-confidence", 0.5
    )
    assert row["prediction"] == ["c"]


@pytest.mark.parametrize(
    ("line", "status", "advice"),
    [
        ("predict --threshold c=0.5", 2, '"a", "b"'),
        ("predict --threshold 0.5", 2, "spam=0.9"),
        ("predict --threshold a=2", 2, "0 to 1"),
        ("predict --threshold a=0.1,A=0.2", 2, "twice"),
        ("evaluate --target-recall 0.9", 2, "--for-label"),
        ("evaluate --for-label a --target-recall 0.9 --target-precision 0.9", 2, "not both"),
        ("evaluate --for-label c", 2, '"a", "b"'),
    ],
)
def test_bad_thresholds_and_targets(cli, trained, table, line, status, advice):
    assert advice in cli.error(*line.split(), "-m", trained(COLOURS), table(COLOURS), status=status)
