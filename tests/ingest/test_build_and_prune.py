from collections import Counter

import networkx as nx
import numpy as np
import pandas as pd
import pytest

from graphkit import Study
from graphkit.errors import InputError
from tests.support import built_edges, frame, outputs


def random_rows(random, text):
    ids = [
        str(number)
        for number in random.integers(2**64, size=120, dtype=np.uint64)
        >> random.integers(60, size=120, dtype=np.uint64)
    ]
    ids += [f"user{number}" for number in range(30)] * text
    rows = pd.DataFrame(
        np.array(ids)[(random.random((900, 2)) ** 2 * len(ids)).astype(int)],
        columns=["source", "target"],
    )
    return rows.assign(weight=random.integers(1, 4, len(rows)))


def scatter(rows, folder, random):
    """In another order, over files of several kinds; some hold only numeric ids."""
    folder.mkdir()
    rows = rows.sample(frac=1, random_state=random)
    numeric = (rows.source + rows.target).str.isdecimal()
    for number, part in rows.groupby(random.integers(4, size=len(rows)) + 4 * numeric):
        if number % 2:
            part.to_parquet(folder / f"{number}.parquet", row_group_size=40)
        else:
            part.to_csv(folder / f"{number}.csv.gz", index=False)
    return folder


@pytest.mark.parametrize("seed", range(4))
def test_any_order_over_any_files_gives_the_plain_graph(tmp_path, small_partitions, seed):
    random = np.random.default_rng(seed)
    rows = random_rows(random, text=seed % 2)
    expected = Counter()
    for source, target, weight in rows[rows.source != rows.target].to_numpy():
        expected[source, target] += weight

    studies = [Study(tmp_path / f"study{number}") for number in range(2)]
    for number, study in enumerate(studies):
        study.build(scatter(rows, tmp_path / f"files{number}", random), graph="retweets")
    assert built_edges(studies[0], "retweets") == expected
    assert built_edges(studies[0], "retweets", "in") == {
        (b, a): w for (a, b), w in expected.items()
    }
    assert outputs(studies[0], "retweets") == outputs(studies[1], "retweets")


def test_repeats_are_one_follow_and_add_up_as_retweets(study):
    rows = pd.DataFrame({"source": [1, 1, 1, 2], "target": [2, 2, 2, 1]})
    study.build(rows)
    study.build(rows, graph="retweets")
    assert built_edges(study) == {("1", "2"): None, ("2", "1"): None}
    assert built_edges(study, "retweets") == {("1", "2"): 3, ("2", "1"): 1}
    assert study.prune("retweets")["edges"] == 1


@pytest.mark.parametrize("k_core", [False, True])
@pytest.mark.parametrize("text", [False, True])
def test_pruning_matches_networkx(study, tmp_path, small_partitions, k_core, text):
    random = np.random.default_rng(1)
    rows = random_rows(random, text)
    built = study.build(scatter(rows, tmp_path / "files", random), graph="retweets")
    pruned = study.prune("retweets", min_degree=5, min_weight=2, k_core=k_core)

    whole = nx.DiGraph()
    whole.add_weighted_edges_from(
        (*pair, w) for pair, w in built_edges(study, "retweets").items() if w >= 2
    )
    undirected = nx.Graph(whole)
    kept = nx.k_core(undirected, 5) if k_core else [n for n, d in undirected.degree if d >= 5]
    labels = study.labels()
    assert list(labels.account) == sorted(kept, key=str if text else int)
    assert list(labels.degree) == [undirected.degree[account] for account in labels.account]
    expected = nx.to_numpy_array(whole, list(labels.account))
    assert (study.to_scipy("retweets").toarray() == expected).all()
    assert (
        built["edges"]
        == pruned["edges"] + pruned["edges_too_light"] + pruned["edges_of_removed_nodes"]
    )


def test_the_core_matches_graph_tool(study):
    topology = pytest.importorskip("graph_tool.topology")
    study.build(frame(nx.gnm_random_graph(300, 1100, 0)))
    study.prune(min_degree=0)
    graph = study.to_graph_tool()
    cores = topology.kcore_decomposition(graph)
    study.prune(k_core=True, defaults=True)
    assert set(study.labels().account) == {
        graph.vp.account[v] for v in graph.vertices() if cores[v] >= 5
    }


def test_pruning_everything_says_what_to_change(study):
    study.build(frame(nx.path_graph(9)))
    with pytest.raises(InputError, match="`min_degree=5`"):
        study.prune()


def test_a_data_frame_of_retweets_must_say_what_its_rows_count_for(study):
    edges = pd.DataFrame({"source": [1, 1], "target": [2, 3], "value": [4, 1]})
    with pytest.raises(InputError, match="weight"):
        study.build(edges, "retweets")
    assert study.build(edges, "retweets", weight="value")["edges"] == 2
