"""How right placed accounts are. docs/benchmarks.md has the method.

python -m scripts.benchmarks.placing real [GRAPH...]
python -m scripts.benchmarks.placing simulated STUDY TRUTH
python -m scripts.benchmarks.placing speed STUDY
"""

import logging
import os
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow.parquet as pq

from graphkit import Study
from graphkit.leaning.circle import distance
from graphkit.leaning.scale import is_circular
from scripts.benchmarks import timing
from scripts.benchmarks.leaning import CASES
from scripts.benchmarks.scores import ami

GRAPHS = {
    "us-legislators": "edges.csv.gz",
    "lastfm-asia": "edges.csv",
    "france-2015": "follows.csv.gz",
}
DRAWS = 5  # of the hidden accounts, since a few hundred give a noisy AMI


def anchors_for(name: str, edges: pd.DataFrame, known: pd.Series) -> dict[str, list[str]]:
    """Without parties, the five best-linked accounts of each of the two largest classes."""
    if name == "france-2015":
        pairs = (each.split("=") for each in CASES["france, five"].anchors)
        return {side: accounts.split(",") for side, accounts in pairs}
    degrees = edges.stack().value_counts()
    classes = known.reindex(degrees.index)
    return {
        each: list(classes.index[classes == each][:5]) for each in known.value_counts().index[:2]
    }


def hide_and_place(name: str, scratch: Path, draw: int) -> dict:
    folder = Path(os.environ["GRAPHKIT_TEST_DATA"], name)
    edges = pd.read_csv(folder / GRAPHS[name], dtype=str)[["source", "target"]]
    known = pd.read_csv(folder / "labels.csv", dtype=str, index_col="id").iloc[:, 0]
    anchors = anchors_for(name, edges, known)
    whole, part = Study(scratch / f"{name}-whole"), Study(scratch / f"{name}-{draw}")
    whole.run(edges, anchors=anchors)
    before = whole.labels().set_index("account")
    others = before.drop(np.concatenate([*anchors.values()]))
    hidden = others.sample(frac=0.1, random_state=draw).index
    theirs = edges.isin(set(hidden)).any(axis=1)
    part.run(edges[~theirs], anchors=anchors)

    kept = part.labels().set_index("account")
    placed = part.place(edges[theirs]).set_index("account").reindex(hidden)
    truth = before["community"] if name == "france-2015" else known
    column, found = "community", {"hidden": len(hidden)}
    # AMI depends on the number of accounts, so the kept are scored as many at a time.
    samples = [kept.sample(len(hidden), random_state=seed) for seed in range(20)]
    found["kept AMI"] = ami(truth[kept.index], kept[column])
    scores = [ami(truth[each.index], each[column]) for each in samples]
    found |= {"as many kept": np.mean(scores), "sd": np.std(scores)}
    found["placed AMI"] = ami(truth[hidden], placed[column])
    found["gap"] = found["placed AMI"] - found["kept AMI"]
    for who, table in (("kept", kept), ("placed", placed)):
        ours, full = table["leaning"], before["leaning"].reindex(table.index)
        errors = distance(ours, full, is_circular(len(anchors)))
        found[f"{who} unlabelled"] = table[column].isna().mean()
        found[f"{who} leaning error"] = np.nanmedian(errors)
        found[f"{who} keep a leaning"] = ours[full.notna()].notna().mean()
    return found


def calibration(accounts: pd.DataFrame, size: str) -> pd.DataFrame:
    """A label is right if most kept accounts of the same planted community have it."""
    column, kept = f"community_{size}", accounts[accounts["status"] == "kept"]
    main = kept.groupby(["fine", column]).size().unstack(fill_value=0).idxmax(axis=1)
    placed = accounts[(accounts["status"] == "placed") & accounts[column].notna()]
    confidence = placed[f"confidence_{size}"]
    table = pd.DataFrame(
        {"confidence": confidence, "right": placed["fine"].map(main) == placed[column]}
    )
    tenths = table.groupby(np.minimum(confidence // 0.1, 9) / 10)
    return tenths.mean().assign(accounts=tenths.size())


def simulated(study: str, truth: str, scratch: Path) -> None:
    """One size at a time, so that the whole crawl fits in memory."""
    exported = Study(study).export(scratch / "all.parquet", all=True)
    ours, theirs = (
        pq.read_table(each, columns=["account"])["account"].cast("uint64").to_numpy()
        for each in (exported, truth)
    )
    planted = pd.read_parquet(truth, columns=["fine"])["fine"].to_numpy("float32", na_value=np.nan)
    accounts = pq.read_table(exported, columns=["status", "degree"]).to_pandas(
        categories=["status"]
    )
    accounts["fine"] = planted[theirs.argsort()][ours.argsort().argsort()]
    del ours, theirs
    pruned = (accounts["status"] != "kept").to_numpy()
    degrees = accounts.pop("degree").to_numpy()[pruned]
    for column in [
        name for name in pq.read_schema(exported).names if name.startswith("community_")
    ]:
        size = column.removeprefix("community_")
        found = accounts.assign(**pd.read_parquet(exported, columns=[column, f"confidence_{size}"]))
        labelled = found[column].notna().to_numpy()[pruned]
        if labelled.any():
            shares = pd.Series(labelled).groupby(degrees).mean().round(2).to_dict()
            print(f"{column}: {labelled.mean():.1%} labelled; by degree, {shares}")
            print(calibration(found, size).round(3).to_string(), flush=True)


def speed(study: str, scratch: Path) -> None:
    """A thousand new accounts each follow 200 of the kept."""
    ids = Study(study).label_table().views[0].ids(slice(None, None, 50))
    targets = ids.take(np.random.default_rng(0).integers(len(ids), size=200_000)).to_pandas()
    sources = np.repeat(np.arange(1000), 200)
    pd.DataFrame({"source": sources, "target": targets}).to_csv(scratch / "new.csv", index=False)
    print(
        "place:", timing.graphkit("place", study, scratch / "new.csv", "--out", scratch / "a.csv")
    )
    print("export --all:", timing.graphkit("export", study, scratch / "all.parquet", "--all"))


if __name__ == "__main__":
    logging.getLogger("graphkit").setLevel(logging.WARNING)
    part, *words = sys.argv[1:]
    with tempfile.TemporaryDirectory() as folder:
        if part == "real":
            for name in words or GRAPHS:
                draws = pd.DataFrame(hide_and_place(name, Path(folder), n) for n in range(DRAWS))
                print(name, draws.agg(["mean", "min", "max"]).T.round(3), sep="\n", flush=True)
        else:
            {"simulated": simulated, "speed": speed}[part](*words, Path(folder))
