"""What differs on Windows. scripts/check-windows runs these under Wine."""

import contextlib
import csv
import json
import os
import select
import signal
import subprocess
import termios
import urllib.request
import zipfile
from pathlib import Path

import pytest

from web.serving import Server, wait_until, write_csv

WINE = "/usr/lib/wine/wine64"
ROWS = [("red red", "好评"), ("blue blue", "naïve 😀")]


@pytest.fixture(autouse=True)
def own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def exe():
    return os.environ["BAYESIFT_EXE"]


@pytest.fixture
def model(cli):
    cli("train", write_csv(Path("rows.csv"), ("text", "label"), ROWS), "-o", "model.bsm")
    return Path("model.bsm")


@pytest.fixture
def linux(root):
    def run(*arguments):
        return subprocess.check_output([root / "build/release/bayesift", *arguments], text=True)

    return run


@contextlib.contextmanager
def console(*argv, **options):
    """Gives a process on a Windows console, its keyboard, and a function for what it has shown."""
    screen, device = os.openpty()
    shown = bytearray()

    def read():
        while select.select([screen], [], [], 0)[0]:
            shown.extend(os.read(screen, 65536))
        return shown.decode(errors="replace")

    def press(keys):
        if "\r" in keys:  # Until Wine takes the terminal over, that would become a line feed.
            wait_until(lambda: not termios.tcgetattr(device)[0] & termios.ICRNL)
        os.write(screen, keys.encode())

    streams = dict.fromkeys(("stdin", "stdout", "stderr"), device)
    with subprocess.Popen(["setsid", "--ctty", *argv], **streams, **options) as process:
        try:
            yield process, press, read
        finally:
            process.kill()
            os.close(screen)
            os.close(device)


def test_paths_and_arguments_outside_ascii(cli):
    folder = Path("Données 评论 😀")
    folder.mkdir()
    write_csv(folder / "строки.csv", ("文本", "تصنيف"), [*ROWS, ("很好", "好评")])
    (folder / "停.txt").write_text("blue\n")
    model = f"Z:{folder.resolve()}/模型.bsm".replace("/", "\\")
    options = ["--label-column", "تصنيف", "--stop-words", f"{folder}\\停.txt"]
    cli("train", f"{folder}\\строки.csv", "-o", model, *options)
    cli("predict", "-m", model, "-t", "很好", "-o", f"{folder}\\答案.jsonl")
    assert json.loads((folder / "答案.jsonl").read_text())["prediction"] == "好评"
    assert "没有.csv: cannot open it: No such file" in cli.error("train", "没有.csv", "-o", "m")


def test_classes_named_by_folders_and_by_a_zip_file(cli):
    with zipfile.ZipFile("set.zip", "w") as archive:
        for text, label in ROWS:
            archive.writestr(f"集/{label}/é.txt", text)
        archive.extractall()
    for data in ("集", "集\\", "set.zip"):
        cli("train", data, "-o", "model.bsm")
        answers = cli.predict("model.bsm", "-t", "red", "blue")
        assert [answer["prediction"] for answer in answers] == [label for _, label in ROWS]


def test_it_expands_wildcards_itself(cli):
    for name in ("a.csv", "b.csv"):
        write_csv(Path(name), ("text", "label"), ROWS)
    assert cli.json("train", "*.csv", "-o", "model.bsm")["rows"] == 4


def test_a_pipe_of_the_windows_shell_carries_crlf_and_ctrl_z(exe, model):
    Path("texts.txt").write_bytes(b"red\r\nblue \x1a\r\nred\r\n" * 5000)
    os.symlink(exe, "bayesift.exe")
    line = "type texts.txt | bayesift predict -m model.bsm --format jsonl > out.jsonl"
    subprocess.run([WINE, "cmd", "/c", line], check=True)
    written = Path("out.jsonl").read_bytes()
    assert b"\r" not in written and b"\\r" not in written
    answers = [json.loads(line)["prediction"] for line in written.splitlines()]
    assert answers == [ROWS[0][1], ROWS[1][1], ROWS[0][1]] * 5000


def test_the_console_reads_and_shows_any_text(cli):
    cli(
        "train",
        write_csv(Path("rows"), ("text", "label"), [("été", "Ωμέγα"), ("мир", "b")]),
        "-o",
        "m",
    )
    with console(*cli.argv("predict", "-m", "m")) as (_, press, shown):
        wait_until(lambda: "Ctrl-Z" in shown())
        press("été\r")
        wait_until(lambda: "Ωμέγα" in shown())


def test_ctrl_c_leaves_the_old_file_and_no_other(cli, model):
    Path("out.csv").write_text("old")
    before = set(Path().iterdir())
    with console(*cli.argv("predict", "-m", model, "-o", "out.csv")) as (process, press, shown):
        wait_until(lambda: "Ctrl-Z" in shown() and set(Path().iterdir()) != before)
        press("\x03")
        assert process.wait(timeout=30) != 0
    wait_until(lambda: set(Path().iterdir()) == before)
    assert Path("out.csv").read_text() == "old"


def test_a_killed_run_leaves_no_file(cli, model):
    before = set(Path().iterdir())
    argv = cli.argv("train", "-", "-o", "new.bsm")
    with subprocess.Popen(argv, stdin=subprocess.PIPE) as process:
        wait_until(lambda: set(Path().iterdir()) != before)
        process.send_signal(signal.SIGKILL)
    wait_until(lambda: set(Path().iterdir()) == before)


def test_spilled_counts_give_the_same_model(cli, reviews):
    for name, options in [("whole", []), ("spilled", ["--max-memory", "50KB", "--threads", 3])]:
        cli("train", reviews, "-o", name, "--kind", "multinomial", "--ngrams", 3, *options)
    assert Path("spilled").read_bytes() == Path("whole").read_bytes()


def test_a_model_is_replaced_while_others_use_it(cli, model):
    more = write_csv(Path("more.csv"), ("text", "label"), [("green", "added")])
    pipes = dict.fromkeys(("stdin", "stdout"), subprocess.PIPE)
    with (
        Server(cli.argv("serve", "-m", model, "--port", 0), Path("log")) as server,
        subprocess.Popen(cli.argv("predict", "-m", model, "--json"), text=True, **pipes) as user,
    ):
        print("green", file=user.stdin, flush=True)
        first = user.stdout.readline()
        cli("update", "-m", model, more)
        wait_until(lambda: server.predict("green")[0]["prediction"] == "added")
        assert (user.communicate("green\n", timeout=60)[0], user.returncode) == (first, 0)
    wait_until(lambda: not list(Path().glob(".bayesift-*")))


@pytest.mark.parametrize(
    "options", ["", "--kind nbsvm", "--kind multinomial --stem english", "--lemmatize"]
)
def test_models_move_between_the_systems(cli, linux, reviews, options):
    def windows(*arguments):
        return cli(*arguments).stdout

    def answers(system, model):
        lines = system("predict", "-m", model, reviews, "--format", "csv").splitlines()
        return [(row["prediction"], float(row["confidence"])) for row in csv.DictReader(lines)]

    for maker, other in [(linux, windows), (windows, linux)]:
        maker("train", reviews, "-o", "model.bsm", *options.split())
        other("update", "-m", "model.bsm", reviews)
        expected = answers(maker, "model.bsm")
        assert len(expected) == 300
        assert answers(other, "model.bsm") == [
            (label, pytest.approx(probability, abs=1e-4)) for label, probability in expected
        ]


def test_a_double_click_opens_the_labelling_page(cli, tmp_path):
    """As after a double click, the process is alone on its console. Wine opens with xdg-open."""
    browser = tmp_path / "xdg-open"
    browser.write_text(
        f'#!/bin/sh\necho "$1" > {tmp_path}/part && mv {tmp_path}/part {tmp_path}/url\n'
    )
    browser.chmod(0o755)
    environment = {**os.environ, "PATH": f"{tmp_path}:{os.environ['PATH']}"}
    with console(*cli.argv(), env=environment) as (process, press, shown):
        wait_until(lambda: shown() and Path("url").exists(), 60)
        with urllib.request.urlopen(Path("url").read_text().strip(), timeout=30) as page:
            assert b"<html" in page.read()
        press("\x03")
        assert process.wait(timeout=30) == 0
    assert "a verb is missing" in cli(status=2).stderr
