"""The pages of `predict --report` and `evaluate --report`, in Chromium."""

import random
import re
from datetime import date, timedelta

import pytest
from playwright.sync_api import expect

from web.serving import write_csv

MARKUP = '"></title></style><img src=x onerror=alert(1)><b id=intruder>&lt;'
HEADER = ("text", "label")
PHONE = {"viewport": {"width": 360, "height": 740}}


@pytest.fixture
def report(cli, tmp_path):
    """`report(verb, *arguments)` gives the path of the page."""

    def run(*arguments):
        path = tmp_path / "report.html"
        cli(*arguments, "--report", path, "--summary" if arguments[0] == "predict" else "--quiet")
        return path

    return run


def texts(page, selector):
    return page.locator(selector).all_text_contents()


def table(page, selector):
    return page.locator(f"{selector} tbody tr").evaluate_all(
        "rows => rows.map(row => [...row.cells].map(cell => cell.textContent.trim()))"
    )


def topics(labels, rows):
    """Rows of noise in which only the word `keyN` tells of the label `labelN`."""
    chance = random.Random(1)
    noise = [f"word{number}" for number in range(300)]
    for row in range(rows):
        words = [*chance.sample(noise, 6), f"key{row % labels}"]
        yield " ".join(chance.sample(words, len(words))), f"label{row % labels}"


def test_counts_phrases_and_examples_worked_by_hand(visit, report, train, tmp_path):
    model = train([("red red blue", "a"), ("blue blue red", "b")], "--kind", "multinomial")
    rows = [
        ("red red red", "Week 10"),
        ("red red", "week 10 "),
        ("red blue red", "Week 10"),
        ("blue blue blue blue", "Week 9"),
        ("zzqx", ""),
    ]
    source = write_csv(tmp_path / "new.csv", ("text", "week"), rows)
    path = report("predict", "-m", model, source, "--by", "week", "--min-confidence", 0.55)
    page = visit(path.as_uri())
    assert table(page, ".distribution") == [
        ["a", "", "3", "60.0%"],
        ["b", "", "1", "20.0%"],
        ["unsure", "", "1", "20.0%"],
    ]
    assert table(page, ".groups") == [
        ["Week 9", "1", "0%", "100%", "0%"],
        ["Week 10", "3", "100%", "0%", "0%"],
        ["empty", "1", "0%", "0%", "100%"],
    ]
    assert texts(page, ".phrases th") == ["red", "blue"]
    assert texts(page, ".unsure .text")[:3] == ["zzqx", "red blue red", "red red"]
    mixed = page.locator(".unsure li").nth(1)
    assert texts(mixed, ".verdict") == ["a 60.0% sure · runner-up: b"]
    assert texts(mixed, "mark[class^=for]") == ["red", "red"]
    assert texts(mixed, "mark[class^=against]") == ["blue"]


def test_an_evaluation_worked_by_hand(visit, report, train, tmp_path):
    model = train([("red red blue", "a"), ("blue blue red", "b")], "--kind", "multinomial")
    rows = [("red", "a"), ("red red", "a"), ("blue", "b"), ("red red red", "b"), ("red x", "c")]
    page = visit(
        report("evaluate", "-m", model, write_csv(tmp_path / "t.csv", HEADER, rows)).as_uri()
    )
    assert texts(page, ".figure")[0] == "60.0%"
    assert table(page, ".matrix") == [["a", "2", "", ""], ["b", "1", "1", ""], ["c", "1", "", ""]]
    assert ["a", "2", "50.0%", "100%", "66.7%"] in table(page, ".scores")
    assert texts(page, ".mistakes .text") == ["red red red", "red x"]
    assert texts(page, ".mistakes .verdict")[0] == "a 77.1% sure, but the data says b"
    assert "1 row: 69.2% sure, 100% right" in texts(page, ".diagram title")
    assert "never saw" in texts(page, ".caution")[0]


def test_77_labels_fit_a_phone_and_each_has_its_phrase(visit, report, tmp_path):
    source = write_csv(tmp_path / "topics.csv", HEADER, topics(77, 77 * 20))
    page = visit(report("evaluate", source, "--folds", 2).as_uri(), **PHONE)
    assert [len(row) for row in table(page, ".matrix")] == [78] * 77
    first_phrases = texts(page, ".phrases tr:first-child th")
    assert len(first_phrases) == 77
    assert first_phrases == [label.replace("label", "key") for label in texts(page, ".labels h3")]
    page.locator("summary").first.click()
    assert page.evaluate("document.documentElement.scrollWidth") == 360


def test_chinese_and_arabic_keep_their_characters_and_direction(visit, report, train, tmp_path):
    rows = [("天气很好", "好"), ("服务很差", "差"), ("الخدمة ممتازة", "جيد"), ("الطعام سيء", "سيء")]
    asked = [("的" * 500 + "服务很差" + "的" * 500,), ("الخدمة ممتازة جدا",)]
    source = write_csv(tmp_path / "new.csv", ("text",), asked)
    page = visit(report("predict", "-m", train(rows), source).as_uri(), **PHONE)
    chinese = page.locator(".unsure .text", has_text="服务很差")
    assert re.fullmatch("… 的+服务很差的+ …", chinese.text_content())
    assert "差" in "".join(texts(chinese, "mark"))
    arabic = page.locator(".unsure .text", has_text="الخدمة")
    assert arabic.evaluate("text => getComputedStyle(text).direction") == "rtl"
    assert "ممتازة" in "".join(texts(arabic, "mark"))
    assert page.evaluate("document.documentElement.scrollWidth") == 360


def test_dark_mode_turns_the_colours_over(visit, report, review_model, reviews):
    page = visit(report("predict", "-m", review_model, reviews).as_uri())

    def text_is_lighter_than_card():
        ink, card = page.locator("section").first.evaluate(
            "card => ['color', 'backgroundColor'].map(name => getComputedStyle(card)[name])"
        )
        return int(re.findall(r"\d+", ink)[0]) > int(re.findall(r"\d+", card)[0])

    assert not text_is_lighter_than_card()
    page.emulate_media(color_scheme="dark")
    assert text_is_lighter_than_card()


@pytest.mark.parametrize("verb", ["predict", "evaluate"])
@pytest.mark.posix
def test_markup_stays_text(visit, report, train, tmp_path, verb):
    model = train([(f"red {MARKUP}", MARKUP), ("blue", "plain")], "--keep-html")
    name = MARKUP.replace("/", "")
    source = write_csv(tmp_path / f"{name}.csv", (*HEADER, MARKUP), [(MARKUP, "plain", MARKUP)])
    options = ["--by", 3] if verb == "predict" else []
    page = visit(report(verb, "-m", model, source, *options).as_uri())
    assert texts(page, ".unsure .text") == texts(page, ".unsure .badge") == [MARKUP]
    assert name in page.title()
    assert page.locator("img, script, #intruder").count() == 0


def test_several_labels_a_row(visit, report, train, tmp_path):
    rows = [("red round", "red|round"), ("red flat", "red"), ("blue round", "round"), ("x", "no")]
    model = train(rows * 5, "--multi-label")
    source = write_csv(tmp_path / "new.csv", HEADER, rows[:2])
    page = visit(report("predict", "-m", model, source).as_uri())
    assert [row[3] for row in table(page, ".distribution")] == ["100%", "50.0%", "0%"]
    page = visit(report("evaluate", "-m", model, source).as_uri())
    assert texts(page, ".tiles dt")[0] == "Micro F1"


def test_no_rows_still_make_a_page(visit, report, review_model, tmp_path):
    source = write_csv(tmp_path / "none.csv", ("review",), [])
    assert texts(visit(report("predict", "-m", review_model, source).as_uri()), ".figure") == ["0"]


@pytest.mark.parametrize("verb", ["predict", "evaluate"])
def test_the_page_depends_on_neither_threads_nor_order(report, train, tmp_path, verb):
    rows = list(topics(3, 60_000))
    model = train(rows[:30])
    pages = set()
    for threads in (1, 2, 7):
        random.Random(threads).shuffle(rows)
        source = write_csv(tmp_path / "rows.csv", HEADER, rows)
        pages.add(report(verb, "-m", model, source, "--threads", threads).read_bytes())
    assert len(pages) == 1


@pytest.mark.parametrize("verb", ["predict", "evaluate"])
def test_a_million_rows_of_many_labels_and_groups_stay_under_2_mb(report, train, tmp_path, verb):
    rows = list(topics(150, 20_000))
    model = train(rows, "--kind", "multinomial")
    chance = random.Random(1)
    lines = "".join(f"{text},label{chance.randrange(150)}\n" for text, _ in rows)
    source = tmp_path / "million.csv"
    source.write_text("text,label\n" + lines * 50)
    options = ["--by", "text"] if verb == "predict" else []
    page = report(verb, "-m", model, source, *options).read_bytes()
    assert b"1,000,000" in page
    assert len(page) < 2_000_000


def test_a_trend_is_drawn_with_a_band_and_every_period_is_listed(visit, report, train, tmp_path):
    model = train(list(topics(2, 200)))
    days = [date(2023, 1, 1) + timedelta(day) for day in range(730)]
    rows = [(f"key{int(day.year == 2024)}", day) for day in days]
    source = write_csv(tmp_path / "new.csv", ("text", "day"), rows)
    page = visit(
        report("predict", "-m", model, source, "--by", "day", "--every", "day").as_uri(), **PHONE
    )
    assert [row[0] for row in table(page, ".groups")] == list(map(str, days))
    chart = page.locator(".trend figure", has_text="label0")
    heights = chart.locator(".line").evaluate("line => [...line.points].map(point => point.y)")
    assert len(heights) == 730
    assert max(heights[:365]) < min(heights[365:])
    assert chart.locator(".band").evaluate("band => band.points.length") == 2 * 730
    assert page.evaluate("document.documentElement.scrollWidth") == 360


def test_groups_have_their_own_main_labels_and_long_names_differ(visit, report, train, tmp_path):
    model = train(list(topics(8, 80)), "--kind", "multinomial")
    rows = [(f"key{n}", "a" * 500 + "x" + "a" * 500) for n in range(6)] * 5
    rows.append(("key7", "a" * 500 + "y" + "a" * 500))
    source = write_csv(tmp_path / "new.csv", ("text", "group"), rows)
    page = visit(report("predict", "-m", model, source, "--by", "group").as_uri())
    assert texts(page, ".groups li")[-2:] == ["the rest 33.3%", "label7 100%"]
    assert len({row[0] for row in table(page, ".groups")}) == 2


def test_an_evaluation_says_how_it_was_tested_and_what_to_do(cli, visit, report, reviews):
    arguments = ["evaluate", reviews, "--folds", 3, "--for-label", "negative"]
    page = visit(report(*arguments, "--target-recall", 0.95).as_uri())
    assert "in 3 folds (seed 0)" in page.locator(".tiles").text_content()
    assert (
        texts(page, ".advice") == cli(*arguments, "--target-recall", 0.95).stdout.splitlines()[-1:]
    )
    assert page.locator(".curve .line").evaluate("line => line.points.length") > 20
    assert all(0 <= float(row[0]) <= 1 for row in table(page, ".reliability"))


def test_a_label_without_rows_is_not_the_weakest(visit, report, train, tmp_path):
    model = train([("red", "a"), ("blue", "b")], "--kind", "multinomial")
    source = write_csv(tmp_path / "t.csv", HEADER, [("red", "b"), ("blue", "b")])
    page = visit(report("evaluate", "-m", model, source, "--target-precision", 0.9).as_uri())
    assert table(page, ".scores")[-1] == ["a", "0", "0%", "–", "–"]
    assert texts(page, ".advice") == ["No threshold reaches 90%."]


def test_paper_loses_nothing_of_77_labels(visit, report, tmp_path):
    source = write_csv(tmp_path / "topics.csv", HEADER, topics(77, 77 * 8))
    page = visit(
        report("evaluate", source, "--folds", 2).as_uri(), viewport={"width": 700, "height": 990}
    )
    assert page.locator(".labels .examples:visible").count() == 0
    diagonal = [row[index + 1] or "0" for index, row in enumerate(table(page, ".matrix"))]
    page.emulate_media(media="print")
    assert page.locator(".labels .examples:visible").count() == 77
    assert [row[1] for row in table(page, ".printed:visible")] == diagonal
    assert page.evaluate("document.documentElement.scrollWidth") == 700


def test_the_servers_page_asks_which_number_is_the_day(visit, server, tmp_path):
    rows = [("Terrible, it broke", "2/1/2024", "north"), ("I love it", "3/1/2024", "north")]
    page = visit(server.url)
    page.set_input_files("#file", write_csv(tmp_path / "t.csv", ("review", "sent", "area"), rows))
    page.select_option("#by", "sent")
    page.select_option("#then-by", "area")
    page.get_by_role("button", name="Label the rows").click()
    expect(page.locator("#date-order")).to_be_focused()
    page.select_option("#date-order", "dmy")
    page.get_by_role("button", name="Label the rows").click()
    expect(page.locator(".groups tbody th")).to_have_text(
        ["2024-01-02 / north", "2024-01-03 / north"]
    )
    expect(page.locator(".trend figure")).to_have_count(2)


def test_the_card_of_a_row_without_a_label_says_so(visit, serve, train):
    rows = [("red", "a"), ("blue", "b"), ("green", "c"), ("pink", "d")]
    page = visit(serve(train(rows, "--multi-label", "--kind", "multinomial")).url)
    page.get_by_role("textbox").fill("red blue green pink")
    expect(page.locator(".explanation .badge")).to_have_text("No label")
    expect(page.locator(".explanation .guide").first).to_contain_text("against a")
