"""Each format is read back by something other than what wrote it."""

import hmac
import json
from xml.etree import ElementTree

import numpy as np
import openpyxl
import pandas as pd
import pyarrow.parquet as pq
import pytest

from graphkit import Study
from graphkit.errors import InputError
from tests.support import QUICK, planted

ODD, LONG = "a\x1b&<😀", str(2**62 + 1)
SAFE = ODD.replace("\x1b", "\u241b")
EDGES = planted().replace({0: ODD, 1: LONG}).astype(str)
BIOS = pd.DataFrame({"account": [LONG, "2"], "bio": ["=HYPERLINK(1)", "plain"]})


@pytest.fixture(scope="module")
def odd(tmp_path_factory):
    study = Study(tmp_path_factory.mktemp("odd"), threads=1)
    study.run(EDGES, sizes=[10, 20], anchors={"l": ODD, "r": "40"}, **QUICK)
    return study


@pytest.fixture
def members(odd):
    """Of the odd account's community."""
    labels = odd.labels().set_index("account")["community_20"]
    return int(labels[ODD]), set(labels.index[labels == labels[ODD]])


def read_xml(path):
    root = ElementTree.parse(path).getroot()
    nodes = {node.get("id") for node in root.iterfind(".//{*}node")}
    return nodes, {(e.get("source"), e.get("target")): e for e in root.iterfind(".//{*}edge")}


@pytest.mark.parametrize("suffix", [".gexf", ".graphml"])
def test_a_subgraph_as_xml(odd, members, tmp_path, suffix):
    path = odd.export(tmp_path / f"g{suffix}", sizes=20, communities=members[0], accounts=BIOS)
    nodes, edges = read_xml(path)
    inside = EDGES[EDGES.isin(members[1]).all(axis=1)].replace(ODD, SAFE)
    assert nodes == members[1] - {ODD} | {SAFE}
    assert set(edges) == set(inside.itertuples(index=False, name=None))
    assert "versions" in path.read_text() and "HYPERLINK" in path.read_text()


def test_the_graph_between_communities(odd, tmp_path):
    community = odd.labels().set_index("account")["community_20"].astype(str)
    expected = EDGES.apply(lambda end: end.map(community)).value_counts().to_dict()
    _, edges = read_xml(odd.export(tmp_path / "g.gexf", sizes=20))
    assert {pair: float(edge.get("weight")) for pair, edge in edges.items()} == expected


def test_graph_tool_reads_graphml_and_gt(odd, members, tmp_path):
    graph_tool = pytest.importorskip("graph_tool")
    for name, first in (("g.graphml", SAFE), ("g.gt", ODD)):
        graph = graph_tool.load_graph(
            str(odd.export(tmp_path / name, sizes=20, communities=members[0]))
        )
        assert set(graph.vp["account"]) == members[1] - {ODD} | {first}
        assert graph.num_edges() == EDGES.isin(members[1]).all(axis=1).sum()
    assert json.loads(graph.gp["provenance"])["export"]["sizes"] == [20]


def test_vectors(odd, tmp_path):
    expected = odd.labels(vectors=True)
    np.testing.assert_array_equal(
        np.load(odd.export(tmp_path / "v.npy")), np.stack(expected["vector"])
    )
    assert (tmp_path / "v.npy.accounts.txt").read_text().splitlines() == list(expected["account"])
    assert json.loads((tmp_path / "v.npy.provenance.json").read_text())["follows"]["embed"]
    models = pytest.importorskip("gensim.models")
    found = models.KeyedVectors.load_word2vec_format(odd.export(tmp_path / "v.vec"))
    np.testing.assert_array_equal(found[expected["account"]], np.stack(expected["vector"]))


def test_a_spreadsheet_keeps_ids_and_bios_as_text(odd, tmp_path, monkeypatch):
    book = openpyxl.load_workbook(
        odd.export(tmp_path / "a.xlsx", accounts=BIOS, only=BIOS, sizes=10)
    )
    header, _, row = book["table"].rows
    first = ["account", "status", "degree", "community", "confidence"]
    assert [cell.value for cell in header[:5]] == first
    assert [(c.value, c.data_type) for c in (row[0], row[-1])] == [
        (LONG, "s"),
        (BIOS["bio"][0], "s"),
    ]
    assert book["provenance"].max_row > 10
    assert '"\'=HYPERLINK(1)"' in odd.export(tmp_path / "a.csv", accounts=BIOS).read_text()
    monkeypatch.setattr("graphkit.export.files._SHEET_ROWS", 159)
    with pytest.raises(InputError, match="holds 159 rows, and there are 160"):
        odd.export(tmp_path / "a.xlsx")
    assert openpyxl.load_workbook(tmp_path / "a.xlsx")["table"].max_row == 3


def test_pseudonyms_hide_ids_their_order_and_the_anchors(odd, tmp_path):
    key = tmp_path / "key"
    key.write_text("s" * 32 + "\n")
    path = odd.export(tmp_path / "p.parquet", pseudonymise=key, vectors=True)
    found, expected = pd.read_parquet(path), odd.labels(vectors=True)
    hidden = [
        "p" + hmac.digest(b"s" * 32, a.encode(), "sha256").hex()[:32] for a in expected["account"]
    ]
    expected = expected.assign(account=hidden).sort_values("account", ignore_index=True)
    expected = expected.drop(columns=["degree", "followers", "followees", "x", "y"])
    expected = expected.drop(columns=expected.filter(like="similarity").columns)
    pd.testing.assert_frame_equal(found, expected, check_dtype=False)
    provenance = json.loads(pq.read_schema(path).metadata[b"graphkit"])
    assert "anchors" not in provenance["follows"]["leaning"]["options"]
    assert provenance["follows"]["embed"]["options"]["dim"] == 16
    summary = pd.read_csv(odd.export(tmp_path / "s.csv", summary=True, pseudonymise=key))
    assert "accounts" in summary and "characteristic" not in summary
    assert read_xml(odd.export(tmp_path / "g.gexf", pseudonymise=key, sizes=10, communities=1))[
        0
    ] <= set(hidden)


@pytest.mark.parametrize(
    ("name", "options", "message"),
    [
        ("a.csv", {"communities": [1, 2]}, "choose one with `level`"),
        ("a.csv", {"communities": 5, "sizes": 10}, "no community 5"),
        ("a.csv", {"pseudonymise": "no-such-key"}, "no key file"),
        ("a.csv", {"pseudonymise": "key", "accounts": BIOS}, "would undo"),
        ("a.gexf", {"vectors": True}, "only in a table"),
    ],
)
def test_mistakes_write_nothing(odd, tmp_path, name, options, message):
    with pytest.raises(InputError, match=message):
        odd.export(tmp_path / name, **options)
    assert not list(tmp_path.iterdir())


def test_an_export_replaces_no_input_and_joins_no_edge_folder(study, tmp_path):
    (tmp_path / "edges").mkdir()
    planted().replace({0: "=1+1"}).to_csv(tmp_path / "edges/a.csv")
    study.build(tmp_path / "edges")
    study.prune()
    listed = study.export(tmp_path / "list.csv", only=["=1+1", 7])
    assert len(pd.read_parquet(study.export(tmp_path / "again.parquet", only=listed))) == 2
    for option in ("only", "accounts", "pseudonymise"):
        with pytest.raises(InputError, match="would be lost"):
            study.export(listed, **{option: listed})
    with pytest.raises(InputError, match="taken for one of the study's edge files"):
        study.export(tmp_path / "edges/labels.csv")
