"""The server's page, in Chromium."""

import openpyxl
from playwright.sync_api import expect

from web.serving import read_csv, wait_until, write_csv

expect.set_options(timeout=30_000)

MARKUP = "<img src=x onerror=alert(1)><b id=intruder>"
PHONE = {"viewport": {"width": 360, "height": 740}, "color_scheme": "dark"}


def download(page):
    with page.expect_download() as started:
        page.get_by_role("button", name="Download").press("Enter")
    return started.value


def give(page, path):
    expect(page.locator("#drop")).to_be_visible()
    page.locator("#file").set_input_files(path)
    return page


def labelled(page):
    page.get_by_role("button", name="Label the rows").click()
    expect(page.locator("#file-status")).to_contain_text("Labelled")
    return read_csv(download(page).path())


def test_typing_shows_the_label_and_the_words_behind_it(visit, server):
    page = visit(server.url)
    expect(page.get_by_role("textbox")).to_be_focused()
    for text in ("terrible, it broke", "I love it, excellent"):
        page.keyboard.press("Control+A")
        page.keyboard.type(text)
        [answer] = server.predict(text)
        expect(page.locator("#explanation .text")).to_have_text(text)
        expect(page.locator("#explanation .badge")).to_have_text(answer["prediction"])
        expect(page.locator("#explanation .text mark[class^=for]").first).to_be_visible()
    page.get_by_role("textbox").fill("")
    expect(page.locator("#explanation")).to_be_empty()


def test_a_file_is_labelled_by_keyboard_alone_on_a_phone(
    cli, visit, server, reviews, review_model, tmp_path
):
    page = visit(server.url, **PHONE)
    expect(page.get_by_role("textbox")).to_be_focused()
    with page.expect_file_chooser() as chooser:
        page.keyboard.press("Tab")
        page.keyboard.press("Space")
    chooser.value.set_files(reviews)
    expect(page.locator("input[value=review]")).to_be_focused()
    page.keyboard.press("Tab")
    page.keyboard.type("product")
    page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    expect(page.get_by_role("button", name="Download")).to_be_focused()

    summary = cli.json("predict", "-m", review_model, reviews, "--summary", "--by", "product")
    expect(page.locator(".distribution tbody td:nth-child(3)")).to_have_text(
        [str(entry["rows"]) for entry in summary["classes"]]
    )
    expect(page.locator(".groups tbody tr")).to_have_count(len(summary["groups"]))
    expect(page.locator(".unsure li")).to_have_count(10)
    assert page.evaluate("document.documentElement.scrollWidth") == 360

    saved = download(page)
    assert saved.suggested_filename == "reviews.labelled.csv"
    cli("predict", "-m", review_model, reviews, "-o", tmp_path / "expected.csv")
    assert read_csv(saved.path()) == read_csv(tmp_path / "expected.csv")


def test_a_dropped_workbook_with_the_text_column_chosen_by_hand(visit, server, tmp_path):
    texts = ["Terrible, it broke at once", "Excellent, I love it"]
    book = openpyxl.Workbook()
    for row in [("Titel", "Antwort, frei"), ("=1+1 is what I thought", texts[0]), ("x", texts[1])]:
        book.active.append(row)
    book.active["A2"].data_type = "s"
    book.save(tmp_path / "book.xlsx")

    page = visit(server.url)
    expect(page.locator("#drop")).to_be_visible()
    files = page.evaluate_handle(
        """bytes => {
          const transfer = new DataTransfer();
          transfer.items.add(new File([new Uint8Array(bytes)], "Umfrage & mehr.xlsx"));
          return transfer;
        }""",
        list((tmp_path / "book.xlsx").read_bytes()),
    )
    page.dispatch_event("#drop", "drop", {"dataTransfer": files})
    page.get_by_text("How to read the file").click()
    page.get_by_label("Header").select_option("the first row")
    page.get_by_role("button", name="Read again").click()
    page.locator("input[value='Antwort, frei']").check()
    page.get_by_role("button", name="Label the rows").click()
    rows = read_csv(download(page).path())[1:]
    assert [row[2] for row in rows] == [answer["prediction"] for answer in server.predict(*texts)]
    assert not rows[0][0].startswith("=")


def test_an_encoding_is_a_choice_to_click(visit, server, tmp_path):
    path = tmp_path / "old.csv"
    path.write_bytes("id,review\n1,très bon café\n2,awful\n".encode("cp1252"))
    page = give(visit(server.url), path)
    expect(page.locator("#file-problem")).to_contain_text("not UTF-8")
    expect(page.locator("#file-problem")).not_to_contain_text("--")
    page.get_by_role("button", name="Western European").click()
    expect(page.locator("#columns")).to_contain_text("très bon café")
    expect(page.locator("#file-problem")).to_be_hidden()


def test_a_sheet_is_a_choice_to_click(visit, server, tmp_path):
    book = openpyxl.Workbook()
    for sheet, text in (book.active, "awful"), (book.create_sheet("May"), "excellent"):
        for row in ["id", "review"], [1, text], [2, text]:
            sheet.append(row)
    book.save(tmp_path / "book.xlsx")
    page = give(visit(server.url), tmp_path / "book.xlsx")
    expect(page.locator("#file-problem")).to_contain_text("Which of the file's tables")
    page.get_by_role("button", name="May").click()
    assert labelled(page)[1][:2] == ["1", "excellent"]
    page.get_by_role("button", name="Sheet").click()
    assert labelled(page)[1][:2] == ["1", "awful"]


def test_a_heading_with_a_line_break(visit, server, tmp_path):
    header = ("Why?\nSay, freely", "Shop\nname", "review")
    page = give(visit(server.url), write_csv(tmp_path / "a.csv", header, [("awful", "x", "great")]))
    page.locator("#columns input").first.check()
    page.locator("#by").select_option(index=2)
    header_read, row = labelled(page)
    assert (tuple(header_read[:3]), row[3]) == (header, server.predict("awful")[0]["prediction"])


def test_a_file_of_one_review_a_line(visit, server, tmp_path):
    lines = ["Awful, I think", "Great, I love it", 'So "good"']
    (tmp_path / "a.txt").write_text("\n".join(lines))
    assert [row[0] for row in labelled(give(visit(server.url), tmp_path / "a.txt"))[1:]] == lines


def test_columns_are_read_as_in_a_file_and_may_be_renamed(visit, serve, train, tmp_path):
    rows = [("a box", 1.5, "Red", "small"), ("a box", 19.5, "Blue", "large")] * 3
    options = "--kind", "multinomial", "--numeric-columns", 2, "--category-columns", 3
    server = serve(train(rows, *options, header=("text", "size", "colour", "label")))
    page = visit(server.url)
    page.get_by_label("size").fill("19,5")
    expect(page.locator("#explanation .badge")).to_have_text("large")
    page.get_by_label("size").fill("")
    page.get_by_label("colour").fill("Red ")
    expect(page.locator("#explanation .badge")).to_have_text("small")
    page.get_by_label("colour").fill("Rde")
    expect(page.locator("#row-notes")).to_contain_text("never seen “Rde” as colour")
    asked = [{"text": "", "size": "19,5", "colour": colour} for colour in ("Rde", "Red ", None)]
    unknown = [{"index": 0, "column": "colour", "value": "Rde"}]
    assert server.json("/v1/predict", {"rows": asked})["unknown"] == unknown
    assert server.json("/v1/explain", {"row": asked[0]})["unknown"] == unknown

    give(page, write_csv(tmp_path / "a.csv", ("text", "cm", "colour"), [("a box", 19.5, "")]))
    page.get_by_label("Which column is “size”?").select_option("cm")
    assert labelled(page)[1][3] == "large"


def test_a_download_agrees_with_the_report(cli, visit, serve, train, tmp_path):
    model = train([("red", "a"), ("blue", "b")])
    server = serve(model)
    page = give(visit(server.url), write_csv(tmp_path / "a.csv", ("text", "x"), [("red", "blue")]))
    assert labelled(page)[1][2] == "a"
    page.locator("input[value=x]").check()
    expect(page.locator("#report")).to_be_empty()
    expect(page.get_by_role("button", name="Download")).to_be_hidden()
    assert labelled(page)[1][2] == "b"

    train([("red", "a"), ("blue", "newer")]).replace(model)
    wait_until(lambda: server.predict("blue")[0]["prediction"] == "newer")
    page.get_by_role("button", name="Download").click()
    expect(page.locator("#download-problem")).to_contain_text("model has changed")
    expect(page.locator("#report")).to_contain_text("newer")
    assert read_csv(download(page).path())[1][2] == "newer"


def test_two_files_a_workbook_and_a_failed_download(visit, server):
    page = visit(server.url, **PHONE)
    expect(page.locator("#drop")).to_be_visible()
    files = page.evaluate_handle(
        """() => {
          const transfer = new DataTransfer();
          for (const name of ["a.csv", "b.csv"])
            transfer.items.add(new File(["id;review\\n007;awful, =bad\\n"], name));
          return transfer;
        }"""
    )
    page.dispatch_event("#drop", "drop", {"dataTransfer": files})
    expect(page.locator("#file-notes")).to_contain_text("a.csv, the first of 2")
    page.get_by_role("button", name="Label the rows").click()
    with page.expect_download() as started:
        page.get_by_role("button", name="xlsx").click()
    assert started.value.suggested_filename == "a.labelled.xlsx"
    with open(started.value.path(), "rb") as file:
        assert list(openpyxl.load_workbook(file).active.values)[1][:2] == ("007", "awful, =bad")

    page.route("**/page/labelled?*", lambda route: route.abort())
    page.get_by_role("button", name="Download").click()
    expect(page.locator("#download-problem")).to_contain_text("does not answer")
    expect(page.locator("#download-problem")).to_be_in_viewport()


def test_an_old_verdict_is_marked_while_the_new_one_is_awaited(visit, server):
    page, held = visit(server.url), []
    page.get_by_role("textbox").fill("excellent")
    expect(page.locator("#explanation .badge")).to_have_text("positive")
    page.route("**/page/explain", lambda route: held.append(route))
    with page.expect_request("**/page/explain"):
        page.get_by_role("textbox").fill("terrible")
    expect(page.locator("#explanation")).to_have_attribute("aria-busy", "true")
    expect(page.locator("#explanation")).to_have_css("opacity", "0.35")
    held[0].continue_()
    expect(page.locator("#explanation .badge")).to_have_text("negative")
    expect(page.locator("#explanation")).to_have_attribute("aria-busy", "false")


def test_markup_in_texts_labels_and_names_stays_text(visit, serve, train, tmp_path):
    server = serve(train([(f"red {MARKUP}", MARKUP), ("blue", "plain")], "--keep-html"))
    policy = server.request("/").getheader("Content-Security-Policy")
    assert "default-src 'none'" in policy
    assert "unsafe" not in policy
    page = visit(server.url)
    page.get_by_role("textbox").fill(MARKUP)
    expect(page.locator("#explanation .badge")).to_have_text(MARKUP)
    expect(page.locator("#explanation .text")).to_have_text(MARKUP)

    path = write_csv(tmp_path / f"{MARKUP}.csv", ("text", MARKUP), [(MARKUP, MARKUP)])
    page.locator("#file").set_input_files(path)
    page.locator("#by").select_option(MARKUP)
    page.get_by_role("button", name="Label the rows").click()
    expect(page.locator(".groups h2")).to_have_text(f"By {MARKUP}")
    expect(page.locator("img, #intruder")).to_have_count(0)


def test_a_model_of_columns_gets_a_field_for_each(visit, serve, train):
    rows = [(1, "small"), (2, "small"), (10, "large"), (12, "large")]
    page = visit(serve(train(rows, "--kind", "gaussian", header=("length", "label"))).url)
    page.get_by_label("length").fill("11")
    expect(page.locator("#explanation .badge")).to_have_text("large")


def test_the_page_asks_for_the_token(visit, serve, review_model):
    page = visit(serve(review_model, token="sesame").url)
    for wrong in ("“sesame”", "wrong"):
        page.get_by_label("Token").fill(wrong)
        page.keyboard.press("Enter")
        expect(page.locator("#model-problem")).to_contain_text("not right")
    page.get_by_label("Token").fill("sesame")
    page.keyboard.press("Enter")
    page.get_by_role("textbox", name="review").fill("excellent")
    expect(page.locator("#explanation .badge")).to_be_visible()
