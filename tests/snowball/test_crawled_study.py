"""From a crawl to a study: its names arrive unasked, and its private accounts stay unnamed."""

import shutil
from itertools import product

import networkx as nx
import pandas as pd
import pyarrow.parquet as pq
import pytest

from graphkit import Study, audit_feed, crawl
from graphkit.cli.main import main
from graphkit.errors import InputError, StudyError
from graphkit.snowball import Page, Private
from tests.snowball import invented_network as network
from tests.snowball.mock_bluesky import AppView, serving
from tests.support import edit_record, interrupt

ACCOUNTS = network.invent()
HANDLES = {each.did: each.handle for each in ACCOUNTS}
QUICKLY = "--threads", "1", "--dim", "16", "--walks", "4", "--length", "20"


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    """After the two commands."""
    home = tmp_path_factory.mktemp("bluesky")
    seeds = "".join(f"{each.handle},{each.camp}\n" for each in ACCOUNTS[:4])
    (home / "seeds.txt").write_text(f"handle,anchor\nleft10.test,\n{seeds}")
    with serving(AppView(ACCOUNTS)) as url, pytest.MonkeyPatch.context() as patch:
        patch.chdir(home)
        patch.setenv("no_proxy", "*")
        words = "--source", "bluesky", "--reposts", "--url", url, "--rate", "10000"
        assert main(["crawl", "sample", "--seeds", "seeds.txt", *words]) == 0
        assert main(["run", "study", "--config", "sample/study.toml", *QUICKLY]) == 0
    return home


def test_two_commands_end_in_an_explorer_with_words_and_leaning(home, tmp_path):
    page = (home / "study/explorer.html").read_text("utf-8")
    assert '"unions"' in page and '"farming"' in page and '.test"' not in page  # none is prominent
    page = Study(home / "study").explore(tmp_path / "a.html", min_followers=50).read_text("utf-8")
    assert '"left0.test"' in page
    assert ACCOUNTS[network.OPTED_OUT].did not in page and '"left100.test"' not in page
    labels = pd.read_parquet(home / "study/labels.parquet")
    assert labels["handle"].tolist() == labels["account"].map(HANDLES).tolist()
    sides = labels.groupby(labels["handle"].str.startswith("right"))["leaning"].median()
    assert sides[False] < -0.5 < 0.5 < sides[True]


def test_later_commands_take_and_give_handles_even_in_a_fork_without_the_crawl(home, tmp_path):
    shutil.copytree(home, tmp_path / "copy")
    study = Study(tmp_path / "copy/study").fork(tmp_path / "fork")
    shutil.rmtree(tmp_path / "copy")
    shown = study.show("@Right1.test", name_all=True)
    assert shown["account"][0] == ACCOUNTS[1].did
    by_default = study.show("@Right1.test").set_index("account")
    assert by_default["handle"].filter(like="unnamed").isna().all()
    assert "unnamed account 1" in by_default.index
    for table in (shown, study.labels(), pd.read_csv(study.export(tmp_path / "a.csv", all=True))):
        assert table["handle"].tolist() == table["account"].map(HANDLES).tolist()
    assert ".test" in study.communities(name_all=True)["characteristic"][0]
    parties = pd.DataFrame({"handle": list(HANDLES.values()), "party": [e.camp for e in ACCOUNTS]})
    assert '"left0.test"' in explored(study, accounts=parties).read_text("utf-8")
    ranked = study.cofollow_similar("right1.test", min_followers=25).tables["similar"]
    assert ranked["name"].tolist() == ranked["account"].map(HANDLES).tolist()
    assert study.plot("map", colour="followers_count").axes and not study.verify()


def test_a_crawled_count_of_followers_outweighs_the_graphs(home, tmp_path):
    study = Study(home / "study").fork(tmp_path / "fork")
    profiles = pd.read_parquet(path := study.path / "follows/build/profiles.parquet")
    famous = profiles["handle"] == "left100.test"
    profiles.assign(followers_count=famous * 990 + 10).to_parquet(path)
    page = explored(study).read_text("utf-8")
    assert '"left100.test"' in page and '"left0.test"' not in page


def test_a_batch_of_accounts_reads_only_its_own_profiles(home, study, tmp_path, monkeypatch):
    monkeypatch.setattr("graphkit.core.pipeline.crawled_accounts._PROFILES_AT_ONCE", 30)
    monkeypatch.setattr("graphkit.placing.account_rows._BATCH_ROWS", 20)
    study.build(home / "sample/follows")
    study.prune()
    everyone = pd.read_parquet(study.export(tmp_path / "a.parquet", all=True))
    assert everyone["handle"].tolist() == everyone["account"].map(HANDLES).tolist()

    path = study.path / "follows/build/profiles.parquet"
    last = pq.read_metadata(path).row_group(4).column(0)
    with path.open("r+b") as file:
        file.seek(last.data_page_offset)
        file.write(bytes(last.total_compressed_size))
    first = pd.read_parquet(study.export(tmp_path / "a.parquet", only=everyone[["account"]][:90]))
    assert first["handle"].tolist() == everyone["handle"][:90].tolist()


def test_pseudonyms_come_without_profiles(home, tmp_path):
    (key := tmp_path / "key").write_text("a long and rather secret key, for this test alone")
    for options in ({}, {"all": True}, {"summary": True}):
        out = Study(home / "study").export(tmp_path / "a.csv", pseudonymise=key, **options)
        assert ".test" not in out.read_text("utf-8") and "🦋" not in out.read_text("utf-8")


def test_a_crawls_follows_and_reposts_are_not_read_as_one_graph(home, study):
    with pytest.raises(InputError, match="two graphs"):
        study.build(home / "sample")


GRAPH = nx.DiGraph((HANDLES[a], HANDLES[b]) for a, b in network.true_follows(ACCOUNTS))
CLOSED, OPEN = "right1.test", "right3.test"


class OneClosed:
    def followers(self, account, cursor):
        if account == CLOSED:
            raise Private
        return Page(GRAPH.predecessors(account))

    def followees(self, account, cursor):
        return Page(GRAPH.successors(account))


@pytest.fixture(scope="module")
def closed(tmp_path_factory):
    folder = tmp_path_factory.mktemp("closed")
    done = crawl(folder / "sample", ["left0.test"], OneClosed)
    Study(folder / "study", threads=1).run(done.follows, dim=16, walks=4, length=20)
    return folder


def explored(study, **options):
    return study.explore(min_followers=50, **options)


def is_withheld(page):
    text = page.read_text("utf-8")
    return CLOSED not in text and OPEN in text


def test_no_page_names_a_private_account(closed, tmp_path):
    study = Study(closed / "study").fork(tmp_path / "fork")
    assert is_withheld(explored(study)) and is_withheld(study.explore(name_all=True))
    assert is_withheld(study.leaning({"a": "left2.test", "b": [CLOSED.upper(), OPEN]}).page)
    assert CLOSED.upper() not in (study.path / "leaning-follows/report.html").read_text("utf-8")
    assert is_withheld(study.cofollow_similar("left0.test", tmp_path / "a", min_followers=25).page)
    assert study.cofollow_map([CLOSED, OPEN, "left2.test"]).tables["map"]["name"].tolist() == [
        "unnamed account 1",
        OPEN,
        "left2.test",
    ]


def test_no_audit_names_a_private_author(closed):
    authors, people = [CLOSED.upper(), OPEN], list("ABCDEF")
    friends = pd.DataFrame(product(people, authors), columns=["participant", "author"])
    posts = pd.DataFrame({"post": range(40), "author": authors * 20})
    seen = pd.DataFrame({"participant": people * 2, "post": [*range(6), *range(8, 20, 2)]})
    tables = {"friends": friends, "posts": posts, "impressions": seen.merge(posts)}
    report = audit_feed(tables, study=closed / "study", by="author", name_all=True)
    page = report._repr_html_().lower()
    assert CLOSED not in page and OPEN in page and "unnamed account 1" in page
    assert report.tables["amplification"]["group"].tolist() == [OPEN, "unnamed account 1"]


def test_a_moved_crawl_that_went_on_is_found_without_listing_edges(closed, tmp_path, monkeypatch):
    moved = shutil.copytree(closed, tmp_path / "moved")
    table = pq.read_table(moved / "sample/accounts.parquet")
    statuses = [["private" if each == OPEN else "crawled" for each in table["account"].to_pylist()]]
    table = table.set_column(table.column_names.index("status"), "status", statuses)
    pq.write_table(table, moved / "sample/accounts.parquet")
    monkeypatch.delattr("graphkit.core.pipeline.inputs.EdgeFiles.of_build")
    page = explored(Study(moved / "study")).read_text("utf-8")
    assert OPEN not in page and CLOSED not in page and "left0.test" in page


def test_an_account_stays_private_by_any_record_of_it(closed, tmp_path):
    study = Study(closed / "study").fork(tmp_path / "fork")
    (study.path / "follows/private.parquet").rename(kept := tmp_path / "kept")
    edit_record(study, "build", lambda record: record["notes"].pop("crawl_files"))  # as in 0.2
    assert is_withheld(explored(study))  # by the crawl's table
    edit_record(study, "build", lambda record: record["notes"].pop("crawls"))
    assert is_withheld(explored(study))  # by the edges' folder, as in an older study
    study.run(shutil.copytree(closed / "sample/follows", tmp_path / "edges"))
    assert not is_withheld(explored(study))
    table = pd.read_parquet(closed / "sample/accounts.parquet").assign(bio="")
    assert is_withheld(explored(study, accounts=table))
    kept.rename(study.path / "follows/private.parquet")
    assert is_withheld(explored(study))


@pytest.mark.parametrize("damage", ["missing", "another"])
def test_the_list_of_private_accounts_is_verified_like_an_array(closed, tmp_path, damage):
    study = Study(closed / "study").fork(tmp_path / "fork")
    assert not study.verify()
    (path := study.path / "follows/private.parquet").unlink()
    if damage == "another":
        pd.DataFrame({"account": ["someone else"]}).to_parquet(path)
    (finding,) = study.verify()["follows", "build"]
    assert "private.parquet" in finding
    for action in (study.explore, study.run, lambda: study.fork(tmp_path / "again")):
        with pytest.raises(StudyError, match=r"private\.parquet"):
            action()
    study.build(closed / "sample/follows", force=True)
    assert not study.verify() and is_withheld(explored(study))


def test_an_interrupted_fork_is_no_study(closed, tmp_path, monkeypatch):
    monkeypatch.setattr("graphkit.core.pipeline.crawled_accounts.private_file", interrupt)
    with pytest.raises(KeyboardInterrupt):
        Study(closed / "study").fork(tmp_path / "fork")
    assert not list(tmp_path.iterdir())
