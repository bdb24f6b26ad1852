from contextlib import ExitStack

import pandas as pd
import pytest

from graphkit import crawl
from tests.snowball import invented_network as network
from tests.snowball.mock_bluesky import AppView, serving
from tests.support import Clock


class Mock:
    """A small network, in pages of five."""

    def __init__(self, out, stack):
        self.out, self.accounts = out, network.invent(16, 2)
        self.view = AppView(self.accounts)
        self.url = stack.enter_context(serving(self.view))

    def crawl(self, seeds=("left0.test",), **options):
        return crawl(self.out, seeds, "bluesky", **{"url": self.url, "rate": 1e6} | options)

    def edges(self, name="follows"):
        return sorted(pd.read_parquet(self.out / name).itertuples(index=False, name=None))

    def table(self):
        return pd.read_parquet(self.out / "accounts.parquet").set_index("account")

    def is_whole(self):
        true = network.true_follows(self.accounts), network.true_reposts(self.accounts)
        return (self.edges(), self.edges("retweets")) == true


@pytest.fixture
def mock(tmp_path, monkeypatch):
    monkeypatch.setattr("graphkit.snowball.bluesky._PAGE", 5)
    monkeypatch.setattr("graphkit.snowball.crawler.PART_ROWS", 40)
    with ExitStack() as stack:
        yield Mock(tmp_path / "out", stack)


@pytest.fixture
def waits(monkeypatch):
    """The crawl's own, and no other thread's. Nothing else moves its clock."""
    clock = Clock()
    for module in ("requester", "xrpc"):
        monkeypatch.setattr(f"graphkit.snowball.{module}.time", clock)
    return clock.waits


@pytest.fixture(autouse=True)
def _loopback_only(monkeypatch):
    monkeypatch.setenv("no_proxy", "*")
    monkeypatch.setattr("graphkit.snowball.bluesky.URL", "none: give the mock's")
