"""What mistakes, copies and the order of batches do to models of real data."""

import csv
import random

import pytest


@pytest.fixture(scope="module")
def rows_of(data_set):
    def read(name, part="train"):
        with data_set(name, part).open(newline="", encoding="utf-8") as file:
            return [(label, text) for text, label in list(csv.reader(file))[1:]]

    return read


@pytest.fixture
def judge(cli, data_set):
    """The estimate of a model, and its accuracy on the test part of a set."""

    def scores(model, name="mr"):
        estimate = cli.json("inspect", "-m", model, "--top", 0)["estimate"]["accuracy"]
        return estimate, cli.json("evaluate", "-m", model, data_set(name, "test"))["accuracy"]

    return scores


@pytest.mark.parametrize("verb", ["update", "correct"])
@pytest.mark.parametrize(("first", "most"), [(2000, 1005), (500, 255)])
def test_mistakes_do_no_harm(cli, trained, table, rows_of, judge, verb, first, most):
    rows = random.Random(0).sample(rows_of("mr"), 7000)
    model = trained(rows[:first], kind="auto")
    before, saved = judge(model)[1], model.read_bytes()
    answers = cli.predict(model, table(rows[first:]))
    pairs = zip(rows[first:], answers, strict=True)
    mistakes = table([row for row, answer in pairs if answer["prediction"] != row[0]][:most])
    done = cli(verb, "-m", model, mistakes)
    assert ("taken as corrections" in done.stderr) == (verb == "update")
    estimate, after = judge(model)
    assert after >= before
    assert estimate <= after + 0.03
    assert cli.json("evaluate", "-m", model, mistakes)["accuracy"] == 1
    cli("forget", "-m", model, mistakes)
    assert model.read_bytes() == saved


def test_shuffled_labels_can_be_forgotten(cli, trained, table, rows_of):
    rows = rows_of("trec")
    model = trained(rows[:3000], kind="auto")
    saved = model.read_bytes()
    labels = random.Random(0).sample([label for label, _ in rows[2500:]], len(rows) - 2500)
    shuffled = table(list(zip(labels, (text for _, text in rows[2500:]), strict=True)))
    cli("update", "-m", model, shuffled)
    cli("forget", "-m", model, shuffled)
    assert model.read_bytes() == saved


@pytest.mark.parametrize(("name", "size"), [("mr", 500), ("trec", 700)])
def test_batches_sorted_by_label_give_the_model_of_all(cli, trained, table, rows_of, name, size):
    rows = sorted(rows_of(name), key=lambda row: row[0])
    model = trained(rows[:size], kind="auto")
    for start in range(size, len(rows), size):
        cli("update", "-m", model, table(rows[start : start + size]))
    assert model.read_bytes() == trained(rows, kind="auto").read_bytes()


def test_the_training_file_again_is_no_news(cli, trained, table, rows_of, judge):
    rows = rows_of("mr")
    model = trained(rows, kind="auto")
    before = judge(model)
    assert f"the text of {len(rows):,} rows" in cli("update", "-m", model, table(rows)).stderr
    assert judge(model) == pytest.approx(before, abs=0.002)


@pytest.mark.parametrize(
    "copies",
    [
        lambda rows: [(label, f"RT @user: {text}") for label, text in rows],
        lambda rows: [(label, f"{text} Sent from my phone") for label, text in rows] * 2,
        lambda rows: [(rows[0][0], "Thank you for writing to us about the film")] * 40_000,
        lambda rows: [(rows[0][0], f"We have got your ticket number {n}") for n in range(9000)],
    ],
)
def test_copies_neither_flatter_nor_spoil(trained, rows_of, judge, copies):
    rows = rows_of("mr")
    estimate, accuracy = judge(trained(rows + copies(rows), kind="auto"))
    assert accuracy >= judge(trained(rows, kind="auto"))[1] - 0.01
    assert estimate == pytest.approx(accuracy, abs=0.03)


def test_three_noisy_labels_of_a_text_are_no_worse_than_one(trained, rows_of, judge):
    draws = random.Random(0)
    noisy = [
        (draws.choice(["ham", "spam"]) if draws.random() < 0.2 else label, text)
        for label, text in rows_of("sms_spam") * 3
    ]
    once, thrice = (trained(rows, kind="auto") for rows in (noisy[: len(noisy) // 3], noisy))
    assert judge(thrice, "sms_spam")[1] >= judge(once, "sms_spam")[1]


def test_the_estimate_follows_the_priors(trained, rows_of, judge):
    rows = sorted(rows_of("mr"), key=lambda row: row[0])
    estimate, accuracy = judge(trained(rows[:4400], "--priors", "uniform", kind="auto"))
    assert estimate == pytest.approx(accuracy, abs=0.03)
