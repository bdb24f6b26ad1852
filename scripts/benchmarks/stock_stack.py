"""The pipeline that graphkit replaces: PecanPy with gensim, then umap-learn, then hdbscan.

python scripts/benchmarks/stock_stack.py EDGES_FOLDER LABELS.parquet THREADS
"""

import sys

import numpy as np
import pandas as pd
import scipy.sparse
from hdbscan import HDBSCAN
from pecanpy.pecanpy import FirstOrderUnweighted
from umap import UMAP


def main(folder: str, out: str, threads: int) -> None:
    edges = pd.read_parquet(folder)
    codes, ids = pd.factorize(edges[["source", "target"]].to_numpy().ravel())
    follows = scipy.sparse.csr_array(
        (np.ones(len(edges), bool), (codes[::2], codes[1::2])), shape=(len(ids), len(ids))
    )
    graph = follows + follows.T
    kept = np.flatnonzero(np.diff(graph.indptr) >= 5)
    graph = graph[kept][:, kept].sorted_indices()

    walker = FirstOrderUnweighted(workers=threads)
    walker.set_node_ids([str(account) for account in ids[kept]])
    walker.indptr, walker.indices = graph.indptr.astype(np.uint32), graph.indices.astype(np.uint32)
    points = UMAP(n_components=5, min_dist=0, metric="cosine").fit_transform(walker.embed())

    labels = pd.DataFrame({"account": walker.nodes})
    for size in (100, 600):
        found = pd.Series(HDBSCAN(size, min_samples=10).fit_predict(points), dtype="Int32")
        labels[f"community_{size}"] = found.mask(found < 0)
    labels.to_parquet(out)


if __name__ == "__main__":
    main(sys.argv[1], sys.argv[2], int(sys.argv[3]))
