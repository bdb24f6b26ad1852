"""How well `compare` finds the events of a simulated second wave, and how many it invents.

python -m scripts.benchmarks.waves FOLDER [SCALE] [WORLDS]
"""

import sys
from pathlib import Path

import pandas as pd

from graphkit import Study, simulate_crawl

SIZE = 100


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


if __name__ == "__main__":
    folder, scale, worlds = sys.argv[1:] + ["0.01", "3"][len(sys.argv) - 2 :]
    print(measure(Path(folder), float(scale), int(worlds)).to_string())
