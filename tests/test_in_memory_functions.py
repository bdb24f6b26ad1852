"""`node2vec`, `find_communities` and `estimate_leaning`, on each kind of graph in memory."""

import igraph
import networkx as nx
import numpy as np
import pandas as pd
import pytest
import scipy.sparse
from pandas.testing import assert_frame_equal

from graphkit import Study, estimate_leaning, find_communities, node2vec
from tests.support import QUICK, planted

GRAPH = nx.planted_partition_graph(3, 20, 0.5, 0.02, seed=0)
EDGES = nx.to_pandas_edgelist(GRAPH)
SIDES = {"left": [0, 1], "right": [20, 21]}


def crawl():
    """Each of 600 users follows up to six of the ten crawled accounts of one of three groups."""
    users = np.repeat(np.arange(40, 640), 6)
    followed = users % 3 * 10 + np.random.default_rng(0).integers(10, size=len(users))
    followed[::37] = (followed[::37] + 10) % 30
    return pd.DataFrame({"source": users, "target": followed})


@pytest.mark.parametrize(
    ("edges", "options"),
    [
        (planted(3, 25).astype(str).radd("u"), {"seed": 3, "communities": 2}),
        (
            planted(3, 25).assign(weight=lambda edges: edges["source"] % 3 + edges["target"] % 2),
            {"weighted": True, "min_weight": 1, "min_degree": 5, "k_core": True, "q": 2},
        ),
        (crawl(), {"min_degree": 4, "sizes": [20, 50]}),
        (planted(3, 25), {"smooth": False, "directed": True}),
    ],
    ids=["text ids", "weighted and pruned", "crawl", "directed"],
)
def test_a_study_gives_the_same_on_one_thread(tmp_path, monkeypatch, edges, options):
    # So that this small crawl is treated as a large one: its hubs alone are trained and clustered.
    monkeypatch.setattr("graphkit.embedding.hubs_first._TRAINS_ALL_UP_TO", 100)
    monkeypatch.setattr("graphkit.embedding.hubs_first._FEWEST_HUBS", 10)
    monkeypatch.setattr("graphkit.communities.core.SMALLEST_CORE", 100)
    options = QUICK | {"min_degree": 1} | options
    study = Study(tmp_path, threads=1)
    study.run(edges, **options)
    found = find_communities(edges, **options)
    assert_frame_equal(found.levels, study.levels())
    assert_frame_equal(found.resolutions, study.resolutions())

    options = {name: options[name] for name in options.keys() - {"communities", "sizes"}}
    vectors, kept = node2vec(edges, **options), study.labels()["account"]
    np.testing.assert_array_equal(vectors.to_frame().rename(index=str).loc[kept], study.vectors())

    tables = [found.labels]
    if "directed" not in options:
        groups = found.labels.groupby("community").groups
        anchors = {"left": groups[1][:3].tolist(), "right": groups[2][:3].tolist()}
        study.leaning(anchors)
        tables.append(estimate_leaning(edges, anchors, **options).labels)
    ours = pd.concat(tables, axis="columns").rename(index=str)
    theirs = study.labels().set_index("account")
    theirs = theirs.drop(columns=["degree", "x", "y", "followers", "followees"])
    assert_frame_equal(ours.loc[kept], theirs, check_like=True, check_index_type=False)
    assert ours.drop(index=kept).isna().all(axis=None)


def test_every_kind_of_graph_gives_the_same_in_its_own_order():
    expected = np.asarray(node2vec(GRAPH, **QUICK))
    backwards = nx.Graph()
    backwards.add_nodes_from(range(59, -1, -1))
    backwards.add_edges_from(GRAPH.edges)
    twice = nx.MultiGraph([*GRAPH.edges, *GRAPH.edges, (0, 0)])
    for graph, names in [
        (nx.to_scipy_sparse_array(GRAPH), range(60)),
        (scipy.sparse.lil_matrix(nx.to_numpy_array(GRAPH, dtype=bool)), range(60)),
        (igraph.Graph(list(GRAPH.edges)), range(60)),
        (igraph.Graph.from_networkx(backwards), range(59, -1, -1)),
        (backwards, range(59, -1, -1)),
        (twice, twice),
        (EDGES, pd.unique(EDGES.to_numpy().ravel())),
        (pd.DataFrame(list(GRAPH.edges)), pd.unique(EDGES.to_numpy().ravel())),
    ]:
        found = node2vec(graph, **QUICK)
        assert list(found.accounts) == list(names)
        np.testing.assert_array_equal(found, expected[list(names)])


def test_a_filtered_graph_of_graph_tool():
    tool = pytest.importorskip("graph_tool")
    weighted = EDGES.assign(weight=EDGES["target"] % 3 + 1.0)
    graph = tool.Graph(directed=False)
    graph.add_edge_list(weighted.to_numpy(), eprops=[("weight", "double")])
    view = tool.GraphView(graph, vfilt=np.arange(60) != 7)
    without = nx.from_pandas_edgelist(weighted, edge_attr=True)
    without.remove_node(7)
    expected = node2vec(without, weighted=True, **QUICK).to_frame().sort_index()
    assert_frame_equal(node2vec(view, weighted=True, **QUICK).to_frame(), expected)
    view.vp["name"] = view.new_vp("string")
    for vertex in view.vertices():
        view.vp["name"][vertex] = f"u{vertex}"
    assert list(node2vec(view, **QUICK).accounts) == [f"u{n}" for n in expected.index]


@pytest.mark.parametrize(
    "name",
    [
        lambda n: (n // 20, n),
        lambda n: [n, str(n - 1), (n,), n + 0.5][n % 4],
        lambda n: 2**64 - 1 - n,
    ],
    ids=["tuples", "mixed", "64 bits"],
)
def test_nodes_keep_their_names_and_one_without_edges_is_missing(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path / "absent"))
    graph = nx.Graph()
    graph.add_node(name(60))
    graph.update(nx.relabel_nodes(GRAPH, name))
    found = find_communities(graph, **QUICK)
    assert found.labels.index.tolist() == list(graph) and found.labels.iloc[0].isna().all()
    groups = found.labels["community"].to_dict()
    assert len({(n // 20, groups[name(n)]) for n in range(60)}) == len(found.communities) == 3
    assert found.communities["accounts"].tolist() == [20, 20, 20]
    assert repr(found).startswith("3 communities hold 60 of 61 accounts.\nLeft out (nodes without")
    assert "<table" in found._repr_html_()

    leaning = estimate_leaning(graph, {"<l>": name(0), "r": [name(20), name(21)]}, **QUICK)
    values = np.asarray(leaning)
    assert np.isnan(values[0]) and (values[1:21] < 0).all() and (values[21:41] > 0).all()
    assert "&lt;l&gt;" in leaning._repr_html_() and not list(tmp_path.iterdir())


def test_a_frame_of_signed_and_unsigned_ids_loses_no_digit():
    first = 2**63 - 59
    ends = {end: EDGES[end].astype("uint64") + np.uint64(first) for end in EDGES}
    edges = pd.DataFrame(ends).astype({"source": "int64"})
    assert sorted(node2vec(edges, **QUICK).accounts.tolist()) == [first + n for n in range(60)]


def test_weights_count_only_when_asked_for_and_the_graph_is_not_changed():
    edges = EDGES.assign(calls=EDGES["target"] % 5 + 1.0)
    plain, weighted = node2vec(edges, **QUICK), node2vec(edges, weight="calls", **QUICK)
    np.testing.assert_array_equal(
        plain, node2vec(edges.rename(columns={"calls": "weight"}), **QUICK)
    )
    assert not np.allclose(plain, weighted)
    matrix = scipy.sparse.csr_array((edges["calls"], (edges["source"], edges["target"])), (60, 60))
    before = matrix.copy()
    found = np.asarray(node2vec(matrix, weighted=True, **QUICK))
    np.testing.assert_array_equal(found[weighted.accounts], weighted)
    assert (matrix != before).nnz == 0


@pytest.mark.parametrize(
    "graph", [nx.gnm_random_graph(80, 600, seed=0), nx.path_graph(2), nx.star_graph(9)]
)
def test_a_graph_without_structure_has_no_communities(graph):
    found = find_communities(graph, communities=4, **QUICK)
    assert found.labels.isna().all(axis=None) and repr(found).startswith("No communities")


@pytest.mark.parametrize(
    ("graph", "options", "message"),
    [
        ("edges.csv", {}, "`graph` must be a SciPy"),
        (np.eye(3), {}, "`graph` must be a SciPy"),
        (scipy.sparse.eye_array(3, 4), {}, "`graph` must be a square"),
        (nx.empty_graph(3), {}, "`graph` has no edge"),
        (EDGES[:0], {}, "`graph` has no edge"),
        (EDGES.set_axis(["a", "b"], axis=1), {}, "`graph`: cannot tell.*`source` and `target`"),
        (EDGES.where(EDGES != 3), {}, "`graph`, row .* is missing"),
        (EDGES + 2.0**60, {}, "`graph`, row 1: .* lost digits"),
        (EDGES.astype({"source": str}), {}, "`graph` has an id both"),
        (EDGES.assign(weight=-1), {}, "`graph`, row 1: the weight -1 is negative"),
        (nx.Graph([(0, 1, {"weight": np.nan})]), {}, "`graph`, edge 1: the weight is missing"),
        (EDGES.assign(weight=0), {"weighted": True}, "`weighted`"),
        (GRAPH, {"weighted": True}, "`weighted` needs weights"),
        (GRAPH, {"weight": "calls"}, "that `weight` names"),
        (GRAPH, {"source": "a"}, "`source` and `target` name columns"),
        (GRAPH, {"min_degree": 99}, "`min_degree`"),
        (GRAPH, {"dim": 0}, "`dim` must be"),
        (GRAPH, {"seed": -1}, "`seed` must be"),
        (GRAPH, {"communities": 2.5}, "`communities` must be"),
    ],
)
def test_bad_input_is_a_value_error_that_names_the_argument(graph, options, message):
    with pytest.raises(ValueError, match=message):
        find_communities(graph, **options)


@pytest.mark.parametrize("right", [None, [], [99], ["20"], [20.0], [0], [60], [[20]]])
def test_bad_anchors_are_named(right):
    graph = nx.union(GRAPH, nx.empty_graph([60]))
    with pytest.raises(ValueError, match="`anchors`"):
        estimate_leaning(graph, {"left": [0]} | ({} if right is None else {"right": right}))
