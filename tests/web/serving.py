"""Runs `bayesift serve` on a free loopback port, and talks to it."""

import csv
import http.client
import json
import os
import socket
import subprocess
import time


def write_csv(path, header, rows):
    with path.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([header, *rows])
    return path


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
    def __init__(self, cli, model, options, log, token=None):
        environment = {k: v for k, v in os.environ.items() if k != "BAYESIFT_TOKEN"}
        if token:
            environment["BAYESIFT_TOKEN"] = token
        self.log_path = log
        with log.open("wb") as errors:
            self.process = subprocess.Popen(
                cli.argv("serve", "-m", model, "--port", 0, "--json", *options),
                stdout=subprocess.PIPE,
                stderr=errors,
                env=environment,
            )
        line = self.process.stdout.readline()
        assert line, self.log
        self.url = json.loads(line)["url"]
        self.port = int(self.url.rstrip("/").rpartition(":")[2])

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.terminate()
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


def head(length, more=""):
    """The header of a request to /v1/predict."""
    lines = f"POST /v1/predict HTTP/1.1\r\nHost: localhost\r\nContent-Length: {length}\r\n{more}"
    return f"{lines}\r\n".encode()
