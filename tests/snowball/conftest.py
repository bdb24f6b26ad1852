import pytest

from tests.support import Clock


@pytest.fixture
def waits(monkeypatch):
    """The crawl's own, and no other thread's. Nothing else moves its clock."""
    clock = Clock()
    for module in ("asking", "xrpc"):
        monkeypatch.setattr(f"graphkit.snowball.{module}.time", clock)
    return clock.waits


@pytest.fixture(autouse=True)
def _loopback_only(monkeypatch):
    monkeypatch.setenv("no_proxy", "*")
    monkeypatch.setattr("graphkit.snowball.bluesky.URL", "none: give the mock's")
