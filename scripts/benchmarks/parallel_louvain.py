"""What a user might run instead: NetworKit's parallel Louvain, at one resolution.

python -m scripts.benchmarks.parallel_louvain EDGES_FOLDER STUDY LABELS.parquet RESOLUTION

graphkit reads and prunes the files for it, which is quicker than doing so with pandas.
"""

import sys

import networkit
import numpy as np
import pandas as pd

from graphkit import Study
from graphkit.communities.second_opinions.leiden import as_network
from graphkit.core.compute.threads import spans
from graphkit.core.store.arrays import read_csr


def main(edges: str, folder: str, out: str, resolution: float) -> None:
    study = Study(folder)
    study.build(edges)
    accounts = study.prune()["nodes"]
    graph = study.path / "follows/prune/both"
    rows = (read_csr(graph, span) for span in spans(accounts, 100_000))
    search = networkit.community.PLM(as_network(accounts, rows, False), gamma=resolution)
    search.run()
    found = pd.Series(np.array(search.getPartition().getVector()), dtype="Int32")
    study.labels()[["account"]].assign(community_louvain=found).to_parquet(out)


if __name__ == "__main__":
    main(*sys.argv[1:4], float(sys.argv[4]))
