"""A second opinion: NetworKit's Leiden, which maximises modularity.

Of the libraries that have Leiden, it holds a graph in the least memory.
"""

import copy
from collections.abc import Iterable

import networkit
import numpy as np

from graphkit.communities.labels import number_by_size
from graphkit.core.arrays import Csr, Labels

_ITERATIONS = 4


def as_network(accounts: int, pieces: Iterable[Csr], weighted: bool) -> networkit.Graph:
    """From the consecutive ranges of rows of a symmetric graph."""
    network, first = networkit.Graph(accounts, weighted=weighted), 0
    for piece in pieces:
        sources = np.repeat(np.arange(first, first + piece.rows, dtype=np.uintp), piece.degrees)
        weights = np.ones(len(sources)) if piece.weights is None else piece.weights
        once = (sources < piece.indices) & (weights > 0)
        ends = sources[once], piece.indices[once].astype(np.uintp)
        network.addEdges((weights[once].astype(np.float64), ends))
        first += piece.rows
    return copy.copy(network)  # without the spare room that its rows grew


def leiden(network: networkit.Graph, resolution: float, seed: int) -> Labels:
    """Communities numbered from 1 by size. An account that is alone has none."""
    usual_threads = networkit.getMaxNumberOfThreads()
    networkit.setNumberOfThreads(1)  # so that a seed repeats
    networkit.setSeed(seed, False)
    try:
        search = networkit.community.ParallelLeiden(network, _ITERATIONS, gamma=resolution)
        search.run()
    except RuntimeError as error:
        if "SIGINT" in str(error):  # NetworKit catches Ctrl-C itself
            raise KeyboardInterrupt from None
        raise
    finally:
        networkit.setNumberOfThreads(usual_threads)
    found = np.array(search.getPartition().getVector(), np.int32)
    return number_by_size(found, np.zeros_like(found), 2)
