"""node2vec: batches of walks streamed into the trainer, and never kept."""

import math
from collections.abc import Iterator
from functools import partial

import numpy as np

from graphkit.core.arrays import Array, Csr
from graphkit.core.compute.jit import kernel
from graphkit.core.compute.threads import fine_shares, in_threads, spans
from graphkit.core.graph.rows import REMOVED, numbers_of
from graphkit.embedding.options import EmbedOptions
from graphkit.embedding.pecan import PecanpyWalker
from graphkit.embedding.skipgram import Model, draw_negatives, train
from graphkit.embedding.walks import NativeWalker, Walker

_FIRST_RATE, _LAST_RATE = 0.025, 0.0001  # word2vec's
_TOKENS_PER_THREAD = 1 << 20  # in a batch
_FIRST_HUB_RATE = 0.035  # with half the window, each place of a walk makes half the updates
_FEWEST_WALKS, _WALKS_PER_HUB = 100_000, 50
_FEWEST_BATCHES = 100  # so that the rate falls smoothly


def default_walks(accounts: int, hubs: int = 0) -> int:
    """Walks from each account. A large graph needs fewer, and a tiny one more to converge.

    `hubs` is their number where they alone are trained.
    """
    if hubs:
        return math.ceil(max(_WALKS_PER_HUB * hubs, _FEWEST_WALKS) / accounts)
    if accounts <= 100_000:
        usual = min(30, max(10, 300_000 // accounts))
        return max(usual, min(100, _FEWEST_WALKS // accounts))
    return max(4, round(10 * (100_000 / accounts) ** 0.25))


def expected_visits(graph: Csr, directed: bool) -> Array:
    """In proportion to how often walks reach each account, and exactly so when undirected."""
    if not directed and graph.weights is None:
        return graph.degrees
    visits = np.zeros(graph.rows)
    for edges in spans(len(graph.indices), 1 << 24):
        weights = None if graph.weights is None else graph.weights[edges]
        visits += np.bincount(graph.indices[edges], weights, graph.rows)
    return visits


def train_batches(
    model: Model,
    graph: Csr,
    options: EmbedOptions,
    walks: int,
    done: int,
    threads: int,
    hubs: Array | None = None,
) -> Iterator[tuple[int, int]]:
    """Train from walk number `done` on. After each batch, yield the walks done and their total.

    With `hubs`, the model has a row for each of those alone, and walks pass over the others.
    """
    kind = PecanpyWalker if options.walker == "pecanpy" else NativeWalker
    walker: Walker = kind(graph, options.p, options.q, options.length, options.seed, threads)
    starts = np.flatnonzero(graph.degrees).astype(np.uint32)
    total = walks * len(starts)
    visits = expected_visits(graph, options.directed)
    window, first_rate = options.window, _FIRST_RATE
    if hubs is not None:
        row_of = numbers_of(hubs)
        visits, first_rate = visits[hubs], _FIRST_HUB_RATE
        window = math.ceil(window / 2)  # every second step is a hub
    pool = int(np.clip(8 * len(visits), 1 << 18, 1 << 25))
    negatives = draw_negatives(visits, pool, options.seed)
    batch = max(1, min(threads * _TOKENS_PER_THREAD // options.length, total // _FEWEST_BATCHES))

    def learn(tokens: Array, lengths: Array, first: int, share: slice) -> None:
        rate = first_rate + (_LAST_RATE - first_rate) * first / total
        tokens, lengths = tokens[share], lengths[share]
        if hubs is not None:
            _keep_rows(tokens, lengths, row_of)
        train(model, tokens, lengths, negatives, window, rate, options.seed, first + share.start)

    while done < total:
        round_number, place = divmod(done, len(starts))
        order = np.random.default_rng([options.seed, round_number]).permutation(starts)[place:]
        for span in spans(len(order), batch):
            tokens, lengths = walker(order[span], done)
            parts = fine_shares(len(tokens), threads)
            in_threads(partial(learn, tokens, lengths, done), parts, threads)
            done += len(tokens)
            yield done, total


@kernel
def _keep_rows(walks: Array, lengths: Array, row_of: Array) -> None:
    """In place, each walk becomes the rows of those of its accounts that have one."""
    for walk in range(len(walks)):
        kept = 0
        for step in range(lengths[walk]):
            row = row_of[walks[walk, step]]
            walks[walk, kept] = max(row, 0)
            kept += row != REMOVED
        walks[walk, kept:], lengths[walk] = 0, kept
