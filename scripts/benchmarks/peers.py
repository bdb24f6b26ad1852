"""graphkit beside its peers, in one run on the same cores. docs/benchmarks.md has the method.

python -m scripts.benchmarks.peers [--grape-python PYTHON] [PART...]
"""

import argparse
import logging
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from graphkit import Study, simulate_crawl
from graphkit.communities.neighbours import build_index, search
from graphkit.communities.tree import cut_tree, grow_tree
from graphkit.communities.umap import fuzzy_graph, lay_out, principal_start
from graphkit.core.compute.machine import allotted_threads
from graphkit.core.store.arrays import read_array, read_csr
from graphkit.embedding.node2vec import train_batches
from graphkit.embedding.options import EmbedOptions
from graphkit.embedding.pecan import PecanpyWalker
from graphkit.embedding.skipgram import new_model
from graphkit.embedding.walks import NativeWalker
from scripts.benchmarks.real_graphs import blogcatalog_micro_f1, lastfm_ami

HERE = Path(__file__).parent
THREADS = allotted_threads()
LENGTH = 80


def seconds(work) -> float:
    started = time.perf_counter()
    work()
    return time.perf_counter() - started


class Benchmark:
    def __init__(self, scratch: Path, grape_python: str):
        self.scratch, self.grape_python = scratch, grape_python
        self.crawl = simulate_crawl(scratch / "crawl", 0.01)
        self.study = Study(scratch / "study")
        self.study.run(self.crawl.follows)  # which also compiles the kernels
        self.graph = read_csr(self.study.path / "follows/prune/both")
        self.starts = np.random.default_rng(0).permutation(self.graph.rows).astype(np.uint32)

    def training(self) -> None:
        """One walk from each account. Only gensim is not charged for making its walks."""
        from gensim.models import Word2Vec

        tokens = self.graph.rows * LENGTH
        model = new_model(self.graph.rows, 128, 0)
        batches = train_batches(model, self.graph, EmbedOptions(), 1, 0, THREADS)
        ours = tokens / seconds(lambda: list(batches))

        walks = NativeWalker(self.graph, 1, 1, LENGTH, 0, THREADS)(self.starts, 0)[0]
        sentences = walks.astype(str).tolist()
        gensim = Word2Vec(
            vector_size=128, window=10, negative=5, sg=1, min_count=0, workers=THREADS
        )
        gensim.build_vocab(sentences)
        with threadpool_limits(1):
            theirs = tokens / seconds(lambda: gensim.train(sentences, total_words=tokens, epochs=1))

        edges = self.scratch / "edges.tsv"
        sources = np.repeat(np.arange(self.graph.rows), self.graph.degrees)
        pairs = pd.DataFrame({"source": sources, "target": self.graph.indices})
        pairs[pairs.source < pairs.target].to_csv(edges, sep="\t", header=False, index=False)
        grape = float(
            subprocess.check_output([self.grape_python, HERE / "grape_skipgram.py", edges])
        )
        print(
            f"tokens/s: graphkit {ours:,.0f}; gensim {theirs:,.0f} ({ours / theirs:.1f}x); "
            f"GRAPE {grape:,.0f} ({ours / grape:.1f}x)"
        )

    def walks(self) -> None:
        def rate(kind, p: float, q: float, count: int) -> float:
            walker = kind(self.graph, p, q, LENGTH, 0, THREADS)
            walker(self.starts[:8], 0)
            return count * (LENGTH - 1) / seconds(lambda: walker(self.starts[:count], 0))

        for p, q, theirs_count in ((1, 1, self.graph.rows), (0.5, 2, 10_000)):
            ours = rate(NativeWalker, p, q, self.graph.rows)
            theirs = rate(PecanpyWalker, p, q, theirs_count)
            print(
                f"steps/s, p={p} q={q}: graphkit {ours:,.0f}; "
                f"PecanPy {theirs:,.0f} ({ours / theirs:.1f}x)"
            )

    def reduction(self) -> None:
        """The same neighbours and 200 epochs. umap-learn is compiled first, and has no seed."""
        from hdbscan import HDBSCAN
        from umap import UMAP

        index, _ = build_index(read_array(self.study.path / "follows/embed/vectors"), 0, THREADS)
        places, similarities = search(index, index.vectors, 15, 6, THREADS)
        start = principal_start(index.vectors, 8, 0)
        ours = seconds(lambda: lay_out(fuzzy_graph(places, similarities), start, 200, 0, THREADS))

        def umap_learn(epochs: int) -> None:
            known = (places, np.maximum(0, 1 - similarities))
            settings = {"init": start, "precomputed_knn": known, "n_jobs": THREADS}
            UMAP(15, 8, "cosine", n_epochs=epochs, a=1, b=1, **settings).fit(index.vectors)

        compiling = seconds(lambda: umap_learn(11))
        theirs = seconds(lambda: umap_learn(200))
        print(
            f"UMAP: graphkit {ours:.1f} s; umap-learn {theirs:.1f} s ({theirs / ours:.1f}x), "
            f"after a first call of 11 epochs that took {compiling:.1f} s"
        )

        points = lay_out(fuzzy_graph(places, similarities), start, 200, 0, THREADS)
        weights = np.ones(len(points), int)
        ours = seconds(lambda: cut_tree(grow_tree(points, 10, THREADS), weights, 100))
        theirs = seconds(lambda: HDBSCAN(100, min_samples=10, core_dist_n_jobs=THREADS).fit(points))
        print(f"HDBSCAN: graphkit {ours:.1f} s; hdbscan {theirs:.1f} s ({theirs / ours:.1f}x)")

    def real(self) -> None:
        data = Path(os.environ["GRAPHKIT_TEST_DATA"])
        for score in (blogcatalog_micro_f1, lastfm_ami):
            print(
                score.__name__,
                *(f"{score(data, self.scratch, seed, THREADS):.3f}" for seed in range(5)),
            )


def main() -> None:
    parts = ["training", "walks", "reduction", "real"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"of {', '.join(parts)}")
    parser.add_argument("--grape-python", default=sys.executable, help="one that has ensmallen")
    arguments = parser.parse_args()
    logging.getLogger("graphkit").setLevel(logging.WARNING)
    with tempfile.TemporaryDirectory() as scratch:
        benchmark = Benchmark(Path(scratch), arguments.grape_python)
        for part in arguments.parts or parts:
            getattr(benchmark, part)()


if __name__ == "__main__":
    main()
