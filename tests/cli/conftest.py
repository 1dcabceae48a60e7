"""Fixtures for testing the command: small files, small models and a terminal."""

import contextlib
import csv
import fcntl
import itertools
import os
import select
import struct
import subprocess
import termios

import pytest


@pytest.fixture(autouse=True)
def own_folder(tmp_path, monkeypatch):
    """Each test runs in an empty folder, and names its files without a path."""
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def table(tmp_path):
    """Writes rows, by default of a label and a text, as CSV and returns the path."""
    numbers = itertools.count(1)

    def write(rows, header=("label", "text")):
        path = tmp_path / f"rows{next(numbers)}.csv"
        with path.open("w", newline="", encoding="utf-8") as file:
            csv.writer(file).writerows([header, *rows])
        return path

    return write


@pytest.fixture
def trained(cli, table):
    """Trains on rows of a label and a text, and returns the model's path."""

    def train(rows, *options, kind="multinomial"):
        data = table(rows)
        model = data.with_suffix(".bsm")
        cli("train", data, "-o", model, "--kind", kind, *options)
        return model

    return train


@pytest.fixture(scope="session")
def review_rows(reviews):
    """The bundled example as rows of a label and a text."""
    with reviews.open(newline="", encoding="utf-8") as file:
        return [(row["sentiment"], row["review"]) for row in csv.DictReader(file)]


@pytest.fixture(scope="session")
def review_model(cli, reviews, tmp_path_factory):
    """The default model of the bundled example. Tests must not change it."""
    model = tmp_path_factory.mktemp("model") / "reviews.bsm"
    cli("train", reviews, "-o", model)
    return model


@pytest.fixture(scope="session")
def make_inputs(cli, tmp_path_factory):
    """Gives the paths of CSV lines ("data"), their first few ("part") and their "model"."""

    def make(lines, part):
        folder = tmp_path_factory.mktemp("inputs")
        paths = {name: folder / name for name in ("data", "part", "model")}
        paths["data"].write_text("label,text\n" + "".join(lines))
        paths["part"].write_text("label,text\n" + "".join(lines[:part]))
        cli("train", paths["data"], "-o", paths["model"])
        return paths

    return make


class Terminal:
    """A process whose standard output and error are a terminal of 80 columns."""

    def __init__(self, argv, environment):
        self.screen, device = os.openpty()
        fcntl.ioctl(device, termios.TIOCSWINSZ, struct.pack("HHHH", 24, 80, 0, 0))
        environment = {**os.environ, "TERM": "xterm", "NO_COLOR": "", **environment}
        self.process = subprocess.Popen(
            argv, stdin=subprocess.PIPE, stdout=device, stderr=device, env=environment
        )
        os.close(device)
        self.received = b""

    def poll(self):
        """What has been shown so far."""
        while select.select([self.screen], [], [], 0)[0]:
            self.received += os.read(self.screen, 65536)
        return self.received.decode(errors="replace")

    def finish(self):
        """Ends the input, and returns all that was shown."""
        with contextlib.suppress(BrokenPipeError):
            self.process.stdin.close()
        with contextlib.suppress(OSError):  # How Linux says that the other side has closed.
            while chunk := os.read(self.screen, 65536):
                self.received += chunk
        os.close(self.screen)
        self.process.wait()
        return self.received.decode().replace("\r\n", "\n")


@pytest.fixture
def terminal(cli):
    return lambda *arguments, **environment: Terminal(cli.argv(*arguments), environment)
