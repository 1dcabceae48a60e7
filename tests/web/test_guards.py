"""Who is let in, and the limits on what they send."""

import contextlib
import email.utils
import json
import select
import time

import pytest

from web.serving import head, is_closed_by_server, read_answer, wait_until

ONE = {"texts": ["good"]}


def test_it_listens_on_loopback_by_default(server):
    assert server.url.startswith("http://127.0.0.1:")


def test_another_address_needs_a_token(cli, tmp_path):
    # The refusal comes first; with no model to load, nothing could be listened on anyway.
    line = cli.error("serve", "-m", tmp_path / "none.bsm", "--host", "0.0.0.0", status=2, env={})
    assert "--token-file" in line


def test_what_keeps_it_from_starting_is_named(cli, server, review_model, tmp_path):
    assert "--port" in cli.error("serve", "-m", review_model, "--port", server.port)
    assert "none.bsm" in cli.error("serve", "-m", tmp_path / "none.bsm", "--port", 0)
    empty = tmp_path / "token"
    empty.write_text("\n")
    options = ["--port", 0, "--token-file", empty]
    assert "no token" in cli.error("serve", "-m", review_model, *options, status=2)


@pytest.mark.parametrize(
    ("host", "origin", "status"),
    [
        ("localhost:8080", None, 200),
        ("LOCALHOST", None, 200),
        ("[::1]:8080", "http://[::1]:8080", 200),
        ("127.0.0.1:8080", "http://127.0.0.1:8080", 200),
        ("other.example", None, 403),
        ("other.example", "http://other.example", 403),
        ("localhost.other.example", None, 403),
        ("127.0.0.1.other.example", None, 403),
        ("192.0.2.1", None, 403),
        ("localhost:8080", "http://other.example", 403),
        ("localhost:8080", "http://localhost:3000", 403),
        ("localhost:8080", "null", 403),
        ("", None, 400),
    ],
)
def test_a_foreign_host_or_origin_is_refused(server, host, origin, status):
    headers = {"Host": host} | ({"Origin": origin} if origin else {})
    assert server.request("/v1/predict", ONE, headers=headers).status == status


def test_a_name_can_be_allowed(serve, review_model):
    server = serve(review_model, "--allow-host", "Sift.example")
    for headers in ({"Host": "sift.example:443"}, {"Origin": "https://sift.example"}):
        assert server.request("/v1/predict", ONE, headers=headers).status == 200
    assert "--allow-host" in server.error(403, "/", headers={"Host": "other.example"})


@pytest.mark.parametrize("by_file", [True, False])
def test_a_token_guards_all_that_tells_of_the_model(serve, review_model, tmp_path, by_file):
    path = tmp_path / "token"
    path.write_bytes(b"sesame\r\n")
    if by_file:
        server = serve(review_model, "--token-file", path)
    else:
        server = serve(review_model, token="sesame")
    for wrong in ("", "Bearer ", "Bearer sesam", "Bearer sesamesesame", "Basic sesame"):
        server.error(401, "/v1/predict", ONE, headers={"Authorization": wrong})
    for route in ("/v1/model", "/metrics", "/openapi.json", "/page/form"):
        assert server.request(route).getheader("WWW-Authenticate") == "Bearer"
    for route in (
        "/v1/explain",
        "/page/explain",
        "/page/columns",
        "/page/report",
        "/page/labelled",
    ):
        server.error(401, route, ONE)
    assert server.json("/healthz")
    right = {"Authorization": "Bearer sesame"}
    assert server.json("/v1/predict", ONE, headers=right)
    assert server.json("/openapi.json", headers=right)["security"] == [{"token": []}]


def test_a_long_body_is_refused_before_it_is_sent(server):
    with server.connect() as connection:
        connection.sendall(head(64_000_001))
        answer = read_answer(connection)
    assert answer.status == 413
    assert "64 MB" in json.loads(answer.body)["error"]
    assert "1 MB" in server.error(413, "/v1/explain", {"text": "a" * 1_000_000})


def test_limits_on_body_and_batch(serve, review_model):
    server = serve(review_model, "--max-body", "1KB", "--max-batch", 3)
    assert len(server.predict("a", "b", "c")) == 3
    assert "more than 3" in server.error(413, "/v1/predict", {"texts": ["a"] * 4})
    assert server.request("/v1/predict", b'{"text": "a"}'.ljust(1000)).status == 200
    server.error(413, "/v1/predict", b'{"text": "a"}'.ljust(1001))
    server.error(413, "/v1/predict", iter([b" " * 600] * 2))


def test_an_answer_is_bounded_too(serve, train):
    server = serve(train([(f"word{n}", f"label{n}") for n in range(100)], "--kind", "multinomial"))
    assert "top" in server.error(413, "/v1/predict", {"texts": [""] * 30_000, "top": 100})


def test_a_long_header_is_refused_when_it_comes_in_two_parts(server):
    request_bytes = head(0, "A: b\r\n" * 10_000)
    with server.connect() as connection:
        connection.sendall(request_bytes[:30_000])
        time.sleep(0.2)
        connection.sendall(request_bytes[30_000:])
        assert read_answer(connection).status == 431


@pytest.mark.parametrize(
    ("request_bytes", "status"),
    [
        (head(0, "Cookie: " + "a" * 40_000 + "\r\n"), 431),
        (head(0, "A: b\r\n" * 10_000), 431),
        (head(0, "Host: other.example\r\n"), 400),
        (head(5, "Transfer-Encoding: chunked\r\n"), 400),
        (head(-1), 400),
        (b"not http\r\n\r\n", 400),
    ],
    ids=["long line", "many lines", "two hosts", "two lengths", "bad length", "other protocol"],
)
def test_a_bad_header_is_refused_and_closed(server, request_bytes, status):
    with server.connect() as connection:
        connection.sendall(request_bytes)
        assert read_answer(connection).status == status
        assert is_closed_by_server(connection)


@pytest.mark.parametrize(
    ("request_bytes", "status"),
    [
        (b"GET /healthz HTTP/1.0\r\n\r\n", 200),
        (b"OPTIONS /healthz HTTP/1.0\r\n\r\n", 200),
        (b"GET /healthz HTTP/1.0\r\nOrigin: http://\r\n\r\n", 403),
        (b"GET /healthz HTTP/1.1\r\n\r\n", 400),
        (b"GET http://localhost:1/healthz?a HTTP/1.1\r\nHost: other.example\r\n\r\n", 200),
        (b"GET http://localhost HTTP/1.1\r\nHost: localhost\r\n\r\n", 200),
        (b"GET http://other.example/healthz HTTP/1.1\r\nHost: localhost\r\n\r\n", 403),
        (b"GET http:///healthz HTTP/1.1\r\nHost: localhost\r\n\r\n", 400),
        (b"\r\nGET /healthz HTTP/1.1\r\nHost: localhost\r\n\r\n", 200),
    ],
)
def test_requests_as_proxies_and_old_clients_send_them(server, request_bytes, status):
    with server.connect() as connection:
        connection.sendall(request_bytes)
        answer = read_answer(connection)
    assert answer.status == status
    date = email.utils.parsedate_to_datetime(answer.getheader("Date"))
    assert abs(date.timestamp() - time.time()) < 600


def test_an_empty_line_after_a_body_is_passed_over(server):
    body = json.dumps(ONE).encode()
    with server.connect() as connection:
        for _ in range(2):
            connection.sendall(head(len(body)) + body + b"\r\n")
            assert read_answer(connection).status == 200


def test_the_memory_of_a_long_text_is_given_back(serve, review_model):
    server = serve(review_model)

    def resident():
        return server.metrics()["process_resident_memory_bytes"]

    before = resident()
    assert server.predict(" ".join(map(str, range(1000))) * 15_000)
    wait_until(lambda: resident() < before + 40e6)


def test_clients_that_stall_are_closed_and_hold_up_nobody(serve, review_model):
    server = serve(review_model, "--timeout", 1)
    with contextlib.ExitStack() as stack:
        stalled = [stack.enter_context(server.connect()) for _ in range(3)]
        stalled[1].sendall(b"POST /v1/predict HTTP/1.1\r\nHo")
        stalled[2].sendall(head(100) + b"{")
        assert server.predict("good")
        assert all(is_closed_by_server(connection) for connection in stalled)


def test_past_the_limit_the_laziest_connection_makes_room(serve, review_model):
    server = serve(review_model, "--max-connections", 4)
    with contextlib.ExitStack() as stack:
        idle = [stack.enter_context(server.connect()) for _ in range(20)]
        assert server.predict("good")
        assert all(is_closed_by_server(connection) for connection in idle[:17])
        wait_until(lambda: server.metrics()["bayesift_open_connections"] <= 4)


def test_large_bodies_share_a_bounded_memory_and_small_ones_pass(serve, review_model):
    server = serve(review_model, "--max-body", "1MB", "--timeout", 60)
    large = b'{"text": "good"}'.ljust(900_000)
    with contextlib.ExitStack() as stack:
        unfinished = [stack.enter_context(server.connect()) for _ in range(9)]
        for connection in unfinished:
            connection.sendall(head(1_000_000) + b" " * 999_000)
        refused, _, _ = select.select(unfinished, [], [], 30)
        assert read_answer(refused[0]).status == 429
        assert server.predict("good")
    wait_until(lambda: server.request("/v1/predict", large).status == 200)
