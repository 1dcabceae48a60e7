"""Runs `bayesift serve` or `label` on a free loopback port, and talks to it."""

import csv
import http.client
import json
import os
import signal
import socket
import subprocess
import time
import uuid
from urllib.parse import urlencode, urlsplit


def write_csv(path, header, rows):
    with path.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([header, *rows])
    return path


def read_csv(path):
    with open(path, newline="", encoding="utf-8-sig") as file:
        return list(csv.reader(file))


def wait_until(condition, seconds=30):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "it did not happen in time"
        time.sleep(0.02)


def read_answer(connection):
    """The next response on a socket, with its bytes as `body`."""
    response = http.client.HTTPResponse(connection)
    response.begin()
    response.body = response.read()
    return response


def is_closed_by_server(connection):
    try:
        return connection.recv(1) == b""
    except ConnectionError:
        return True


class Server:
    def __init__(self, argv, log, token=None, **popen):
        environment = {k: v for k, v in os.environ.items() if k != "BAYESIFT_TOKEN"}
        if token:
            environment["BAYESIFT_TOKEN"] = token
        self.log_path = log
        with log.open("wb") as errors:
            self.process = subprocess.Popen(
                [*argv, "--json"], stdout=subprocess.PIPE, stderr=errors, env=environment, **popen
            )
        line = self.process.stdout.readline()
        assert line, self.log
        self.url = json.loads(line)["url"]
        self.port = urlsplit(self.url).port

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.send_signal(signal.SIGINT)
        self.process.communicate(timeout=60)
        assert self.process.returncode == 0, self.log

    @property
    def log(self):
        return self.log_path.read_text()

    def connect(self):
        return socket.create_connection(("127.0.0.1", self.port), timeout=30)

    def request(self, path, body=None, *, method=None, headers=None):
        """The response, with its bytes as `body`. A dictionary is sent as JSON."""
        if isinstance(body, dict):
            body = json.dumps(body).encode()
        connection = http.client.HTTPConnection("127.0.0.1", self.port, timeout=60)
        try:
            method = method or ("GET" if body is None else "POST")
            connection.request(method, path, body, headers or {})
            response = connection.getresponse()
            response.body = response.read()
            return response
        finally:
            connection.close()

    def json(self, path, body=None, *, status=200, **options):
        response = self.request(path, body, **options)
        assert response.status == status, response.body
        assert response.getheader("Content-Type") == "application/json"
        return json.loads(response.body)

    def error(self, status, path, body=None, **options):
        return self.json(path, body, status=status, **options)["error"]

    def predict(self, *texts, **options):
        return self.json("/v1/predict", {"texts": texts, **options})["predictions"]

    def metrics(self):
        lines = self.request("/metrics").body.decode().splitlines()
        pairs = (line.rpartition(" ") for line in lines if not line.startswith("#"))
        return {name: float(value) for name, _, value in pairs}


class Labeller(Server):
    """`bayesift label`, asked as its page asks."""

    def __exit__(self, *details):
        if self.process.returncode is None:
            super().__exit__(*details)

    def kill(self):
        self.process.kill()
        self.process.communicate()

    def request(self, path, body=None, *, method=None, headers=None):
        own = {"Authorization": f"Bearer {self.url.partition('#token=')[2]}"}
        return super().request(
            path, body, method=method, headers=own if headers is None else headers
        )

    def get(self, route, **query):
        return self.json(f"/page/{route}?{urlencode(query, doseq=True)}")

    def change(self, route, status=200, **what):
        return self.json(
            f"/page/{route}", {"file": self.get("state")["file"], **what}, status=status
        )

    def answer(self, row, *labels, **more):
        return self.change(
            "answer", **{"id": uuid.uuid4().hex, "row": row, "labels": labels, **more}
        )

    def counts(self):
        return {label["name"]: label["rows"] for label in self.get("state")["labels"]}


def head(length, more=""):
    """The header of a request to /v1/predict."""
    lines = f"POST /v1/predict HTTP/1.1\r\nHost: localhost\r\nContent-Length: {length}\r\n{more}"
    return f"{lines}\r\n".encode()
