"""The crawl's own cost, with a study as its source: `crawl STUDY [LIMIT]`.

It prints the rate and the memory for each tenth of the accounts, and then for writing the files.
"""

import resource
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch

import numpy as np
import psutil

import graphkit
from graphkit.core.store.accounts import ids_of
from graphkit.core.store.arrays import read_array
from graphkit.core.store.records import GraphStore
from graphkit.snowball.checked import FOLLOWEES, CheckedPage, CheckedSource
from graphkit.snowball.options import CrawlOptions
from graphkit.snowball.protocol import Cursor


def most_followed(study: Path) -> list[str]:
    built = GraphStore(study, "follows").require("build")
    return ids_of(built, np.diff(read_array(built / "in/indptr")).argsort()[-5:]).to_pylist()


class Meter:
    def __init__(self, limit: int):
        self.step, self.accounts, self.entries = max(1, limit // 10), 0, 0
        self.since = time.process_time()

    def count(self, side: int, page: CheckedPage) -> None:
        self.entries += len(page.entries)
        self.accounts += side == FOLLOWEES
        if side == FOLLOWEES and self.accounts % self.step == 0:
            seconds = time.process_time() - self.since
            print(
                f"{self.accounts:>9,} accounts: {seconds:5.1f} CPU s, {self.step / seconds:6,.0f} "
                f"accounts/s, {self.entries / seconds:10,.0f} entries/s, "
                f"{psutil.Process().memory_info().rss / 2**20:,.0f} MiB",
                flush=True,
            )
            self.entries, self.since = 0, time.process_time()


def main(study: Path, limit: int) -> None:
    seeds, serve, crawl = most_followed(study), CheckedSource.page, graphkit.crawl
    started, cpu, meter = time.perf_counter(), time.process_time(), Meter(limit)

    def page(source: CheckedSource, side: int, account: str, cursor: Cursor) -> CheckedPage:
        meter.count(side, listing := serve(source, side, account, cursor))
        return listing

    with TemporaryDirectory(dir=".") as out, patch.object(CheckedSource, "page", page):
        done = crawl(out, seeds, study, limit=limit)
        state = Path(out, "crawl.sqlite").stat().st_size
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    print(f"Writing the files: {time.process_time() - meter.since:.1f} CPU s")
    print(
        f"{meter.accounts:,} accounts, {done.edges:,} follows, {done.frontier:,} not visited: "
        f"{time.process_time() - cpu:.1f} CPU s, {time.perf_counter() - started:.0f} s in all, "
        f"{peak / 2 ** (20 if sys.platform == 'darwin' else 10):,.0f} MiB at most, "
        f"and {state / 2**20:,.0f} MiB of state"
    )


if __name__ == "__main__":
    main(Path(sys.argv[1]), int(sys.argv[2]) if sys.argv[2:] else CrawlOptions.limit)
