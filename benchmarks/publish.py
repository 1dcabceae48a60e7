"""Writes a section's figures into the docs, for `scripts/bench --write`.

A page marks the place of a section's tables with `<!-- bench NAME -->` and `<!-- end -->`.
"""

import re
from collections.abc import Sequence
from pathlib import Path

from benchmarks import chart, ratios, speed
from benchmarks.harness import ROOT, Bench, Table

README, CHART = ROOT / "README.md", ROOT / "docs/images/speed.svg"
ON_PERFORMANCE_PAGE = {"ratios": 1, "speed": 2, "limits": 2, "python": 1, "server": 1}
"""The sections that docs/performance.md shows, and how many of their tables."""


def fill(page: Path, name: str, content: str) -> None:
    place = re.compile(rf"(<!-- bench {name} -->\n).*?(<!-- end -->)", re.DOTALL)
    filled, places = place.subn(
        lambda marks: f"{marks[1]}\n{content}\n{marks[2]}", page.read_text()
    )
    if places != 1:
        raise RuntimeError(f"{page} needs one <!-- bench {name} --> before an <!-- end -->")
    page.write_text(filled)


def accuracy_sentence(table: Table) -> str:
    means = dict(zip(table.header, table.rows[-1], strict=True))
    return (
        f"Over {len(table.rows) - 1} public sets in five languages the default averages "
        f"{means['`auto`']}% and `nbsvm` {means['`nbsvm`']}%. The strongest\n"
        f"classic peer, tf-idf of words and characters under an SVM, averages "
        f"{means['word and character SVM']}%.\n"
    )


def speed_sentence(table: Table) -> str:
    train, predict = (row[table.header.index(ratios.RATIO)] for row in table.rows[:2])
    return f"The default trains {train} and predicts {predict} as fast as Vowpal Wabbit on pairs.\n"


def publish(bench: Bench, name: str, tables: Sequence[Table]) -> None:
    """The other sections are only printed."""
    content = "\n".join(map(str, tables[: ON_PERFORMANCE_PAGE.get(name)]))
    if name in ("accuracy", "encoder", "unlabelled"):
        fill(ROOT / "docs/accuracy.md", name, content.replace("### ", "## "))
    elif name == "shares":
        fill(ROOT / "docs/shares.md", name, content.replace("### ", "## "))
    elif name in ("labelling", "clicks"):
        fill(ROOT / "docs/labelling.md", name, content)
    elif name in ON_PERFORMANCE_PAGE:
        fill(ROOT / "docs/performance.md", name, content.replace("### ", "## "))
    if name == "accuracy":
        fill(README, name, accuracy_sentence(tables[0]))
    elif name == "ratios":
        fill(README, name, speed_sentence(tables[0]))
    elif name == "speed":
        CHART.write_text(chart.svg(speed.entries(bench)))
