"""How soon the page of `bayesift label` answers a key, in Chromium, with 100,000 short rows."""

import itertools
import re
import shutil
from collections.abc import Iterator
from pathlib import Path
from statistics import median

from playwright.sync_api import Page, sync_playwright

from benchmarks.harness import Bench, Row, Table, duration, megabytes
from benchmarks.labelling import labelling

ROWS = 100_000
LABELS_BEFORE = 500
KEYS = 50

# Resolves with the milliseconds from the next Enter to the frame that shows another row, and to the
# moment at which the guess and the rows to come are those of a model that has learned the label.
WATCH = """() => { window.times = new Promise((resolve) => {
  const card = document.getElementById("card"), row = card.dataset.row;
  let pressed, shown;
  addEventListener("keydown", (key) => { pressed = key.timeStamp; }, { capture: true });
  const frame = () => new Promise((drawn) => requestAnimationFrame(() => setTimeout(drawn)));
  const watcher = new MutationObserver(async () => {
    if (!pressed || [row, ""].includes(card.dataset.row)) return;
    shown ??= frame().then(() => performance.now() - pressed);
    if (card.ariaBusy === "true") return;
    watcher.disconnect();
    await frame();
    resolve([await shown, performance.now() - pressed]);
  });
  watcher.observe(card, { attributes: true });
}); }"""


def short_rows(bench: Bench, name: str) -> list[Row]:
    rows = itertools.islice(itertools.cycle(bench.rows(name, "train")), ROWS)
    return [(f"{text} #{number}", label) for number, (text, label) in enumerate(rows)]


def press_keys(page: Page, rows: list[Row]) -> Iterator[list[float]]:
    for _ in range(KEYS):
        row = page.locator("#card[aria-busy=false]:not([data-row=''])").get_attribute("data-row")
        page.locator("#filter").fill(rows[int(row or 0)][1])
        page.evaluate(WATCH)
        page.keyboard.press("Enter")
        yield page.evaluate("window.times")


def measure(bench: Bench, page: Page, name: str) -> list[str]:
    rows = short_rows(bench, name)
    with labelling(bench, rows) as session:
        names = session.name_labels(rows)
        session.label(rows, names, LABELS_BEFORE)
        page.goto(session.url)
        times = [
            f"{duration(median(each) / 1000)} ({duration(max(each) / 1000)})"
            for each in zip(*press_keys(page, rows), strict=True)
        ]
        page.get_by_role("button", name="Check").click()
        page.locator("#recall-section").wait_for(timeout=300_000)
        page.get_by_role("button", name="Report", exact=True).click()
        with page.expect_download(timeout=300_000):
            page.locator("#workbook").click(timeout=300_000)
        peak = re.findall(r"VmHWM:\s*(\d+)", Path(f"/proc/{session.pid}/status").read_text())
    return [f"{name}, {len(names)} labels", *times, megabytes(int(peak[0]) * 1024)]


def run(bench: Bench) -> Iterator[Table]:
    with sync_playwright() as playwright:
        path, flags = shutil.which("chromium"), ["--disable-gpu", "--disable-quic"]
        with playwright.chromium.launch(executable_path=path, args=flags) as browser:
            names = bench.chosen(["mr", "banking77"])
            table = [measure(bench, browser.new_page(), name) for name in names]
    yield Table(
        f"Labelling in the browser, with {ROWS:,} short rows",
        ["rows", "key to the next row", "key to the new model's guess", "the server's peak memory"],
        table,
        f"The median (and the worst) of {KEYS} keys in Chromium, after {LABELS_BEFORE} labels. The "
        "rows are a set's, repeated with a number. Memory includes the check, the report and the "
        "workbook of all rows.",
    )
