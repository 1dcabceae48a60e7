"""A model with a column of vectors, over HTTP and on the page."""

import json

import pytest
from playwright.sync_api import expect

ROWS = [(f"note {i}", [1, i / 20] if i % 2 else [i / 20, 1], "ne"[i % 2]) for i in range(10)]


@pytest.fixture
def server(train, serve):
    model = train(ROWS, "--vector-column", "v", header=("text", "v", "label"))
    return serve(model, "--allow-corrections")


def test_rows_bring_their_vectors(server):
    vectors = [[3, 0.5], "[0, 1]"]
    rows = [*({"text": "note", "v": vector} for vector in vectors), {"text": "", "v": None}]
    answers = server.json("/v1/predict", {"rows": rows})["predictions"]
    assert [answer["prediction"] for answer in answers] == ["e", "n", None]
    assert server.json("/v1/explain", {"row": rows[0]})["evidence"][0]["feature"] == "(vector)"
    server.json("/v1/correct", {"row": rows[0], "label": "n"})
    assert server.json("/v1/predict", {"row": rows[0]})["predictions"][0]["prediction"] == "n"
    assert (
        server.json("/openapi.json")["components"]["schemas"]["Row"]["properties"]["v"]["maxItems"]
        == 2
    )

    need = 'needs each row\'s vector of 2 numbers, in "v"'
    assert need in server.error(400, "/v1/predict", {"texts": ["note"]})
    assert need in server.error(400, "/v1/predict", {"row": {"text": "note"}})
    for vector, complaint in [
        (None, "missing"),
        ([1], "1 number, not 2"),
        ([1, "a"], "not a list"),
        ([1, 1e300], "finite"),
    ]:
        body = {"rows": [rows[0], {"text": "note", "v": vector}]}
        message = server.error(400, "/v1/predict", body)
        assert message.startswith("row 2: ")
        assert complaint in message


def test_the_page_has_a_field_for_the_vector(server, visit):
    page = visit(server.url)
    page.locator("[data-column=text]").fill("note")
    expect(page.locator("#row-problem")).to_contain_text('the vector in "v" is missing')
    page.locator("[data-column=v]").fill(json.dumps([1, 0]))
    expect(page.locator("#explanation")).to_contain_text("(vector)")
