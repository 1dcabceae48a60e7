"""The routes give the command line's results."""

import json
import os
import subprocess
import sys

import pytest

from web.serving import head, read_answer, write_csv

TEXTS = ["Love it, works well", "", "zzqx", "broke\nafter a day", '天气很好 👍🏽 "quoted" \\']
TABLE_HEADER = ("text", "price", "colour", "label")
TABLE = [
    ("fine and cheap", 1.5, "red", "buy"),
    ("fine and sturdy", 2, "red", "buy"),
    ("cheap and sturdy", 3, "7", "buy"),
    ("dear and flimsy", 9, "blue", "skip"),
    ("dear and ugly", 12.5, "blue", "skip"),
    ("ugly and flimsy", 8, "red", "skip"),
]
COLUMN_OPTIONS = [
    ["--kind", "gaussian", "--numeric-columns", "price"],
    ["--kind", "categorical", "--category-columns", "colour"],
    ["--text-column", "text", "--numeric-columns", "price", "--category-columns", "colour"],
]
THOROUGH = "BAYESIFT_THOROUGH" in os.environ


def labelled(cli, model, *arguments):
    return cli.predict(model, *arguments, "--keep", "none")


@pytest.mark.parametrize("kind", ["auto", "nbsvm", "multinomial", "complement", "bernoulli"])
def test_each_text_kind_answers_as_the_command_does(cli, serve, reviews, tmp_path, kind):
    model = tmp_path / "model.bsm"
    cli("train", reviews, "-o", model, "--kind", kind)
    server = serve(model)
    texts = [part for text in TEXTS for part in ("-t", text)]
    assert server.predict(*TEXTS) == labelled(cli, model, *texts)
    assert server.predict(*TEXTS, top=2, min_confidence=0.7) == labelled(
        cli, model, *texts, "--top", 2, "--min-confidence", 0.7
    )
    assert server.predict(*TEXTS, threshold={"negative": 0.001}) == labelled(
        cli, model, *texts, "--threshold", "negative=0.001"
    )
    explained = server.json("/v1/explain", {"text": TEXTS[0]})
    assert explained["evidence"]
    assert explained == cli.json("explain", "-m", model, "-t", TEXTS[0])
    described = server.json("/v1/model")
    assert described["kind"] == kind
    assert described["rows"] == cli.json("inspect", "-m", model)["rows"]


@pytest.mark.parametrize("options", COLUMN_OPTIONS, ids=" ".join)
def test_rows_of_columns_answer_as_the_command_does(cli, serve, train, tmp_path, options):
    model = train(TABLE, *options, header=TABLE_HEADER)
    rows = [("fine", 2, 7), ("ugly", None, "blue"), (None, 11.5, None), ("dear", 4, "green")]
    source = write_csv(tmp_path / "new.csv", TABLE_HEADER[:3], rows)
    objects = [dict(zip(TABLE_HEADER, row, strict=False)) for row in rows]
    server = serve(model)
    answers = server.json("/v1/predict", {"rows": objects})["predictions"]
    assert answers == labelled(cli, model, source)
    explained = server.json("/v1/explain", {"row": objects[0]})
    assert explained["prediction"] == answers[0]["prediction"] == "buy"

    columns = server.json("/openapi.json")["components"]["schemas"]["Row"]["required"]
    assert options[-1] in columns
    lacking = dict.fromkeys(columns[:-1])
    assert columns[-1] in server.error(400, "/v1/predict", {"rows": [lacking]})
    has_text = server.request("/v1/predict", {"texts": ["fine"]}).status == 200
    assert has_text == ("text" in columns)


def test_a_whole_number_beyond_64_bits_is_a_number(serve, train):
    server = serve(train(TABLE, *COLUMN_OPTIONS[2], header=TABLE_HEADER))
    text = f'a \\" {10**30} fine'
    rows = [{"text": text, "price": 10**20, "colour": None, "id": -(10**40)}]
    rows.append(rows[0] | {"price": 1e20})
    whole, real = (server.json("/v1/explain", {"row": row}) for row in rows)
    assert whole == real == server.json("/v1/explain", {"row": rows[1] | {"id": 0}})


def test_several_labels_a_row(cli, serve, train):
    rows = [("red round", "red|round"), ("red flat", "red"), ("blue round", "round"), ("x", "no")]
    model = train(rows * 5, "--multi-label")
    [answer] = serve(model).predict("red round")
    assert sorted(answer["prediction"]) == ["red", "round"]
    assert [answer] == labelled(cli, model, "-t", "red round")


def test_one_text_none_and_many(server):
    one = server.predict(*TEXTS)
    assert server.json("/v1/predict", {"text": TEXTS[0]})["predictions"] == one[:1]
    assert server.predict() == []
    assert server.predict(*TEXTS * 1000) == one * 1000
    assert server.predict(*TEXTS * 10_000) == one * 10_000


@pytest.mark.parametrize(
    ("body", "complaint"),
    [
        (b"", "JSON"),
        (b'{"texts": ["a"', "JSON"),
        (b'["a"]', "JSON object"),
        (b'{"texts": ["\xe5"]}', "UTF-8"),
        (b'{"texts": ' + b"[" * 100_000 + b"]" * 100_000 + b"}", "nested"),
        ({}, "one input"),
        ({"text": "a", "texts": ["b"]}, "one input"),
        ({"texts": "a"}, "array"),
        ({"texts": ["a", None]}, "text 2"),
        ({"texts": ["a"], "top_k": 1}, "top_k"),
        ({"texts": ["a"], "top": -1}, "top"),
        ({"texts": ["a"], "top": 1.5}, "top"),
        ({"texts": ["a"], "min_confidence": 2}, "min_confidence"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_a_bad_body_is_named(server, body, complaint):
    assert complaint in server.error(400, "/v1/predict", body)


def test_routes_and_methods(server):
    assert server.json("/healthz?probe=1") == {"status": "ok"}
    assert server.request("/healthz", method="HEAD").status == 200
    assert "no such route" in server.error(404, "/v1/../secret")
    refused = server.request("/v1/predict")
    assert (refused.status, refused.getheader("Allow")) == (405, "POST")


def test_one_connection_carries_whole_chunked_and_announced_bodies(server):
    body = json.dumps({"texts": TEXTS}).encode()
    expected = {"predictions": server.predict(*TEXTS)}
    chunks = b"".join(b"%x\r\n%b\r\n" % (len(part), part) for part in (body[:9], body[9:], b""))
    chunked = b"POST /v1/predict HTTP/1.1\r\nHost: localhost\r\nTransfer-Encoding: chunked\r\n\r\n"
    with server.connect() as connection:
        for request in (head(len(body)) + body, chunked + chunks):
            connection.sendall(request)
            assert json.loads(read_answer(connection).body) == expected
        connection.sendall(head(len(body), "Expect: 100-continue\r\n"))
        assert connection.recv(100) == b"HTTP/1.1 100 Continue\r\n\r\n"
        connection.sendall(body)
        assert json.loads(read_answer(connection).body) == expected


def test_pipelined_requests_are_all_answered(server):
    body = b'{"text": "good"}'
    with server.connect() as connection:
        connection.sendall((head(len(body)) + body) * 999)
        connection.sendall(head(len(body), "Connection: close\r\n") + body)
        assert connection.makefile("rb").read().count(b'{"predictions"') == 1000


def test_metrics_count_by_route_and_nothing_logs_a_text(serve, review_model):
    server = serve(review_model)
    server.predict("private one", "private two")
    server.error(400, "/v1/predict", {"private": 1})
    server.error(404, "/private")
    metrics = server.metrics()
    assert metrics['bayesift_requests_total{route="/v1/predict",code="200"}'] == 1
    assert metrics['bayesift_requests_total{route="/v1/predict",code="400"}'] == 1
    assert metrics['bayesift_requests_total{route="other",code="404"}'] == 1
    assert metrics['bayesift_request_duration_seconds_bucket{route="/v1/predict",le="+Inf"}'] == 2
    assert metrics["bayesift_predictions_total"] == 2
    assert "private" not in server.log + str(metrics)


@pytest.mark.parametrize("options", [[], *COLUMN_OPTIONS] if THOROUGH else [[]], ids=" ".join)
def test_schemathesis_finds_no_breach(serve, train, tmp_path, options):
    model = train(TABLE, *(options or ["--text-column", "text"]), header=TABLE_HEADER)
    url = serve(model).url + "openapi.json"
    effort = ["--max-examples=300"] if THOROUGH else ["--max-examples=15", "--phases=fuzzing"]
    command = [sys.executable, "-m", "schemathesis.cli", "run", url, "--checks=all", "--seed=1"]
    done = subprocess.run(command + effort, cwd=tmp_path, capture_output=True, check=False)
    print(done.stdout.decode(), done.stderr.decode())
    assert done.returncode == 0
