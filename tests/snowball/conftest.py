import pytest


@pytest.fixture(autouse=True)
def _loopback_only(monkeypatch):
    monkeypatch.setenv("no_proxy", "*")
    monkeypatch.setattr("graphkit.snowball.bluesky.URL", "none: give the mock's")
