import subprocess
import threading
import time
import tomllib
from collections import Counter
from email.utils import formatdate
from functools import partial

import pandas as pd
import pytest

from graphkit import __version__, crawl
from graphkit.errors import InputError, ResourceError
from graphkit.snowball import RateLimited
from graphkit.snowball.requester import Request, Requester
from graphkit.snowball.xrpc import Server
from tests.snowball import invented_network as network
from tests.snowball.mock_bluesky import Refusal
from tests.support import PATIENCE, command

FOLLOWS, FEED = "app.bsky.graph.getFollows", "app.bsky.feed.getAuthorFeed"


def test_a_crawl_has_every_follow_repost_and_profile_and_nothing_of_who_opts_out(mock):
    hidden = mock.accounts[network.OPTED_OUT]
    done = mock.crawl([each.handle for each in mock.accounts[: network.BLOCKER]], reposts=True)
    assert mock.is_whole() and (done.edges, done.frontier) == (len(mock.edges()), 0)
    assert (done.statuses, done.opted_out) == ({"crawled": 12, "gone": 2}, 1)
    table, reposts = mock.table(), Counter(source for source, _ in mock.edges("retweets"))
    assert table.index.is_unique and hidden.did not in table.index
    for place, account in enumerate(mock.accounts):
        if account.is_shown:
            row = table.loc[account.did]
            assert (row["handle"], row["bio"]) == (account.handle, account.bio)
            assert row["followers_count"] == mock.view.counts(place)["followersCount"]
            assert row["reposts"] == reposts[account.did]
    assert table.loc[mock.accounts[network.DEACTIVATED].did].drop("status").isna().all()
    assert f"Account {network.OPTED_OUT}".encode() not in (mock.out / "crawl.sqlite").read_bytes()
    assert [agent.split()[0] for agent in mock.view.agents] == [f"graphkit/{__version__}"]


def test_seeds_in_any_spelling_are_one_account_and_unknown_ones_are_named(mock, capfd):
    did = mock.accounts[0].did
    spellings = ["@Left0.TEST", did, "\u202a@left0.test\u202c", f"https://bsky.app/profile/{did}/"]
    done = mock.crawl([*spellings, "nobody.test", "left0"])
    assert done.statuses == {"crawled": 12} and mock.edges() == network.true_follows(mock.accounts)
    said = capfd.readouterr().err
    assert "2 of the seeds, such as 'nobody.test', 'left0'" in said
    assert "'left0': a handle is like name.bsky.social" in said


def test_no_known_seed_is_an_error_that_leaves_the_folder_usable(mock):
    with pytest.raises(InputError, match="knows none of the seeds"):
        mock.crawl(["nobody.test"])
    assert mock.crawl(limit=1).statuses == {"crawled": 1}


def test_unvisited_accounts_have_profiles_and_odd_profiles_are_tamed(mock):
    mock.accounts[1].handle, mock.accounts[2].bio = "handle.invalid", "half \ud83e"
    done, table = mock.crawl(limit=1), mock.table()
    assert table["status"].tolist() == ["crawled"] + ["found"] * done.frontier
    assert table["followers_count"].notna().all() and table["followers"][1:].isna().all()
    assert pd.isna(table["handle"][mock.accounts[1].did])
    assert table["bio"][mock.accounts[2].did] == "half ?"


def test_who_opts_out_during_a_crawl_is_taken_out_of_the_files(mock):
    mock.crawl(["right1.test"], limit=4, reposts=True)
    mock.accounts[1].opted_out = True
    done = mock.crawl(["right1.test"])
    assert mock.is_whole() and (done.opted_out, done.statuses) == (2, {"crawled": 11})
    assert mock.accounts[1].did not in mock.table().index


def test_empty_pages_do_not_end_a_list(mock, monkeypatch):
    monkeypatch.setattr("tests.snowball.mock_bluesky.MOST_FILLS", 1)
    monkeypatch.setattr("graphkit.snowball.bluesky._PAGE", 1)
    own = mock.accounts[0].did
    mock.crawl(limit=1)
    assert mock.edges() == [each for each in network.true_follows(mock.accounts) if own in each]


@pytest.mark.parametrize(("options", "newest"), [({"cap": 3}, 3), ({"feed_pages": 1}, 5)])
def test_a_cap_keeps_the_newest_reposts(mock, options, newest):
    mock.crawl(limit=1, reposts=True, **options)
    authors = sorted(each.did for each in mock.accounts[-newest:])
    assert [target for _, target in mock.edges("retweets")] == authors
    assert mock.table()["reposts_capped"].iloc[0]


def test_reposts_can_be_added_later_and_a_finished_crawl_asks_nothing(mock):
    mock.crawl()
    mock.crawl(reposts=True)
    assert mock.is_whole() and len(mock.view.requests) == len(set(mock.view.requests))
    mock.view.requests.clear()
    assert mock.crawl().reposts == len(mock.edges("retweets")) and not mock.view.requests


def test_slow_answers_change_nothing_and_four_are_awaited_at_most(mock):
    mock.crawl(["right1.test"], limit=7)
    expected, mock.out = (mock.edges(), mock.table()), mock.out.with_name("slow")
    awaited, peaks, overlap = set(), [], threading.Event()

    def dawdle(method, query):
        awaited.add(threading.get_ident())
        peaks.append(len(awaited))
        if max(peaks) > 1:
            overlap.set()
        if method == FOLLOWS and query["actor"] != [mock.accounts[1].did]:
            overlap.wait(PATIENCE)  # after the seed, there is always another account to ask about
        time.sleep(0.06 if len(peaks) % 7 == 0 else 0.005)
        awaited.remove(threading.get_ident())

    mock.view.before = dawdle
    mock.crawl(["right1.test"], limit=7)
    assert mock.edges() == expected[0] and mock.table().equals(expected[1])
    assert 1 < max(peaks) <= 4


def test_by_default_it_asks_eight_times_a_second(mock, waits):
    mock.crawl(rate=None)
    assert waits == [1 / 8] * (len(mock.view.requests) - 1)


def test_a_refusal_for_asking_too_often_is_waited_out(mock, waits):
    def limit(method, query):
        if method == "com.atproto.identity.resolveHandle" and sum(waits) < 299:
            raise Refusal("Slow down", "RateLimitExceeded", 429, {"Retry-After": 300})

    mock.view.before = limit
    assert mock.crawl(limit=1).statuses == {"crawled": 1} and 299 < sum(waits) < 310


def test_one_pause_serves_all_the_requests_in_flight(waits):
    together = threading.Barrier(4)

    def call():
        if not waits:
            together.wait(PATIENCE)
            raise RateLimited(300)

    def exchange():
        yield Request("", call)

    exchanges = (exchange() for _ in range(4))
    Requester(4, None, lambda: None).run(lambda: next(exchanges, None))
    assert waits == [300]


@pytest.mark.parametrize("skew", [0, -3600])
def test_it_stops_before_the_servers_limit_by_the_servers_clock(mock, waits, monkeypatch, skew):
    now = int(time.time()) + skew
    date = formatdate(now, usegmt=True)
    monkeypatch.setattr("http.server.BaseHTTPRequestHandler.date_time_string", lambda self: date)
    mock.view.before = lambda *_: {"RateLimit-Remaining": 3, "RateLimit-Reset": now + 120}
    server = Server(mock.url + "/xrpc/", 4)
    server.query(FOLLOWS, actor="left0.test")
    with pytest.raises(RateLimited) as limited:
        server.query(FOLLOWS, actor="left0.test")
    server.close()
    assert limited.value.seconds == pytest.approx(121) and len(mock.view.requests) == 1


@pytest.mark.parametrize("fault", [Refusal("Invalid params"), Refusal("", "Internal", 500)])
def test_an_error_is_not_taken_for_a_missing_account(mock, waits, fault):
    def refuse(method, query):
        if method == FOLLOWS and query["actor"] == [mock.accounts[1].did]:
            raise fault

    mock.view.before = refuse
    with pytest.raises(ResourceError, match=f"keeps failing on {mock.accounts[1].did}"):
        mock.crawl(reposts=True)
    statuses = mock.table()["status"]
    assert statuses.value_counts().to_dict() == {"crawled": 11, "failed": 1}
    assert len(mock.edges()) == len(set(mock.edges()))
    mock.view.before = lambda *_: None
    mock.crawl()
    assert mock.is_whole()


def test_a_feed_that_fails_can_be_skipped_and_its_count_is_missing(mock):
    def refuse(method, query):
        if method == FEED:
            raise Refusal("No")

    mock.view.before = refuse
    assert mock.crawl(limit=1, reposts=True, skip_failing=True).reposts == 0
    assert mock.table()["reposts"].isna().all()
    assert "retweets" not in tomllib.loads((mock.out / "study.toml").read_text())


def test_a_wrong_server_or_source_is_refused_at_once(mock):
    def demand_login(method, query):
        raise Refusal("Authentication Required", "AuthMissing", 401)

    mock.view.before = demand_login
    with pytest.raises(InputError, match=r"401 Unauthorized.*needs no login"):
        mock.crawl()
    with pytest.raises(InputError, match="must be like"):
        mock.crawl(url=mock.url.removeprefix("http://"))
    with pytest.raises(InputError, match="for the source bluesky"):
        crawl(mock.out, ["1"], "module:object", url=mock.url)


def test_the_study_file_has_the_seeds_anchors_and_keeps_a_users_changes(mock):
    handles = ["right1.test", "left2.test", mock.accounts[0].did, "left4.test", "right3.test"]
    seeds = pd.DataFrame(
        {"handle": handles, "Anchor": ['"R"', "gauche é", "gauche é", '"R"', None]}
    )
    anchors = {'"R"': ["right1.test"], "gauche é": ["left2.test", "left0.test"]}
    for graph, reposts in (("follows", False), ("retweets", True)):
        config = mock.crawl(seeds, reposts=reposts).config
        written = tomllib.loads(config.read_text("utf-8"))[graph]["leaning"]["anchors"]
        assert list(written.items()) == list(anchors.items())
    config.write_text("# mine")
    assert mock.crawl(seeds).config.read_text() == "# mine"


def test_kills_lose_and_double_nothing(mock, tmp_path):
    def kill(process, fatal, method, query):
        if method == fatal and len(mock.view.requests) > 15:
            process.kill()

    (tmp_path / "seeds.txt").write_text("left0.test")
    words = "--source", "bluesky", "--url", mock.url, "--rate", 1000, "--reposts"
    for fatal in (FEED, "app.bsky.actor.getProfiles"):
        line = command("crawl", mock.out, "--seeds", tmp_path / "seeds.txt", *words)
        process = subprocess.Popen(line)
        mock.view.before = partial(kill, process, fatal)
        assert process.wait(PATIENCE) == -9
    mock.crawl()
    assert mock.is_whole() and mock.table()["followers_count"].notna().all()
    assert len(mock.view.requests) <= len(set(mock.view.requests)) + 2 * 4
