"""A server that takes corrections."""

import csv
import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest
from playwright.sync_api import expect

TEXT = "Broke the record for comfort"
CORRECTION = {"text": TEXT, "label": "positive"}


@pytest.fixture
def model(review_model, tmp_path):
    return shutil.copy(review_model, tmp_path / "model.bsm")


def label_of(server, text=TEXT):
    return server.predict(text)[0]["prediction"]


def test_without_the_option_a_server_changes_nothing(server, visit):
    for route in ("/v1/correct", "/v1/uncorrect"):
        assert "--allow-corrections" in server.error(403, route, CORRECTION)
        assert route not in server.json("/openapi.json")["paths"]
    page = visit(server.url)
    page.get_by_role("textbox").fill(TEXT)
    expect(page.locator("#explanation .badge")).to_be_visible()
    expect(page.get_by_role("button", name="This is wrong")).to_be_hidden()


def test_a_correction_is_in_effect_saved_and_can_be_undone(cli, serve, model):
    server, before = serve(model, "--allow-corrections"), model.read_bytes()
    assert label_of(server) == "negative"
    assert server.json("/v1/correct", CORRECTION)["prediction"] == "positive"
    assert label_of(server) == cli.predict(model, "-t", TEXT)[0]["prediction"] == "positive"
    by_row = {"row": {"review": TEXT}, "label": "positive"}
    assert server.json("/v1/uncorrect", by_row)["prediction"] == label_of(server) == "negative"
    assert model.read_bytes() == before


def test_only_a_correction_can_be_undone(serve, model, reviews):
    server, before = serve(model, "--allow-corrections"), model.read_bytes()
    with reviews.open(newline="", encoding="utf-8") as file:
        learned = next(csv.DictReader(file))
    server.error(409, "/v1/uncorrect", CORRECTION)
    server.error(409, "/v1/uncorrect", {"text": learned["review"], "label": learned["sentiment"]})
    for label in ({}, {"label": " "}, {"label": None}, {"label": ["a", "b"]}, {"label": {}}):
        assert "label" in server.error(400, "/v1/correct", {"text": TEXT, **label})
    assert model.read_bytes() == before


def test_corrections_at_once_are_all_kept(serve, model):
    server = serve(model, "--allow-corrections")
    texts = [f"terrible {word}" for word in ("twos", "beauty", "towel", "news", "tiger", "lizard")]
    with ThreadPoolExecutor(3) as pool:
        list(pool.map(lambda text: server.json("/v1/correct", CORRECTION | {"text": text}), texts))
    assert [label_of(server, text) for text in texts] == ["positive"] * len(texts)


def test_a_correction_that_cannot_be_saved_changes_nothing(serve, model):
    server = serve(model, "--allow-corrections")
    model.unlink()
    assert "could not be saved" in server.error(500, "/v1/correct", CORRECTION)
    assert label_of(server) == "negative" and TEXT not in server.log


def test_it_needs_the_token_and_its_own_origin(serve, model):
    server = serve(model, "--allow-corrections", token="sesame")
    server.error(401, "/v1/correct", CORRECTION)
    headers = {"Authorization": "Bearer sesame", "Origin": "http://other.example"}
    server.error(403, "/v1/correct", CORRECTION, headers=headers)


def test_a_model_that_keeps_no_corrections_is_refused_at_the_start(cli, train):
    model = train([("red", "a"), ("blue", "b")], "--kind", "multinomial")
    options = "--port", 0, "--allow-corrections"
    assert "--kind auto" in cli.error("serve", "-m", model, *options, status=2)


def test_this_is_wrong_by_keyboard(visit, serve, model):
    server = serve(model, "--allow-corrections")
    page = visit(server.url)
    page.get_by_role("textbox").fill(TEXT)
    page.get_by_role("button", name="This is wrong").press("Enter")
    page.keyboard.press("ArrowDown")
    page.keyboard.press("Enter")
    expect(page.locator("#explanation .badge")).to_have_text("positive")
    assert label_of(server) == "positive"
    expect(page.get_by_role("button", name="Undo")).to_be_focused()
    page.keyboard.press("Enter")
    expect(page.locator("#explanation .badge")).to_have_text("negative")
    expect(page.get_by_role("textbox")).to_have_value(TEXT)


def test_several_labels_are_corrected_on_the_page(visit, serve, train):
    rows = [(f"{word} {n}", word) for word in ("red", "green", "blue") for n in range(9)]
    server = serve(train(rows, "--multi-label"), "--allow-corrections")
    page = visit(server.url)
    page.get_by_role("textbox").fill("red sky")
    page.get_by_role("button", name="This is wrong").click()
    for label in ("blue", "green"):
        page.get_by_label(label, exact=True).check()
    page.get_by_role("button", name="Save the correction").click()
    expect(page.locator("#correction-status")).to_contain_text("blue, green")
    assert sorted(label_of(server, "red sky")) == ["blue", "green"]
