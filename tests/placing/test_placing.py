import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from graphkit import Study, audit_feed
from graphkit.cli.main import main
from graphkit.errors import InputError
from tests.support import QUICK, outputs, planted

# Accounts 0 to 39 are one group, 40 to 79 the next, and so on. These are all pruned.
FRINGE = pd.DataFrame(
    [
        (900, 1),
        (900, 2),
        (3, 900),
        (900, 3),
        (901, 41),
        (901, 42),
        (902, 903),
        (904, 5),
        (904, 45),
        (904, 85),
    ],
    columns=["source", "target"],
)


@pytest.fixture(scope="module")
def crawl(tmp_path_factory):
    """Shared, so not to be changed."""
    study = Study(tmp_path_factory.mktemp("crawl"), threads=1)
    anchors = {"left": [10, 11, 12], "right": [50, 51, 52]}
    study.run(pd.concat([planted(), FRINGE]), sizes=[10, 20], anchors=anchors, **QUICK)
    return study


def exported(study, folder, **options):
    return pd.read_parquet(study.export(folder / "out.parquet", **options)).set_index("account")


def test_every_account_has_a_row_and_the_kept_are_as_they_were(crawl, tmp_path, monkeypatch):
    found, kept = exported(crawl, tmp_path, all=True), exported(crawl, tmp_path)
    assert found["status"].value_counts().to_dict() == {"kept": 160, "placed": 3, "unreached": 2}
    pd.testing.assert_frame_equal(found[:160].drop(columns="status"), kept, check_dtype=False)
    assert list(found.loc["900", ["degree", "followers", "followees"]]) == [3, 1, 3]
    edges = pd.concat([planted(), FRINGE]).astype(str)
    for column, end in (("followers", "target"), ("followees", "source")):
        assert found[column].equals(edges[end].value_counts().reindex(found.index, fill_value=0))
    assert found.loc["902", "community_10":"confidence_20"].isna().all()
    monkeypatch.setattr("graphkit.placing.account_rows._BATCH_ROWS", 7)
    pd.testing.assert_frame_equal(exported(crawl, tmp_path, all=True), found)


def test_placed_accounts_join_their_neighbours_unless_those_disagree(crawl, tmp_path):
    found = exported(crawl, tmp_path, all=True)
    assert list(found["community_10"][["900", "901"]]) == list(found["community_10"][["1", "41"]])
    assert found["confidence_10"]["900"] > 0.9
    assert found["leaning"]["900"] < -0.5 < 0.5 < found["leaning"]["901"]
    np.testing.assert_allclose(found["x"]["900"], found["x"][["1", "2", "3"]].mean(), rtol=1e-5)
    assert found.loc["904", ["community_10", "confidence_10"]].isna().all()


def test_a_list_gets_a_row_for_each_account_with_its_own_columns(crawl, tmp_path):
    panel = pd.DataFrame({"account": ["901", "nobody", "7", "902", "901"], "age": [1, 2, 3, 4, 1]})
    names = pd.DataFrame({"community": range(1, 5), "name": list("abcd")})
    found = exported(
        crawl, tmp_path, only=panel, accounts=panel, sizes=10, names=names, vectors=True
    )
    assert list(found.index) == ["7", "901", "902", "nobody"]
    assert list(found["status"]) == ["kept", "placed", "unreached", "unknown"]
    assert list(found["age"]) == [3, 1, 4, 2]
    assert list(found["vector"].notna()) == [True, False, False, False]
    assert found["name_10"]["901"] == "abcd"[int(found["community_10"]["901"]) - 1]
    assert "confidence_20" not in found
    inside = exported(
        crawl, tmp_path, all=True, sizes=10, communities=int(found["community_10"]["901"])
    )
    assert set(inside.index) == {"901", *map(str, range(40, 80))}


def test_pseudonyms_hide_the_ids_their_order_and_the_public_counts(crawl, tmp_path):
    (tmp_path / "key").write_text("k" * 32)
    found = exported(crawl, tmp_path, all=True, pseudonymise=tmp_path / "key")
    kept = exported(crawl, tmp_path, pseudonymise=tmp_path / "key")
    assert len(found) == 165
    assert found.index.is_monotonic_increasing
    assert found.index[found["status"] == "kept"].equals(kept.index)
    assert not {"degree", "x", "y", "followers", "followees"} & {*found, *kept}
    new = crawl.place(FRINGE.replace({900: 800}), pseudonymise=tmp_path / "key")
    assert new["account"].str.fullmatch("p[0-9a-f]{32}").all()


def test_a_size_without_communities_places_nobody(crawl, tmp_path):
    study = crawl.fork(tmp_path / "fork")
    study.cluster(sizes=[150])
    found = exported(study, tmp_path, all=True)
    assert (found["status"] == "placed").any() and found["community_150"].isna().all()


def test_pseudonyms_sorted_on_disk_give_the_same_table(crawl, tmp_path, monkeypatch):
    (tmp_path / "key").write_text("k" * 32)
    at_once = exported(crawl, tmp_path, all=True, pseudonymise=tmp_path / "key")
    monkeypatch.setattr("graphkit.export.pseudonyms._ROWS_SORTED_AT_ONCE", 2)
    monkeypatch.setattr("graphkit.placing.account_rows._BATCH_ROWS", 50)
    assert exported(crawl, tmp_path, all=True, pseudonymise=tmp_path / "key").equals(at_once)
    assert not list(tmp_path.glob(".*"))


def test_new_accounts_are_placed_as_pruned_ones_and_the_study_stays(crawl, tmp_path):
    before, renamed = outputs(crawl), {n: f"new{n}" for n in range(900, 905)}
    edges = pd.concat([FRINGE, FRINGE[:1], planted()[:3]]).replace(renamed)
    edges.to_csv(tmp_path / "new.csv", index=False)
    main(
        ["place", str(crawl.path), str(tmp_path / "new.csv"), "--out", str(tmp_path / "a.parquet")]
    )
    found = pd.read_parquet(tmp_path / "a.parquet").set_index("account")
    expected = exported(crawl, tmp_path, only=list(renamed))
    pd.testing.assert_frame_equal(found, expected.rename(lambda each: f"new{each}"))
    assert outputs(crawl) == before
    with pytest.raises(InputError, match=r"new\.csv"):
        crawl.place(tmp_path / "new.csv", tmp_path / "new.csv")


@pytest.mark.parametrize(
    ("edges", "message"),
    [
        ([("1", "2")], "has every account"),
        ([("a", "b")], "No account of these edges"),
        ([("Ann", "1"), ("@ann", "2")], "only in case or @"),
    ],
)
def test_edges_that_cannot_be_placed_are_refused(crawl, edges, message):
    with pytest.raises(InputError, match=message):
        crawl.place(pd.DataFrame(edges, columns=["source", "target"]))


def test_show_and_the_audit_use_placed_labels(crawl):
    shown = crawl.show(901, nearest=3)
    assert list(shown["status"]) == ["placed", "kept", "kept", "kept"]
    assert shown["community_10"].nunique() == 1
    assert list(crawl.show(902)["status"]) == ["unreached"]

    friends = pd.DataFrame({"participant": "p", "author": ["1", "41", "901", "902", "999"]})
    tables = {
        "friends": friends,
        "impressions": friends.assign(post=range(5)),
        "accounts": friends[["author"]].assign(published=3),
        "participants": pd.DataFrame({"participant": ["p"], "account": ["900"]}),
    }
    found = audit_feed(tables, study=crawl).tables
    ledger = found["ledger"].set_index(["table", "reason"])["rows"]
    assert list(ledger["authors in the study"]) == [2, 1, 1, 1]
    assert ledger["participants in the study", "placed"] == 1
    assert "community" in set(found["amplification"]["analysis"])


def test_light_edges_place_accounts_in_a_second_graph_by_any_method(crawl, tmp_path):
    study = crawl.fork(tmp_path / "both")
    light = pd.DataFrame({"source": [902, 902, 950, 950], "target": [1, 2, 41, 42], "weight": 1})
    study.build(pd.concat([planted().assign(weight=2), light]), "retweets")
    study.prune("retweets")
    study.cluster("retweets", method="leiden", resolutions=1)
    found = exported(study, tmp_path, all=True)
    statuses = found[["status", "follows_status", "retweets_status"]]
    assert len(found) == 166
    assert list(statuses.loc["902"]) == ["placed", "unreached", "placed"]
    assert list(statuses.loc["950"]) == ["placed", "unknown", "placed"]
    assert list(statuses.loc["900"]) == ["placed", "placed", "unknown"]
    assert found["retweets_leiden_1"]["950"] == found["retweets_leiden_1"]["41"]
    assert found["retweets_confidence_leiden_1"]["950"] > 0.9
    new = study.place(pd.DataFrame({"source": 950, "target": [1, 2]}))
    assert list(new) == ["account", *found]
    assert list(new.loc[0, ["follows_status", "retweets_status"]]) == ["placed", "placed"]


def test_a_study_of_format_1_places_accounts(tmp_path):
    archive = Path(__file__).parents[1] / "fixtures/format-1.tar.gz"
    shutil.unpack_archive(archive, tmp_path, filter="data")
    study = Study(tmp_path / "study")
    kept = study.labels()
    members = kept["account"][kept["community_5"].fillna(0) == 1][:4]
    new = study.place(pd.DataFrame({"source": "new", "target": members}))
    assert new["community_5"][0] == 1
    assert new["confidence_5"][0] > 0.9
    assert (exported(study, tmp_path, all=True)["status"] == "kept").sum() == len(kept)


def test_weights_count_only_where_the_method_used_them(study):
    edges = pd.DataFrame({"source": "new", "target": [1, 41, 42], "weight": [90, 1, 1]})
    study.build(planted().assign(weight=lambda each: 1 + each.index % 2))
    study.prune()
    for weighted, like in ((True, 1), (False, 41)):
        study.cluster(method="leiden", resolutions=1, weighted=weighted)
        assert study.place(edges)["leiden_1"][0] == study.labels()["leiden_1"][like]


def test_with_exact_ids_another_spelling_is_a_new_account(crawl):
    edges = pd.DataFrame({"source": "@900", "target": ["41", "42"]})
    assert list(crawl.place(edges, ids="exact")["account"]) == ["@900"]
    with pytest.raises(InputError, match="has every account"):
        crawl.place(edges)
