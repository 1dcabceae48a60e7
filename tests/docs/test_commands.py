"""Runs the commands of the docs, a page at a time, in an empty folder beside `examples`.

In a `console` block, a line that starts with "$ " is a command, and the lines after it are what it
prints; there, "..." stands for anything. A `sh` block only has to succeed. A block that follows the
line "<!-- not run -->" is left out.
"""

import doctest
import os
import re
import subprocess

import pytest

PAGES = [
    "README.md",
    "docs/cli.md",
    "docs/correcting.md",
    "docs/evaluation.md",
    "docs/method.md",
    "docs/text.md",
    "docs/tutorial.md",
]

BLOCK = re.compile(r"(?<!<!-- not run -->\n)^```(console|sh)\n(.*?)^```$", re.MULTILINE | re.DOTALL)
# A command goes on after a backslash, and through a here-document that ends with EOF.
COMMAND = re.compile(r"^\$ (.*<<'?EOF'?\n(?:.*\n)*?EOF\n|(?:.*\\\n)*.*\n)", re.MULTILINE)


def examples(page):
    """Each command of a page, with what it prints or None."""
    for language, body in BLOCK.findall(page):
        if language == "sh":
            yield body, None
        else:
            _, *pieces = COMMAND.split(body)
            yield from zip(pieces[::2], pieces[1::2], strict=True)


@pytest.mark.parametrize("page", PAGES)
def test_commands_do_what_the_page_shows(cli, root, tmp_path, page):
    programs = tmp_path / "build/release"
    programs.mkdir(parents=True)
    (programs / "bayesift").symlink_to(cli.path)
    (tmp_path / "examples").symlink_to(root / "examples")
    found = list(examples((root / page).read_text(encoding="utf-8")))
    assert found
    for command, shown in found:
        done = subprocess.run(
            ["bash", "-ec", command],
            cwd=tmp_path,
            env={**os.environ, "PATH": f"{programs}:{os.environ['PATH']}"},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
            timeout=120,
        )
        transcript = f"$ {command}{done.stdout}"
        assert done.returncode == 0, transcript
        flags = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE
        assert shown is None or doctest.OutputChecker().check_output(shown, done.stdout, flags), (
            transcript
        )
