"""What a community is: its composition, its name, and its look on a map and in Gephi."""

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from matplotlib.colors import to_hex

from graphkit.cli.main import main
from graphkit.errors import InputError

IDS = np.arange(160)
PEOPLE = pd.DataFrame(
    {
        "id": IDS,
        "party": np.where(IDS % 4 == 0, "=Greens", np.array(["a", "b", "c", None])[IDS // 40]),
        "age": np.where(IDS < 120, 20.5 + IDS / 4, np.nan),
        "district": IDS // 80,
        "url": [f"https://example.org/{n}" for n in IDS],
        "leaning": "left",
    }
)
ODD = "=1+1 <b>$x$ & \x1b"
NAMES = pd.DataFrame({"community": [1, 3], "name": [ODD, "NA"]})


def with_communities(study):
    return PEOPLE.assign(community=study.labels()["community_20"])


def test_any_column_gives_the_composition(finished):
    table = finished.communities(20, accounts=PEOPLE).set_index("community")
    people = with_communities(finished)
    shares = pd.crosstab(people["community"], people["party"], normalize="index")
    np.testing.assert_allclose(table[[f"party={each}" for each in shares]], shares)
    assert table["party"].tolist() == shares.idxmax(axis=1).tolist()
    np.testing.assert_allclose(table["party_share"], shares.max(axis=1))
    groups = people.groupby("community")
    assert table["with_party"].tolist() == groups["party"].count().tolist()
    np.testing.assert_allclose(table["age_mean"], groups["age"].mean())
    assert table["district"].tolist() == groups["district"].first().astype(str).tolist()
    assert set(table["accounts_leaning"]) == {"left"}
    assert not any("url" in name for name in table)


def test_a_community_without_values_has_no_composition(finished, tmp_path):
    path = finished.export(tmp_path / "s.csv", summary=True, accounts=PEOPLE[:40])
    table = pd.read_csv(path).query("with_party == 0")
    assert len(table) == 3 and table[["party", "party_share", "party=a"]].isna().all(axis=None)


def test_compare_prints_communities_against_labels(finished, tmp_path, capsys):
    people = with_communities(finished)
    cells = finished.agreement(PEOPLE, size=20).communities
    found = cells.set_index(["community", "label"])["accounts"].to_dict()
    assert found == people.value_counts(["community", "party"]).to_dict()
    PEOPLE.to_csv(tmp_path / "people.csv")
    NAMES.to_csv(tmp_path / "names.csv")
    words = [finished.path, tmp_path / "people.csv", "--names", tmp_path / "names.csv"]
    assert main(["compare", *map(str, words), "--size", "20"]) == 0
    printed = capsys.readouterr().out
    assert "a 75%, =Greens 25%" in printed and "3 NA" in printed and "\x1b" not in printed


def test_names_reach_the_exports(finished, tmp_path):
    path = finished.export(tmp_path / "a.parquet", names=NAMES.assign(size=20))
    table = pd.read_parquet(path)
    assert table["name_20"].dropna().to_dict() == (
        table["community_20"].map({1: ODD, 3: "NA"}).dropna().to_dict()
    )
    assert "name_10" not in table
    summary = finished.export(tmp_path / "s.csv", summary=True, sizes=20, names=NAMES)
    assert pd.read_csv(summary, keep_default_na=False)["name"].tolist() == [f"'{ODD}", "", "NA", ""]
    edited = finished.communities(10).assign(name=list("wxyz"))
    assert finished.communities(10, names=edited)["name"].tolist() == list("wxyz")
    by_column = NAMES.rename(columns={"community": "community_10"})
    assert "name_10" in pd.read_parquet(finished.export(path, names=by_column))


@pytest.mark.parametrize(
    ("names", "sizes", "message"),
    [
        (NAMES, [10, 20], "does not say which"),
        (NAMES.assign(size=15), None, "not one of the study's: 10, 20"),
        (NAMES.assign(size=10), 20, "names no community at size 20"),
        (NAMES.assign(community=[1, 5]), 20, "row 2.*does not exist"),
        (NAMES.assign(community=[0, 1]), 20, "row 1.*is not a community"),
        (NAMES.assign(community=1), 20, "one community two values"),
        (NAMES[["name"]], 20, "needs a column named 'community'"),
    ],
)
def test_names_that_could_be_misplaced_are_refused(finished, tmp_path, names, sizes, message):
    with pytest.raises(InputError, match=message):
        finished.export(tmp_path / "a.csv", names=names, sizes=sizes)


def test_the_map_by_a_column_with_names(finished):
    rare = PEOPLE.assign(party=PEOPLE["party"].mask(IDS == 1, "Only me"))
    figure = finished.plot("map", size=20, colour="party", accounts=rare, names=NAMES).figure
    (panel,), (legend,) = figure.axes, figure.legends
    colours = {
        text.get_text().strip(): to_hex(handle.get_color())
        for text, handle in zip(legend.texts, legend.legend_handles, strict=True)
    }
    assert list(colours)[0::4] == ["=Greens (40)", "(other values) (1)"]
    points = panel.collections[0]
    green = [to_hex(each) == colours["=Greens (40)"] for each in points.get_facecolors()]
    expected = finished.labels()[["x", "y"]].to_numpy()[::4]
    np.testing.assert_allclose(np.sort(points.get_offsets()[green], 0), np.sort(expected, 0))
    assert panel.texts[0].get_text() == "1 =1+1 <b>$x$ &" and not panel.texts[0].get_parse_math()
    assert b"Only me" not in figure.as_bytes("svg")


def test_the_map_by_leaning_or_a_number(finished):
    with pytest.raises(InputError, match="no leaning"):
        finished.plot("map", colour="leaning")
    finished.leaning({"l": [0, 1], "r": [40, 41]}, graph="follows")
    for values, options in (
        (finished.labels()["leaning"], {"colour": "leaning"}),
        (PEOPLE["age"], {"accounts": PEOPLE[["id", "age"]]}),
    ):
        drawn = finished.plot("map", **options).collections[0].get_array()
        np.testing.assert_allclose(np.sort(drawn.compressed()), np.sort(values.dropna()))


def test_gephi_gets_colours_sizes_and_names(finished, tmp_path):
    whole = nx.read_gexf(finished.export(tmp_path / "c.gexf", sizes=20, names=NAMES))
    assert [whole.nodes[n]["label"] for n in "23"] == ["2", "NA"]
    colours = {n: node["viz"]["color"] for n, node in whole.nodes.items()}
    assert len({str(each) for each in colours.values()}) == 4
    handles = pd.DataFrame({"id": [0], "handle": ["ann"], "x": ["text"]})
    path = finished.export(
        tmp_path / "a.gexf", sizes=20, communities=[1, 2, 3, 4], accounts=handles
    )
    nodes = nx.read_gexf(path).nodes
    assert [nodes[n]["label"] for n in "01"] == ["ann", "1"]
    for node in nodes.values():
        assert node["viz"]["color"] == colours[str(node["community_20"])]
        assert node["viz"]["position"]["x"] == pytest.approx(100 * node["x"], abs=0.01)
    sizes = [node["viz"]["size"] for node in sorted(nodes.values(), key=lambda n: n["degree"])]
    assert sizes == sorted(sizes) and sizes[0] < sizes[-1]


def test_a_pseudonymised_graph_has_no_places(finished, tmp_path):
    (tmp_path / "key").write_text("k" * 32)
    options = {"sizes": 20, "communities": 1, "names": NAMES, "pseudonymise": tmp_path / "key"}
    nodes = nx.read_gexf(finished.export(tmp_path / "a.gexf", **options)).nodes
    assert len(nodes) == 40
    assert all(node["label"] == n and "position" not in node["viz"] for n, node in nodes.items())


def test_a_weak_community_is_flagged_wherever_it_is_shown(finished, tmp_path, monkeypatch):
    stability = np.array([1, 0.7, 1, 1])
    monkeypatch.setattr("graphkit.core.results.labelling.Labelling.stability", lambda *_: stability)
    texts = finished.plot("map", size=20).texts
    assert [each.get_text() for each in texts] == ["1", "2*", "3", "4"]
    nodes = nx.read_gexf(finished.export(tmp_path / "c.gexf", sizes=20)).nodes
    assert [nodes[n]["label"] for n in "12"] == ["1", "2 (weak)"]
    for table in (
        finished.agreement(PEOPLE).communities,
        finished.compare(finished).tables["fates"],
    ):
        assert set(table["community"][table["weak"]]) == {2}
