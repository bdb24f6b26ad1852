"""A server that is away, or that answers nonsense. The clock is simulated."""

import gzip
from itertools import repeat

import pytest

from graphkit.errors import InputError, ResourceError
from graphkit.snowball import TryAgain
from graphkit.snowball.xrpc import Server
from tests.snowball import invented_network as network
from tests.snowball.mock_bluesky import Refusal

FOLLOWS, FEED = "app.bsky.graph.getFollows", "app.bsky.feed.getAuthorFeed"
PROFILES = "app.bsky.actor.getProfiles"
MINUTE, HOUR = 60, 3600


def outage(mock, waits, seconds, after, status=502, only=None):
    def before(method, query):
        if len(mock.view.requests) > after and sum(waits) < seconds and only in (None, method):
            raise Refusal("Away", "Gateway", status)

    mock.view.before = before


@pytest.mark.parametrize(
    ("seconds", "after", "status", "skip_failing"),
    [
        (5 * MINUTE, 0, 502, False),
        (0.5, 0, 403, False),
        (5 * MINUTE, 9, 404, True),
        (3 * HOUR, 3, 503, True),
        (3 * HOUR, 20, 403, False),
    ],
)
def test_an_outage_is_waited_out(mock, waits, seconds, after, status, skip_failing):
    outage(mock, waits, seconds, after, status)
    done = mock.crawl(reposts=True, skip_failing=skip_failing)
    assert mock.is_whole() and done.statuses == {"crawled": 12} and sum(waits) >= seconds


@pytest.mark.parametrize("method", [FOLLOWS, FEED, PROFILES])
def test_an_outage_of_one_method_is_waited_out(mock, waits, method):
    outage(mock, waits, 5 * MINUTE, 0, only=method)
    mock.crawl(reposts=True)
    assert mock.is_whole() and mock.table()["followers_count"].notna().all()


def test_after_a_day_the_crawl_stops_and_blames_no_account(mock, waits, monkeypatch):
    monkeypatch.setattr("graphkit.snowball.bluesky.Bluesky.requests_at_once", 1)
    outage(mock, waits, float("inf"), 20)
    with pytest.raises(ResourceError, match=r"failed for a day: .* 502 .* resumes"):
        mock.crawl(reposts=True, skip_failing=True)
    assert 24 * HOUR < sum(waits) < 25 * HOUR and "failed" not in set(mock.table()["status"])
    mock.view.before = lambda *_: None
    mock.crawl()
    assert mock.is_whole()


def test_a_server_that_never_answers_is_given_six_minutes(mock, waits):
    outage(mock, waits, float("inf"), 0, 403)
    with pytest.raises(ResourceError, match="403 Forbidden"):
        mock.crawl()
    assert 6 * MINUTE < sum(waits) < 7 * MINUTE


def test_skipped_feeds_are_read_by_the_next_run(mock):
    outage(mock, [], float("inf"), 0, 400, only=FEED)
    assert mock.crawl(reposts=True, skip_failing=True).reposts == 0
    mock.view.before = lambda *_: None
    mock.crawl()
    assert mock.is_whole()


def spoil(mock, method, change, headers=()):
    """`change` is given each of the method's answers about the second account."""
    answer = mock.view.answer

    def spoilt(path):
        status, body, usual = answer(path)
        if f"{method}?" in path and mock.accounts[1].did.split(":")[-1] in path:
            return status, change(body), usual | dict(headers)
        return status, body, usual

    mock.view.answer = spoilt


def endless(body):
    return repeat(b" " * 65_536)


def packed(body):
    return iter([gzip.compress(b" " * (20 << 20), 1)])


def with_count(count):
    return lambda body: {"profiles": [body["profiles"][0] | {"followersCount": count}]}


def about_another(body):
    return body | {"subject": body["follows"][0]}


def feed_of_another(body):
    return {"feed": [{"post": body["feed"][0]["post"] | {"author": {"did": "did:plc:other"}}}]}


@pytest.mark.parametrize(
    ("method", "change", "message"),
    [
        (FOLLOWS, endless, "larger than 16 MiB"),
        (FOLLOWS, packed, "larger than 16 MiB"),
        (FOLLOWS, lambda body: iter([b"[" * 100_000]), "not a JSON object"),
        (FOLLOWS, lambda body: body | {"cursor": {}}, "cursor {} is not text"),
        (FOLLOWS, lambda body: body | {"cursor": 2**63}, "is not text, a 64-bit"),
        (FOLLOWS, lambda body: body | {"cursor": "\ud83e"}, "is not text"),
        (FOLLOWS, lambda body: body | {"cursor": "x" * 70_000}, "cannot be sent back"),
        (FOLLOWS, about_another, "about another account"),
        (FEED, feed_of_another, "about another account"),
        (PROFILES, with_count(2**63), "in place of a count"),
        (PROFILES, with_count("many"), "in place of a count"),
    ],
)
def test_nonsense_gets_a_plain_message_and_gives_no_edge(mock, waits, method, change, message):
    spoil(mock, method, change, {"Content-Encoding": "gzip"} if change is packed else {})
    with pytest.raises(ResourceError, match=f"keeps failing on .*{message}"):
        mock.crawl(["right3.test", "right1.test"], limit=2, reposts=True)
    assert set(mock.edges()) <= set(network.true_follows(mock.accounts))


def test_a_reply_that_trickles_is_given_up(mock, waits):
    def trickle(body):
        while True:
            waits.append(100)
            yield b" "

    spoil(mock, FOLLOWS, trickle)
    server = Server(mock.url, 1)
    with pytest.raises(TryAgain, match="more than 300 s"):
        server.query(FOLLOWS, actor=mock.accounts[1].did)
    server.close()


@pytest.mark.parametrize("proxy", ["ftp://127.0.0.1", "http://127.0.0.1:port", "http://[::1"])
def test_a_malformed_proxy_is_named(mock, monkeypatch, proxy):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setenv("https_proxy", proxy)
    with pytest.raises(InputError, match="HTTPS_PROXY"):
        mock.crawl()


def test_a_cap_keeps_the_newest_follows(mock):
    own = mock.accounts[2]
    own.follows = [15, 3, 14, 0, 1]
    mock.view.followers[2].clear()
    mock.crawl([own.handle], limit=1, cap=2)
    assert mock.edges() == sorted((own.did, mock.accounts[each].did) for each in (0, 1))
