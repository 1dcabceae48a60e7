"""Killed, out of disk or out of memory, a verb leaves the old file or the new one, and no other."""

import os
import random
import resource
import signal
import subprocess
import time
from pathlib import Path

import pytest

# They bring faults about through strace, signals and limits.
pytestmark = pytest.mark.posix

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
def inputs(make_inputs):
    """Enough text for each verb to take a moment, and to write some megabytes."""
    draw = random.Random(0)
    words = [f"w{number}" for number in range(5000)]
    lines = [f"{draw.choice('ab')},{' '.join(draw.choices(words, k=25))}\n" for _ in range(4000)]
    return make_inputs(lines, part=100)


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

    def run_with_fault(self, calls, fault):
        """strace brings `fault` about when the command enters one of these system calls."""
        self.reset()
        strace = ["strace", "-fo", os.devnull, "-e", f"inject=/^{calls}:{fault}"]
        argv = strace + self.cli.argv(*self.arguments, "--quiet")
        return subprocess.run(argv, capture_output=True, text=True, check=False)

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
        if Path("out").read_bytes() == writer.old and list(Path().glob(".bayesift-*")):
            cli(*writer.arguments)  # The kill fell in the instant of the next test.
        assert writer.outcome() in (writer.old, writer.new)


def test_killed_while_the_new_file_has_a_name_of_its_own(cli, writer):
    assert writer.run_with_fault("rename", "error=EIO:signal=KILL").returncode == -signal.SIGKILL
    [left] = Path().glob(".bayesift-*")
    assert (Path("out").read_bytes(), left.read_bytes()) == (writer.old, writer.new)
    cli(*writer.arguments)
    assert writer.outcome() == writer.new


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGUSR1])
def test_other_signals_wait_until_it_is_in_place(writer, number):
    assert writer.run_with_fault("linkat", f"signal={number}:when=2").returncode == -number
    assert writer.outcome() == writer.new


def test_a_file_system_without_links(writer):
    assert writer.run_with_fault("linkat", "error=EPERM").returncode == 0
    assert writer.outcome() == writer.new


@pytest.mark.parametrize("calls", ["fsync", "rename"])
def test_a_disk_that_turns_out_full_at_the_end(writer, calls):
    done = writer.run_with_fault(calls, "error=ENOSPC")
    assert done.returncode == 1
    assert done.stderr == "bayesift: out: cannot write it: No space left on device.\n"
    assert writer.outcome() == writer.old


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
