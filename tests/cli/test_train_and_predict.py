"""The main job: train, predict, and summarise what was predicted."""

import csv
import io
import json
import select
import signal
import subprocess
from collections import Counter
from pathlib import Path

import pytest
from pytest import approx

COLOURS = [("a", "red red blue"), ("b", "blue blue red")]


def records(text):
    return list(csv.DictReader(io.StringIO(text, newline="")))


def test_train_tells_what_it_took_and_what_to_expect(cli, reviews):
    done = cli("train", reviews, "-o", "m")
    assert '"review"' in done.stderr
    assert '"sentiment"' in done.stderr
    assert "300 rows" in done.stdout
    assert "leave-one-out" in done.stdout


def test_train_as_json_and_quietly(cli, reviews):
    model = cli.json("train", reviews, "-o", "m")
    assert (model["rows"], model["kind"]) == (300, "auto")
    assert model["classes"] == [{"label": name, "rows": 150} for name in ("negative", "positive")]
    assert model["bytes"] == Path("m").stat().st_size
    done = cli("train", reviews, "-o", "m", "--quiet")
    assert done.stdout + done.stderr == ""


def test_a_pipe_and_several_files_give_the_same_model(cli, table, review_rows):
    whole = table(review_rows)
    cli("train", whole, "-o", "file")
    cli("train", "-", "-o", "pipe", stdin=whole.read_bytes())
    cli("train", table(review_rows[:100]), table(review_rows[100:]), "-o", "parts")
    assert Path("file").read_bytes() == Path("pipe").read_bytes() == Path("parts").read_bytes()


def test_labels_merged_by_case_are_told_of(cli, table):
    data = table([("Spam", "win"), ("spam", "prize"), ("spam", "cash"), ("ham", "lunch")])
    done = cli("train", data, "-o", "m")
    assert '"Spam", "spam"' in done.stderr
    assert "--keep-label-case" in done.stderr
    assert len(cli.json("train", data, "-o", "m", "--keep-label-case")["classes"]) == 3


def test_a_stray_label_is_named(cli, table, review_rows):
    stray = [("postive", "Lovely")]
    assert '"postive"' in cli("train", table(review_rows + stray), "-o", "m").stderr
    assert '"postive"' not in cli("train", table(review_rows[:5] + stray), "-o", "m").stderr


def test_skipped_rows_are_reported_even_when_quiet(cli, table):
    data = table([("a", "red"), ("", "green"), ("b", "blue")])
    assert "line 3" in cli("train", data, "-o", "m", "--skip-bad-rows", "--quiet").stderr


def test_list_options_take_commas_or_repeats(cli, table):
    data = table([("a", "red", "big"), ("b", "blue", "small")], ("label", "title", "body"))
    for options in (["title,body"], ["title", "--text-column", "body"]):
        model = cli.json("train", data, "-o", "m", "--text-column", *options)
        assert model["columns"]["text"] == ["title", "body"]


def test_a_stop_list_is_saved_in_the_model(cli, trained):
    Path("words").write_text("red\n")
    model = trained([*COLOURS, ("a", "green")], "--stop-words", "words", "--stop-words", "english")
    Path("words").unlink()
    assert cli.json("tokenize", "-m", model, "-t", "The red sky")["tokens"] == ["sky"]


def test_rows_keep_their_order_and_columns(cli, review_model, reviews):
    given = records(reviews.read_text())
    written = records(cli("predict", "-m", review_model, reviews).stdout)
    assert list(written[0]) == [*given[0], "prediction", "confidence"]
    assert [row["review"] for row in written] == [row["review"] for row in given]


@pytest.mark.parametrize("text", ["-5 stars", "--", "[a,b]", "a=b", "--help"])
def test_any_text_can_follow_t(cli, review_model, text):
    assert [row["text"] for row in cli.predict(review_model, "-t", text)] == [text]


def test_unsure_rows_get_no_label(cli, trained):
    arguments = ["-t", "red red red", "red", "--min-confidence", "70%"]
    model = trained(COLOURS)
    assert [row["prediction"] for row in cli.predict(model, *arguments)] == ["a", None]
    written = records(cli("predict", "-m", model, *arguments).stdout)
    assert [row["prediction"] for row in written] == ["a", ""]
    assert cli.json("predict", "-m", model, *arguments, "--summary")["unsure"] == 1


def test_json_means_json_lines(cli, trained):
    assert cli.json("predict", "-m", trained(COLOURS), "-t", "red")["confidence"] == approx(0.6)


def test_each_line_of_a_pipe_is_answered_as_it_arrives(cli, trained):
    argv = cli.argv("predict", "-m", trained(COLOURS), "--format", "jsonl")
    with subprocess.Popen(
        argv, stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0
    ) as process:
        for text, label in [(b"red\n", "a"), (b"blue\n", "b")]:
            process.stdin.write(text)
            assert select.select([process.stdout], [], [], 60)[0]
            assert json.loads(process.stdout.readline())["prediction"] == label
    assert process.returncode == 0


def test_a_closed_pipe_ends_it_quietly(cli, review_model, table, review_rows):
    argv = cli.argv("predict", "-m", review_model, table(review_rows * 100), "--quiet")
    with subprocess.Popen(argv, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdout.readline()
        process.stdout.close()
        assert process.stderr.read() == b""
    assert process.returncode in (-signal.SIGPIPE, 109)  # The second is ERROR_BROKEN_PIPE.


def test_a_summary_counts_the_rows_written(cli, review_model, reviews):
    summary = cli.json("predict", "-m", review_model, reviews, "--by", "product", "-o", "out.csv")
    written = records(Path("out.csv").read_text())
    assert summary["rows"] == len(written) == 300
    assert {one["label"]: one["rows"] for one in summary["classes"]} == Counter(
        row["prediction"] for row in written
    )
    assert {
        (group["value"], one["label"]): one["rows"]
        for group in summary["groups"]
        for one in group["classes"]
        if one["rows"]
    } == Counter((row["product"], row["prediction"]) for row in written)


def test_the_summary_is_a_bar_chart(cli, trained):
    done = cli("predict", "-m", trained(COLOURS), "--summary", stdin="red\nred\nred\nblue\n")
    assert [line.split() for line in done.stdout.splitlines()] == [
        ["4", "rows"],
        ["a", "3", "75.0%", "█" * 18],
        ["b", "1", "25.0%", "█" * 6],
    ]


def test_an_unknown_column_to_split_by(cli, review_model, reviews):
    assert "product" in cli.error("predict", "-m", review_model, reviews, "--by", "day", status=2)


@pytest.mark.parametrize("verb", [["predict", "-o", "-"], ["evaluate"]])
def test_a_report_leaves_the_plain_result_as_it_was(cli, review_model, reviews, verb):
    plain = cli(*verb, "-m", review_model, reviews).stdout
    assert cli(*verb, "-m", review_model, reviews, "--report", "page.html").stdout == plain
    assert "reviews.csv" in Path("page.html").read_text()


def test_ten_rows_are_enough(cli, data):
    cli("train", data / "wild/nb.csv", "-o", "m")
    asked = {
        "perfect for all ages, so good will buy again": "positive",
        "this is so awesome yeheey": "positive",
        "I hate it, terrible": "negative",
    }
    assert [row["prediction"] for row in cli.predict("m", "-t", *asked)] == list(asked.values())
