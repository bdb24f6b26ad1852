"""Small graphs and shortcuts that the tests share."""

import doctest
import json
import subprocess
import sys
import time

import networkx as nx
import numpy as np
import pandas as pd
import scipy.sparse

import graphkit
from graphkit.communities.assignment import Neighbourhoods
from graphkit.communities.extension import Level
from graphkit.communities.tally import Tally
from graphkit.core.arrays import Csr
from graphkit.core.pipeline.chain import Chain
from graphkit.core.store.arrays import read_csr, read_ids
from graphkit.core.store.records import GraphStore

QUICK = {"dim": 16, "walks": 10, "length": 20}
PATIENCE = 300  # seconds; it ends a wait that would never end, and no load comes near it


def csr(edges, accounts=None, directed=False):
    """From (source, target) or (source, target, weight)."""
    table = np.array(edges, dtype=float)
    ends = table[:, :2].astype(int).T
    accounts = accounts or ends.max() + 1
    weights = table[:, 2] if table.shape[1] > 2 else np.ones(len(table))
    matrix = scipy.sparse.csr_array((weights, tuple(ends)), (accounts, accounts))
    matrix = (matrix if directed else matrix + matrix.T).sorted_indices()
    weights = matrix.data.astype(np.float32) if table.shape[1] > 2 else None
    return Csr(matrix.indptr.astype(np.int64), matrix.indices.astype(np.uint32), weights)


def frame(graph):
    return pd.DataFrame(list(graph.edges), columns=["source", "target"])


def planted(groups=4, size=40, inside=0.4, outside=0.01, seed=0):
    """Account n is in group n // size."""
    return frame(nx.planted_partition_graph(groups, size, inside, outside, seed=seed))


def plant_levels(monkeypatch, counts, suggested):
    """Make `cluster` find these numbers of equal runs of accounts, whatever the graph.

    The first community of each level is weak, and confidence is 1 over the number of communities.
    """

    def find(task, chain):
        graph, levels = read_csr(chain["prune"] / "both"), []
        for count in counts:
            labels = (1 + np.arange(graph.rows) * count // graph.rows).astype(np.int32)
            confidence = np.full(graph.rows, 1 / count, np.float32)
            stability = np.array([0.5] + [1] * (count - 1), np.float32)
            tally = Tally.of(Neighbourhoods(graph), labels)
            levels.append(Level(labels, confidence, stability, tally, {"resolution": count / 4}))
        return levels, suggested

    monkeypatch.setattr("graphkit.communities.cluster_stage._find_levels", find)


def groups_of(labels, column):
    return {frozenset(group) for _, group in labels.groupby(column)["account"]}


def built_edges(study, graph="follows", direction="out"):
    """{(row's id, neighbour's id): weight or None}, read back from the store."""
    built = GraphStore(study.path, graph).require("build")
    facts = built.record.facts
    rows = read_csr(built / direction, weighted=facts["weighted"])
    ids = read_ids(built / "ids", facts["ids"] == "text", np.arange(rows.rows)).to_pylist()
    sources = np.repeat(np.arange(rows.rows), rows.degrees)
    weights = [None] * len(sources) if rows.weights is None else rows.weights.tolist()
    return {(ids[a], ids[b]): w for a, b, w in zip(sources, rows.indices, weights, strict=True)}


def outputs(study, graph="follows"):
    """The fingerprint of each current stage's arrays."""
    return {
        name: s.record.output for name, s in Chain(GraphStore(study.path, graph)).current.items()
    }


def _identities(study):
    """Differs for a stage that was written again, even with the same result."""
    stages = (path for path in (study.path / "follows").iterdir() if path.is_dir())
    return {path.name: path.stat().st_ino for path in stages}


def redone(study, action):
    """The stages that the action writes."""
    before = _identities(study)
    action()
    return {name for name, identity in _identities(study).items() if before.get(name) != identity}


def edit_record(study, stage, change):
    path = study.path / "follows" / stage / "zarr.json"
    group = json.loads(path.read_text())
    change(group["attributes"])
    path.write_text(json.dumps(group))


def interrupt(*arguments):
    raise KeyboardInterrupt


def command(*words):
    return [sys.executable, "-m", "graphkit", *map(str, words)]


def python(code, **options):
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stderr
    return done.stdout.strip()


class Clock:
    """Stands for the module `time`. Only sleeping moves it."""

    def __init__(self):
        self.waits, self._start = [], time.time()

    def sleep(self, seconds):
        self.waits.append(seconds)

    def monotonic(self):
        return sum(self.waits)

    def time(self):
        return self._start + self.monotonic()


def wait_until(condition):
    deadline = time.monotonic() + PATIENCE
    while not condition():
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.02)


def run_example(function, **names):
    """Run the example in a docstring, and return the names that it leaves behind."""
    names |= {"graphkit": graphkit, "np": np, "nx": nx, "pd": pd}
    example = doctest.DocTestParser().get_doctest(function.__doc__, names, "example", None, None)
    failed, attempted = doctest.DocTestRunner().run(example, clear_globs=False)
    assert attempted and not failed
    return example.globs
