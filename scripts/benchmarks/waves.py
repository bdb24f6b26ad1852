"""How well `compare` finds planted events, and how many it invents.

python -m scripts.benchmarks.waves FOLDER [SCALE] [WORLDS]             a simulated second wave
python -m scripts.benchmarks.waves FOLDER --real DATA [--deals N]      random halves of real graphs
"""

import argparse
from collections import Counter
from pathlib import Path

import numpy as np
import pandas as pd

from graphkit import Study, simulate_crawl

SIZE = 100
GRAPHS = ["conover-2010", "cic-catalan", "indiana", "olympics", "uk-mps-interactions"]
FEWEST_TO_PLANT, MOST_PLANTED = 40, 3  # accounts in a community; events of a kind in a deal


def studied(crawl: Path, study: Path, seed: int) -> Study:
    """Each study has a seed of its own, so that no two share their luck."""
    made = Study(study, config=crawl / "study.toml")
    made.run(sizes=[SIZE], seed=seed)
    return made


def main_labels(study: Study, crawl: Path) -> pd.Series:
    """For each planted community, the study's community that holds most of it."""
    accounts = study.labels().merge(pd.read_parquet(crawl / "truth.parquet"), on="account")
    pairs = accounts.value_counts(["fine", f"community_{SIZE}"]).reset_index()
    return pairs.drop_duplicates("fine").set_index("fine")[f"community_{SIZE}"]


def score(first: Study, second: Study, world: Path) -> dict[str, float]:
    """An event is found if each of its communities has the planted fate and successors."""
    tables = first.compare(second, size=SIZE).tables
    fates = tables["fates"].set_index("community")
    earlier, later = main_labels(first, world), main_labels(second, world / "second-wave")
    planted = pd.read_csv(world / "second-wave/events.csv", dtype={"successors": str})
    shifts = score_shifts(tables["leaning"], planted.set_index("fine")["leaning_shift"], earlier)
    planted = planted[planted["fate"] != "continued"]
    found, beyond = [], []
    for (fate, successors), event in planted.groupby(["fate", "successors"]):
        rows = fates.reindex(earlier.reindex(event["fine"]))
        expected = [str(later.get(int(each))) for each in successors.split()]
        same = all(sorted(str(each).split()) == sorted(expected) for each in rows["successors"])
        found.append(same and rows.index.is_unique and (rows["fate"] == fate).all())
        beyond.append(found[-1] and rows["beyond_chance"].fillna(False).all())
    others = fates.drop(earlier.reindex(planted["fine"]), errors="ignore")
    false = pd.concat([others[others["fate"] != "continued"], tables["born"]])
    return {
        "planted": len(found),
        "found": int(sum(found)),
        "found, beyond chance": int(sum(beyond)),
        "other communities": len(others),
        "false": len(false),
        "false, beyond chance": int(false["beyond_chance"].sum()),
        "mean jaccard": others["jaccard"].fillna(0).mean(),
        "mean chance_jaccard": others["chance_jaccard"].mean(),
        **shifts,
    }


def score_shifts(found: pd.DataFrame, planted: pd.Series, labels: pd.Series) -> dict[str, float]:
    """A shift is clear if it is over twice its standard error."""
    rows = found.set_index("community").reindex(labels.reindex(planted.index))
    rows = rows.set_index(planted.index).dropna(subset="shift")
    moved, clear = planted[rows.index].fillna(0) != 0, rows["shift"].abs() > 2 * rows["shift_se"]
    return {
        "shifted": int(moved.sum()),
        "shifted, clear": int((moved & clear).sum()),
        "unshifted": int((~moved).sum()),
        "unshifted, clear": int((~moved & clear).sum()),
    }


def measure(folder: Path, scale: float, worlds: int) -> pd.DataFrame:
    rows = {}
    for seed in range(worlds):
        home = folder / f"{scale}-{seed}"
        for name, change in (("changed", 0.3), ("redrawn", 0.0)):
            if not (home / name).exists():
                simulate_crawl(home / name, scale, seed, second_wave=True, change=change)
            first = studied(home / "changed", home / "first-study", seed=0)
            second = studied(home / name / "second-wave", home / f"{name}-study", seed=1)
            rows[name, seed] = score(first, second, home / name)
            print(name, seed, rows[name, seed], flush=True)
    table = pd.DataFrame(rows).T
    totals = {name: "mean" if name.startswith("mean") else "sum" for name in table}
    return table.groupby(level=0).agg(totals)


def read_edges(folder: Path) -> np.ndarray:
    """Return a row of two account numbers for each follow or retweet."""
    (path,) = (each for each in folder.glob("*.csv*") if each.name.startswith(("edges", "retw")))
    table = pd.read_csv(path, dtype={"source": str, "target": str})
    ends = pd.factorize(table[["source", "target"]].to_numpy().ravel())[0].reshape(-1, 2)
    return np.repeat(ends, table.get("weight", 1), axis=0)


def with_split(edges: np.ndarray, members: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """Edges between two random halves of the members swap targets, so that they stay in a half."""
    side = np.zeros(max(edges.max(), members.max()) + 1, int)
    side[members] = random.permutation(len(members)) % 2 + 1
    there, back = (np.flatnonzero((side[edges] == ends).all(axis=1)) for ends in ([1, 2], [2, 1]))
    there, back = (random.permutation(rows)[: min(len(there), len(back))] for rows in (there, back))
    changed = edges.copy()
    changed[there, 1], changed[back, 1] = edges[back, 1], edges[there, 1]
    return changed


def with_merge(edges: np.ndarray, members: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """The targets of the edges among the members are shuffled, which keeps every degree."""
    among, changed = np.isin(edges, members).all(axis=1), edges.copy()
    changed[among, 1] = random.permutation(edges[among, 1])
    return changed


def studied_edges(edges: np.ndarray, study: Path, seed: int) -> Study:
    made = Study(study, threads=1)
    made.run(pd.DataFrame(edges, columns=["source", "target"]), seed=seed)
    return made


def score_halves(edges: np.ndarray, home: Path, deal: int) -> Counter:
    """Compare one half with the other, as it is and with events planted in it."""
    random = np.random.default_rng(deal)
    in_first = random.random(len(edges)) < 0.5
    first = studied_edges(edges[in_first], home / "first", seed=0)
    later = np.unique(edges[~in_first], axis=0)  # or planting would make new edges of the repeats
    tables = first.compare(studied_edges(later, home / "second", seed=1)).tables
    events = pd.concat([tables["fates"].query("fate != 'continued'"), tables["born"]])
    counts = Counter(communities=len(tables["fates"]), events=len(events))
    counts["false"] = int(events["beyond_chance"].sum())

    labels = first.labels().dropna(subset="community").astype({"account": int})
    sizes = labels["community"].value_counts().sort_index()
    large = random.permutation(sizes.index[sizes >= FEWEST_TO_PLANT]).tolist()
    mergeable = large[: len(sizes) - 1]  # if all merged, no community might be left to compare
    for fate, plant, groups in (
        ("split", with_split, [[each] for each in large]),
        ("merged", with_merge, list(zip(mergeable[::2], mergeable[1::2], strict=False))),
    ):
        changed, planted = later, groups[:MOST_PLANTED]
        for group in planted:
            members = labels["account"][labels["community"].isin(group)]
            changed = plant(changed, members.to_numpy(), random)
        counts["planted"] += len(planted)
        second = studied_edges(changed, home / fate, seed=1)
        if not second.levels()["communities"].any():  # so none of its events is found
            continue
        fates = first.compare(second).tables["fates"]
        for group in planted:
            right = fates[fates["community"].isin(group) & (fates["fate"] == fate)]
            counts["right fate"] += len(right) > 0
            counts["right fate, beyond chance"] += bool(right["beyond_chance"].any())
    return counts


def measure_halves(folder: Path, data: Path, graphs: list[str], deals: int) -> pd.DataFrame:
    rows = {}
    for deal in range(deals):
        for name in graphs:
            rows[name, deal] = score_halves(
                read_edges(data / name), folder / f"{name}-{deal}", deal
            )
            print(name, deal, dict(rows[name, deal]), flush=True)
    table = pd.DataFrame(rows).T.groupby(level=0).sum().astype(int)
    return pd.concat([table, table.sum().to_frame("all").T])


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("scale", type=float, nargs="?", default=0.01)
    parser.add_argument("worlds", type=int, nargs="?", default=3)
    parser.add_argument("--real", type=Path, metavar="DATA")
    parser.add_argument("--graphs", nargs="+", default=GRAPHS)
    parser.add_argument("--deals", type=int, default=2)
    given = parser.parse_args()
    if given.real:
        print(measure_halves(given.folder, given.real, given.graphs, given.deals).to_string())
    else:
        print(measure(given.folder, given.scale, given.worlds).to_string())
