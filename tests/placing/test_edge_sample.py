import numpy as np
import pandas as pd
import pytest

from graphkit import Study
from graphkit.core.pipeline.chain import Chain
from graphkit.core.results.graph_view import GraphView
from graphkit.core.store.records import GraphStore
from graphkit.placing.edge_sample import EdgeSampler

LARGE, SMALL = 1000, 20
HALVES = np.repeat([1, 2], [510, 510])
WITH_SMALL = np.repeat([1, 2], [LARGE, SMALL])


@pytest.fixture(scope="module")
def view(tmp_path_factory):
    """Of a random graph with weights, whose accounts are all kept."""
    pairs = np.unique(np.random.default_rng(0).integers(LARGE + SMALL, size=(20_000, 2)), axis=0)
    edges = pd.DataFrame(pairs, columns=["source", "target"]).query("source != target")
    study = Study(tmp_path_factory.mktemp("sampled"), threads=1)
    study.build(edges.assign(weight=1 + 3 * (edges["target"] >= LARGE)))
    study.prune()
    return GraphView(Chain(GraphStore(study.path, "follows")))


@pytest.fixture
def few_edges(monkeypatch):
    monkeypatch.setattr("graphkit.placing.edge_sample._MOST_EDGES", 2000)


def sampled(view, labels, others=(), weighted=False):
    sampler = EdgeSampler(view, np.arange(len(view)), [labels, *others])
    sample = sampler.sample(labels, weighted)
    ends = sample.accounts.reshape(2, -1)
    return pd.DataFrame({"first": ends[0], "second": ends[1], "weight": sample.edge_weights})


def test_a_small_graph_gives_each_edge_once(view):
    found = sampled(view, WITH_SMALL, weighted=True)
    assert len(found) == view.facts("build")["edges"]
    assert not found.duplicated(["first", "second"]).any()
    light = found["weight"].min()
    np.testing.assert_allclose(found["weight"] / light, 1 + 3 * (found["second"] >= LARGE))


def test_a_small_community_gives_all_its_edges_and_counts_for_no_more(view, few_edges):
    found, edges = sampled(view, WITH_SMALL), view.facts("build")["edges"]
    small = found[["first", "second"]] >= LARGE
    assert small.sum().sum() == (view.followers + view.followees)[LARGE:].sum()
    assert (found["weight"][small.any(axis=1)] == 1).all()
    assert found["weight"].sum() == pytest.approx(edges, rel=0.02)
    assert len(found) < edges / 8


def test_a_sample_does_not_depend_on_the_other_labellings(view, few_edges):
    assert sampled(view, HALVES, [WITH_SMALL]).equals(sampled(view, HALVES))
