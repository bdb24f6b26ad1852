import gzip
import io
import json
import tracemalloc
import zipfile

import networkx as nx
import openpyxl
import pytest
import scipy.io
import scipy.sparse

from graphkit.core.io.files import TableFile
from graphkit.core.io.options import TableSource
from graphkit.core.io.sources import narrowed, would_find
from graphkit.errors import InputError
from graphkit.ingest.graph_files import read_graph
from tests.support import built_edges

A, B, C = (str(2**60 + step) for step in range(3))
MATRIX = scipy.sparse.coo_array([[0, 2, 0], [0, 0, 3], [0, 0, 0]])


def tweet(number, author, *references):
    listed = [{"type": kind, "id": "1", "author_id": other} for kind, other in references]
    return (
        json.dumps({"id": str(number), "author_id": author, "referenced_tweets": listed or None})
        + "\n"
    )


def workbook(path, *sheets):
    book = openpyxl.Workbook()
    for rows in sheets:
        sheet = book.create_sheet()
        for row in rows:
            sheet.append(row)
    book.save(path)
    return path


def test_matrices(study, tmp_path):
    scipy.sparse.save_npz(tmp_path / "m.npz", MATRIX.tocsr())
    study.build(tmp_path / "m.npz")
    assert built_edges(study) == {("0", "1"): 2, ("1", "2"): 3}
    scipy.io.mmwrite(tmp_path / "m.mtx", MATRIX)
    study.build(tmp_path / "m.mtx")
    assert built_edges(study) == {("1", "2"): 2, ("2", "3"): 3}
    symmetric = b"%%MatrixMarket matrix coordinate pattern symmetric\n% a note\n9 9 1\n2 1\n"
    (tmp_path / "s.mtx.gz").write_bytes(gzip.compress(symmetric))
    assert study.build(tmp_path / "s.mtx.gz")["unlinked"] == 7
    assert built_edges(study) == {("1", "2"): None, ("2", "1"): None}


@pytest.mark.parametrize("kind", [nx.DiGraph, nx.Graph])
def test_graphml(study, tmp_path, kind):
    graph = kind([(A, B, {"weight": 2}), (B, C, {"weight": 1.5})])
    expected = {(a, b): weight for a, b, weight in graph.to_directed().edges(data="weight")}
    numbered = nx.convert_node_labels_to_integers(graph, label_attribute="name")  # as igraph does
    for each in (graph, nx.relabel_nodes(numbered, "n{}".format)):
        nx.write_graphml(each, tmp_path / "g.graphml")
        study.build(tmp_path / "g.graphml")
        assert built_edges(study) == expected


def test_gt_is_read_without_running_what_it_holds(study, tmp_path):
    graph_tool = pytest.importorskip("graph_tool")

    class Trap:
        def __reduce__(self):
            return open, (str(tmp_path / "sprung"), "w")

    graph = graph_tool.Graph([(A, B, 2), (C, A, 3)], hashed=True, eprops=[("weight", "int")])
    graph.vp["name"], graph.gp["note"] = graph.vp.pop("ids"), graph.new_gp("object", Trap())
    graph.save(str(tmp_path / "g.gt.gz"))
    study.build(tmp_path / "g.gt.gz")
    assert built_edges(study) == {(A, B): 2, (C, A): 3}
    assert not (tmp_path / "sprung").exists()


def test_a_workbook(study, tmp_path):
    rows = [["My crawl"], [], ["Vertex 1", "Vertex 2"], [A, 7], [7.0, "007"]]
    study.build(workbook(tmp_path / "e.xlsx", rows, [["Vertex"], [A]]))
    assert set(built_edges(study)) == {(A, "7"), ("7", "007")}
    with pytest.raises(InputError, match=r"line 6: .* float"):
        study.build(workbook(tmp_path / "e.xlsx", [*rows, [1234567890123450, 1]]))
    with pytest.raises(InputError, match="begin alike"):
        study.build(workbook(tmp_path / "e.xlsx", rows[2:], rows[2:]))


def test_tweets_count_each_retweet_once(study, tmp_path):
    retweet = tweet(1, A, ("retweeted", B))
    (tmp_path / "a.jsonl").write_text(retweet + "\n" + tweet(2, A, ("quoted", C), ("retweeted", B)))
    later = (
        retweet + tweet(3, B, ("replied_to", A)) + tweet(4, C) + tweet(5, C, ("retweeted", None))
    )
    (tmp_path / "b.jsonl.gz").write_bytes(gzip.compress(later.encode()))
    facts = study.build(tmp_path, graph="retweets")
    assert built_edges(study, "retweets") == {(A, B): 2}
    assert [facts[name] for name in ("rows", "blank_rows", "other_posts", "other_lines")] == [
        3,
        1,
        3,
        1,
    ]
    with pytest.raises(InputError, match='`graph="retweets"`'):
        study.build(tmp_path)


BANNER = "%%MatrixMarket matrix coordinate real general\n"


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("e.mtx", BANNER + "2 3 1\n1 2 1\n", "must be square"),
        ("e.mtx", BANNER + "3 3 2\n1 2 1\n", "cut, damaged"),
        ("e.mtx", BANNER + "3 3 2\n1 2 1\n2 x 1\n", "Line 4"),
        ("e.mtx", BANNER + "3 3 99999999999\n1 2 1\n", "more entries"),
        ("e.mtx", BANNER + "3 3 1\n1 2 -1\n", "edge 1: .* negative"),
        ("e.mtx", BANNER + "3 3 1\n1 2 1,5\n", "commas"),
        ("e.npz", "not an archive", "cut, damaged"),
        ("e.npz", "", "is empty"),
        ("e.xlsx", "source,target\n1,2\n", "cut, damaged"),
        ("e.graphml", '<graphml><graph>\n<edge source="a"', "line 2"),
        ("e.jsonl", tweet(1, A) + '{"data": []}\n', "line 2 .*twarc2 flatten"),
        ("e.jsonl", tweet(1, A) + tweet(2, A)[:20], "line 2 is not one whole"),
        ("e.gexf", "<gexf><graph>", "cut, damaged"),
        ("e.mtx", BANNER + "%3 3 2\n1 2\n2 3\n", "line of sizes"),
        ("e.gml", "graph [ node [ id 1", "cut, damaged"),
        ("e.net", "*Vertices 2\n*Arcs\n1 3\n", "no vertex '3'"),
        ("e.json", '{"nodes": [], "links": []}', "nodes and links"),
        ("e.rds", "x", "not read"),
    ],
    ids=lambda value: value[-12:],
)
def test_a_bad_file_is_named(study, tmp_path, name, content, message):
    (tmp_path / name).write_text(content)
    with pytest.raises(InputError, match=f"{name}.*{message}"):
        study.build(tmp_path / name, graph="retweets")


@pytest.mark.parametrize("kind", [nx.DiGraph, nx.Graph])
@pytest.mark.parametrize("form", ["graphml", "gexf", "gml", "pajek"])
def test_networkx_files(edges_of, form, kind):
    graph = kind([("ann", "bo", {"weight": 2.5}), ("bo", "cy")])
    graph.add_node("alone")
    expected = {"ann>bo:2.5", "bo>cy"} | (set() if graph.is_directed() else {"bo>ann:2.5", "cy>bo"})
    numbered = nx.convert_node_labels_to_integers(graph, label_attribute="label")
    for each in (graph, numbered) if form in ("graphml", "gexf") else (graph,):
        getattr(nx, f"write_{form}")(each, saved := io.BytesIO())
        assert set(edges_of(saved.getvalue(), f"g.{form}").split()) == expected
        assert edges_of.counts["unlinked"] == 1


GEPHI = """<gexf xmlns="http://www.gexf.net/1.3" xmlns:viz="http://www.gexf.net/1.3/viz">
<graph defaultedgetype="directed"><nodes><node id="7" label="Ann"><viz:size value="2"/></node>
<node id="9" label="Bo"/></nodes><edges><edge id="0" source="7" target="9" %s/></edges>
</graph></gexf>"""
TIMED = """<gexf xmlns="http://gexf.net/1.3">
<graph defaultedgetype="directed" mode="dynamic" timeformat="dateTime"><attributes class="edge">
<attribute id="w" title="weight" type="float"><default>4</default></attribute></attributes>
<edges><edge source="7" target="9" start="2020-01-01T00:00:00"><spells><spell timestamp="1"/>
</spells></edge></edges></graph></gexf>"""
GRAPHML = """<graphml><key id="w" for="edge" attr.name="weight"><default>3</default></key>
<graph edgedefault="directed"><edge source="a" target="b"/></graph></graphml>"""
GML = """Creator "Gephi" graph [ directed 1 node [ id 1 label "zoë" ] node [ id 2 label "bo" ]
edge [ source 1 target 2 value 2 ] edge [ source 1 target 2 ] ]"""
MIXED_GML = """graph\n[\n  Creator Gephi\n  node [ id "a" ] node [ id "b" ] node [ id "c" ]
edge [ source "b" target "a" value 2.0 directed 1 ] edge [ source "b" target "c" directed 0 ]\n]"""

GRAPH_TOOL_GML = """graph [ directed 1 node [ id 1 _pos "0, 1" label "a_ 1e5" ]
node [ id 5 label "b" ]
edge [ source 1 target 5 weight 1e-05 ] ]"""
FROM_AN_APP = TIMED.replace('title="weight"', 'title="source"').replace(
    "<spells>", '<attvalues><attvalue for="w" value="Web"/></attvalues><spells>'
)
ROLES = """<gexf><graph defaultedgetype="directed"><nodes><node id="author-a" label="a"/>
<node id="author-b" label="b"/><node id="retweeted_user-b" label="b"/></nodes>
<edges><edge source="author-a" target="retweeted_user-b"/></edges></graph></gexf>"""


@pytest.mark.parametrize(
    ("name", "content", "expected"),
    [
        ("g.gexf", GEPHI % 'weight="2.0"', "7>9:2"),
        ("g.gexf", GEPHI % 'type="undirected"', "7>9 9>7"),
        ("g.gexf", FROM_AN_APP, "7>9"),
        ("g.gexf", ROLES, "a>b"),
        ("g.gml", GRAPH_TOOL_GML, "a_ 1e5>b:1e-05"),
        ("g.graphmlz", gzip.compress(GRAPHML.encode(), mtime=0), "a>b:3"),
        ("g.net", "*Vertices 2\n*Arcs\n1 2 0,5\n", "1>2:0.5"),
        ("g.gexf", TIMED, "7>9:4"),
        ("g.net", '*Vertices 2\n0 o\'b\n1 "c" 0 0 box id 7\n*Arcs\n0 1\n', "o'b>c"),
        ("e.jsonl", '{"from":1,"to":2,"data":{}}', "1>2"),
        ("g.graphml", GRAPHML, "a>b:3"),
        ("g.gml", GML, "zoë>bo:2 zoë>bo"),
        ("g.gml", MIXED_GML, "b>a:2 b>c c>b"),
        ("g.net", "*Vertices 3\n*Arcs\n3 1\n*Edges\n1 2 2.5\n", "3>1 1>2:2.5 2>1:2.5"),
        ("g.txt", '% x\n*Vertices 3\n1 "A B"\n2 "c"\n3 "d"\n*Arcslist\n1 2 3\n', "A B>c A B>d"),
        ("g.net", "1 2\n2 3\n", "1>2 2>3"),
        ("e.jsonl", f'{{"from":{2**64 - 1},"to":2,"n":3}}\n{{"from":1}}', f"{2**64 - 1}>2:3"),
    ],
    ids=lambda value: value[-12:],
)
def test_files_of_other_tools(edges_of, name, content, expected):
    assert edges_of(content, name) == expected


def test_graphs_in_python(study):
    study.build(nx.Graph([("a", "b", {"weight": 2}), ("b", "c")]))
    assert built_edges(study) == {("a", "b"): 2, ("b", "a"): 2, ("b", "c"): 1, ("c", "b"): 1}
    igraph = pytest.importorskip("igraph")
    study.build(igraph.Graph.TupleList([(A, B, 2), (B, C, 3)], directed=True, weights=True))
    assert built_edges(study) == {(A, B): 2, (B, C): 3}


def test_our_own_gexf(finished, study, tmp_path):
    study.build(finished.export(tmp_path / "g.gexf", only=finished.labels()["account"].to_frame()))
    assert built_edges(study) == built_edges(finished)


def test_an_archive_is_read_as_a_folder(edges_of):
    with zipfile.ZipFile(saved := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("crawl/a.csv", "source,target\n1,2\n")
        archive.writestr("crawl/b.csv.gz", gzip.compress(b"2,3\n"))
        archive.writestr("crawl/c.mtx", BANNER + "5 5 1\n4 5 1\n")
        archive.writestr("__MACOSX/crawl/._a.csv", "\0")
        archive.writestr("README.txt", "My crawl")
        archive.writestr("crawl/copy.gml", GML)
    assert edges_of(saved.getvalue(), "e.zip") == "1>2 2>3 4>5"
    with pytest.raises(InputError, match=r"e\.zip is cut"):
        edges_of(saved.getvalue()[:-30], "e.zip")


def test_netzschleuders_archive_is_read_from_its_edges(edges_of):
    with zipfile.ZipFile(saved := io.BytesIO(), "w") as archive:
        archive.writestr("edges.csv", "# source, target\n0,1\n")
        archive.writestr("nodes.csv", "# index, name\n0,ann\n1,bo\n")
        archive.writestr("gprops.csv", "# prop_name, value\nname,toy\n")
    assert edges_of(saved.getvalue(), "g.csv.zip") == "0>1"


def test_gexf_is_streamed(tmp_path, monkeypatch):
    monkeypatch.setattr("graphkit.ingest.graphs._HELD_AS_OBJECTS", 500)
    edges = "".join(f'<edge id="{n}" source="a{n}" target="b"/>' for n in range(10_000))
    (path := tmp_path / "g.gexf").write_text(GEPHI.replace('<edge id="0"', edges + "<edge") % "")
    (file,) = TableFile.all_in(TableSource(path), path.name)
    read_graph(file, ".gexf")  # so that no import is measured
    tracemalloc.start()
    graph, peak = read_graph(file, ".gexf"), tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert len(graph.edges) == 10_001
    assert peak + graph.edges.nbytes < 200 * 10_000


def test_graph_files_are_read_where_a_folder_has_no_table(study, tmp_path, edges_of):
    (folder := tmp_path / "graphs [1]").mkdir()
    (folder / "g.gml").write_text(GML)
    study.build(folder)
    assert set(built_edges(study)) == {("zoë", "bo")}
    assert would_find(narrowed(str(tmp_path)), folder / "export.gml")
    (folder / "g.gexf").write_text(GEPHI % "")
    with pytest.raises(InputError, match=r"2 other files.*name it, or give a glob"):
        study.build(folder)
    with zipfile.ZipFile(saved := io.BytesIO(), "w") as archive:
        archive.writestr("e.json", '{"source": 1, "target": 2}')
    assert edges_of(saved.getvalue(), "e.zip") == "1>2"


@pytest.mark.parametrize(("key", "kind"), [("id_str", str), ("id", int)])
def test_tweets_of_the_first_api(edges_of, key, kind):
    original = {key: kind(1), "user": {key: kind(B)}, "source": "Web"}
    retweet = {key: kind(2), "user": {key: kind(A)}, "retweeted_status": original}
    lines = map(json.dumps, [{"limit": {"track": 4}}, original, retweet, retweet])
    assert edges_of("\n".join(lines), "t.jsonl", retweets=True) == f"{A}>{B}"
    assert (edges_of.counts["other_posts"], edges_of.counts["other_lines"]) == (2, 1)
