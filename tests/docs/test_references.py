"""What the docs name exists, and what exists is named."""

import os
import re

import pytest

from docs.pages import PAGES, ROOT, table

OPTION = re.compile(r"(?<![\w-])--[a-z][a-z-]*")
# These pages also give the options of other programs.
ABOUT_OTHER_TOOLS = {"docs/installing.md", "docs/performance.md", "docs/accuracy.md"}


def anchors(page):
    headings = re.findall(r"^#+ (.*)", PAGES[page], re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!http)([^)# ]*)(?:#([^)]*))?\)", PAGES[page]):
        target = os.path.normpath(os.path.join(os.path.dirname(page), path)) if path else page
        assert (ROOT / target).exists(), path
        assert not anchor or anchor in anchors(target), f"{path}#{anchor}"


def test_the_readme_lists_every_page():
    pages = [page for page in PAGES if page.startswith("docs/")]
    assert [page for page in pages if f"]({page})" not in PAGES["README.md"]] == []


def test_the_docs_have_the_options_that_the_command_has(cli):
    verbs = re.findall(r"^  ([a-z]+)  ", cli("--help").stdout, re.MULTILINE)
    helps = cli("--help").stdout + "".join(cli(verb, "--help").stdout for verb in verbs)
    docs = "".join(text for page, text in PAGES.items() if page not in ABOUT_OTHER_TOOLS)
    assert set(OPTION.findall(docs)) == set(OPTION.findall(helps))


def test_includes_point_the_way_that_the_architecture_page_says():
    rows = table("docs/architecture.md", "folder", "job", "starts at")
    order = [code[0] for code, _, _ in rows]
    allowed = {"include": {"bayesift"}, "python/native": {"bayesift"}}
    for top in ("src", "apps"):
        names = [folder.split("/")[1] for folder in order if folder.startswith(f"{top}/")]
        assert sorted(names) == sorted(path.name for path in ROOT.glob(f"{top}/*/"))
        for place, name in enumerate(names):
            allowed[f"{top}/{name}"] = {*names[: place + 1], "bayesift", "embedded"}
    for folder, usable in allowed.items():
        for source in (ROOT / folder).rglob("*.[ch]pp"):
            used = re.findall(r'^#include "([^/"]+)/', source.read_text("utf-8"), re.MULTILINE)
            assert set(used) <= usable, source


def test_only_the_system_files_know_the_system():
    pattern = r"#include <(sys/|linux/|(unistd|fcntl|dirent|poll|malloc|windows)\.h)"
    pattern += r"|#\s*if.*(_WIN32|__linux__|__APPLE__|__GLIBC__)"
    for top in ("apps", "include", "python/native", "src"):
        for source in (ROOT / top).rglob("*.[ch]pp"):
            if source.parent != ROOT / "src/base/system":
                assert not re.search(pattern, source.read_text("utf-8")), source
