"""Reads the examples and tables of the docs."""

import re
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
PAGES = {
    str(path.relative_to(ROOT)): path.read_text(encoding="utf-8")
    for path in sorted(
        [*ROOT.glob("*.md"), *ROOT.glob("docs/**/*.md"), ROOT / "examples/README.md"]
    )
}

BLOCK = re.compile(r"(?<!<!-- not run -->\n)^```(\w+)\n(.*?)^```$", re.MULTILINE | re.DOTALL)


def blocks(page, *languages):
    """The language and body of each such block, unless it follows the line "<!-- not run -->"."""
    return [block for block in BLOCK.findall(PAGES[page]) if block[0] in languages]


def table(page, *header):
    """The rows of the table that has this header: for each cell, its pieces of code."""
    _, rest = PAGES[page].split(f"| {' | '.join(header)} |\n")
    lines = rest.split("\n\n")[0].splitlines()[1:]
    return [[re.findall("`(.*?)`", cell) for cell in line.split("|")[1:-1]] for line in lines]


def run_python(page, **names):
    """Runs a page's Python. A comment that starts with "->" gives the value of its line."""
    found = blocks(page, "python")
    assert found
    for _, code in found:
        exec(re.sub(r"^(.*?)  # -> (.*)$", r"assert (\1) == (\2)", code, flags=re.MULTILINE), names)
