"""Small inputs that trip text classifiers."""

import json
import random
import subprocess
import sys
from pathlib import Path

import pytest
from pytest import approx

COLOURS = [("a", "red red blue"), ("b", "blue blue red")]


def chances(cli, model, *arguments, **options):
    """For each row, its probabilities by label."""
    rows = cli.predict(model, *arguments, "--top", 10, **options)
    return [{one["label"]: one["probability"] for one in row["top"]} for row in rows]


def labels(cli, model):
    return [one["label"] for one in cli.json("inspect", "-m", model)["classes"]]


@pytest.mark.posix
def test_a_long_text_does_not_drift(cli, trained):
    [row] = chances(cli, trained(COLOURS), "-t", "red blue " * 5000 + "red")
    assert row["a"] == approx(0.6, abs=1e-4)


def test_empty_and_unknown_texts_get_the_priors(cli, trained):
    expected = [approx({"a": share, "b": 1 - share}) for share in (0.6, 0.5, 0.5)]
    model = trained(COLOURS)
    assert chances(cli, model, "-t", "red", "-t", "", "-t", "zzqx") == expected
    assert chances(cli, model, stdin="red\n\nzzqx\n") == expected


@pytest.mark.parametrize("kind", ["auto", "multinomial", "nbsvm"])
def test_one_class_is_certain_and_warned_of(cli, table, kind):
    done = cli("train", table([("a", "red"), ("a", "blue")]), "-o", "m", "--kind", kind)
    assert "only one class" in done.stderr
    assert chances(cli, "m", "-t", "green") == [{"a": 1}]


def test_an_update_may_bring_a_class_between_the_others(cli, trained, table):
    model = trained([("a", "red"), ("c", "blue")])
    assert '"b"' in cli("update", "-m", model, table([("b", "green")])).stderr
    whole = trained([("a", "red"), ("b", "green"), ("c", "blue")])
    assert model.read_bytes() == whole.read_bytes()


def test_forgetting_too_much_is_refused_whole(cli, trained, table):
    model = trained([("a", "red"), ("b", "blue")])
    before = model.read_bytes()
    cli.error("forget", "-m", model, table([("b", "blue"), ("a", "red red")]))
    assert model.read_bytes() == before


def test_labels_that_look_like_missing_values(cli, trained):
    names = ["NA", "NaN", "None", "null"]
    model = trained([(name, f"word{index}") for index, name in enumerate(names)])
    rows = cli.predict(model, "-t", *(f"word{index}" for index in range(4)))
    assert [row["prediction"] for row in rows] == names


def test_an_empty_label_is_an_error_that_names_the_row(cli, table):
    assert "line 3" in cli.error("train", table([("a", "red"), ("", "blue")]), "-o", "m")


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("rows.csv", "label,text\nvery good,red\nvery bad,blue\n"),
        ("rows.tsv", "label\ttext\nvery good\tred\nvery bad\tblue\n"),
        ("rows.jsonl", '{"label":"very good","text":"red"}\n{"label":"very bad","text":"blue"}\n'),
    ],
)
def test_labels_with_spaces_stay_whole(cli, name, content):
    Path(name).write_text(content)
    cli("train", name, "-o", "m")
    assert labels(cli, "m") == ["very bad", "very good"]
    for form in ("csv", "tsv", "jsonl"):
        assert "very good" in cli("predict", "-m", "m", "-t", "red", "--format", form).stdout


def test_line_breaks_are_spaces(cli, trained):
    rows = chances(
        cli, trained(COLOURS, kind="auto"), "-t", "red\nblue", "red blue\r\n", "red blue"
    )
    assert rows == [rows[0]] * 3


@pytest.mark.parametrize("kind", ["auto", "multinomial"])
@pytest.mark.parametrize(
    ("positive", "negative", "asked"),
    [
        ("天气很好", "服务很差", "很差"),
        ("food 😍", "food 🤮", "🤮"),
        ("good", "not good", "not good"),
    ],
)
def test_what_tells_the_classes_apart_is_seen(cli, trained, kind, positive, negative, asked):
    model = trained([("pos", positive), ("neg", negative)], kind=kind)
    [row] = chances(cli, model, "-t", asked)
    assert row["neg"] > row["pos"]


def test_an_emoji_keeps_its_modifier(cli):
    assert cli.json("tokenize", "-t", "👍🏽")["tokens"] == ["👍🏽"]


def test_turkish_capitals(cli, trained):
    model = trained([("a", "ılık iyi"), ("b", "soğuk")], "--locale", "tr")
    assert cli.predict(model, "-t", "ILIK İYİ")[0]["known"] == 1


@pytest.mark.parametrize(("option", "value"), [("--min-count", 9), ("--stop-words", "english")])
def test_options_that_leave_no_feature_are_named(cli, table, option, value):
    data = table([("a", "the"), ("b", "and")])
    assert option in cli.error("train", data, "-o", "m", option, value, status=None)


@pytest.mark.parametrize("kind", ["auto", "multinomial", "nbsvm"])
def test_order_and_threads_do_not_change_the_bytes(trained, review_rows, kind):
    rows = [(label, f"{text} {copy}") for copy in range(12) for label, text in review_rows]
    orders = {1: rows, 2: sorted(rows), 7: random.Random(1).sample(rows, len(rows))}
    models = [trained(order, "--threads", count, kind=kind) for count, order in orders.items()]
    assert len({model.read_bytes() for model in models}) == 1


def test_a_tie_goes_to_the_first_label(cli, trained):
    model = trained([("b", "red"), ("a", "blue")])
    assert cli.predict(model, "-t", "zzqx")[0]["prediction"] == "a"


def peak_megabytes(argv):
    """Measured from a small process, since a child starts with the peak of its parent."""
    script = (
        "import resource, subprocess, sys; subprocess.run(sys.argv[1:], check=True);"
        "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
    )
    return int(subprocess.check_output([sys.executable, "-c", script, *argv]).split()[-1]) / 1000


@pytest.mark.parametrize("kind", ["auto", "multinomial"])
def test_twelve_thousand_classes(cli, table, kind):
    data = table([(f"c{n}", " ".join(f"w{n}x{k}" for k in range(10))) for n in range(12_000)])
    assert peak_megabytes(cli.argv("train", data, "-o", "m", "--kind", kind)) < 300
    assert peak_megabytes(cli.argv("predict", "-m", "m", data, "-o", "out.jsonl")) < 300
    rows = [json.loads(line) for line in Path("out.jsonl").read_text().splitlines()]
    assert [row["prediction"] for row in rows] == [f"c{n}" for n in range(12_000)]
    assert peak_megabytes(cli.argv("evaluate", "-m", "m", data, "--json")) < 300


def test_damage_is_reported_or_harmless(cli, trained):
    model = trained(COLOURS)
    whole = model.read_bytes()
    answer = cli("predict", "-m", model, "-t", "red").stdout
    for place in range(0, len(whole), len(whole) // 60 + 1):
        changed = whole[:place] + bytes([whole[place] ^ 0x10]) + whole[place + 1 :]
        for damaged in (whole[:place], changed):
            model.write_bytes(damaged)
            assert model.name in cli.error("inspect", "-m", model)
            done = cli("predict", "-m", model, "-t", "red", status=None)
            assert done.returncode == 1 or (done.returncode, done.stdout) == (0, answer)


def test_no_smoothing(cli, trained):
    model = trained([("a", "cat"), ("b", "dog")], "--alpha", 0)
    assert chances(cli, model, "-t", "cat", "cat dog") == [
        approx({"a": 1, "b": 0}),
        {"a": 0.5, "b": 0.5},
    ]


@pytest.mark.parametrize("alpha", ["-1", "nan"])
def test_a_bad_alpha_is_refused(cli, table, alpha):
    assert "--alpha" in cli.error("train", table(COLOURS), "-o", "m", "--alpha", alpha, status=2)


def test_gaussian_without_variance(cli, table):
    data = table([(label, 1) for label in "aabb"], ("label", "x"))
    cli("train", data, "-o", "m", "--kind", "gaussian")
    assert chances(cli, "m", table([[1], [2]], ["x"])) == [approx({"a": 0.5, "b": 0.5})] * 2


def test_a_category_never_seen_is_left_out(cli, table):
    rows = [("a", "red", "big"), ("a", "red", "small"), ("b", "blue", "small")]
    cli("train", table(rows, ("label", "colour", "size")), "-o", "m", "--kind", "categorical")
    unseen, missing = chances(cli, "m", table([("pink", "big"), ("", "big")], ("colour", "size")))
    assert unseen == approx(missing)
    assert unseen["a"] == approx((2 / 3 * 2 / 4) / (2 / 3 * 2 / 4 + 1 / 3 * 1 / 3))
