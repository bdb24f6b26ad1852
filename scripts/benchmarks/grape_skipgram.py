"""Tokens a second of GRAPE's SkipGram. It needs only NumPy and ensmallen, so it can run in an
environment of its own.

    python scripts/benchmarks/grape_skipgram.py EDGES.tsv
"""

import sys
import time

from ensmallen import Graph, models

LENGTH = 80


def main(edges: str) -> None:
    graph = Graph.from_csv(
        edge_path=edges,
        edge_list_separator="\t",
        edge_list_header=False,
        sources_column_number=0,
        destinations_column_number=1,
        directed=False,
        verbose=False,
    )
    model = models.SkipGram(
        embedding_size=128,
        window_size=5,
        number_of_negative_samples=5,
        walk_length=LENGTH,
        iterations=1,
        epochs=1,
        verbose=False,
    )
    started = time.perf_counter()
    model.fit_transform(graph)
    print(graph.get_number_of_nodes() * LENGTH / (time.perf_counter() - started))


if __name__ == "__main__":
    main(sys.argv[1])
