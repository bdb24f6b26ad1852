"""PecanPy's own walker, in batches. Its `simulate_walks` would hold every walk at once."""

import importlib.metadata
import warnings
from typing import Any

import numba
import numpy as np

from graphkit.core.arrays import Array, Csr
from graphkit.errors import InputError
from graphkit.spelling import mention

_VERSION = "2.0.9"  # `_random_walks` is private, so only this release is known to work
MOST_ENTRIES = 2**32 - 1


def require_pecanpy(entries: int) -> None:
    if entries > MOST_ENTRIES:
        raise InputError(
            f"PecanPy holds at most {MOST_ENTRIES:,} edge ends, and this graph has {entries:,}. "
            f"Use {mention('walker', 'native')}."
        )
    try:
        usable = importlib.metadata.version("pecanpy") == _VERSION
    except importlib.metadata.PackageNotFoundError:
        usable = False
    if not usable or not np.__version__.startswith("1."):
        raise InputError(
            f"{mention('walker', 'pecanpy')} needs PecanPy {_VERSION}, which runs only under NumPy "
            "1. Create the environment of graphkit's environment.yml, or run `pip install "
            f"pecanpy=={_VERSION} 'numpy<2' 'pyarrow<26'`. Or use {mention('walker', 'native')}."
        )


def _biased_step(walker: Any) -> Any:
    """A draw from PecanPy's probabilities.

    Its own draw adds them up in float32. At a hub they then fall short of 1, and a draw beyond
    their sum lands among the next account's edges.
    """
    weights, indices, indptr, p, q = walker.data, walker.indices, walker.indptr, walker.p, walker.q
    probabilities = walker.get_normalized_probs

    def step(current: int, previous: int | None = None) -> Any:
        chances = probabilities(weights, indices, indptr, p, q, current, previous, None)
        running = np.cumsum(chances.astype(np.float64))
        choice = np.searchsorted(running[:-1], np.random.random() * running[-1], side="right")
        return indices[indptr[current] + choice]

    return numba.njit(nogil=True)(step)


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
        step = walker.get_move_forward() if plain else _biased_step(walker)
        self._steps = walker.get_has_nbrs(), step

    def __call__(self, starts: Array, first_walk: int) -> tuple[Array, Array]:
        from numba_progress import ProgressBar

        numba.set_num_threads(self._threads)
        seed = int(np.random.default_rng([self._seed, first_walk]).integers(2**31))
        with ProgressBar(total=len(starts), disable=True, update_interval=0.005) as unseen:
            table = self._walker._random_walks(
                len(starts), self._length - 1, seed, starts, *self._steps, unseen
            )
        return np.ascontiguousarray(table[:, :-1]), table[:, -1].copy()
