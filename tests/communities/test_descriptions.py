import numpy as np
import pandas as pd
import pytest

from graphkit.core.report.colours import inherited_colours
from graphkit.errors import InputError, StudyError

PLANTED = pd.DataFrame({"id": range(160), "label": np.arange(160) // 40})


def test_a_community_summary_with_names_and_words(finished):
    accounts = PLANTED.assign(
        screen_name="user" + PLANTED["id"].astype(str),
        description=np.repeat(["cats", "dogs", "owls", "bees"], 40),
    )
    table = finished.communities(20, accounts=accounts, name_all=True)
    assert table["accounts"].tolist() == [40] * 4
    assert (table["conductance"] < 0.15).all() and (table["persistence"] > 0.5).all()
    for row in table.itertuples():
        named = accounts[accounts["screen_name"].isin(row.characteristic.split(", "))]
        assert (len(named), set(named["description"])) == (8, {row.words})
    assert finished.communities(10)["parent"].tolist() == [1, 2, 3, 4]
    with pytest.raises(InputError, match="no size 15, only 10, 20"):
        finished.communities(15)


def test_compare_leaves_out_the_unlabelled_and_refuses_two_labels(finished):
    known = pd.concat([PLANTED[:100], pd.DataFrame({"id": [100, 9999], "label": [None, 1]})])
    scores = finished.compare(known, method="hdbscan")
    assert scores[["size", "accounts", "ami"]].round(6).to_numpy().tolist() == [
        [10, 100, 1],
        [20, 100, 1],
    ]
    assert set(finished.compare(finished.labels())["against"]) == {"community"}
    older = finished.labels().filter(regex=r"^(account|degree|co\w+_\d+)$")
    assert set(finished.compare(older)["against"]) == {"community_10", "community_20"}
    with pytest.raises(InputError, match=r"row 1 and .* row 161 give one account two values"):
        finished.compare(pd.concat([PLANTED, PLANTED[:1].assign(label=9)]))
    with pytest.raises(InputError, match="No account of"):
        finished.compare(PLANTED.assign(id="x"))


def test_show(finished):
    table = finished.show("45", nearest=3, name_all=True)
    vectors = np.stack(finished.labels(vectors=True)["vector"])
    assert table["account"].tolist() == list(map(str, np.argsort(-vectors @ vectors[45])[:4]))
    with pytest.raises(InputError, match="'4500' is not in the graph"):
        finished.show(4500)


def test_stability(finished):
    before = finished.labels()
    table = finished.stability(runs=2)
    # A finer level divides a planted group arbitrarily, and other seeds need not repeat that.
    suggested = finished.levels().query("suggested")["level"]
    planted_groups = table[table["size"].notna() | table["level"].isin(suggested)]
    assert planted_groups["communities"].tolist() == [4, 4, 4]
    assert (planted_groups["ami"] > 0.95).all() and (planted_groups["stable"] == 1).all()
    assert (finished.communities(10)["stability"] > 0.9).all()
    assert finished.info()["follows"]["stability"]["seeds"] == [1, 2]
    assert finished.labels().equals(before) and finished.verify() == {}
    finished.cluster(sizes=[30])
    assert "ami" not in finished.resolutions()


def test_the_block_model_is_a_second_opinion(finished, monkeypatch):
    pytest.importorskip("graph_tool")
    with pytest.raises(StudyError, match="--method sbm"):
        finished.compare("sbm")
    assert finished.cluster(method="sbm")["levels"][0]["communities"] == 4
    assert {"sbm_0", "community_10"} <= set(finished.labels())
    assert finished.compare("sbm")["ami"][0] > 0.95
    monkeypatch.setattr("graphkit.communities.second_opinions.blocks.MOST_EDGES", 100)
    with pytest.raises(InputError, match="up to 100 edges"):
        finished.cluster(method="sbm", seed=1)


def test_a_community_keeps_its_colour_as_it_splits(demo_study):
    labelling = demo_study.label_table().views[0].labelling("hdbscan")
    colours, (fine, coarse) = inherited_colours(labelling), labelling.filled_levels[-2:]
    heirs = (
        demo_study.communities(fine).dropna(subset="parent").groupby("parent")["community"].min()
    )
    assert colours[fine][heirs].tolist() == colours[coarse][heirs.index.astype(int)].tolist()
    assert len(set(colours[fine][1:])) == len(colours[fine]) - 1 > len(heirs)


@pytest.mark.parametrize(
    ("kind", "name", "start"),
    [("map", "a.png", b"\x89PNG"), ("flow", "a.pdf", b"%PDF"), ("resolutions", "a.svg", b"<?xml")],
)
def test_figures(finished, tmp_path, kind, name, start):
    assert finished.plot(kind, tmp_path / name).axes
    assert (tmp_path / name).read_bytes().startswith(start)


def test_a_study_shows_in_a_notebook(finished, study):
    assert "160 accounts" in finished._repr_html_()
    assert "no finished stage" in study._repr_html_()
