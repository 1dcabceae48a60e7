"""TextClassifier judges its training rows: wrong labels, ids, and the accuracy to expect."""

import pandas as pd
import pytest

from bayesift import DataError, TextClassifier, UsageError


@pytest.fixture
def spoiled(examples):
    """The examples with labels of 0 and 1, and a copy of the first row under the other label."""
    texts, labels = examples
    numbers = [int(label == "positive") for label in labels]
    return pd.DataFrame({"text": [*texts, texts[0]], "label": [*numbers, 1 - numbers[0]]})


def test_an_audit_is_that_of_the_command(cli, spoiled, tmp_path):
    spoiled.to_csv(tmp_path / "rows.csv", index=False)
    expected = cli.json("audit", tmp_path / "rows.csv")["suspects"]
    assert expected
    in_parts = (spoiled[start : start + 100] for start in range(0, len(spoiled), 100))
    for data, label_type in [
        ((spoiled.text, spoiled.label), int),
        ((in_parts,), int),
        ((tmp_path / "rows.csv",), str),
    ]:
        found = TextClassifier().audit(*data)
        assert found.conflicts == [[0, len(spoiled) - 1]]
        assert [(each.row, each.label, each.suggested, each.text) for each in found.suspects] == [
            (row["row"] - 1, label_type(row["label"]), label_type(row["suggested"]), row["text"])
            for row in expected
        ]
        confidences = [each.confidence for each in found.suspects]
        assert confidences == pytest.approx([row["confidence"] for row in expected])


def test_the_estimated_accuracy_is_that_of_the_command(cli, reviews, tmp_path):
    expected = cli.json("train", reviews, "-o", tmp_path / "model")["estimate"]["accuracy"]
    assert TextClassifier().fit(reviews).estimated_accuracy_ == expected
    assert TextClassifier("multinomial").fit(reviews).estimated_accuracy_ is None


def test_an_audit_may_find_nothing():
    found = TextClassifier().audit([["good"], ["good", "!"], ["bad"], ["bad", "?"]], [1, 1, 0, 0])
    assert (found.suspects, found.conflicts) == ([], [])


def test_an_audit_needs_the_default_kind(examples):
    with pytest.raises(UsageError, match="kind auto"):
        TextClassifier("multinomial").audit(*examples)


@pytest.mark.parametrize("call", ["fit", "partial_fit", "audit"])
@pytest.mark.parametrize("count", [20_001, 150_000])
def test_ids_are_refused(call, count):
    with pytest.raises(DataError, match="look like ids"):
        getattr(TextClassifier(), call)(["word"] * count, range(count))


def test_ids_do_not_spoil_a_model_large_enough_to_let_rows_wait():
    words = [f"w{number}" for number in range(200_000)]
    model = TextClassifier("multinomial").fit([" ".join(words[::2]), " ".join(words[1::2])], [0, 1])
    with pytest.raises(DataError, match="look like ids"):
        model.partial_fit(["w0"] * 20_001, range(20_001))
    assert model.predict(["w0", "w1"]).tolist() == [0, 1]
