"""Default communities on eight real graphs, beside Leiden. docs/benchmarks.md has the method.

python -m scripts.benchmarks.communities [GRAPH...] [--seeds A B...] [--keep FOLDER]
"""

import argparse
import logging
import os
import random
import tempfile
import time
from itertools import permutations
from pathlib import Path

import igraph
import numpy as np
import pandas as pd

from graphkit import Study
from graphkit.communities.agreement import most_alike, overlaps
from scripts.benchmarks.scores import ami

GRAPHS = {  # the file of edges, and the column of known labels
    "us-legislators": ("edges.csv.gz", "state"),
    "email-eu-core": ("edges.csv.gz", "department"),
    "politics-uk": ("follows.csv", "party"),
    "lastfm-asia": ("edges.csv", "label"),
    "timme-follows": ("edges.csv.gz", "party"),
    "congress-follows": ("edges.csv.gz", "party"),
    "france-2015": ("follows.csv.gz", "party"),
    "ego-twitter": ("edges.csv.gz", "list"),
}
RESOLUTIONS = (0.5, 1, 2, 4, 8)
SURE = 0.9


class Run:
    """Default settings, with the accounts numbered at random. Tables are by the first ids."""

    def __init__(self, edges: pd.DataFrame, folder: Path, seed: int):
        codes, ids = pd.factorize(edges[["source", "target"]].to_numpy().ravel())
        numbers = np.random.default_rng(seed).permutation(len(ids))
        study, started = Study(folder), time.perf_counter()
        study.run(pd.DataFrame(numbers[codes].reshape(-1, 2), columns=edges.columns[:2]), seed=seed)
        self.seconds = time.perf_counter() - started
        labels = study.labels()
        self.labels = labels.set_axis(ids[np.argsort(numbers)][labels["account"].astype(int)])
        self.sizes = study.resolutions()["size"].tolist()
        self.suggested = study.info()["follows"]["tree"]["suggested"][0]
        self.leiden = leiden(study, seed).set_axis(self.labels.index)

    def at(self, size: int) -> pd.Series:
        return self.labels[f"community_{size}"]


def leiden(study: Study, seed: int) -> pd.DataFrame:
    follows = study.to_scipy()
    graph = igraph.Graph(follows.shape[0], np.column_stack(follows.nonzero())).simplify()
    random.seed(seed)
    found = {
        each: graph.community_leiden("modularity", resolution=each, n_iterations=4).membership
        for each in RESOLUTIONS
    }
    return pd.DataFrame(found)


def against(known: pd.Series, labels: pd.Series) -> float:
    """Over the accounts that both have. Two labellings without communities agree."""
    both = known.index.intersection(labels.index)
    return float(np.nan_to_num(ami(known[both], labels[both]), nan=1))


def sure_and_kept(first: Run, second: Run, size: int) -> tuple[float, float]:
    """The share of sure accounts, and that of them in their community's match in the other run."""
    ours, theirs = (
        run.at(size)[first.labels.index].fillna(-1).to_numpy(np.int32) for run in (first, second)
    )
    sure = (first.labels[f"confidence_{size}"] >= SURE).to_numpy()
    match = most_alike(overlaps(ours, theirs)).label
    return sure.mean(), (match[ours[sure]] == theirs[sure]).mean() if sure.any() else np.nan


def alike(first: Run, second: Run) -> list[dict]:
    """A row for each size."""
    return [
        {
            "size": size,
            "suggested": size == first.suggested,
            "agreement": against(first.at(size), second.at(size)),
            **dict(zip(("sure", "kept"), sure_and_kept(first, second, size), strict=True)),
        }
        for size in first.sizes
    ]


def measure(folder: Path, scratch: Path, seeds: list[int]) -> dict:
    file, column = GRAPHS[folder.name]
    edges = pd.read_csv(folder / file, dtype=str)
    known = pd.read_csv(folder / "labels.csv", dtype=str).set_index("id")[column]
    runs = [Run(edges, scratch / f"{folder.name}-{n}", n) for n in seeds]
    ours = [{size: against(known, run.at(size)) for size in run.sizes} for run in runs]
    theirs = [[against(known, run.leiden[each]) for each in RESOLUTIONS] for run in runs]
    pairs = pd.DataFrame(row for pair in permutations(runs, 2) for row in alike(*pair))
    suggested = pairs[pairs["suggested"]]
    return {
        "best": pd.DataFrame(ours).mean().max(),
        "Leiden": np.mean(theirs, axis=0).max(),
        "suggested": np.mean([own[run.suggested] for own, run in zip(ours, runs, strict=True)]),
        "agreement": suggested["agreement"].mean(),
        "least": suggested["agreement"].min(),
        "over sizes": pairs["agreement"].mean(),
        "Leiden's": np.mean([against(a.leiden[1], b.leiden[1]) for a, b in permutations(runs, 2)]),
        "sure": suggested["sure"].mean(),
        "kept": suggested["kept"].mean(),
        "kept, at worst": pairs.groupby("size")["kept"].mean().min(),
        "in any pair": pairs["kept"].min(),
        "seconds": runs[-1].seconds,
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("graphs", nargs="*", metavar="GRAPH", help=f"of {', '.join(GRAPHS)}")
    parser.add_argument("--seeds", nargs="+", type=int, default=[0, 1, 2, 3])
    parser.add_argument("--keep", type=Path, help="a folder in which the studies stay")
    arguments = parser.parse_args()
    logging.getLogger("graphkit").setLevel(logging.WARNING)
    data = Path(os.environ["GRAPHKIT_TEST_DATA"])
    with tempfile.TemporaryDirectory() as scratch:
        rows = {
            name: measure(data / name, arguments.keep or Path(scratch), arguments.seeds)
            for name in arguments.graphs or GRAPHS
        }
    table = pd.DataFrame(rows).T
    table.loc["mean"] = table.mean()
    print(table.round(3).to_string())


if __name__ == "__main__":
    main()
