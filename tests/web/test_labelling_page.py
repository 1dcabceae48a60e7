"""The page of `label`: a person's whole job, in Chromium and once in Firefox."""

import openpyxl
import pytest
from playwright.sync_api import expect

from web.firefox import Firefox
from web.serving import read_csv, wait_until, write_csv

expect.set_options(timeout=30_000)

PHONE = {"viewport": {"width": 360, "height": 740}, "has_touch": True, "is_mobile": True}
MARKUP = "<img src=x onerror=alert(1)>"
# Model-written.
ARABIC = {"جيد": "الخدمة ممتازة والطعام لذيذ", "سيئ": "الطلب متأخر والطعام بارد"}
CHINESE = {"好评": "味道很好送餐很快", "差评": "太难吃了送餐太慢"}


def row_on_show(page):
    """Its number from 0, once the model has learned from every answer."""
    card = page.locator("#card[aria-busy=false]:not([data-row='']):visible")
    return int(card.get_attribute("data-row"))


def tab_to(page, name):
    target = page.get_by_role("button", name=name, exact=True)
    expect(target).to_be_visible()
    for _ in range(60):
        if target.evaluate("button => button === document.activeElement"):
            return page.keyboard.press("Enter")
        follows = "button => document.activeElement.compareDocumentPosition(button) & 4"
        page.keyboard.press("Tab" if target.evaluate(follows) else "Shift+Tab")
    pytest.fail(f"the Tab key does not reach {name}")


def saved(page, name, folder):
    with page.expect_download() as started:
        tab_to(page, name)
    started.value.save_as(folder / started.value.suggested_filename)
    return folder / started.value.suggested_filename


def from_spreadsheet_to_report(page, reviews, tmp_path):
    """By the keyboard alone. Returns the labels that were given, by row."""
    header, *rows = read_csv(reviews)
    book = openpyxl.Workbook()
    book.active.append(["Made in May"])
    book.active.append(["by us"])
    sheet = book.create_sheet("Reviews")
    for row in header, *rows:
        sheet.append(row[:2])
    book.save(tmp_path / "pile.xlsx")
    expect(page.locator("#drop")).to_be_visible()
    page.locator("#file").set_input_files(tmp_path / "pile.xlsx")
    tab_to(page, "Reviews")
    expect(page.locator("input[type=radio][value=review]")).to_be_focused()
    tab_to(page, "Take this file")
    expect(page.locator("#new-names")).to_be_focused()
    page.keyboard.type("positive\nnegative")
    tab_to(page, "Add")
    tab_to(page, "Start labelling")

    given = {}
    for _ in range(36):
        row = row_on_show(page)
        expect(page.locator("#shown .text")).to_have_text(rows[row][1])
        given[row] = "positive" if rows[row][2] == "positive" else "negative"
        is_guessed = page.locator("#picks .marked", has_text=given[row]).count()
        page.keyboard.press("Enter" if is_guessed else "1" if given[row] == "positive" else "2")
    row_on_show(page)
    expect(page.locator("#about")).to_have_text("pile.xlsx: 36 of 300 rows labelled")
    tab_to(page, "Check")
    expect(page.locator("#basis")).to_contain_text("drawn at random")
    expect(page.locator("#recalls tr")).to_have_count(2)
    tab_to(page, "Report")
    expect(page.locator("#report .distribution")).to_contain_text("negative")
    return given


def test_the_whole_job_by_keyboard(cli, visit, label, reviews, tmp_path):
    page = visit(label().url)
    given = from_spreadsheet_to_report(page, reviews, tmp_path)
    _, *rows = openpyxl.load_workbook(
        saved(page, "Save it for Excel (xlsx)", tmp_path)
    ).active.values
    assert {number: row[2] for number, row in enumerate(rows) if row[4] == "person"} == given
    page.locator("#by").select_option("product")
    tab_to(page, "Make the report")
    assert "By <bdi>product" in saved(page, "Save the report", tmp_path).read_text()

    tab_to(page, "Use")
    full, small = (saved(page, f"Save the {form} model", tmp_path) for form in ("full", "compact"))
    assert cli.json("inspect", "-m", full)["rows"] == 36
    assert len(cli.predict(small, reviews)) == 300
    page.locator("#file").set_input_files(reviews)
    tab_to(page, "Label the rows")
    further = read_csv(saved(page, "Download the labelled file", tmp_path))[1:]
    assert [row[3] for row in further] == [
        one["prediction"] or "" for one in cli.predict(full, reviews)
    ]
    assert "--" not in page.locator("main").inner_text()


def test_the_whole_job_in_firefox(label, reviews, tmp_path):
    header, *rows = read_csv(reviews)
    pile = write_csv(tmp_path / "pile.csv", header[:2], [row[:2] for row in rows])
    server = label()
    with Firefox(tmp_path) as firefox:
        firefox.send("Navigate", url=server.url)
        firefox.find("#tools:not([hidden]) #drop:not([hidden])")
        firefox.type("#file", str(pile))
        firefox.click("#choice:not([hidden]) [data-screens=begin] button")
        firefox.type("#new-names:focus", "positive\nnegative")
        firefox.click("#add-names button")
        firefox.click("#go-label:not([hidden])")
        given = {}
        for _ in range(36):
            firefox.find("#card[aria-busy=false]:not([data-row=''])")
            row = int(firefox.text("#row-number").removeprefix("Row ")) - 1
            assert firefox.text("#shown .text") == rows[row][1]
            given[row] = "positive" if rows[row][2] == "positive" else "negative"
            firefox.type("#card", "1" if given[row] == "positive" else "2")
        firefox.click("[data-opens=check]")
        assert firefox.text("#figures .figure").endswith("%")
        firefox.click("[data-opens=report]")
        assert "negative" in firefox.text("#report .distribution")
        firefox.click("#download")
        download = tmp_path / "pile.labelled.csv"
        wait_until(lambda: download.exists() and len(read_csv(download)) == 301)
    labelled = enumerate(read_csv(download)[1:])
    assert {number: row[2] for number, row in labelled if row[4] == "person"} == given


def test_77_labels_are_found_by_typing(visit, label, data_set, tmp_path):
    header, *rows = read_csv(data_set("banking77", "test"))
    partly = [(text, name if number % 10 == 0 else "") for number, (text, name) in enumerate(rows)]
    server = label(write_csv(tmp_path / "a.csv", header, partly))
    page = visit(server.url)
    row, before = row_on_show(page), server.counts()
    expect(page.locator("#picks button")).to_have_count(77)
    page.keyboard.type(f"{rows[row][1].replace('_', ' ')}\n")
    row_on_show(page)
    page.keyboard.type("brand new\n")
    expect(page.locator("#label-status")).to_have_text("Saved: brand new")
    assert server.counts() == {**before, rows[row][1]: before[rows[row][1]] + 1, "brand new": 1}
    tab_to(page, "Check")
    expect(page.locator("#basis")).to_contain_text("came with the file")


@pytest.mark.parametrize(("texts", "direction"), [(ARABIC, "rtl"), (CHINESE, "ltr")])
def test_by_touch_on_a_phone(visit, label, tmp_path, texts, direction):
    rows = [(f"{text} {number}", name) for number in range(20) for name, text in texts.items()]
    server = label(write_csv(tmp_path / "a.csv", ["text"], [row[:1] for row in rows]))
    server.change("labels", add=list(texts))
    page = visit(server.url, **PHONE)
    for _ in range(11):
        page.locator("#picks").get_by_role("button", name=rows[row_on_show(page)][1]).tap()
    expect(page.locator("#picks .marked")).to_contain_text(rows[row_on_show(page)][1])
    expect(page.locator("#shown mark").first).to_be_visible()
    expect(page.locator("#shown .text")).to_have_css("direction", direction)
    expect(page.locator("#accept")).to_be_in_viewport()
    for step, sign in ("Name", "#names"), ("Report", "#report .distribution"), ("Use", "#row"):
        page.get_by_role("button", name=step, exact=True).tap()
        expect(page.locator(sign)).to_be_visible()
        assert page.evaluate("document.documentElement.scrollWidth") == 360


def test_undo_skip_search_and_several_labels(visit, label, tmp_path):
    texts = [f"{MARKUP} row {number}" for number in range(30)] + ["a rare refund"]
    server = label(write_csv(tmp_path / "a.csv", ["text"], [[text] for text in texts]))
    server.change("labels", add=["a", MARKUP, "c"])
    page = visit(server.url)
    first = row_on_show(page)
    page.keyboard.press("ArrowRight")
    second = row_on_show(page)
    page.keyboard.press("2")
    expect(page.locator("#about")).to_contain_text("1 of 31 rows labelled, 1 skipped")
    expect(page.locator("img")).to_have_count(0)
    page.keyboard.press("Control+z")
    assert row_on_show(page) == second
    page.reload()
    row_on_show(page)
    page.keyboard.press("ArrowLeft")
    assert row_on_show(page) == first

    tab_to(page, "Name")
    page.get_by_label("A row may have several").check()
    tab_to(page, "Start labelling")
    row_on_show(page)
    page.keyboard.type("/refund\n")
    expect(page.locator("#shown .text")).to_have_text("a rare refund")
    page.keyboard.type("1232\n")
    expect(page.locator("#list-title")).to_contain_text("None is left")
    expect(page.locator("#label-status")).to_have_text("Saved: a, c")
    tab_to(page, "Name")
    page.get_by_label("The name of c").fill("A")
    page.keyboard.press("Enter")
    expect(page.locator("#names-status")).to_contain_text("joined")
    assert server.counts() == {"a": 1, MARKUP: 0}


def test_a_label_is_not_called_saved_before_it_is(visit, label, reviews, tmp_path):
    server = label(write_csv(tmp_path / "a.csv", ["text"], [row[1:2] for row in read_csv(reviews)]))
    server.change("labels", add=["a", "b"])
    page, held = visit(server.url), []
    page.route("**/page/answer", lambda route: held.append(route))
    page.reload()
    first = row_on_show(page)
    with page.expect_request("**/page/answer"):
        page.keyboard.type("12")
    expect(page.locator("#card")).not_to_have_attribute("data-row", str(first))
    expect(page.locator("#label-status")).to_have_text("Saving…")
    held[0].abort()
    expect(page.locator("#label-problem")).to_contain_text("does not answer")
    expect(page.locator("#card")).to_have_attribute("data-row", str(first))
    page.unroute("**/page/answer")
    page.keyboard.type("12")
    expect(page.locator("#about")).to_contain_text(": 2 of")
    assert server.counts() == {"a": 1, "b": 1}


def test_a_labelled_file_gives_a_model_at_once_and_its_slip_is_reviewed(visit, label, tmp_path):
    rows = [
        (f"{word} café {n}", name)
        for n in range(20)
        for word, name in (("fine", "a"), ("awful", "b"))
    ]
    lines = ["review;sentiment", "an awful thing;a", *map(";".join, rows)]
    (tmp_path / "a.csv").write_bytes("\n".join(lines).encode("cp1252"))
    server = label()
    page = visit(server.url)
    expect(page.locator("#drop")).to_be_visible()
    page.locator("#file").set_input_files(tmp_path / "a.csv")
    tab_to(page, "Western European")
    expect(page.locator("#label-column")).to_have_value("sentiment")
    tab_to(page, "Take this file")
    expect(page.locator("#figures .figure").first).to_have_text("98%")
    tab_to(page, "Review them")
    expect(page.locator("#shown")).to_contain_text("It has the label a The other rows suggest b")
    page.keyboard.press("2")
    expect(page.locator("#label-status")).to_have_text("Saved: b")
    assert server.counts() == {"a": 20, "b": 21}
    tab_to(page, "Name")
    page.get_by_text("Label another file instead").click()
    tab_to(page, "Set this work aside")
    expect(page.locator("#work-notes")).to_contain_text("earlier-1")
    expect(page.locator("#drop")).to_be_visible()


def test_joined_labels_are_a_choice_to_click(visit, label, tmp_path):
    rows = [(f"some text {number}", ["a;b", "a", "b", ""][number % 4]) for number in range(12)]
    server = label()
    page = visit(server.url)
    expect(page.locator("#drop")).to_be_visible()
    page.locator("#file").set_input_files(write_csv(tmp_path / "a.csv", ("text", "tags"), rows))
    tab_to(page, "Take this file")
    tab_to(page, "Several labels")
    expect(page.locator("#about")).to_contain_text("9 of 12")
    assert server.counts() == {"a": 6, "b": 6}
