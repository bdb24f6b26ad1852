"""A study's results as objects in memory."""

import numpy as np
import pandas as pd
import pytest

from graphkit import Study
from tests.support import QUICK, planted

EDGES = planted().assign(weight=lambda edges: edges["source"] % 3 + 1.0)
LONER = pd.DataFrame({"source": 999, "target": range(1000, 1005), "weight": 1.0})  # of pruned ones
WEIGHTS = {(str(a), str(b)): weight for a, b, weight in EDGES.itertuples(index=False)}


@pytest.fixture(scope="module")
def weighted(tmp_path_factory):
    study = Study(tmp_path_factory.mktemp("weighted"), threads=1)
    study.run(pd.concat([EDGES, LONER]), **QUICK)
    return study


def test_vectors_and_everyones_labels_are_those_of_the_exports(weighted, tmp_path):
    vectors = weighted.vectors()
    np.testing.assert_array_equal(vectors[:-1], np.load(weighted.export(tmp_path / "v.npy")))
    assert np.isnan(vectors[-1]).all()
    exported = pd.read_parquet(weighted.export(tmp_path / "a.parquet", all=True, vectors=True))
    everyone = weighted.labels(all=True, vectors=True)
    assert len(everyone) == 166 and everyone["community"].dtype == "Int32"
    pd.testing.assert_frame_equal(everyone.astype(exported.dtypes), exported)


def test_networkx_and_igraph_have_the_edges_and_the_labels(weighted):
    communities = weighted.labels().set_index("account")["community"].dropna().to_dict()
    graph = weighted.to_networkx()
    assert {(a, b): weight for a, b, weight in graph.edges(data="weight")} == WEIGHTS
    assert dict(graph.nodes(data="community")) == communities | {"999": None}
    assert "community" not in graph.nodes["999"]

    graph = weighted.to_igraph()
    names = graph.vs["name"]
    assert {(names[e.source], names[e.target]): e["weight"] for e in graph.es} == WEIGHTS
    assert dict(zip(names, graph.vs["community"], strict=True)) == communities | {"999": None}
