"""Leaning on real graphs, beside correspondence analysis. docs/benchmarks.md has the method.

python -m scripts.benchmarks.leaning [real] [fair] [small] [large]
"""

import logging
import os
import sys
import tempfile
import tomllib
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
import scipy.sparse
from scipy.sparse.linalg import svds
from scipy.stats import spearmanr
from sklearn.metrics import roc_auc_score

from graphkit import Study
from graphkit.leaning.circle import distance
from graphkit.simulate.files import write_retweets
from graphkit.simulate.retweets import plan_landscape
from graphkit.simulate.world import plan_world
from scripts.benchmarks import timing


class Case(NamedTuple):
    edges: str
    graph: str
    anchors: list[str]
    parties: list[str]  # from the left
    min_weight: float | None = None


_FRANCE = Case(
    "france-2015/follows.csv.gz",
    "follows",
    [
        "left=jlmelenchon,clem_autain,ianbrossat,plaurent_pcf,fdelapierre",
        "centre=bayrou,jlbennahmias,desarnez,jfmartins,grebert",
        "right=mlp_officiel,marion_m_le_pen,f_philippot,gilbertcollard,louis_aliot",
    ],
    ["FDG", "EELV", "PS", "MODEM", "UDI", "UMP", "FN"],
)
CASES = {
    "congress": Case(
        "congress-2022/interactions.csv",
        "retweets",
        ["left=SenSanders,SenWarren", "right=SenTedCruz,SenMikeLee"],
        ["Democrat", "Republican"],
        0,
    ),
    "uk": Case(
        "politics-uk/retweets.csv",
        "retweets",
        ["left=193313425,61781260,68659708", "right=26796376,19825835,125270251"],
        ["labour", "conservative"],
    ),
    "france, five": _FRANCE,
    "france, one": _FRANCE._replace(anchors=[each.split(",")[0] for each in _FRANCE.anchors]),
}


def correspondence_axes(matrix: scipy.sparse.csr_array, count: int) -> np.ndarray:
    """The first axes of the columns."""
    rows, columns = (
        scipy.sparse.diags_array(np.maximum(matrix.sum(axis=axis), 1) ** -0.5) for axis in (1, 0)
    )
    _, values, axes = svds(
        rows @ matrix @ columns, count + 1, v0=np.linspace(1, 2, matrix.shape[1])
    )
    return (axes @ columns)[np.argsort(-values)[1:]]


def measure(case: Case, data: Path, scratch: Path, seed: int, peer: bool = False) -> dict:
    study = Study(scratch / Path(case.edges).parent)
    study.build(data / case.edges, case.graph)
    study.prune(case.graph, min_weight=case.min_weight)
    study.embed(case.graph, seed=seed)
    known = data / Path(case.edges).with_name("labels.csv")
    tables = study.leaning(case.anchors, case.graph, validate=known, order=case.parties).tables
    two = len(case.parties) == 2
    found = {
        "score": tables["validation"]["value"][int(two)],  # AUC, or else Spearman
        "kept": tables["parties"]["placed"].sum() / tables["parties"]["accounts"].sum(),
    }
    if peer:  # given the better of its first three axes, and the better sign
        party = pd.read_csv(known, dtype=str).set_index("id")["party"]
        ranks = study.labels()["account"].map(party).map({p: n for n, p in enumerate(case.parties)})
        edges, scored = (study.to_scipy(case.graph) > 0).astype(float), ranks.notna().to_numpy()
        axes = correspondence_axes(edges + edges.T if two else edges, 3)[:, scored]
        score = roc_auc_score if two else lambda *pair: spearmanr(*pair).statistic
        found["peer"] = max(score(ranks[scored], each) for each in (*axes, *-axes))
    return found


def real(scratch: Path) -> None:
    data = Path(os.environ["GRAPHKIT_TEST_DATA"])
    rows = [
        {"case": name, **measure(case, data, scratch, seed, peer=seed == 0)}
        for seed in range(3)
        for name, case in CASES.items()
    ]
    print(pd.DataFrame(rows).groupby("case").agg(["min", "max"]).round(4))


def shares_placed(data: Path, scratch: Path, seed: int) -> pd.Series:
    """Of each side of conover-2010, whose five accounts with the most neighbours are its anchor."""
    study = Study(scratch / f"conover-{seed}")
    study.build(data / "conover-2010/retweets.csv", "retweets")
    study.prune(min_weight=1)
    study.embed(seed=seed)
    sides = pd.read_csv(data / "conover-2010/labels.csv", dtype=str).set_index("id")["side"]
    accounts = study.labels().join(sides, on="account").sort_values("degree", kind="stable")
    study.leaning({side: list(own["account"][-5:]) for side, own in accounts.groupby("side")})
    return study.labels().set_index("account")["leaning"].notna().groupby(sides).mean()


def fair(scratch: Path) -> None:
    data = Path(os.environ["GRAPHKIT_TEST_DATA"])
    print(pd.DataFrame([shares_placed(data, scratch, seed) for seed in range(3)]).round(4))


def coverage(found: pd.DataFrame, degree: str = "degree") -> pd.DataFrame:
    """How often the true `score` is within 1.96 standard errors, by the number of neighbours."""
    found = found.dropna(subset=["leaning", "score"])
    errors = distance(found["leaning"], found["score"], True)
    table = pd.DataFrame(
        {"se": found["leaning_se"], "covered": errors <= 1.96 * found["leaning_se"]}
    )
    return table.groupby(pd.cut(found[degree], [0, 4, 16, 64, np.inf]), observed=True).agg(
        accounts=("se", "size"), median_se=("se", "median"), covered=("covered", "mean")
    )


def simulated(scratch: Path, scale: float) -> None:
    world, study = scratch / "world", Study(scratch / "study")
    write_retweets(plan_landscape(plan_world(scale, 0), scale, 0), 0, world)
    anchors = tomllib.loads((world / "study.toml").read_text())["retweets"]["leaning"]["anchors"]

    def leaning(accounts: int) -> timing.Cost:
        named = [f"--anchor={name}={','.join(each[:accounts])}" for name, each in anchors.items()]
        return timing.graphkit("leaning", study.path, *named)

    for words in (
        ["build", study.path, world / "retweets"],
        ["prune", study.path],
        ["embed", study.path],
    ):
        print(words[0], timing.graphkit(*words, "--graph", "retweets"))
    print("leaning", leaning(4), "; with other anchors", leaning(5))
    print({name: study.info()["retweets"]["prune"][name] for name in ("nodes", "edges")})
    found = study.labels().merge(pd.read_parquet(world / "true-leaning.parquet"))
    print(
        "placed, by whether apolitical:",
        found["leaning"].notna().groupby(found["score"].isna()).mean(),
    )
    print("median error:", distance(found["leaning"], found["score"], True).median())
    print(coverage(found).round(3))


if __name__ == "__main__":
    logging.getLogger("graphkit").setLevel(logging.WARNING)
    parts = {
        "real": real,
        "fair": fair,
        "small": partial(simulated, scale=0.05),
        "large": partial(simulated, scale=1),
    }
    for part in sys.argv[1:] or parts:
        with tempfile.TemporaryDirectory() as folder:
            parts[part](Path(folder))
