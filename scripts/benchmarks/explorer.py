"""The explorer's size and the time of a slider move. docs/benchmarks.md has the method.

    python -m scripts.benchmarks.explorer STUDY ACCOUNTS PAGE.html

ACCOUNTS is a simulated crawl's accounts.parquet, to which five random columns are added.
The study is only read. A PAGE that exists is timed as it is.
"""

import argparse
import shutil
import statistics
import tempfile
import time
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from playwright.sync_api import Page, sync_playwright

from scripts.benchmarks import timing

_WINDOW = {"width": 1600, "height": 900}
# The second frame begins only when the first, which shows the move, has been painted.
_STOPWATCH = """() => document.getElementById("slider").addEventListener("keydown", (key) => {
    const frame = () => new Promise(requestAnimationFrame);
    window.move = frame().then(frame).then(() => performance.now() - key.timeStamp);
})"""


def with_columns(accounts: Path, out: Path) -> Path:
    table, chance = pq.read_table(accounts), np.random.default_rng(0)
    for name, values in (("gender", 2), ("party", 8), ("region", 20), ("town", 500)):
        labels = pa.array([f"{name} {value}" for value in range(values)])
        table = table.append_column(name, labels.take(chance.integers(values, size=len(table))))
    pq.write_table(table.append_column("age", [chance.normal(45, 15, len(table))]), out)
    return out


def write_page(study: Path, accounts: Path, page: Path) -> timing.Cost:
    with tempfile.TemporaryDirectory() as scratch:
        table = with_columns(accounts, Path(scratch) / "accounts.parquet")
        return timing.graphkit("explore", study, "--accounts", table, "--out", page)


def _moves(tab: Page) -> list[float]:
    """From the finest resolution to the coarsest, and back."""
    steps, times = int(tab.get_attribute("#slider", "max")), []
    tab.press("#slider", "Home")
    tab.evaluate("window.move")
    for key in ("ArrowRight", "ArrowLeft"):
        for _ in range(steps):
            tab.press("#slider", key)
            times.append(tab.evaluate("window.move"))
    return times


def slider_moves(page: Path) -> list[int]:
    """Milliseconds from a key press to the painted frame, for every method and colouring."""
    with sync_playwright() as driver:
        flags = ["--disable-background-networking", "--disable-gpu"]
        browser = driver.chromium.launch(executable_path=shutil.which("chromium"), args=flags)
        tab, started, times = browser.new_page(viewport=_WINDOW), time.perf_counter(), []
        tab.goto(page.absolute().as_uri())
        tab.wait_for_selector("body[data-ready]")
        print(f"it opens in {time.perf_counter() - started:.1f} s. {tab.inner_text('#note')}")
        tab.evaluate(_STOPWATCH)
        for method in range(tab.locator("#method option").count()):
            tab.select_option("#method", index=method, force=True)
            for colour in range(tab.locator("#colour option").count()):
                tab.select_option("#colour", index=colour)
                times += _moves(tab)
        return [round(each) for each in times]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("study", "accounts", "page"):
        parser.add_argument(name, type=Path)
    given = parser.parse_args()
    if not given.page.exists():
        print("explore:", write_page(given.study, given.accounts, given.page))
    print(f"the page: {given.page.stat().st_size / 1e6:.1f} MB")
    times = slider_moves(given.page)
    print(f"{len(times)} slider moves: median {statistics.median(times):.0f} ms, most {max(times)}")


if __name__ == "__main__":
    main()
