import contextlib
import itertools
import shutil
from urllib.parse import urldefrag

import pytest
from playwright.sync_api import sync_playwright

from web.serving import Labeller, Server, write_csv


@pytest.fixture(scope="session")
def review_model(cli, reviews, tmp_path_factory):
    path = tmp_path_factory.mktemp("web") / "reviews.bsm"
    cli("train", reviews, "-o", path)
    return path


@pytest.fixture
def train(cli, tmp_path):
    """`train(rows, *options)` gives the path of a model of (text, label) rows."""
    numbers = itertools.count()

    def run(rows, *options, header=("text", "label")):
        source = write_csv(tmp_path / f"train{next(numbers)}.csv", header, rows)
        model = source.with_suffix(".bsm")
        cli("train", source, "-o", model, "--label-column", "label", *options)
        return model

    return run


@pytest.fixture(scope="session")
def server(cli, review_model):
    """One server with default options, for the tests that do not change it."""
    argv = cli.argv("serve", "-m", review_model, "--port", 0)
    with Server(argv, review_model.with_suffix(".log")) as running:
        yield running


@pytest.fixture
def serve(cli, tmp_path):
    """`serve(model, *options)` starts a server that lasts for the test."""
    numbers = itertools.count()
    with contextlib.ExitStack() as stack:
        yield lambda model, *options, token=None: stack.enter_context(
            Server(
                cli.argv("serve", "-m", model, "--port", 0, *options),
                tmp_path / f"server{next(numbers)}.log",
                token,
            )
        )


@pytest.fixture
def label(cli, tmp_path):
    """`label(*arguments)` starts labelling in the folder `work`, for as long as the test lasts."""
    numbers = itertools.count()
    with contextlib.ExitStack() as stack:
        yield lambda *arguments, **popen: stack.enter_context(
            Labeller(
                cli.argv("label", tmp_path / "work", *arguments),
                tmp_path / f"label{next(numbers)}.log",
                **popen,
            )
        )


# Playwright keeps an event loop running, which other suites must not find.
@pytest.fixture(scope="module")
def browser():
    path = shutil.which("chromium") or shutil.which("chromium-browser")
    if not path:
        pytest.fail("chromium is not on PATH; scripts/test installs it")
    with sync_playwright() as playwright:
        flags = ["--disable-gpu", "--disable-quic"]
        chromium = playwright.chromium.launch(executable_path=path, args=flags)
        yield chromium
        chromium.close()


@pytest.fixture
def visit(browser):
    """`visit(url, **context)` opens a page. The test fails on a script error, a dialog, a breach of
    the content security policy, or a request for anything but the page's own address."""
    faults = []

    def on_message(message):
        if message.type == "error" and "Failed to load resource" not in message.text:
            faults.append(message.text)

    def open_page(url, **context):
        page = stack.enter_context(browser.new_context(**context)).new_page()
        page.on("pageerror", faults.append)
        page.on("console", on_message)
        page.on("dialog", lambda dialog: (faults.append(dialog.message), dialog.dismiss()))
        page.on(
            "request", lambda asked: urldefrag(url).url in asked.url or faults.append(asked.url)
        )
        page.goto(url)
        return page

    with contextlib.ExitStack() as stack:
        yield open_page
    assert faults == []
