"""Killed, out of disk or out of memory, a verb leaves the old file or the new one, and no other."""

import os
import random
import resource
import subprocess
import time
from pathlib import Path

import pytest

WRITERS = [
    "train {data} --ngrams 2 -o out",
    "update -m out {data}",
    "forget -m out {part}",
    "merge out {model} -o out",
    "compact -m {model} -o out",
    "predict -m {model} {data} -o out",
    "predict -m {model} {data} --summary --report out",
    "evaluate {data} --report out",
]


@pytest.fixture(scope="module")
def inputs(cli, tmp_path_factory):
    """Enough text for each verb to take a moment, and to write some megabytes."""
    draw = random.Random(0)
    words = [f"w{number}" for number in range(5000)]
    lines = [f"{draw.choice('ab')},{' '.join(draw.choices(words, k=25))}\n" for _ in range(4000)]
    folder = tmp_path_factory.mktemp("inputs")
    paths = {name: folder / name for name in ("data", "part", "model")}
    paths["data"].write_text("label,text\n" + "".join(lines))
    paths["part"].write_text("label,text\n" + "".join(lines[:100]))
    cli("train", paths["data"], "-o", paths["model"])
    return paths


def within(limit, amount):
    return {"preexec_fn": lambda: resource.setrlimit(limit, (amount, amount))}


class Writer:
    """A command that replaces the file "out"."""

    def __init__(self, cli, arguments, old):
        self.cli, self.arguments, self.old = cli, arguments, old
        self.reset()
        start = time.monotonic()
        cli(*arguments)
        self.seconds = time.monotonic() - start
        self.new = self.outcome()
        assert self.new != old

    def reset(self):
        Path("out").write_bytes(self.old)

    def run_within(self, limit, amount):
        self.reset()
        return self.cli(*self.arguments, "--quiet", status=None, **within(limit, amount))

    def outcome(self):
        assert list(Path().iterdir()) == [Path("out")]
        return Path("out").read_bytes()


@pytest.fixture(params=WRITERS)
def writer(request, cli, inputs):
    arguments = [word.format(**inputs) for word in request.param.split()]
    return Writer(cli, arguments, inputs["model"].read_bytes())


def test_killed_at_any_moment(cli, writer):
    draw = random.Random(1)
    for _ in range(12):
        writer.reset()
        argv = cli.argv(*writer.arguments, "--quiet")
        with subprocess.Popen(argv, stdout=subprocess.DEVNULL) as process:
            time.sleep(writer.seconds * draw.random() ** 0.5)
            process.kill()
        # Linux cannot replace a file by a nameless one, so for an instant the new one has a name.
        for named in Path().glob(".bayesift-*"):
            assert named.read_bytes() == writer.new
            named.unlink()
        assert writer.outcome() in (writer.old, writer.new)


def test_no_room_to_write(writer):
    for room in (0, len(writer.new) // 2, len(writer.new) - 1):
        done = writer.run_within(resource.RLIMIT_FSIZE, room)
        assert (done.returncode, done.stderr.count("\n")) == (1, 1)
        assert done.stderr.startswith("bayesift: out: cannot write")
        assert writer.outcome() == writer.old


@pytest.fixture(scope="module")
def least_memory(cli):
    """What the program needs just to be loaded."""
    for amount in range(1 << 20, 1 << 26, 1 << 18):
        if cli("--version", status=None, **within(resource.RLIMIT_DATA, amount)).returncode == 0:
            return amount
    pytest.fail("the command does not start")


def test_too_little_memory(writer, least_memory):
    failures = 0
    for megabytes in (0, 1, 2, 4, 8, 12, 16, 24, 32, 48, 64, 96):
        done = writer.run_within(resource.RLIMIT_DATA, least_memory + (megabytes << 20))
        if done.returncode == 0:
            assert writer.outcome() == writer.new
            continue
        failures += 1
        assert (done.returncode, done.stderr.count("\n")) == (1, 1), done.stderr
        assert "memory" in done.stderr
        assert writer.outcome() == writer.old
    assert failures > 0


def test_a_full_disk(cli, inputs):
    assert "No space left" in cli.error("train", inputs["data"], "-o", "/dev/full")
    with open("/dev/full", "wb") as full:
        argv = cli.argv("predict", "-m", inputs["model"], "-t", "w1")
        done = subprocess.run(argv, stdout=full, stderr=subprocess.PIPE, text=True, check=False)
    assert done.returncode == 1
    assert "standard output: cannot write it: No space left" in done.stderr


def test_notes_never_land_in_a_file_when_their_stream_is_closed(cli, inputs):
    arguments = ["predict", "-m", inputs["model"], inputs["part"]]
    cli(*arguments, "-o", "out", preexec_fn=lambda: os.close(2))
    assert Path("out").read_text() == cli(*arguments).stdout
