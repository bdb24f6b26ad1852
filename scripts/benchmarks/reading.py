"""The CPU seconds that `build` takes on one invented graph, by format and by kind of id.

python -m scripts.benchmarks.reading [EDGES]
"""

import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd

from graphkit import Study

REPEATS = 3


def write_files(folder: Path, edges: int) -> list[Path]:
    """Save a crawl-like graph, whose rows are grouped by source and whose targets are skewed."""
    random, accounts = np.random.default_rng(0), edges // 10
    sources = np.sort(random.integers(0, accounts // 10, edges)) * 10
    targets = (accounts * random.random(edges) ** 3).astype(int)
    numbers = random.integers(10**8, 10**18, accounts)
    handles = np.array([f"u{number:x}"[: 8 + number % 8] for number in numbers], object)
    for kind, ids in (("numbers", numbers), ("handles", handles)):
        frame = pd.DataFrame({"source": ids[sources], "target": ids[targets]})
        frame.to_parquet(folder / f"{kind}.parquet")
        frame.to_csv(folder / f"{kind}.csv", index=False)
        frame.to_json(folder / f"{kind}.jsonl", orient="records", lines=True)
    return sorted(folder.iterdir())


def cpu_seconds(path: Path) -> float:
    start = time.process_time()
    Study(path.with_name("study"), threads=1).build(path, force=True)
    return time.process_time() - start


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        for file in write_files(Path(name), int(sys.argv[1]) if sys.argv[1:] else 4_000_000):
            print(f"{file.name:16} {min(cpu_seconds(file) for _ in range(REPEATS)):.2f} s")
