"""Default settings on two labelled graphs, unpruned. data/README.md describes the files."""

from pathlib import Path

import numpy as np
import pandas as pd

from graphkit import Study
from scripts.benchmarks.scores import ami, micro_f1


def _embedded(folder: Path, scratch: Path, seed: int, threads: int) -> tuple[Study, pd.DataFrame]:
    study = Study(scratch / folder.name, threads=threads)
    study.build(folder / "edges.csv")
    study.prune(min_degree=0)
    study.embed(seed=seed)
    return study, pd.read_csv(folder / "labels.csv", dtype=str)


def blogcatalog_micro_f1(data: Path, scratch: Path, seed: int, threads: int) -> float:
    study, known = _embedded(data / "blogcatalog", scratch, seed, threads)
    accounts = study.labels(vectors=True)
    groups = pd.crosstab(known["id"], known["label"]).loc[accounts["account"]].to_numpy() > 0
    return micro_f1(np.stack(accounts["vector"]), groups)


def lastfm_ami(data: Path, scratch: Path, seed: int, threads: int) -> float:
    study, known = _embedded(data / "lastfm-asia", scratch, seed, threads)
    sizes = [25, 50, 100, 200]
    study.cluster(sizes=sizes, seed=seed)
    accounts = study.labels().merge(known, left_on="account", right_on="id")
    return max(ami(accounts["label"], accounts[f"community_{size}"]) for size in sizes)
