"""The levels and the column `community`, through every command.

The levels here are planted, so that nothing depends on the method that finds them.
"""

import os
import shutil

import numpy as np
import pandas as pd
import pytest

from graphkit import Study
from graphkit.cli.main import main
from graphkit.communities.cuts import suggest_sizes
from graphkit.errors import InputError, StudyError
from tests.support import QUICK, outputs, plant_levels, planted, redone


@pytest.fixture(scope="module")
def _levelled(tmp_path_factory):
    study = Study(tmp_path_factory.mktemp("levelled"), threads=1)
    with pytest.MonkeyPatch.context() as patch:
        plant_levels(patch, [2, 4, 8], suggested=1)
        study.run(planted(), sizes=[10], **QUICK)
    return study.path


@pytest.fixture
def levelled(_levelled, tmp_path):
    """160 accounts in 2, 4 and 8 equal communities. The 4 are the graph's own, and suggested."""
    return Study(shutil.copytree(_levelled, tmp_path / "levelled"), threads=1)


def test_a_default_run_finds_clear_blocks(finished):
    labels = pd.read_parquet(finished.default_labels)
    assert (
        labels.groupby("community")["account"]
        .agg(frozenset)
        .isin([frozenset(map(str, range(first, first + 40))) for first in range(0, 160, 40)])
        .sum()
        == 4
    )
    assert labels["confidence"].between(0.5, 1).all()


def test_the_columns(levelled):
    labels = levelled.labels()
    assert list(labels)[:8] == [
        *("account", "degree", "community", "confidence"),
        *("level_1", "level_2", "level_3", "community_10"),
    ]
    assert labels["community"].equals(labels["level_2"]) and (labels["confidence"] == 0.25).all()
    assert levelled.levels()[["level", "communities", "suggested"]].to_numpy().tolist() == [
        [1, 2, False],
        [2, 4, True],
        [3, 8, False],
    ]
    assert levelled.resolutions()["size"].tolist() == [10]


@pytest.mark.parametrize(
    ("choice", "count"),
    [({}, 4), ({"communities": 1}, 2), ({"communities": 7}, 8), ({"level": 3}, 8)],
)
def test_every_command_takes_the_same_level(levelled, tmp_path, choice, count):
    for name, more in (("kept.csv", {}), ("all.csv", {"all": True})):
        exported = pd.read_csv(levelled.export(tmp_path / name, **choice, **more))
        assert exported["community"].max() == count
        assert (exported["confidence"] == 1 / count).all()
    summary = pd.read_csv(levelled.export(tmp_path / "summary.csv", summary=True, **choice))
    assert len(summary) == len(levelled.communities(**choice)) == count
    assert levelled.export(tmp_path / "a.gexf", **choice).read_text().count("<node ") == count
    assert levelled.labels(**choice)["community"].max() == count
    assert levelled.show(159, **choice)["community"][0] == count
    edges = pd.DataFrame({"source": "new", "target": map(str, range(145, 160))})
    assert levelled.place(edges, **choice)["community"].tolist() == [count]
    known = pd.DataFrame({"id": range(160), "label": np.arange(160) // 80})
    assert levelled.agreement(known, **choice).communities["community"].max() == count
    title = levelled.plot(**choice).get_title("left")
    assert title == f"{count} communities at level {np.log2(count):.0f}"


def test_two_studies_are_compared_by_their_own_community(levelled, tmp_path):
    other = levelled.fork(tmp_path / "other")
    assert len(levelled.compare(other).tables["fates"]) == 4
    assert len(levelled.compare(other, communities=8).tables["fates"]) == 8


def test_sizes_are_hdbscans(levelled, tmp_path):
    assert levelled.communities(10).columns[0] == "size"
    exported = pd.read_csv(levelled.export(tmp_path / "a.csv", sizes=10, communities=[1, 2]))
    assert set(exported["community_10"]) == {1, 2} and "community" in exported
    exported = pd.read_csv(levelled.export(tmp_path / "a.csv", level=3, communities=8))
    assert exported["account"].tolist() == list(range(140, 160))
    assert "community" not in pd.read_csv(levelled.export(tmp_path / "a.csv", method="hdbscan"))
    every = pd.read_csv(levelled.export(tmp_path / "a.csv", summary=True, method="levels"))
    assert every["level"].tolist() == [1] * 2 + [2] * 4 + [3] * 8


@pytest.mark.parametrize(
    ("choice", "message"),
    [
        ({"level": 4}, "no level 4, only 1, 2, 3"),
        ({"level": 1, "sizes": 10}, "only one of"),
        ({"communities": [1, 2]}, "choose one with `level`"),
    ],
)
def test_a_wrong_choice(levelled, tmp_path, choice, message):
    with pytest.raises(InputError, match=message):
        levelled.export(tmp_path / "a.csv", **choice)


def test_a_number_of_communities_is_remembered_and_recomputes_nothing(levelled, monkeypatch):
    before = outputs(levelled)
    monkeypatch.delattr("graphkit.communities.cluster_stage._find_levels")
    assert redone(levelled, lambda: levelled.run(communities=9)) == {"cluster"}
    assert outputs(levelled) == before
    assert pd.read_parquet(levelled.default_labels)["community"].max() == 8
    levelled.cluster(sizes=[20])
    assert levelled.labels()["community"].max() == 8
    levelled.cluster(defaults=True)
    assert levelled.labels()["community"].max() == 4


def test_weak_follows_from_stability_alone(levelled, monkeypatch):
    estimated = levelled.communities()
    assert estimated["stability"].tolist() == [0.5, 1, 1, 1]
    assert estimated["weak"].tolist() == [True, False, False, False]
    assert not list(levelled.path.glob("follows/cluster/*weak*"))
    plant_levels(monkeypatch, [4, 9], suggested=0)  # another run has other levels
    found = levelled.stability(runs=1)
    assert found["level"].tolist()[:3] == [1, 2, 3] and found["size"].tolist()[3:] == [10]
    assert found["ami"][1] == pytest.approx(1)
    for choice in ({"level": 1}, {"level": 2}, {"level": 3}, {"size": 10}):
        measured = levelled.communities(**choice)
        assert measured["weak"].equals(measured["stability"] < 0.75)
    assert levelled.communities(level=1)["stability"].tolist() == [0.5, 0.5]
    assert levelled.levels()["weak"].tolist()[:2] == [2, 0]
    assert [row["weak"] for row in levelled.info()["follows"]["cluster"]["levels"]][:2] == [2, 0]


def test_a_size_with_a_negative_score_is_never_suggested():
    rows = [{"size": 5, "communities": 3, "weak": 0, "score": -0.01}]
    assert suggest_sizes([*rows, {"size": 9, "communities": 0, "weak": 0, "score": 0}]) == []


def test_a_graph_without_structure_has_one_empty_level_and_says_why(study, capsys):
    study.run(planted(groups=1, size=150, inside=0.1), **QUICK)
    labels = study.labels().filter(regex="^(community|confidence|level_.*)$")
    assert list(labels) == ["community", "confidence", "level_1"] and labels.isna().all(axis=None)
    assert not study.levels()["suggested"].any()
    main(["info", str(study.path)])
    assert "No communities" in capsys.readouterr().out
    with pytest.raises(StudyError, match="no communities"):
        study.communities()


def test_names_are_of_community_unless_the_table_says_otherwise(levelled, tmp_path):
    names = pd.DataFrame({"community": [2], "name": ["Greens"]})
    exported = pd.read_csv(levelled.export(tmp_path / "a.csv", names=names))
    assert exported.index[exported["community_name"] == "Greens"].tolist() == list(range(40, 80))
    exported = pd.read_csv(levelled.export(tmp_path / "a.csv", names=names.assign(level=3)))
    assert exported["level_name_3"].count() == 20 and "community_name" not in exported
    exported = pd.read_csv(levelled.export(tmp_path / "a.csv", names=names.assign(size=10)))
    assert exported["name_10"].count() == 40
    assert levelled.communities(names=names.assign(size=10)).columns[0] == "size"
    with pytest.raises(InputError, match="names no community at level 2"):
        levelled.communities(level=2, names=names.assign(size=2))


def test_names_follow_their_accounts_or_are_refused_once_made_again(
    levelled, tmp_path, monkeypatch
):
    summary = levelled.communities().assign(name=list("abcd"))
    renumbered = summary.assign(community=[4, 3, 2, 1])  # as another run might have had them
    assert levelled.communities(names=renumbered)["name"].tolist() == list("abcd")
    bare = tmp_path / "names.csv"
    summary[["community", "name"]].to_csv(bare, index=False)
    os.utime(bare, (0, 0))
    levelled.cluster(sizes=[20])  # which changes no label
    assert levelled.communities(names=bare)["name"].tolist() == list("abcd")

    plant_levels(monkeypatch, [2, 5], suggested=1)
    levelled.cluster(force=True)
    levelled.cluster(sizes=[30])
    for names in (summary, bare):
        with pytest.raises(InputError, match="were made again"):
            levelled.export(tmp_path / "a.csv", names=names)
    os.utime(bare, (2**32, 2**32))
    assert levelled.communities(names=bare)["name"][0] == "a"


@pytest.mark.parametrize("lost", ["zarr.json", "follows/cluster/community_10"])
def test_stability_resumes_after_a_kill_while_it_deletes_a_run(levelled, monkeypatch, lost):
    delete = shutil.rmtree

    def killed_halfway(path, **options):
        if path.parent.name != "runs":
            return delete(path, **options)
        (path / lost).rename(path / "deleted")
        raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(shutil, "rmtree", killed_halfway)
        levelled.stability(runs=1)
    monkeypatch.delattr("graphkit.embedding.stage.embed")  # the finished run is not repeated
    assert levelled.stability().set_index("size")["ami"][10] == pytest.approx(1)
