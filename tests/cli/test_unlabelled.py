"""Learning from rows that have no label."""

import csv
import math
import random
from pathlib import Path

import pytest


def topic_rows(count, seed):
    """Each of three topics has 300 words of its own, so a few rows show only some of them."""
    draw = random.Random(seed)

    def word(topic):
        return f"w{draw.randrange(300) * 3 + (topic if draw.random() < 0.7 else draw.randrange(3))}"

    topics = [index % 3 for index in range(count)]
    return [(f"topic{topic}", " ".join(word(topic) for _ in range(10))) for topic in topics]


@pytest.fixture
def labelled(table):
    return table(topic_rows(45, seed=1))


@pytest.fixture
def pool(table):
    return table([[text] for _, text in topic_rows(1200, seed=2)], header=["text"])


@pytest.fixture
def test_rows(table):
    return table(topic_rows(600, seed=3))


def accuracy(cli, model, rows):
    return cli.json("evaluate", "-m", model, rows)["accuracy"]


def test_they_teach_words_that_no_labelled_row_has(cli, labelled, pool, test_rows):
    cli("train", labelled, "-o", "alone.bsm")
    said = cli.json("train", labelled, "--unlabelled", pool, "-o", "both.bsm")
    assert said["unlabelled_rows"] == 1200
    assert said["estimate"]["accuracy"] > said["estimate"]["without_unlabelled"] + 0.1
    assert accuracy(cli, "both.bsm", test_rows) > accuracy(cli, "alone.bsm", test_rows) + 0.1
    cli("compact", "-m", "both.bsm", "-o", "small.bsm")
    assert accuracy(cli, "small.bsm", test_rows) > accuracy(cli, "both.bsm", test_rows) - 0.01
    assert cli.json("inspect", "-m", "small.bsm")["unlabelled_rows"] == 0


def test_what_they_added_is_against_training_without_them(cli, labelled, pool):
    alone = cli.json("train", labelled, "-o", "alone.bsm")["estimate"]
    both = cli.json("train", labelled, "--unlabelled", pool, "-o", "both.bsm")["estimate"]
    assert both["without_unlabelled"] == pytest.approx(alone["accuracy"])
    assert "Unlabelled: 1,200 texts, worth +" in cli("inspect", "-m", "both.bsm").stdout.replace(
        "Unlabelled ", "Unlabelled: "
    )


def test_guesses_do_not_flatter_the_estimate_of_random_labels(cli, table, pool):
    draw = random.Random(0)
    rows = table([(draw.choice("ab"), text) for _, text in topic_rows(400, seed=2)])
    said = cli.json("train", rows, "--unlabelled", pool, "-o", "m.bsm")
    assert said["estimate"]["accuracy"] < 0.58


def test_the_evidence_adds_up_with_each_word_once(cli, labelled, pool):
    cli("train", labelled, "--unlabelled", pool, "-o", "m.bsm")
    text = topic_rows(1, seed=4)[0][1]
    explained = cli.json("explain", "-m", "m.bsm", "-t", text)
    words = [piece["feature"] for piece in explained["evidence"] if " " not in piece["feature"]]
    assert sorted(words) == sorted(set(text.split()))
    (answer,) = cli.predict("m.bsm", "-t", text, "--top", 2)
    first, second = (guess["probability"] for guess in answer["top"])
    total = explained["bias"] + sum(piece["weight"] for piece in explained["evidence"])
    assert total == pytest.approx(math.log(first / second), abs=0.02)


def test_the_same_rows_give_the_same_bytes_by_any_way(cli, table, labelled, pool):
    def bytes_after(*arguments):
        cli(*arguments, "-o", "result.bsm")
        return Path("result.bsm").read_bytes()

    with pool.open(newline="") as file:
        texts = list(csv.reader(file))[1:]
    first, second = table(texts[:800], ["text"]), table(texts[:399:-1], ["text"])
    halves = table(topic_rows(45, seed=1)[:20]), table(topic_rows(45, seed=1)[20:])
    whole = bytes_after("train", labelled, "--unlabelled", pool, "--threads", 1)
    cli("train", halves[0], "--unlabelled", first, "-o", "a.bsm")
    cli("train", halves[1], "--unlabelled", second, "-o", "b.bsm")
    assert bytes_after("merge", "b.bsm", "a.bsm") == whole
    assert bytes_after("update", "-m", "a.bsm", halves[1], "--unlabelled", second) == whole
    Path("whole.bsm").write_bytes(whole)
    forgotten = bytes_after(
        "forget", "-m", "whole.bsm", "--unlabelled", table(texts[800:], ["text"])
    )
    assert forgotten == bytes_after("train", labelled, "--unlabelled", first)
    assert bytes_after("forget", "-m", "whole.bsm", "--unlabelled", pool) == bytes_after(
        "train", labelled
    )


def test_a_correction_holds_and_keeps_them(cli, labelled, pool):
    cli("train", labelled, "--unlabelled", pool, "-o", "m.bsm")
    text = topic_rows(1, seed=2)[0][1]
    said = cli.json("correct", "-m", "m.bsm", "-t", text, "--label", "topic2")
    assert said["unlabelled_rows"] == 1200
    assert cli.predict("m.bsm", "-t", text)[0]["prediction"] == "topic2"


def test_one_file_can_hold_both_sorts_of_row(cli, table):
    rows = table([*topic_rows(45, seed=1), *(("", text) for _, text in topic_rows(100, seed=2))])
    said = cli.json("train", rows, "--where", "label!=", "--unlabelled", rows, "-o", "m.bsm")
    assert (said["rows"], said["unlabelled_rows"]) == (45, 145)


def test_several_labels_a_row_gain_too(cli, table, pool):
    def with_sets(rows):
        return table([(label + "|all" * (label != "topic0"), text) for label, text in rows])

    train = ["train", with_sets(topic_rows(60, seed=1)), "--multi-label"]
    cli(*train, "-o", "alone.bsm")
    cli(*train, "--unlabelled", pool, "-o", "both.bsm")
    tested = with_sets(topic_rows(600, seed=3))
    assert accuracy(cli, "both.bsm", tested) > accuracy(cli, "alone.bsm", tested) + 0.05


def test_what_cannot_be_done_is_refused(cli, table, labelled, pool):
    train = ["train", labelled, "--unlabelled", pool]
    assert "--kind auto" in cli.error(*train, "--kind", "multinomial", "-o", "m.bsm", status=2)
    before = pool.read_bytes()
    cli(*train, "-o", pool, status=2)
    assert pool.read_bytes() == before
    cli(*train, "-o", "m.bsm")
    assert "no text" in cli.error(*train[:3], table([], ["text"]), "-o", "other.bsm")
    never = table([["never seen"]], ["text"])
    assert "never seen" in cli.error("forget", "-m", "m.bsm", "--unlabelled", never)
