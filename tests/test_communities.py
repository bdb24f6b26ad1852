"""From edges to labels, on graphs whose answer is known."""

import networkx as nx
import numpy as np
import pandas as pd
import pytest

from graphkit import Study, simulate_crawl
from graphkit.reports.stages import study_report
from scripts.benchmarks.scores import resolution_scores
from tests.support import QUICK, frame, groups_of, planted


def blocks(groups, size):
    return {frozenset(map(str, range(n * size, (n + 1) * size))) for n in range(groups)}


@pytest.mark.parametrize("sampled", [False, True])
def test_a_simulated_crawl(tmp_path, monkeypatch, sampled):
    if sampled:
        monkeypatch.setattr("graphkit.communities.sizes._FIT_ALL_UP_TO", 0)
    crawl, study = simulate_crawl(tmp_path, 0.003), Study(tmp_path / "study")
    scores = resolution_scores(study.run(crawl.follows, sizes=[100]), crawl.truth).iloc[0]
    assert (study.info()["follows"]["tree"]["sampled"] < 5000) == sampled
    assert scores["fine AMI"] > 0.85
    assert scores["crawled with main label"] > 0.9
    assert scores["random followers unassigned"] > 0.9
    sizes = study.labels().community_100.value_counts().sort_index()
    assert sizes.is_monotonic_decreasing
    assert (sizes.index[0], sizes.min() >= 100) == (1, True)


def test_thirty_accounts(study):
    study.run(frame(nx.ring_of_cliques(3, 10)))
    assert groups_of(study.labels(), "community_5") == blocks(3, 10)


def test_eight_separate_parts_among_many_pairs(study):
    pairs = pd.DataFrame(np.arange(1000, 1600).reshape(-1, 2), columns=["source", "target"])
    study.run(pd.concat([planted(8, 30, 0.5, 0), pairs]), min_degree=1, sizes=[20, 50])
    labels = study.labels()
    assert groups_of(labels, "community_20") == blocks(8, 30)
    assert labels.community_50.isna().all()
    assert np.isfinite(labels[["x", "y"]]).all(axis=None)


@pytest.mark.parametrize(
    "graph",
    [
        nx.complete_graph(60),
        nx.gnm_random_graph(2000, 30_000, 0),
        nx.star_graph(3000),
        nx.path_graph(2),
    ],
    ids=["clique", "random", "star", "one edge"],
)
def test_a_graph_without_communities_says_so(study, graph):
    study.run(frame(graph), min_degree=1, **QUICK)
    assert "o communities" in study_report(study.info())


def test_weights_alone_can_make_communities(study):
    edges = frame(nx.complete_graph(60))
    edges["weight"] = np.where(edges.source // 20 == edges.target // 20, 30, 1)
    study.run(edges, weighted=True, sizes=[10])
    assert groups_of(study.labels(), "community_10") == blocks(3, 20)


@pytest.mark.parametrize(
    "options",
    [{"directed": True}, {"smooth": False}, {"p": 0.5, "q": 2}, {"walker": "pecanpy"}],
    ids=str,
)
def test_each_way_to_embed_finds_the_groups(study, options):
    if "walker" in options:
        pytest.importorskip("pecanpy")
    edges = frame(nx.planted_partition_graph(4, 40, 0.3, 0.005, seed=0, directed=True))
    study.run(edges, sizes=[20], **options)
    assert groups_of(study.labels(), "community_20") == blocks(4, 40)


def test_chunking_changes_no_label(finished, study, small_partitions):
    study.run(planted(), sizes=[10, 20], threads=1, **QUICK)
    found, expected = study.labels(vectors=True), finished.labels(vectors=True)
    np.testing.assert_allclose(np.stack(found.vector), np.stack(expected.vector), atol=1e-5)
    assert groups_of(found, "community_20") == groups_of(expected, "community_20")
