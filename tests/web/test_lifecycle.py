"""Changing the model under a running server, and stopping it."""

import json
import shutil
import signal
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from web.serving import head, is_closed_by_server, read_answer, wait_until, write_csv


def label(server, text="red"):
    return server.predict(text)[0]["prediction"]


@pytest.fixture
def models(train):
    """Two models that disagree: the first calls red "old", the second "new"."""
    return [train([("red", name), ("blue", "other")]) for name in ("old", "new")]


def test_an_update_takes_over(cli, serve, models, tmp_path):
    server = serve(models[0])
    more = write_csv(tmp_path / "more.csv", ("text", "label"), [("green", "added")])
    cli("update", "-m", models[0], more)
    wait_until(lambda: label(server, "green") == "added")
    assert server.json("/v1/model")["rows"] == 3


def test_under_load_each_answer_comes_from_one_whole_model(serve, models, tmp_path):
    path = shutil.copy(models[0], tmp_path / "served.bsm")
    server = serve(path, "--threads", 4)
    done = threading.Event()

    def ask(size):
        seen = set()
        while not done.is_set():
            seen.add(frozenset(row["prediction"] for row in server.predict(*["red"] * size)))
        return seen

    with ThreadPoolExecutor() as pool:
        clients = [pool.submit(ask, size) for size in (1, 1, 10_000, 90_000)]
        try:
            for turn in range(1, 5):
                shutil.copy(models[turn % 2], tmp_path / "next.bsm").replace(path)
                wait_until(lambda turn=turn: label(server) == ("old", "new")[turn % 2])
        finally:
            done.set()
    seen = set().union(*(client.result() for client in clients))
    assert seen == {frozenset(["old"]), frozenset(["new"])}


def test_damage_in_place_is_logged_and_the_old_model_serves_on(serve, models):
    path, new = models[0], models[1].read_bytes()
    flipped = new[:-9] + bytes([new[-9] ^ 1]) + new[-8:]
    server = serve(path)
    for failures, damaged in enumerate([b"", new[: len(new) // 2], flipped, None], 1):
        path.unlink() if damaged is None else path.write_bytes(damaged)
        wait_until(lambda count=failures: server.log.count("Still serving") >= count)
        assert label(server) == "old"
    assert server.metrics()["bayesift_model_reload_failures_total"] >= 4
    path.write_bytes(new)
    wait_until(lambda: label(server) == "new")


def test_a_link_may_be_pointed_at_another_model(serve, models, tmp_path):
    link, next_link = tmp_path / "current.bsm", tmp_path / "next.bsm"
    link.symlink_to(models[0])
    server = serve(link)
    next_link.symlink_to(models[1])
    next_link.replace(link)
    wait_until(lambda: label(server) == "new")


@pytest.mark.parametrize(
    "number", [pytest.param(signal.SIGTERM, marks=pytest.mark.posix), signal.SIGINT]
)
def test_a_signal_finishes_the_requests_in_flight(serve, models, number):
    server = serve(models[0])
    body = json.dumps({"texts": ["red"] * 20_000}).encode()
    with server.connect() as busy, server.connect() as idle:
        busy.sendall(head(len(body)) + body[:100])
        server.process.send_signal(number)
        assert is_closed_by_server(idle)
        busy.sendall(body[100:])
        answer = read_answer(busy)
    assert len(json.loads(answer.body)["predictions"]) == 20_000
    assert answer.getheader("Connection") == "close"
    assert server.process.wait(timeout=30) == 0
