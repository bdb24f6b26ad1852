"""Leaning on real graphs, beside correspondence analysis. docs/benchmarks.md has the method.

python -m scripts.benchmarks.leaning [PART...]

The parts ordinary, politicians, known, axes and fair use graphs on which constants were chosen, and
the part checking those that chose none. The parts small and large are simulated.

python -m scripts.benchmarks.leaning time STUDY

times `axes` and `leaning --known` on a fork of any embedded study.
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
from sklearn.linear_model import LinearRegression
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


# Each French graph's edges, and its parties from the left.
FRENCH = {
    "france-2015": ("follows.csv.gz", _FRANCE.parties),
    "france-2019": ("edges.csv.gz", ["LFI FDG", "EELV", "PS", "LRM MODEM", "UDI", "LR", "FN"]),
}
# Each graph's kind, and the file and column of its scores.
SCORED = {
    "timme-retweets": ("retweets", "labels.csv", "label"),
    "congress-follows": ("follows", "nominate.csv", "score"),
    "spain-congress": ("follows", "labels.csv", "score"),
    "uk-mps-interactions": ("retweets", "labels.csv", "score"),
}


def _data() -> Path:
    return Path(os.environ["GRAPHKIT_TEST_DATA"])


def _embedded(folder: Path, edges, graph: str = "follows") -> Study:
    study = Study(folder)
    study.build(edges, graph)
    study.prune(graph)
    study.embed(graph)
    return study


def _spearman(first, second) -> float:
    return spearmanr(first, second, nan_policy="omit").statistic


def _french_ranks(data: Path, name: str) -> pd.Series:
    ranks = {party: n for n, parties in enumerate(FRENCH[name][1]) for party in parties.split()}
    labels = pd.read_csv(data / name / "labels.csv", dtype=str, index_col="id")
    return labels.iloc[:, 0].map(ranks).dropna()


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
    labels = data / Path(case.edges).with_name("labels.csv")
    tables = study.leaning(case.anchors, case.graph, validate=labels, order=case.parties).tables
    two = len(case.parties) == 2
    found = {
        "score": tables["validation"]["value"][int(two)],  # AUC, or else Spearman
        "kept": tables["parties"]["placed"].sum() / tables["parties"]["accounts"].sum(),
    }
    if peer:  # given the better of its first three axes, and the better sign
        party = pd.read_csv(labels, dtype=str).set_index("id")["party"]
        ranks = study.labels()["account"].map(party).map({p: n for n, p in enumerate(case.parties)})
        edges, scored = (study.to_scipy(case.graph) > 0).astype(float), ranks.notna().to_numpy()
        peers = correspondence_axes(edges + edges.T if two else edges, 3)[:, scored]
        score = roc_auc_score if two else lambda *pair: spearmanr(*pair).statistic
        found["peer"] = max(score(ranks[scored], each) for each in (*peers, *-peers))
    return found


def ordinary_accounts(data: Path, scratch: Path, name: str) -> pd.DataFrame:
    """Hide 30% of the follows. A user's truth is the mean rank of five or more hidden parties."""
    edges, ranks = pd.read_csv(data / name / FRENCH[name][0], dtype=str), _french_ranks(data, name)
    hidden = np.random.default_rng(0).random(len(edges)) < 0.3
    followed = edges["target"].map(ranks)
    truth = followed[hidden].groupby(edges["source"]).agg(["mean", "count"])
    truth = truth["mean"][truth["count"] >= 5]
    follows_an_extreme = followed.isin([0, 6]).groupby(edges["source"]).any()
    study = _embedded(scratch / f"{name}-hidden", edges[~hidden])

    accounts = study.labels().set_index("account")
    if name == "france-2015":
        camps = [anchor.partition("=")[2].split(",") for anchor in _FRANCE.anchors]
    else:  # the five most followed of the far left, the centre and the far right
        popular = accounts["followers"].groupby(ranks).nlargest(5)
        camps = [list(popular[rank].index) for rank in (0, 3, 6)]
    matrix = (study.to_scipy() > 0).astype(float)
    by_peer = pd.DataFrame(correspondence_axes(matrix.T, 3).T, accounts.index).reindex(truth.index)
    rows = []
    for anchors in (camps, camps[::2]):
        study.leaning({f"camp {n}": camp for n, camp in enumerate(anchors)})
        leaning = study.labels().set_index("account")["leaning"]
        left, right = leaning.groupby(ranks).median()[[0, 6]]
        moderate = leaning.reindex(follows_an_extreme.index[~follows_an_extreme]).dropna()
        rows.append(
            {
                "graph": name,
                "camps": len(anchors),
                "users": len(truth),
                "spearman": _spearman(truth, leaning.reindex(truth.index)),
                "peer": max(abs(_spearman(truth, by_peer[axis])) for axis in by_peer),
                "placed": leaning.reindex(truth.index).notna().mean(),
                "beyond_an_extreme": 1 - moderate.between(left, right).mean(),
                "politicians": _spearman(ranks, leaning.reindex(ranks.index)),
            }
        )
    return pd.DataFrame(rows)


def ordinary(scratch: Path) -> None:
    print(ordinary_accounts(_data(), scratch, "france-2015").round(4).to_string())


def held_out_half(data: Path, scratch: Path, name: str, splits: int = 10) -> pd.Series:
    """The peer is a linear map from ten axes of correspondence analysis."""
    graph, file, column = SCORED[name]
    study = _embedded(scratch / name, data / name / "edges.csv.gz", graph)
    table = pd.read_csv(data / name / file, dtype={"id": str}).drop_duplicates("id")
    scores = table.set_index("id")[column].reindex(study.labels()["account"])
    scored = np.flatnonzero(scores.notna())
    halves = [np.random.default_rng(n).permutation(scored) for n in range(splits)]
    given = pd.DataFrame({f"half{n}": scores.iloc[each[::2]] for n, each in enumerate(halves)})
    study.leaning(known=given.rename_axis("account").reset_index(), columns=list(given))

    found, matrix = study.labels(), (study.to_scipy(graph) > 0).astype(float)
    peer_axes, rows = correspondence_axes(matrix + matrix.T, 10).T, []
    for number, each in enumerate(halves):
        train, test = each[::2], each[1::2]
        truth, ours = scores.to_numpy()[test], found[f"position_half{number}"].to_numpy()[test]
        peer = LinearRegression().fit(peer_axes[train], scores.iloc[train]).predict(peer_axes[test])
        errors = found[f"position_half{number}_se"].to_numpy()[test]
        row = {"tested": len(test), "placed": np.mean(~np.isnan(ours))}
        row["covered"] = np.mean(abs(ours - truth) <= 1.96 * errors)
        parts = {"": truth == truth}
        if truth.min() < 0:  # DW-NOMINATE's sign is the party
            parts |= {"_democrats": truth < 0, "_republicans": truth > 0}
        for part, own in parts.items():
            row[f"spearman{part}"] = _spearman(truth[own], ours[own])
            row[f"peer{part}"] = _spearman(truth[own], peer[own])
        rows.append(row)
    return pd.DataFrame(rows).mean().rename(name)


def known(scratch: Path, names: tuple[str, ...] = ("timme-retweets", "congress-follows")) -> None:
    print(pd.concat([held_out_half(_data(), scratch, name) for name in names], axis=1).round(3))


def axes(scratch: Path, name: str = "france-2015") -> None:
    """How well the better of the first two axes orders the politicians by their parties."""
    study = _embedded(scratch / name, _data() / name / FRENCH[name][0])
    study.axes()
    found = study.labels()
    ranks = found["account"].map(_french_ranks(_data(), name))
    peers = correspondence_axes((study.to_scipy() > 0).astype(float), 2)
    for method, both in (("graphkit", (found["axis_1"], found["axis_2"])), ("peer", peers)):
        print(name, method, round(max(abs(_spearman(ranks, each)) for each in both), 4))


def checking(scratch: Path) -> None:
    print(ordinary_accounts(_data(), scratch, "france-2019").round(4).to_string())
    known(scratch, ("spain-congress", "uk-mps-interactions"))
    axes(scratch, "france-2019")


def politicians(scratch: Path) -> None:
    rows = [
        {"case": name, **measure(case, _data(), scratch, seed, peer=seed == 0)}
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
    print(pd.DataFrame([shares_placed(_data(), scratch, seed) for seed in range(3)]).round(4))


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


def time_scales(path: Path) -> None:
    """The known accounts are a thousand at random, and their scores are their first two axes."""
    with tempfile.TemporaryDirectory(dir=path.parent) as folder:  # a fork needs the same disk
        study, table = Study(path).fork(Path(folder, "study")), Path(folder, "known.csv")
        print("axes", timing.graphkit("axes", study.path))
        study.labels().sample(1000, random_state=0)[["account", "axis_1", "axis_2"]].to_csv(
            table, index=False
        )
        words = "--known", table, "--columns", "axis_1,axis_2"
        print("leaning --known", timing.graphkit("leaning", study.path, *words))


def main(names: list[str]) -> None:
    logging.getLogger("graphkit").setLevel(logging.WARNING)
    if names[:1] == ["time"]:
        time_scales(Path(names[1]))
        return
    parts = {
        "ordinary": ordinary,
        "politicians": politicians,
        "known": known,
        "axes": axes,
        "checking": checking,
        "fair": fair,
        "small": partial(simulated, scale=0.05),
        "large": partial(simulated, scale=1),
    }
    for part in names or parts:
        with tempfile.TemporaryDirectory() as folder:
            parts[part](Path(folder))


if __name__ == "__main__":
    main(sys.argv[1:])
