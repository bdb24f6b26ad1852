"""Whole runs on large simulated crawls. docs/benchmarks.md has the method.

    python -m scripts.benchmarks.scale FOLDER [PART...]

FOLDER needs 80 GB. The crawls stay there for another run; the studies are deleted.
"""

import argparse
import os
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv
import pyarrow.parquet as pq

from graphkit import Study
from scripts.benchmarks import timing
from scripts.benchmarks.scores import centroid_accuracy, resolution_scores

HUB_FOLLOWERS = 1_000_000
LOUVAIN_RESOLUTION = 40  # about the one that the planted communities give


def crawl(folder: Path, scale: float) -> Path:
    path = folder / f"crawl-{scale}"
    if not (path / "follows").exists():
        timing.graphkit("simulate", path, "--scale", scale)
    return path


def run(name: str, study: Path, edges: list[Path], *options: object) -> timing.Cost:
    shutil.rmtree(study, ignore_errors=True)
    cost = timing.graphkit("run", study, "--follows", *edges, *options)
    stages = Study(study).info()["follows"]
    print(f"\n{name}: {cost}; {1e6 * cost.seconds / stages['build']['edges']:.2f} µs an edge")
    for stage, info in stages.items():
        report_stage(stage, info)
    files = [path for path in study.rglob("*") if path.is_file()]
    print(f"{len(files)} files, {sum(path.stat().st_size for path in files) / 2**30:.1f} GiB")
    return cost


def report_stage(stage: str, info: dict) -> None:
    counts = {name: info[name] for name in ("nodes", "edges", "walks", "sampled") if name in info}
    steps = {step: seconds for step, seconds in info["step_seconds"].items() if seconds >= 1}
    peak, stated = info["peak_memory_bytes"] / 2**30, info["stated_memory_bytes"] / 2**30
    print(f"  {stage}: {info['seconds']} s, {peak:.2f} GiB (at most {stated:.2f}) {counts} {steps}")


def defaults(folder: Path, scale: float) -> timing.Cost:
    study, source = folder / "study", crawl(folder, scale)
    cost = run(f"scale {scale}", study, [source / "follows"])
    print("a further size:", timing.graphkit("cluster", study, "--sizes", 300))
    print("info:", timing.graphkit("info", study))
    print(resolution_scores(study / "labels.parquet", source / "truth.parquet").to_string())
    print("nearest centroid:", centroid_accuracy(Study(study), source / "truth.parquet"))
    for name in ("out.parquet", "out.csv"):
        print(f"export {name}:", timing.graphkit("export", study, study / name))
    return cost


def tenth(folder: Path) -> None:
    defaults(folder, 0.1)
    cofollow(folder / "study")


def whole(folder: Path) -> None:
    """Beside the stock stack on a hundredth of it. The first run compiles every kernel."""
    small, out = crawl(folder, 0.01), folder / "stock.parquet"
    os.environ["NUMBA_CACHE_DIR"] = str(folder / "kernels")
    shutil.rmtree(folder / "kernels", ignore_errors=True)
    ours = {
        name: run(name, folder / "small", [small / "follows"]) for name in ("first run", "0.01")
    }
    print(resolution_scores(folder / "small/labels.parquet", small / "truth.parquet").to_string())
    ours["1"] = defaults(folder, 1)
    script = Path(__file__).with_name("stock_stack.py")
    stock = timing.python(script, small / "follows", out, os.cpu_count())
    print(f"the stock stack at scale 0.01: {stock}")
    print(resolution_scores(out, small / "truth.parquet").to_string())
    for name, cost in ours.items():
        print(f"{name}: {cost.seconds / stock.seconds:.3f} of its time")
    shutil.rmtree(folder / "small")


def louvain(folder: Path) -> None:
    source, out = crawl(folder, 1), folder / "louvain.parquet"
    shutil.rmtree(folder / "study", ignore_errors=True)
    script, places = "scripts.benchmarks.parallel_louvain", [source / "follows", folder / "study"]
    print("\nparallel Louvain:", timing.python("-m", script, *places, out, LOUVAIN_RESOLUTION))
    print(resolution_scores(out, source / "truth.parquet").to_string())


def cofollow(study: Path) -> None:
    labels = pd.read_parquet(
        study / "labels.parquet", columns=["account", "degree", "community_100"]
    )
    a, b = labels.nlargest(1000, "degree").drop_duplicates("community_100")["account"][:2]
    print("rivals:", timing.graphkit("cofollow", "rivals", study, a, b, "--out", study / "rivals"))
    print("similar:", timing.graphkit("cofollow", "similar", study, a))


def pecanpy(folder: Path) -> None:
    study = Study(folder / "study")
    timing.graphkit("build", study.path, crawl(folder, 1) / "follows")
    timing.graphkit("prune", study.path)
    print(
        "\nPecanPy:",
        timing.graphkit("embed", study.path, "--walker", "pecanpy", "--memory", "16GiB"),
    )
    report_stage("embed", study.info()["follows"]["embed"])


def inputs(folder: Path) -> None:
    """Only `build` reads ids; the later stages see numbers whatever they were."""
    for name in ("Parquet", "gzipped CSV", "gzipped CSV with text ids"):
        edges = crawl(folder, 0.1) / "follows"
        if "CSV" in name:
            edges = save_as_csv(edges, folder / "csv", text="text" in name)
        shutil.rmtree(folder / "study", ignore_errors=True)
        print(f"\n{name}:", timing.graphkit("build", folder / "study", edges))
        report_stage("build", Study(folder / "study").info()["follows"]["build"])
    shutil.rmtree(folder / "csv")


def save_as_csv(source: Path, out: Path, text: bool) -> Path:
    out.mkdir(exist_ok=True)
    for path in source.iterdir():
        table = pq.read_table(path)
        if text:
            ends = [
                pc.binary_join_element_wise("u", end.cast(pa.string()), "") for end in table.columns
            ]
            table = pa.table(ends, table.column_names)
        with pa.output_stream(out / f"{path.stem}.csv.gz") as file:
            pyarrow.csv.write_csv(table, file)
    return out


def hub(folder: Path) -> None:
    """The 1/10 crawl, and one more account that a million of its accounts follow, all kept."""
    source = crawl(folder, 0.1)
    edges = pq.read_table(source / "follows")
    degrees = pd.Series(np.concatenate([end.to_numpy() for end in edges.columns])).value_counts()
    followers = degrees.index[:HUB_FOLLOWERS].to_numpy()
    pq.write_table(
        pa.table({"source": followers, "target": np.zeros_like(followers)}), folder / "hub.parquet"
    )
    del edges, degrees
    run(
        "one hub", folder / "study", [source / "follows", folder / "hub.parquet"], "--min-degree", 4
    )
    print(
        resolution_scores(folder / "study/labels.parquet", source / "truth.parquet")
        .head(1)
        .to_string()
    )


def main() -> None:
    parts = {
        "tenth": tenth,
        "inputs": inputs,
        "hub": hub,
        "whole": whole,
        "louvain": louvain,
        "leiden": lambda folder: run(
            "Leiden", folder / "study", [crawl(folder, 1) / "follows"], "--method", "leiden"
        ),
        "twice": lambda folder: run("scale 2", folder / "study", [crawl(folder, 2) / "follows"]),
        "pecanpy": pecanpy,
    }
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"of {', '.join(parts)}")
    arguments = parser.parse_args()
    for part in arguments.parts or parts:
        parts[part](arguments.folder)
    shutil.rmtree(arguments.folder / "study")


if __name__ == "__main__":
    main()
