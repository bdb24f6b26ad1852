"""Default communities on real graphs, beside Leiden. docs/benchmarks.md has the method.

python -m scripts.benchmarks.communities [tuning | checking | ordinary | GRAPH]... [--seeds A B]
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
from graphkit.core.graph.agreement import most_alike, overlaps
from scripts.benchmarks.scores import ami

SETS = {
    # The method's constants were chosen on these.
    "tuning": "us-legislators email-eu-core politics-uk lastfm-asia timme-follows congress-follows "
    "france-2015 ego-twitter wales-assembly europarl-2018 europarl-2018-crawl college-football "
    "us-congress-barbera fb100-johnshopkins cic-spanish github spain-snowball",
    # These choose nothing. Run them only when a design is finished.
    "checking": "bundestag france-2019 olympics facebook indiana catalonia-parliament "
    "catalonia-parliament-crawl spain-congress nba-players uk-mps-interactions ontario-mpps "
    "cic-catalan cora as-internet",
}
ORDINARY = "ordinary"  # france-2015's users, labelled by the party of their hidden follows
RESOLUTIONS = (0.5, 1, 2, 4, 8)
WIDEST = 0.25, 16  # the range of Leiden's resolutions, where it gets as many as we have levels
SURE = 0.9


def read_graph(folder: Path) -> tuple[pd.DataFrame, pd.Series]:
    """Return the edges, and the known label of each account that has one."""
    if folder.name == ORDINARY:
        return with_hidden_follows(*read_graph(folder.with_name("france-2015")))
    file = next(each for name in ("follows.*", "edges.*") for each in folder.glob(name))
    edges = pd.read_parquet(file) if file.suffix == ".parquet" else pd.read_csv(file, dtype=str)
    known = pd.read_csv(folder / "labels.csv", dtype=str).set_index("id").iloc[:, 0]
    return edges[["source", "target"]], known.dropna()


def with_hidden_follows(edges: pd.DataFrame, parties: pd.Series) -> tuple[pd.DataFrame, pd.Series]:
    hidden = np.random.default_rng(0).random(len(edges)) < 0.3
    counts = edges[hidden].groupby(["source", edges["target"][hidden].map(parties)]).size()
    counts = counts.unstack(fill_value=0)
    return edges[~hidden], counts[counts.sum(axis=1) >= 5].idxmax(axis=1)


class Run:
    """Default settings, with the accounts numbered at random. Tables are by the first ids."""

    def __init__(self, edges: pd.DataFrame, folder: Path, seed: int):
        codes, ids = pd.factorize(edges.to_numpy().ravel())
        numbers = np.random.default_rng(seed).permutation(len(ids))
        study, started = Study(folder), time.perf_counter()
        study.run(pd.DataFrame(numbers[codes].reshape(-1, 2), columns=edges.columns), seed=seed)
        self.seconds = time.perf_counter() - started
        labels = study.labels()
        first_ids = ids[np.argsort(numbers)][labels["account"].astype(int)]
        self.labels = labels.set_axis(pd.Index(first_ids).astype(str))
        self.levels = self.labels.filter(regex=r"^level_\d+$")
        self.sizes = self.labels.filter(regex=r"^community_\d+$")
        follows = study.to_scipy()
        self._graph = igraph.Graph(follows.shape[0], np.column_stack(follows.nonzero())).simplify()
        self._seed, self._leiden = seed, {}

    def leiden(self, resolution: float) -> pd.Series:
        if resolution not in self._leiden:
            random.seed(self._seed)
            found = self._graph.community_leiden(
                "modularity", resolution=resolution, n_iterations=4
            )
            self._leiden[resolution] = pd.Series(found.membership, self.labels.index)
        return self._leiden[resolution]


def against(known: pd.Series, labels: pd.Series) -> float:
    """Return the AMI over the accounts that both have."""
    both = known.index.intersection(labels.index)
    return float(np.nan_to_num(ami(known[both], labels[both])))


def kept(first: Run, second: Run) -> pd.DataFrame:
    """Return each labelled account's confidence, and whether the other run keeps it in place."""
    ours, theirs = (
        run.labels["community"][first.labels.index].fillna(-1).to_numpy(np.int32)
        for run in (first, second)
    )
    match, labelled = most_alike(overlaps(ours, theirs)).label, ours > 0
    confidence = first.labels["confidence"].to_numpy()[labelled]
    stays = match[ours[labelled]] == theirs[labelled]
    return pd.DataFrame({"confidence": confidence, "kept": stays, "weight": 1 / max(len(stays), 1)})


def accuracy(run: Run, known: pd.Series, like_for_like: bool) -> dict:
    def best(labellings) -> float:
        return max(against(known, each) for each in labellings)

    count = run.levels.shape[1]
    as_many = np.geomspace(*WIDEST, count) if count > 1 else [1]
    return {
        "best level": best(each for _, each in run.levels.items()),
        "Leiden's best": best(map(run.leiden, RESOLUTIONS)),
        "of as many": best(map(run.leiden, as_many)) if like_for_like else np.nan,
        "community": against(known, run.labels["community"]),
        "Leiden at 1": against(known, run.leiden(1)),
        "best size": best(each for _, each in run.sizes.items()),
        "levels": count,
        "unassigned": run.labels["community"].isna().mean(),
        "least largest": min(each.value_counts().max() for _, each in run.levels.items())
        / len(run.levels),
        "seconds": run.seconds,
    }


def measure(
    folder: Path, scratch: Path, seeds: list[int], like_for_like: bool = False
) -> tuple[dict, pd.DataFrame]:
    """Return a graph's figures, as means over the runs, and the accounts of `kept`."""
    edges, known = read_graph(folder)
    runs = [Run(edges, scratch / f"{folder.name}-{seed}", seed) for seed in seeds]
    figures = pd.DataFrame(accuracy(run, known, like_for_like) for run in runs).mean().to_dict()
    pairs = list(permutations(runs, 2))
    if not pairs:
        return figures, pd.DataFrame()
    accounts = pd.concat(kept(*pair) for pair in pairs)
    return figures | {
        "agreement": np.mean([against(*(run.labels["community"] for run in two)) for two in pairs]),
        "Leiden's": np.mean([against(*(run.leiden(1) for run in two)) for two in pairs]),
        "sure kept": accounts["kept"][accounts["confidence"] >= SURE].mean(),
    }, accounts


def calibration(accounts: pd.DataFrame) -> pd.DataFrame:
    """Return the share that is kept in each range of confidence. Each graph counts alike."""
    ranges = pd.cut(accounts["confidence"], [0, 0.5, 0.7, 0.9, 1.01], right=False)
    weighted = accounts[["confidence", "kept"]].mul(accounts["weight"], axis=0)
    weights = accounts["weight"].groupby(ranges, observed=True).sum()
    table = weighted.groupby(ranges, observed=True).sum().div(weights, axis=0)
    return table.assign(share=weights / weights.sum())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("graphs", nargs="*", default=[*SETS, ORDINARY], metavar="GRAPH")
    parser.add_argument("--seeds", nargs="+", type=int, default=[0, 1])
    parser.add_argument("--quick", action="store_true", help="give Leiden five resolutions only")
    parser.add_argument("--keep", type=Path, help="a folder in which the studies stay")
    arguments = parser.parse_args()
    logging.getLogger("graphkit").setLevel(logging.ERROR)
    data = Path(os.environ["GRAPHKIT_TEST_DATA"])
    for group in arguments.graphs:
        with tempfile.TemporaryDirectory() as scratch:
            how = arguments.keep or Path(scratch), arguments.seeds, not arguments.quick
            found = {name: measure(data / name, *how) for name in SETS.get(group, group).split()}
        table = pd.DataFrame({name: figures for name, (figures, _) in found.items()}).T
        table.loc["mean"] = table.mean()
        print(table.round(3).to_string(), flush=True)
        if len(accounts := pd.concat(each for _, each in found.values())):
            print(calibration(accounts).round(3).to_string(), flush=True)


if __name__ == "__main__":
    main()
