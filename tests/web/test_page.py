"""The server's page, in Chromium."""

import csv

import openpyxl
from playwright.sync_api import expect

from web.serving import write_csv

expect.set_options(timeout=30_000)

MARKUP = "<img src=x onerror=alert(1)><b id=intruder>"
PHONE = {"viewport": {"width": 360, "height": 740}, "color_scheme": "dark"}


def read_csv(path):
    with open(path, newline="", encoding="utf-8-sig") as file:
        return list(csv.reader(file))


def download(page):
    with page.expect_download() as started:
        page.get_by_role("button", name="Download").press("Enter")
    return started.value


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


def test_a_file_in_another_encoding_is_read_once_that_is_named(visit, server, tmp_path):
    path = tmp_path / "old.csv"
    path.write_bytes("id,review\n1,très bon café\n2,awful\n".encode("cp1252"))
    page = visit(server.url)
    expect(page.locator("#drop")).to_be_visible()
    page.locator("#file").set_input_files(path)
    expect(page.locator("#file-problem")).to_contain_text("encoding")
    page.get_by_label("Encoding").fill("windows-1252")
    page.get_by_role("button", name="Read again").click()
    expect(page.locator("#columns")).to_contain_text("très bon café")
    expect(page.locator("#file-problem")).to_be_hidden()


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
    page.get_by_label("Token").fill("wrong")
    page.keyboard.press("Enter")
    expect(page.locator("#model-problem")).to_contain_text("not right")
    page.get_by_label("Token").fill("sesame")
    page.keyboard.press("Enter")
    page.get_by_role("textbox", name="review").fill("excellent")
    expect(page.locator("#explanation .badge")).to_be_visible()
