"""PecanPy's own walker, in batches. Its `simulate_walks` would hold every walk at once."""

import importlib.metadata
import warnings
from typing import Any

import numba
import numpy as np

from graphkit.arrays import Array, Csr
from graphkit.errors import InputError

_VERSION = "2.0.9"  # `_random_walks` is private, so only this release is known to work
MOST_ENTRIES = 2**32 - 1


def require_pecanpy(entries: int) -> None:
    if entries > MOST_ENTRIES:
        raise InputError(
            f"PecanPy holds at most {MOST_ENTRIES:,} edge ends, and this graph has {entries:,}. "
            "Use --walker native."
        )
    try:
        usable = importlib.metadata.version("pecanpy") == _VERSION
    except importlib.metadata.PackageNotFoundError:
        usable = False
    if not usable or not np.__version__.startswith("1."):
        raise InputError(
            f"--walker pecanpy needs PecanPy {_VERSION}, which runs only under NumPy 1. Create the "
            "environment of graphkit's environment.yml, or run "
            f"`pip install pecanpy=={_VERSION} 'numpy<2' 'pyarrow<26'`. Or use --walker native."
        )


class PecanpyWalker:
    """Its walks depend on the number of threads."""

    def __init__(self, graph: Csr, p: float, q: float, length: int, seed: int, threads: int):
        require_pecanpy(len(graph.indices))
        with warnings.catch_warnings(action="ignore"):
            from pecanpy.pecanpy import FirstOrderUnweighted, SparseOTF

        plain = p == q == 1 and graph.weights is None
        walker: Any = (FirstOrderUnweighted if plain else SparseOTF)(p=p, q=q)
        walker.indptr, walker.indices = graph.indptr.astype(np.uint32), graph.indices
        if not plain:
            ones = graph.weights is None
            walker.data = np.ones(len(graph.indices), np.float32) if ones else graph.weights
        self._walker, self._length, self._seed = walker, length, seed
        self._threads = min(threads, numba.config.NUMBA_NUM_THREADS)
        # Made once, since each new pair is compiled anew.
        self._steps = walker.get_has_nbrs(), walker.get_move_forward()

    def __call__(self, starts: Array, first_walk: int) -> tuple[Array, Array]:
        from numba_progress import ProgressBar

        numba.set_num_threads(self._threads)
        seed = int(np.random.default_rng([self._seed, first_walk]).integers(2**31))
        with ProgressBar(total=len(starts), disable=True, update_interval=0.005) as unseen:
            table = self._walker._random_walks(
                len(starts), self._length - 1, seed, starts, *self._steps, unseen
            )
        return np.ascontiguousarray(table[:, :-1]), table[:, -1].copy()
