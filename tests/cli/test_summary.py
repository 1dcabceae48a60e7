"""`predict --summary`: true shares, blanks, groups and trends."""

import csv
import io
import random
from collections import Counter
from datetime import date, datetime, timedelta

import pytest
from pytest import approx

HEADER = ("label", "text")


def written(chance, label):
    """A text that only hints at its label, so that counting the labels given is well off."""
    own = [f"{label}{number}" for number in range(40)]
    others = [f"{other}{number}" for other in ("bad", "good") for number in range(40)]
    return " ".join(chance.choice(own if chance.random() < 0.3 else others) for _ in range(8))


def sample(chance, bad, good):
    return [(label, written(chance, label)) for label in ["bad"] * bad + ["good"] * good]


@pytest.fixture(scope="module")
def model(cli, tmp_path_factory):
    folder = tmp_path_factory.mktemp("summary")
    with (folder / "rows.csv").open("w", newline="") as file:
        csv.writer(file).writerows([HEADER, *sample(random.Random(0), 3000, 3000)])
    cli("train", folder / "rows.csv", "-o", folder / "model")
    return folder / "model"


@pytest.fixture
def summarise(cli, model, table):
    def run(rows, *options, header=HEADER):
        return cli.json("predict", "-m", model, table(rows, header), "--summary", *options)

    return run


@pytest.fixture
def groups(summarise):
    """The groups that the values of a column make, each with its rows."""

    def run(values, *options, name="when"):
        rows = [("bad1", value) for value in values]
        found = summarise(rows, "--by", name, *options, header=("text", name))
        return [(group["value"], group["rows"]) for group in found["groups"]]

    return run


def bad(summary):
    return next(one for one in summary["classes"] if one["label"] == "bad")


def test_a_moved_mix_is_estimated_where_counting_fails(summarise):
    summary = summarise(sample(random.Random(1), 400, 3600))
    found = bad(summary)
    assert found["share"] > 0.2
    assert found["estimate"] == approx(0.1, abs=0.025)
    assert found["low"] < 0.1 < found["high"] < found["share"]
    assert sum(one["estimate"] for one in summary["classes"]) == approx(1)
    assert (summary["mix_moved"], summary["unlike_training"]) == (True, False)
    assert "has moved" in summary["notes"][0]


def test_the_training_mix_draws_no_remark(summarise):
    summary = summarise(sample(random.Random(2), 500, 500))
    assert bad(summary)["low"] < 0.5 < bad(summary)["high"] < bad(summary)["low"] + 0.1
    assert summary["notes"] == []


def test_given_priors_and_thresholds_do_not_change_the_truth(cli, table):
    chance = random.Random(3)
    cli("train", table(sample(chance, 600, 3400)), "-o", "m", "--priors", "uniform")
    new = table(sample(chance, 600, 3400))
    summary = cli.json("predict", "-m", "m", new, "--summary")
    assert bad(summary)["estimate"] == approx(0.15, abs=0.02)
    assert not summary["mix_moved"]
    marked = bad(cli.json("predict", "-m", "m", new, "--summary", "--threshold", "bad=0.1"))
    assert marked["estimate"] == bad(summary)["estimate"]
    assert marked["rows"] > bad(summary)["rows"]


def test_other_texts_are_called_unlike(cli, model, table):
    rows = [
        (label, f"{text} " + "zzqx wwvy " * 5) for label, text in sample(random.Random(4), 99, 9)
    ]
    assert "look unlike" in cli("predict", "-m", model, table(rows), "--summary").stdout


def test_far_longer_texts_are_unlike_as_the_model_is_too_sure_of_them(summarise):
    chance = random.Random(4)
    rows = [
        (label, " ".join(written(chance, label) for _ in range(6)))
        for label in ["bad", "good"] * 300
    ]
    assert summarise(rows)["unlike_training"]


def test_known_words_that_tell_nothing_are_unlike_too_and_their_group_is_named(summarise):
    rows = [(*row, "usual") for row in sample(random.Random(4), 1500, 1500)]
    rows += [("?", f"bad{n % 40} good{n % 40}", "odd") for n in range(200)]
    summary = summarise(rows, "--by", "kind", header=(*HEADER, "kind"))
    assert [group["unlike_training"] for group in summary["groups"]] == [True, False]
    assert '"odd"' in summary["notes"][0]


def test_an_uncalibrated_model_says_why_it_only_counts(cli, trained):
    arguments = ["predict", "-m", trained([("a", "red"), ("b", "blue")]), "-t", "red", "--summary"]
    summary = cli.json(*arguments)
    assert {one["estimate"] for one in summary["classes"]} == {None}
    assert "not calibrated" in summary["notes"][0]
    assert "not calibrated" in cli(*arguments).stderr


def test_each_label_of_a_multi_label_model_is_estimated(cli, table):
    chance = random.Random(9)

    def rows(bad_rows, good_rows):
        return [
            (f"{label}|late", f"{text} slow") if row % 5 == 0 else (label, text)
            for row, (label, text) in enumerate(sample(chance, bad_rows, good_rows))
        ]

    cli("train", table(rows(2000, 2000)), "-o", "m", "--multi-label")
    summary = cli.json("predict", "-m", "m", table(rows(400, 1600)), "--summary")
    estimates = {one["label"]: one["estimate"] for one in summary["classes"]}
    assert estimates == approx({"bad": 0.2, "good": 0.8, "late": 0.2}, abs=0.04)


def test_blank_and_unknown_texts_get_a_row_but_no_label(cli, model, summarise):
    texts = ["good1 good2 good3 good4", "", " \u00a0", "ёжик", "goodd1 good2x"]
    labels = [row["prediction"] for row in cli.predict(model, "-t", *texts)]
    assert labels == ["good", None, None, None, "good"]
    summary = summarise([(1, text) for text in texts], header=("id", "text"))
    assert (summary["rows"], summary["blank"], summary["unsure"]) == (5, 2, 1)
    assert [(one["rows"], one["share"]) for one in summary["classes"]] == [
        (2, approx(2 / 3)),
        (0, 0),
    ]
    assert bad(summary)["high"] >= 1 / 3
    assert bad(summarise([(1, "")], header=("id", "text")))["estimate"] is None


def test_a_row_with_other_cells_is_not_blank(cli, table):
    header = ("label", "text", "colour")
    rows = [("a", "one", "red"), ("b", "two", "blue")] * 20
    cli("train", table(rows, header), "-o", "m", "--category-columns", "colour")
    asked = table([("?", "", "blue"), ("?", "", "")], header)
    assert [row["prediction"] for row in cli.predict("m", asked)] == ["b", None]


def test_weights_give_the_shares_of_repeated_rows_but_not_their_certainty(summarise):
    rows = [(*row, 4 if row[0] == "good" else 1) for row in sample(random.Random(5), 1000, 1000)]
    weighed = bad(summarise(rows, "--weight-column", "n", header=(*HEADER, "n")))
    repeated = bad(summarise([row[:2] for row in rows for _ in range(row[2])]))
    assert weighed["share"] == approx(repeated["share"])
    assert weighed["estimate"] == approx(repeated["estimate"], abs=0.005)
    assert weighed["high"] - weighed["low"] > repeated["high"] - repeated["low"]


def test_neither_order_nor_threads_change_a_digit(summarise):
    chance, start = random.Random(6), datetime(2024, 1, 1)
    rows = [
        (
            *row,
            start + timedelta(minutes=chance.randrange(50_000)),
            chance.choice("xXy"),
            chance.random(),
        )
        for row in sample(chance, 9000, 21_000)
    ]
    options, header = ["--by", "at,shop", "--weight-column", "n"], (*HEADER, "at", "shop", "n")
    first = summarise(sorted(rows, key=lambda row: row[2]), *options, "--threads", 1, header=header)
    assert summarise(rows, *options, "--threads", 5, header=header) == first
    assert [group["values"][0] for group in first["groups"][:2]] == ["2024-01-01", "2024-01-02"]
    assert len(first["groups"]) == 2 * 35


def test_a_slow_fall_over_quiet_days_is_kept(cli, model, table):
    chance, rows = random.Random(7), []
    for day in range(730):
        for _ in range(20 if day < 400 else 10):
            label = "bad" if chance.random() < 0.7 - 0.5 * day / 730 else "good"
            rows.append((label, written(chance, label), date(2023, 1, 1) + timedelta(day)))
    arguments = ["predict", "-m", model, table(rows, (*HEADER, "day")), "--by", "day"]
    summary = cli.json(*arguments)
    truths = Counter(f"{day:%Y-%m}" for label, _, day in rows if label == "bad")
    assert (summary["every"], [one["value"] for one in summary["groups"]]) == (
        "month",
        list(truths),
    )
    pairs = [(bad(one), truths[one["value"]] / one["rows"]) for one in summary["groups"]]
    assert sum(abs(found["estimate"] - truth) for found, truth in pairs) / 24 < 0.025
    assert sum(found["low"] <= truth <= found["high"] for found, truth in pairs) >= 22
    days = [bad(one)["estimate"] for one in cli.json(*arguments, "--every", "day")["groups"]]
    assert (len(days), sum(days[-100:]) / 100) == (730, approx(0.235, abs=0.04))
    line = next(
        line for line in cli(*arguments).stdout.splitlines() if "▇" in line and "bad" in line
    )
    assert line.split()[2][0] in "▇█" and line.split()[2][-1] in "▂▃▄"


def test_a_brand_in_the_text_is_not_counted_twice_and_a_region_has_its_own_shift(cli, table):
    chance, header = random.Random(8), (*HEADER, "group")

    def rows(named):
        return [
            (label, f"{group} {text}" if named else text, f"Shop {group.upper()}")
            for group, share in [("acme", 0.2), ("zenith", 0.8)]
            for label, text in sample(chance, round(2000 * share), round(2000 * (1 - share)))
        ]

    for named in (True, False):
        cli("train", table(rows(named), header), "-o", "m")
        summary = cli.json("predict", "-m", "m", table(rows(named), header), "--by", "group")
        assert [bad(one)["estimate"] for one in summary["groups"]] == approx([0.2, 0.8], abs=0.04)


@pytest.mark.parametrize(
    "value",
    [
        "2024-01-31",
        "2024/1/31 23:59",
        "2024-01-31T13:05:00.123456Z",
        "2024-01-31 13:05:00-05:00",
        "2024-01-31 23:05:00 +0100",
        "1/31/2024 1:05 PM",
        "31/01/24",
        "31.1.2024",
        "31-Jan-24",
        "January 31st, 2024 at 3pm",
        "Wed, 31 Jan 2024 13:05:00 GMT",
        "Wed Jan 31 22:19:45 PDT 2024",
        "Wed Jan 31 22:19:45 +0000 2024",
        "Wed Jan 31 2024 13:05:00 GMT-0500 (Eastern Standard Time)",
        "31 de enero de 2024",
        "2024年1月31日",
        "20240131",
        "45322.5",
        "1706706300",
        "1706706300000",
    ],
)
def test_dates_as_they_are_written(groups, value):
    assert groups([value, "2024-02-20"], "--every", "day") == [("2024-01-31", 1), ("2024-02-20", 1)]


@pytest.mark.parametrize(
    ("values", "expected"),
    [
        (
            ["1/5/2024 12:10 AM", "1/5/2024 12:50 am", "1/5/2024 1 PM"],
            ["2024-01-05 00:00", "2024-01-05 13:00"],
        ),
        (["2024-01-01 00:00:00", "2024-01-02 00:00:00"], ["2024-01-01", "2024-01-02"]),
        (
            ["2024-06-02", "n/a", "2024-01-07", "", "2024-01-01"],
            ["2024-01-01", "2024-05-27", "n/a", ""],
        ),
        (["Feb-24", "Dec-23", "2024-01"], ["2023-12", "2024-01", "2024-02"]),
        (["2024-02-01", "2024-01-01"], ["2024-01", "2024-02"]),
        (["Q1 2024", "2023-Q4"], ["2023-Q4", "2024-Q1"]),
        (["1990-05-05", "2024-05-05"], ["1990", "2024"]),
        (
            ["1970-01-01", *["2024-01-02", "2024-01-03"] * 60],
            ["1970-01-01", "2024-01-02", "2024-01-03"],
        ),
        (["March", "January", "Dec", "February"], ["January", "February", "March", "Dec"]),
        (["Sun", "Monday", "Fri"], ["Monday", "Fri", "Sun"]),
        (["4.2.10", "4.2.9", "45322"], ["45322", "4.2.9", "4.2.10"]),
        (["May 2020", "Acme", "Zenith"], ["Acme", "May 2020", "Zenith"]),
    ],
)
def test_periods_suit_the_span_and_groups_are_in_order(groups, values, expected):
    assert [value for value, _ in groups(values, "--date-order", "mdy")] == expected


def test_the_day_and_the_month_are_settled_or_asked_for(cli, model, table, groups):
    assert groups(["2/1/2015", "12/30/2014"]) == [("2014-12-30", 1), ("2015-02-01", 1)]
    assert groups(["2/1/2015", "30/12/2014"]) == [("2014-12-30", 1), ("2015-01-02", 1)]
    assert groups(["2/1/2015", "3/1/2015"], "--date-order", "dmy")[1] == ("2015-01-03", 1)

    def error(values, *options, status=1):
        path = table([("bad1", value) for value in values], ("text", "when"))
        return cli.error("predict", "-m", model, path, *options, status=status)

    assert "--date-order dmy" in error(["2/1/2015", "3/1/2015"], "--by", "when")
    assert "13/1/2015" in error(["13/1/2015", "1/13/2015"], "--by", "when")
    assert "13/1/2015" in error(["13/1/2015"], "--by", "when", "--date-order", "mdy")
    assert "needs dates" in error(["north"], "--by", "when", "--every", "week")
    assert "--by" in error(["north"], "--every", "week", status=2)


def test_each_group_shows_its_own_main_labels_and_its_whole_name(cli, trained, table):
    model = trained([(f"label{n}", f"key{n}") for n in range(8)])
    rows = [(f"key{n}", "x" * 90 + "a") for n in range(6)] * 5 + [("key7", "x" * 90 + "b")]
    shown = cli("predict", "-m", model, table(rows, ("text", "g")), "--by", "g").stdout
    lines = [line.split()[:4] for line in shown.split("By g\n")[1].splitlines()]
    assert lines[5:7] == [["(the", "rest)", "10", "33.3%"], ["x" * 90 + "b"]]
    assert lines[7][:3] == ["label7", "1", "100.0%"]


def test_stars_are_in_order_with_their_mean(cli, trained):
    model = trained([(1, "awful"), (2, "poor"), (10, "great")])
    summary = cli.json("predict", "-m", model, "--summary", "-t", "great", "great", "poor", "awful")
    assert [one["label"] for one in summary["classes"]] == ["1", "2", "10"]
    assert summary["mean"] == approx(23 / 4)


def test_a_report_without_an_output_prints_the_summary(cli, review_model, reviews):
    arguments = ["predict", "-m", review_model, reviews]
    assert cli(*arguments, "--report", "page.html").stdout == cli(*arguments, "--summary").stdout


def test_a_summary_as_csv_has_the_figures_of_the_json(cli, review_model, reviews):
    arguments = ["predict", "-m", review_model, reviews, "--by", "product"]
    lines = list(csv.DictReader(io.StringIO(cli(*arguments, "--format", "csv").stdout)))
    assert [(r["product"], r["label"], int(r["rows"]), float(r["low"])) for r in lines] == [
        (group["value"], one["label"], one["rows"], approx(one["low"], abs=1e-5))
        for group in cli.json(*arguments)["groups"]
        for one in group["classes"]
    ]
