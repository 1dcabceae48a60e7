"""Writes a section's figures into the docs, for `scripts/bench --write`.

A page marks the place of a section's tables with `<!-- bench NAME -->` and `<!-- end -->`.
"""

import re
from collections.abc import Sequence
from pathlib import Path

from benchmarks import chart, speed
from benchmarks.harness import ROOT, Bench, Table

README, CHART = ROOT / "README.md", ROOT / "docs/images/speed.svg"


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


def publish(bench: Bench, name: str, tables: Sequence[Table]) -> None:
    content = "\n".join(map(str, tables))
    if name == "accuracy":
        fill(ROOT / "docs/accuracy.md", name, content.replace("### ", "## "))
        fill(README, name, accuracy_sentence(tables[0]))
    elif name in ("encoder", "unlabelled"):
        fill(ROOT / "docs/accuracy.md", name, content.replace("### ", "## "))
    elif name == "shares":
        fill(ROOT / "docs/shares.md", name, content.replace("### ", "## "))
    elif name in ("labelling", "clicks"):
        fill(ROOT / "docs/labelling.md", name, content)
    else:
        fill(ROOT / "docs/performance.md", name, content)
    if name == "speed":
        fill(README, name, tables[0].grid() + "\n")
        CHART.write_text(chart.svg(speed.entries(bench)))
