"""What differs on a terminal: progress, colour, widths, and control characters."""

import re
import signal
import time
import unicodedata
from pathlib import Path

import pytest

pytestmark = pytest.mark.posix

ERASE_LINE = "\r\x1b[K"
CONTROLS = "\x1b]0;title\x07\x9b2J\x7f"


def test_ctrl_c_erases_the_progress_and_leaves_no_file(terminal, review_rows):
    rows = "".join(f"{label}\t{text}\n" for label, text in review_rows * 20).encode()
    session = terminal("train", "-", "-o", "m", "--kind", "multinomial")
    session.process.stdin.write(b"label\ttext\n")
    deadline = time.monotonic() + 60
    while "reading" not in session.poll():
        assert time.monotonic() < deadline
        session.process.stdin.write(rows)
    session.process.send_signal(signal.SIGINT)
    assert session.process.wait() == -signal.SIGINT
    assert session.finish().endswith(ERASE_LINE)
    assert list(Path().iterdir()) == []


def test_words_are_coloured_in_place(cli, terminal, trained):
    arguments = ["explain", "-m", trained([("a", "red"), ("b", "blue")]), "-t", "RED red or Blue"]
    shown = terminal(*arguments).finish()
    assert re.search(r"32mRED\x1b\[0m.* or .*31mBlue\x1b\[0m", shown)
    assert "\x1b" not in terminal(*arguments, NO_COLOR="1").finish()
    assert "\x1b" not in cli(*arguments).stdout


@pytest.mark.parametrize("form", [[], ["--json"]])
@pytest.mark.parametrize(
    "line",
    [
        "train data -o other",
        "predict -m model data --reasons 2",
        "predict -m model data --by text",
        "evaluate -m model data",
        "explain -m model data",
        "inspect -m model",
        "inspect -m model --counts",
        "tokenize data --tokens whitespace",
        "audit data",
        "train data -o other --text-column none",
    ],
)
def test_control_characters_never_reach_it_raw(cli, terminal, table, line, form):
    rows = [(label + CONTROLS, f"red{CONTROLS}") for label in "aab"]
    table([(*row, "") for row in rows], ("label", "text", CONTROLS)).rename("data")
    cli("train", "data", "-o", "model", "--tokens", "whitespace")
    shown = terminal(*line.split(), *form, NO_COLOR="1").finish().replace(ERASE_LINE, "")
    assert "title" in shown
    assert {letter for letter in shown if unicodedata.category(letter) == "Cc"} == {"\n"}


def test_wide_characters_keep_columns_aligned(terminal, trained):
    model = trained([("好评", "red"), ("negative", "blue")])
    lines = (
        terminal("predict", "-m", model, "-t", "red", "blue", "--summary", "-q")
        .finish()
        .splitlines()
    )
    widths = {
        sum(2 if unicodedata.east_asian_width(letter) == "W" else 1 for letter in line)
        for line in lines[1:]
    }
    assert (len(lines), len(widths)) == (3, 1)


def test_long_texts_are_cut_to_the_width(terminal, table, review_rows):
    data = table([(label, text * 5) for label, text in review_rows])
    lines = terminal("audit", data, "--quiet").finish().splitlines()
    assert max(map(len, lines[2:])) == 80
