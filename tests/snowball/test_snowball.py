import inspect
import json
import os
import shutil
import subprocess
import threading
from dataclasses import asdict
from datetime import UTC, datetime, timedelta, timezone
from email.utils import format_datetime
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import count, product
from pathlib import Path
from types import SimpleNamespace
from urllib.parse import parse_qs, urlparse

import httpx
import networkx as nx
import pandas as pd
import pytest

from graphkit import Study, crawl
from graphkit.errors import InputError, ResourceError
from graphkit.snowball import Gone, Page, Private, Profile, RateLimited, TryAgain
from graphkit.snowball.options import CrawlOptions
from tests.support import PATIENCE, built_edges, command, frame

GRAPH = nx.relabel_nodes(nx.gnp_random_graph(40, 0.2, 1, directed=True), lambda n: str(2**60 + n))
SEED, CLOSED, DELETED = (str(2**60 + n) for n in range(3))
FIXTURES = Path(__file__).parents[1] / "fixtures"
DOCS = Path(__file__).parents[2] / "docs"


class Paged:
    """Pages of three, which overlap by one, as they do when a list changes."""

    def __init__(self, before=lambda account: None):
        self.before = before

    def page(self, account, cursor, listed):
        self.before(account)
        if account in (CLOSED, DELETED):
            raise Private if account == CLOSED else Gone
        ids, start = list(listed(account)), int(cursor or 0)
        return Page(ids[start : start + 3], start + 2 if start + 3 < len(ids) else None)

    def followers(self, account, cursor):
        return self.page(account, cursor, GRAPH.predecessors)

    def followees(self, account, cursor):
        return self.page(account, cursor, GRAPH.successors)


def written(out):
    return sorted(pd.read_parquet(out / "follows").itertuples(index=False, name=None))


def touching(accounts):
    return sorted(edge for edge in GRAPH.edges if set(edge) & set(accounts))


EVERYTHING = touching(set(GRAPH) - {CLOSED, DELETED})


@pytest.fixture
def waits(waits, monkeypatch):
    monkeypatch.setattr("graphkit.snowball.crawler.PART_ROWS", 50)
    return waits


def test_a_crawl_stops_at_its_limit_and_goes_on_to_a_higher_one(tmp_path, waits):
    first = crawl(tmp_path, [SEED], Paged(), limit=5)
    visits = pd.read_parquet(first.accounts)
    crawled = visits["account"][visits["status"] == "crawled"]
    assert len(crawled) == 5 and set(crawled[1:]) <= set(nx.all_neighbors(GRAPH, SEED))
    assert written(tmp_path) == touching(crawled)
    done = crawl(tmp_path, [SEED], Paged())
    assert (written(tmp_path), done.edges, done.frontier) == (EVERYTHING, len(EVERYTHING), 0)
    assert done.statuses == {"crawled": 38, "private": 1, "gone": 1}
    assert pd.read_parquet(done.accounts).set_index("account")["followers"].isna()[CLOSED]
    study = Study(tmp_path / "study")
    assert study.build(done.follows)["repeats"] == 0 and sorted(built_edges(study)) == EVERYTHING


def test_files_that_are_lost_or_damaged_are_written_again(tmp_path, waits):
    crawl(tmp_path, [SEED], Paged())
    lost, cut, flipped, whole, *_ = parts = sorted((tmp_path / "follows").iterdir())
    contents, untouched = [part.read_bytes() for part in parts], whole.stat().st_mtime_ns
    lost.unlink()
    cut.write_bytes(contents[1][:-9])
    flipped.write_bytes(contents[2][:60] + bytes([contents[2][60] ^ 1]) + contents[2][61:])
    assert crawl(tmp_path, [SEED], Paged(pytest.fail)).edges == len(EVERYTHING)
    assert [part.read_bytes() for part in parts] == contents
    assert whole.stat().st_mtime_ns == untouched


class Other(Paged):
    pass


def test_another_source_is_refused(tmp_path, monkeypatch):
    module = f"from {__name__} import Paged\nfirst, second = Paged(), Paged()"
    (tmp_path / "two_sources.py").write_text(module)
    monkeypatch.chdir(tmp_path)
    for out, first, second in [
        ("named", "two_sources:first", "two_sources:second"),
        ("given", Paged, Other()),
    ]:
        crawl(out, [SEED], first, limit=3)
        with pytest.raises(InputError, match=r'began with `source="\S+:(first|Paged)"`\.'):
            crawl(out, [SEED], second)
        assert written(crawl(out, [SEED], first).follows.parent) == EVERYTHING


def test_a_crawl_that_found_nothing_starts_afresh_with_another_source(tmp_path):
    def deny(account):
        raise Gone

    assert crawl(tmp_path, [SEED], Other(deny)).statuses == {"gone": 1}
    crawl(tmp_path, [SEED], Paged())
    assert written(tmp_path) == EVERYTHING


def test_a_crawl_that_release_0_1_left_in_the_middle_of_a_list_goes_on(tmp_path):
    shutil.unpack_archive(FIXTURES / "crawl-0.1.tar.gz", tmp_path / "old")
    visited, asked = pd.read_parquet(tmp_path / "old/accounts.parquet")["account"], []
    old, new = (
        crawl(tmp_path / "old", [SEED], Paged(asked.append)),
        crawl(tmp_path / "new", [SEED], Paged()),
    )
    assert written(tmp_path / "old") == EVERYTHING and not set(asked) & set(visited)
    assert pd.read_parquet(old.accounts).equals(pd.read_parquet(new.accounts))
    with pytest.raises(InputError, match="began with `source"):
        crawl(tmp_path / "old", [SEED], Other())


@pytest.mark.parametrize(("cap", "limit"), [(3, 30), (7, 12), (100, 3)])
def test_capped_lists_give_what_a_plain_snowball_gives(tmp_path, waits, cap, limit):
    queue, edges, visits, crawled = [SEED], set(), 0, 0
    while crawled < limit:
        account, visits = queue[visits], visits + 1
        if account not in (CLOSED, DELETED):
            followers, followees = (list(each[account])[:cap] for each in (GRAPH.pred, GRAPH.succ))
            edges |= {(each, account) for each in followers} | {(account, e) for e in followees}
            queue, crawled = list(dict.fromkeys(queue + followers + followees)), crawled + 1
    done = crawl(tmp_path, [SEED], Paged(), cap=cap, limit=limit)
    assert written(tmp_path) == sorted(edges) and done.frontier == len(queue) - visits
    assert pd.read_parquet(done.accounts)["account"].tolist() == queue[:visits]


def test_odd_ids_stay_whole_and_following_oneself_is_one_edge(tmp_path):
    odd = ["a\nb", "ÿ", "c d", "\0"]

    class Everyone:
        followers = followees = staticmethod(lambda account, cursor: Page(odd))

    crawl(tmp_path, ["ÿ"], Everyone)
    assert written(tmp_path) == sorted(product(odd, odd))


def test_a_rate_limit_may_be_a_wait_or_a_time_in_any_usual_form(monkeypatch):
    then = datetime(2026, 3, 4, 5, 6, 7, tzinfo=UTC)
    clock = SimpleNamespace(time=lambda: then.timestamp() - 90)
    monkeypatch.setattr("graphkit.snowball.protocol.time", clock)
    unix, elsewhere = then.timestamp(), then.astimezone(timezone(timedelta(hours=9)))
    times = [unix, str(int(unix)), int(1000 * unix), then, format_datetime(then, usegmt=True)]
    times += [elsewhere.isoformat(), f"{then:%Y-%m-%dT%H:%M:%SZ}", f"{then:%Y-%m-%d %H:%M:%S}"]
    for given in [90, "90", *times]:
        assert RateLimited(given).seconds == pytest.approx(90), given
    assert {RateLimited(each).seconds for each in (None, "", "soon", "nan", "inf")} == {60}


def test_the_signature_shows_and_describes_every_option():
    parameters = inspect.signature(crawl).parameters.values()
    keywords = {each.name: each.default for each in parameters if each.kind == each.KEYWORD_ONLY}
    assert keywords == asdict(CrawlOptions())
    assert all(f" {each.name}: " in crawl.__doc__ for each in parameters)


def test_a_cap_is_recorded_only_where_it_kept_something_out(tmp_path):
    visits = pd.read_parquet(crawl(tmp_path, [SEED], Paged(), cap=7).accounts).dropna()
    degrees = visits["account"].map(dict(GRAPH.in_degree))
    assert visits["followers"].tolist() == degrees.clip(upper=7).tolist()
    assert visits["followers_capped"].tolist() == (degrees > 7).tolist()
    assert len(set(written(tmp_path))) == len(written(tmp_path))
    with pytest.raises(InputError, match="began with `cap=7`"):
        crawl(tmp_path, [SEED], Paged())
    with pytest.raises(InputError, match="`seeds` is not what"):
        crawl(tmp_path, pd.Series([SEED, "1"]), Paged(), cap=7)


def test_a_sources_own_fault_names_the_account_and_its_line(tmp_path):
    with pytest.raises(InputError, match=rf"On {SEED}, .*KeyError.*test_snowball.py, line"):
        crawl(tmp_path, {int(SEED)}, Paged(lambda account: {}[account]))
    assert RateLimited("Thu, 01 Jan 1970 00:00:00 GMT").seconds < 0


@pytest.mark.parametrize(
    "fault", [TryAgain(), TimeoutError(), httpx.ReadTimeout("slow"), httpx.ConnectError("no")]
)
def test_it_waits_retries_and_loses_nothing_when_the_source_fails(tmp_path, waits, fault):
    faults = [RateLimited(900), fault, fault, None, None, *[fault] * 9]

    def falter(account):
        if faults and (fault := faults.pop(0)):
            raise fault

    crawl(tmp_path, [SEED], Paged(falter))
    assert waits == [900, 1, 2, 1, 2, 4, 8, 16, 32, 60, 60, 60]
    assert written(tmp_path) == EVERYTHING


def failing_on(*accounts):
    def refuse(account):
        if account in accounts:
            raise TryAgain

    return Paged(refuse)


def test_a_failing_account_stops_nothing_and_keeps_its_place_until_it_answers(tmp_path, waits):
    whole = crawl(tmp_path / "whole", [SEED], Paged(), limit=6)
    failing = pd.read_parquet(whole.accounts).query("status == 'crawled'")["account"].iloc[1]
    with pytest.raises(ResourceError, match=f"keeps failing on {failing}"):
        crawl(tmp_path / "out", [SEED], failing_on(failing), limit=6)
    statuses = pd.read_parquet(tmp_path / "out/accounts.parquet")["status"].value_counts()
    assert (statuses["crawled"], statuses["failed"]) == (5, 1)
    crawl(tmp_path / "out", [SEED], Paged(), limit=6)
    assert written(tmp_path / "out") == written(tmp_path / "whole")


def test_a_skipped_account_is_tried_again_and_leads_to_those_behind_it(tmp_path, waits):
    class Chain(Paged):
        def followers(self, account, cursor):
            return Page([])

        def followees(self, account, cursor):
            self.before(account)
            return Page([int(account) + 1] if account != "5" else [])

    done = crawl(tmp_path, [0], Chain(failing_on("2").before), skip_failing=True)
    assert done.statuses == {"crawled": 2, "failed": 1}
    assert crawl(tmp_path, [0], Chain(), skip_failing=True).statuses == {"crawled": 6}
    assert written(tmp_path) == [(str(n), str(n + 1)) for n in range(5)]


def test_a_kill_while_the_files_change_doubles_no_edge(tmp_path, waits, monkeypatch):
    early = next(each for each in GRAPH.pred[SEED] if each not in (CLOSED, DELETED))
    crawl(tmp_path, [SEED], failing_on(early), skip_failing=True)
    replace, moments = Path.replace, []

    def look(draft, path):
        replace(draft, path)
        if path.parent.name == "follows":
            moments.append(written(tmp_path))

    monkeypatch.setattr(Path, "replace", look)
    crawl(tmp_path, [SEED], Paged())
    assert len(moments) > 1 and moments[-1] == EVERYTHING
    assert all(len(set(edges)) == len(edges) for edges in moments)


def test_seeds_that_a_source_does_not_know_are_named(study, tmp_path, capfd):
    study.build(frame(GRAPH))
    for out, source, unknown in [("a", study, "nobody"), ("b", Paged, DELETED)]:
        crawl(tmp_path / out, [SEED, unknown], source, limit=3)
        assert f"not know 1 of the seeds, such as '{unknown}'" in capfd.readouterr().err


def test_an_endless_page_is_cut_at_the_cap(tmp_path):
    class Endless:
        followers = followees = staticmethod(lambda account, cursor: Page(count(1)))

    done = crawl(tmp_path, [0], Endless, cap=4, limit=1)
    assert (done.statuses, done.edges) == ({"capped": 1}, 8)


def test_a_users_source_can_do_all_that_bluesky_does(tmp_path):
    class Full:
        def resolve_seed(self, seed):
            return {"@ann": "id 1"}[seed]

        def followers(self, account, cursor):
            return Page([2, 3], profiles=[Profile(2, "bo"), Profile(3, opted_out=True)])

        def followees(self, account, cursor):
            return Page([], profiles=[Profile(account, "ann")])

        def reposts(self, account, cursor):
            return Page([("id 4", "a"), ("id 4", "b" if cursor else "c")], None if cursor else 1)

        def fetch_profiles(self, accounts):
            return [Profile("id 1", "ann", followers_count=70), Profile("unasked")]

    done = crawl(tmp_path / "full", ["@ann"], Full, limit=1, reposts=True)
    table = pd.read_parquet(done.accounts).set_index("account")
    assert table["handle"].to_dict() == {"id 1": "ann", "2": "bo"}
    assert table["followers_count"]["id 1"] == 70 and done.opted_out == 1
    assert written(tmp_path / "full") == [("2", "id 1")]
    assert pd.read_parquet(done.retweets)["target"].tolist() == ["id 4"] * 3
    with pytest.raises(InputError, match="needs a source that lists them"):
        crawl(tmp_path / "plain", [SEED], Paged, reposts=True)


def test_float_ids_and_a_second_crawl_are_refused(tmp_path):
    class Rounding(Paged):
        def followers(self, account, cursor):
            with pytest.raises(ResourceError, match="another crawl"):
                crawl(tmp_path, [SEED], Paged())
            return Page([1.15e18])

    with pytest.raises(InputError, match="not float"):
        crawl(tmp_path, [SEED], Rounding)


@pytest.mark.parametrize(
    "seeds",
    [f"{SEED}\n7\n", f"\ufeffuser_id\r\n{SEED}\r\n\r\n7", f"# mine\nname;id\nx;{SEED}\ny;7\n"],
)
def test_a_study_is_a_source(study, tmp_path, seeds):
    study.build(frame(GRAPH))
    (tmp_path / "seeds.txt").write_text(seeds)
    done = crawl(tmp_path / "out", tmp_path / "seeds.txt", study.path)
    assert (written(tmp_path / "out"), done.statuses) == (
        sorted(GRAPH.edges),
        {"crawled": 40, "gone": 1},
    )
    assert Study(tmp_path / "again").build(tmp_path / "out")["edges"] == len(GRAPH.edges)


def test_the_documented_source_over_http_with_kills(tmp_path):
    requests, running = [], []

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            url = urlparse(self.path)
            query = {name: values[0] for name, values in parse_qs(url.query).items()}
            requests.append(self.path)
            if len(requests) in (20, 21, 150):
                return running[-1].kill()
            try:
                page = getattr(Paged(), url.path[1:])(query["account"], query.get("cursor"))
                status, body = 200, {"ids": list(map(int, page.accounts)), "next": page.cursor}
            except (Private, Gone) as closed:
                status, body = 403 if isinstance(closed, Private) else 404, {}
            self.send_response({3: 429, 40: 503}.get(len(requests), status))
            self.send_header("Retry-After", "0")
            self.end_headers()
            self.wfile.write(json.dumps(body).encode())

        def log_message(self, *arguments):
            pass

    (tmp_path / "seeds.txt").write_text(SEED)
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        variables = os.environ | {
            "API_URL": f"http://127.0.0.1:{server.server_port}",
            "no_proxy": "*",
        }
        words = "--seeds", tmp_path / "seeds.txt", "--source", "example_source:Api"
        for _ in range(4):
            running.append(
                subprocess.Popen(
                    command("crawl", tmp_path / "out", *words), cwd=DOCS, env=variables
                )
            )
            running[-1].wait(PATIENCE)
        server.shutdown()
    assert [each.returncode for each in running] == [-9, -9, -9, 0]
    assert written(tmp_path / "out") == EVERYTHING
    assert len(requests) == len(set(requests)) + 5  # only the pages that failed are asked again
    assert (DOCS / "example_source.py").read_text().split("\n\n\n")[1] in (
        DOCS / "guide/snowball.md"
    ).read_text()
