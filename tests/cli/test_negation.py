"""Negated words, in the default model and what is made from it."""

import math

import pytest

PRAISE = ["great", "fun", "enjoyable", "wonderful", "clever", "charming", "moving", "brilliant"]
FORMS = ["not {}", "it wasn't {} at all", "this film is not very {}", "never {}"]
NEGATED = [form.format(word) for form in FORMS for word in PRAISE]


@pytest.fixture(scope="module")
def film_model(cli, data_set, tmp_path_factory):
    model = tmp_path_factory.mktemp("negation") / "mr.bsm"
    cli("train", data_set("mr", "train"), "-o", model)
    return model


def share_positive(cli, model, texts):
    answers = cli.predict(model, "-t", *texts)
    return sum(answer["prediction"] == "positive" for answer in answers) / len(texts)


def test_negated_praise_is_not_praise(cli, film_model):
    assert share_positive(cli, film_model, PRAISE) >= 0.85
    assert share_positive(cli, film_model, NEGATED) <= 0.15


def test_a_compact_model_still_negates(cli, film_model):
    cli("compact", "-m", film_model, "-o", "small.bsm", "--size", "200KB")
    assert share_positive(cli, "small.bsm", PRAISE) >= 0.85
    assert share_positive(cli, "small.bsm", NEGATED) <= 0.15


def test_a_negation_is_one_piece_of_evidence_and_all_adds_up(cli, film_model):
    text = "Clever, but it wasn't fun at all."
    explained = cli.json("explain", "-m", film_model, "-t", text)
    pieces = {piece["feature"]: piece for piece in explained["evidence"]}
    assert "wasn't fun at all" in pieces
    assert not {"wasn't", "fun", "at all", "wasn't fun"} & set(pieces)
    total = explained["bias"] + sum(piece["weight"] for piece in explained["evidence"])
    assert 1 / (1 + math.exp(-total)) == pytest.approx(explained["confidence"], abs=1e-4)


def test_a_textbook_kind_counts_a_negated_word_as_any_other(cli, trained):
    model = trained([("good", "great"), ("good", "not"), ("bad", "awful"), ("bad", "not")])
    (answer,) = cli.predict(model, "-t", "not great")
    assert (answer["prediction"], answer["confidence"]) == ("good", pytest.approx(2 / 3, abs=1e-4))
