"""Runs the examples of the docs, a page at a time.

In a `console` block, a line that starts with "$ " is a command, and the lines after it are what it
prints; there, "..." stands for anything. A `sh` block only has to succeed.
"""

import doctest
import re
import shutil

import pytest

from docs.pages import PAGES, blocks, run_python, table
from docs.shell import Shell

# A command goes on after a backslash, and through a here-document that ends with EOF.
COMMAND = re.compile(r"^\$ (.*<<'?EOF'?\n(?:.*\n)*?EOF\n|(?:.*\\\n)*.*\n)", re.MULTILINE)
FLAGS = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE


def examples(page):
    """Each command of a page, with what it prints."""
    for language, body in blocks(page, "console", "sh"):
        if language == "sh":
            yield body, "..."
        else:
            _, *pieces = COMMAND.split(body)
            yield from zip(pieces[::2], pieces[1::2], strict=True)


@pytest.mark.parametrize("page", [page for page in PAGES if blocks(page, "console", "sh")])
def test_commands_do_what_the_page_shows(page):
    with Shell() as shell:
        for command, shown in examples(page):
            printed = shell.run(command)
            assert doctest.OutputChecker().check_output(shown, printed, FLAGS), command + printed


# These need a Spark session or an encoder, and run among the tests that have one.
RUN_ELSEWHERE = {"docs/spark.md", "docs/vectors.md"}


@pytest.mark.parametrize(
    "page", [page for page in PAGES if blocks(page, "python") and page not in RUN_ELSEWHERE]
)
def test_python_does_what_the_page_shows(page):
    run_python(page)


def test_the_next_steps_of_the_readme(cli, reviews):
    for name in ("reviews.csv", "new.csv", "corrections.csv"):
        shutil.copy(reviews, name)
    cli("train", reviews, "-o", "reviews.bsm")
    steps = [code[0] for _, code in table("README.md", "next", "command")]
    commands = [step for step in steps if step.startswith("bayesift ")]
    assert len(commands) == len(steps) - 1
    for command in commands:
        with Shell() as shell:
            shell.run(command)
