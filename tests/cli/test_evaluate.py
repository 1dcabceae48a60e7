"""The figures of `evaluate`, against scikit-learn's and against the predictions themselves."""

import csv
import random

import numpy as np
import pytest
from pytest import approx
from sklearn import metrics
from sklearn.preprocessing import MultiLabelBinarizer


def noisy_rows(count, seed, classes=8):
    """Classes of unequal size whose words overlap, so that a fair share of rows is mistaken."""
    draw = random.Random(seed)
    picks = draw.choices(range(classes), range(1, classes + 1), k=count)
    return [
        (f"c{pick}", " ".join(f"w{int(draw.gauss(4 * pick, 9))}" for _ in range(6)))
        for pick in picks
    ]


def probabilities(rows, labels):
    by_label = [{one["label"]: one["probability"] for one in row["top"]} for row in rows]
    return np.array([[row[label] for label in labels] for row in by_label])


def assert_scores_agree(result, truth, guesses):
    expected = metrics.precision_recall_fscore_support(truth, guesses, zero_division=0)
    for key, values in zip(["precision", "recall", "f1", "support"], expected, strict=True):
        assert [one[key] for one in result["classes"]] == approx(list(values))
    for average, scores in result["averages"].items():
        expected = metrics.precision_recall_fscore_support(
            truth, guesses, average=average, zero_division=0
        )
        assert list(scores.values()) == approx(expected[:3])
    assert result["accuracy"] == approx(metrics.accuracy_score(truth, guesses))
    assert result["macro_f1"] == result["averages"]["macro"]["f1"]
    assert result["micro_f1"] == result["averages"]["micro"]["f1"]


@pytest.fixture
def model(trained):
    return trained(noisy_rows(600, seed=1))


@pytest.fixture
def tested(table):
    return table(noisy_rows(3000, seed=2))


def test_figures_match_scikit_learn(cli, model, tested):
    result = cli.json("evaluate", "-m", model, tested)
    rows = cli.predict(model, tested, "--top", 8)
    truth, guesses = (np.array([row[key] for row in rows]) for key in ("label", "prediction"))
    assert 0.3 < result["accuracy"] < 0.8
    assert_scores_agree(result, truth, guesses)
    assert result["confusion"] == metrics.confusion_matrix(truth, guesses).tolist()
    assert sum(cell["rows"] for cell in result["confused"]) == (truth != guesses).sum()

    chances = probabilities(rows, sorted(set(truth)))
    chances /= chances.sum(axis=1, keepdims=True)
    assert result["log_loss"] == approx(metrics.log_loss(truth, chances), abs=1e-4)
    gaps = (truth == guesses) - chances.max(axis=1)
    sums, _ = np.histogram(chances.max(axis=1), bins=15, range=(0, 1), weights=gaps)
    assert result["calibration_error"] == approx(np.abs(sums).sum() / len(rows), abs=1e-4)


def test_each_threshold_does_what_is_claimed_for_it(cli, model, tested):
    result = cli.json("evaluate", "-m", model, tested, "--target-precision", 0.7)
    assert len(result["curve"]) == 20
    for point in [*result["curve"][::4], result["target"]]:
        rows = cli.predict(model, tested, "--min-confidence", point["min_confidence"])
        kept = [row["prediction"] == row["label"] for row in rows if row["prediction"]]
        assert (point["rows"], point["accuracy"]) == (len(kept), approx(np.mean(kept)))

    rows = sorted(cli.predict(model, tested), key=lambda row: -row["confidence"])
    running = np.cumsum([row["prediction"] == row["label"] for row in rows]) / range(1, 3001)
    assert result["target"]["rows"] == np.flatnonzero(running >= 0.7)[-1] + 1


def test_a_target_out_of_reach(cli, trained, table):
    arguments = ["-m", trained([("a", "red"), ("b", "blue")]), table([("b", "red")])]
    assert cli.json("evaluate", *arguments, "--target-precision", 0.5)["target"] is None
    assert "No threshold" in cli("evaluate", *arguments, "--target-precision", 0.5).stdout


def test_labels_that_the_model_lacks_count_as_wrong(cli, trained, table):
    model = trained([("a", "red"), ("c", "blue")])
    tested = table([("A", "red"), ("b", "red"), ("B", "blue"), ("c", "blue")])
    assert '"B"; 2 rows counted as wrong' in cli("evaluate", "-m", model, tested).stderr
    result = cli.json("evaluate", "-m", model, tested)
    assert result["accuracy"] == 0.5
    assert result["confusion"] == [[1, 0, 0], [1, 0, 1], [0, 0, 1]]


def test_a_saved_model_keeps_its_options(cli, model, tested):
    assert "--alpha" in cli.error("evaluate", "-m", model, tested, "--alpha", 2, status=2)
    cli("evaluate", "-m", model, tested, "--kind", "multinomial")


def test_a_threshold_is_not_silently_ignored(cli, tested):
    assert "--target-precision" in cli.error("evaluate", tested, "--min-confidence", 0.9, status=2)


def test_the_split_is_stratified_seeded_and_blind_to_order(cli, table):
    rows = noisy_rows(2000, seed=3)
    result = cli.json("evaluate", table(sorted(rows)))
    assert result["rows"] == 500
    for one in result["classes"]:
        size = sum(label == one["label"] for label, _ in rows)
        assert one["support"] == approx(size / 4, abs=1)
    assert cli.json("evaluate", table(rows), "--threads", 7) == result
    assert cli.json("evaluate", table(rows), "--seed", 1) != result
    assert cli.json("evaluate", table(rows), "--test-size", 0.1)["rows"] == 200


def test_folds_test_each_row_once_and_never_on_itself(cli, table):
    draw = random.Random(4)
    data = table([(draw.choice("ab"), f"only{n} here{n}") for n in range(1000)])
    result = cli.json("evaluate", data, "--folds", 7)
    assert result["rows"] == 1000
    assert result["accuracy"] < 0.6


@pytest.mark.parametrize("split", [[], ["--folds", 4]])
def test_groups_stay_on_one_side(cli, table, split):
    rows = [("ab"[n % 2], f"word{n}", f"author{n}") for n in range(100) for _ in range(8)]
    arguments = ["evaluate", table(rows, ("label", "text", "author")), *split]
    assert "--group-column" in cli(*arguments).stderr
    leaky = cli.json(*arguments)
    assert leaky["accuracy"] > 0.95
    assert leaky["seen_in_training"] > 0.95 * leaky["rows"]
    grouped = cli.json(*arguments, "--group-column", "author")
    assert grouped["accuracy"] < 0.6
    assert grouped["seen_in_training"] == 0


def test_too_few_rows_to_divide(cli, table):
    assert "2 rows" in cli.error("evaluate", table([("a", "red"), ("b", "blue")]), "--folds", 3)


@pytest.mark.parametrize("choice", [[], ["--top", 2], ["--min-confidence", 0.8]])
def test_several_labels_a_row(cli, trained, table, choice):
    def pairs(seed):
        halves = zip(noisy_rows(800, seed), noisy_rows(800, seed + 1), strict=True)
        return [(f"{one[0]}|{other[0]}", f"{one[1]} {other[1]}") for one, other in halves]

    model, tested = trained(pairs(5), "--multi-label", kind="auto"), table(pairs(7))
    result = cli.json("evaluate", "-m", model, tested, *choice)
    rows = cli.predict(model, tested, *choice)
    binarizer = MultiLabelBinarizer()
    truth = binarizer.fit_transform([row["label"].split("|") for row in rows])
    assert_scores_agree(result, truth, binarizer.transform([row["prediction"] for row in rows]))

    chances = probabilities(cli.predict(model, tested, "--top", 8), binarizer.classes_)
    assert result["precision_at_1"] == approx(truth[range(800), chances.argmax(axis=1)].mean())
    assert result["log_loss"] == approx(metrics.log_loss(truth.ravel(), chances.ravel()), abs=1e-4)
    assert "Precision at 1" in cli("evaluate", "-m", model, tested, *choice).stdout


def test_the_table_shows_a_matrix_or_the_commonest_confusions(cli, table):
    few = cli("evaluate", table(noisy_rows(400, seed=9, classes=3))).stdout
    many = cli("evaluate", table(noisy_rows(900, seed=9, classes=30))).stdout
    assert "predictions across" in few
    assert "Mistaken for" in many
    assert max(map(len, many.splitlines())) <= 80


def test_the_textbook_scores_as_published_on_imdb(cli, data_set):
    options = ["--kind", "multinomial", "--tokens", "sklearn", "--keep-html"]
    cli("train", data_set("imdb", "train"), "-o", "m", *options)
    result = cli.json("evaluate", "-m", "m", data_set("imdb", "test"))
    assert (result["rows"], result["accuracy"]) == (25_000, approx(0.8136))


def test_the_free_estimate_is_near_that_of_folds(cli, data_set):
    path = data_set("mr", "train")
    estimate = cli.json("train", path, "-o", "m")["estimate"]["accuracy"]
    result = cli.json("evaluate", path, "--folds", 10)
    with path.open(newline="") as file:
        assert result["rows"] == len(list(csv.DictReader(file)))
    assert estimate == approx(result["accuracy"], abs=0.02)
