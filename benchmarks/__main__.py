"""Measures bayesift beside its peers and prints Markdown tables."""

import argparse
import importlib
import os
import re
import sys
import tempfile
import time
import traceback
from pathlib import Path

from benchmarks.harness import ROOT, Bench, duration
from benchmarks.publish import ON_PERFORMANCE_PAGE, publish

# The modules of this package that are sections, in the order in which they run.
SECTIONS = [
    "ratios",
    "speed",
    "limits",
    "breadth",
    "scale",
    "upkeep",
    "correcting",
    "formats",
    "forms",
    "recipes",
    "python",
    "server",
    "clicks",
    "spark",
]
SLOW_SECTIONS = ["accuracy", "unlabelled", "encoder", "shares", "labelling", "soak"]
"""These run only when they are named."""


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="scripts/bench", description=__doc__)
    names = [*SECTIONS, *SLOW_SECTIONS]
    parser.add_argument(
        "sections",
        nargs="*",
        metavar="SECTION",
        help=f"{', '.join(names)} (default: all but {', '.join(SLOW_SECTIONS)})",
    )
    parser.add_argument(
        "--write",
        action="store_true",
        help="put the figures into the docs; alone, run the sections of docs/performance.md",
    )
    parser.add_argument(
        "--no-slow-peers", action="store_true", help="leave out peers that take many seconds"
    )
    parser.add_argument("--sets", default="", help="only these data sets, such as mr,trec")
    arguments = parser.parse_args()
    for name in arguments.sections:
        if name not in names:
            parser.error(f"there is no section '{name}'; choose from {', '.join(names)}")
    if arguments.write and (arguments.sets or arguments.no_slow_peers):
        parser.error("--write needs whole tables; leave out --sets and --no-slow-peers")
    return arguments


def machine() -> str:
    model = re.search(r"^model name\s*: (.*)", Path("/proc/cpuinfo").read_text(), re.MULTILINE)
    return f"{len(os.sched_getaffinity(0))} cores of {model[1] if model else os.uname().machine}"


def run_section(bench: Bench, name: str, write: bool) -> bool:
    """Prints a section's tables and says whether it finished."""
    start = time.perf_counter()
    print(f"## {name}\n")
    try:
        tables = []
        for table in importlib.import_module(f"benchmarks.{name}").run(bench):
            print(table, flush=True)
            tables.append(table)
        if write:
            publish(bench, name, tables)
    except Exception:
        traceback.print_exc()
        return False
    print(f"{name} took {duration(time.perf_counter() - start)}", file=sys.stderr)
    return True


def main() -> None:
    arguments = parse_arguments()
    command = Path(os.environ.get("BAYESIFT_COMMAND", ROOT / "build/release/bayesift"))
    data = Path(os.environ.get("BAYESIFT_DATA", ROOT.parent / "shared/data"))
    sets = tuple(filter(None, arguments.sets.split(",")))
    for folder in [data / "sets", *(data / "sets" / name for name in sets)]:
        if not folder.is_dir():
            sys.exit(f"scripts/bench: there is no {folder}. Check BAYESIFT_DATA and --sets.")
    print(f"Measured on {machine()}. Times are medians; ours are of the whole process.\n")
    with tempfile.TemporaryDirectory(prefix="bayesift-bench-") as work:
        bench = Bench(
            command.resolve(), data.resolve(), Path(work), not arguments.no_slow_peers, sets
        )
        names = arguments.sections or (ON_PERFORMANCE_PAGE if arguments.write else SECTIONS)
        failed = [name for name in names if not run_section(bench, name, arguments.write)]
    if failed:
        sys.exit(f"scripts/bench: these sections failed: {', '.join(failed)}")


main()
