"""Time `report` on a study, and `export --centrality` against igraph's PageRank.

    python scripts/benchmarks/measures.py report STUDY [--accounts TABLE --by COLUMN]
    python scripts/benchmarks/measures.py pagerank STUDY

Each is a whole process, so loading is included. Run one twice if its kernels are not yet compiled.
graphkit also computes the other two columns and writes every label. igraph reads the same pruned
edges from a text file with its own reader, which is its quickest way, and writes only the ranks.
"""

import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
import timing

from graphkit import Study

_IGRAPH = """
import array, sys
for optional in ("matplotlib", "plotly", "cairo"):  # igraph would spend time importing them
    sys.modules[optional] = None
import igraph
graph = igraph.Graph.Read_Edgelist(sys.argv[1])
graph.add_vertices(int(sys.argv[2]) - graph.vcount())
with open(sys.argv[3], "wb") as file:
    array.array("d", graph.pagerank()).tofile(file)
"""


def report(study: str, scratch: Path, *options: str) -> None:
    print("report:", timing.graphkit("report", study, "--out", scratch / "report", *options))


def pagerank(study: str, scratch: Path) -> None:
    edges, ours, theirs = (scratch / name for name in ("edges.txt", "ours.parquet", "theirs"))
    graph = Study(study).to_scipy().tocoo()
    pd.DataFrame({0: graph.row, 1: graph.col}).to_csv(edges, sep=" ", header=False, index=False)
    print(f"{graph.shape[0]:,} accounts and {graph.nnz:,} edges")
    print("graphkit:", timing.graphkit("export", study, ours, "--centrality", "--graph", "follows"))
    print("igraph:  ", timing.python("-c", _IGRAPH, edges, graph.shape[0], theirs))
    error = np.abs(pd.read_parquet(ours)["pagerank"] / np.fromfile(theirs) - 1).max()
    print(f"largest relative difference: {error:.1e}")


if __name__ == "__main__":
    if len(sys.argv) < 3 or sys.argv[1] not in ("report", "pagerank"):
        sys.exit(__doc__)
    with tempfile.TemporaryDirectory() as folder:
        run = report if sys.argv[1] == "report" else pagerank
        run(sys.argv[2], Path(folder), *sys.argv[3:])
