"""node2vec: batches of walks streamed into the trainer, and never kept."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from graphkit.arrays import Array, Csr
from graphkit.compute.threads import in_threads, shares, spans
from graphkit.embedding.pecan import PecanpyWalker
from graphkit.embedding.skipgram import Model, draw_negatives, train
from graphkit.embedding.walks import NativeWalker, Walker
from graphkit.options.stages import EmbedOptions

_FIRST_RATE, _LAST_RATE = 0.025, 0.0001  # word2vec's
_TOKENS_PER_THREAD = 1 << 20  # in a batch
_FEWEST_BATCHES = 100  # so that the rate falls smoothly


def default_walks(accounts: int) -> int:
    """Walks from each account. A large graph needs fewer, and a tiny one more to converge."""
    if accounts <= 100_000:
        return int(np.clip(100_000 // accounts, 10, 100))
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
    model: Model, graph: Csr, options: EmbedOptions, walks: int, done: int, threads: int
) -> Iterator[tuple[int, int]]:
    """Train from walk number `done` on. After each batch, yield the walks done and their total."""
    kind = PecanpyWalker if options.walker == "pecanpy" else NativeWalker
    walker: Walker = kind(graph, options.p, options.q, options.length, options.seed, threads)
    starts = np.flatnonzero(graph.degrees).astype(np.uint32)
    total = walks * len(starts)
    pool = int(np.clip(8 * graph.rows, 1 << 18, 1 << 25))
    negatives = draw_negatives(expected_visits(graph, options.directed), pool, options.seed)
    batch = max(1, min(threads * _TOKENS_PER_THREAD // options.length, total // _FEWEST_BATCHES))

    def learn(tokens: Array, lengths: Array, first: int, share: slice) -> None:
        rate = _FIRST_RATE + (_LAST_RATE - _FIRST_RATE) * first / total
        train(
            model,
            tokens[share],
            lengths[share],
            negatives,
            options.window,
            rate,
            options.seed,
            first + share.start,
        )

    while done < total:
        round_number, place = divmod(done, len(starts))
        order = np.random.default_rng([options.seed, round_number]).permutation(starts)[place:]
        for span in spans(len(order), batch):
            tokens, lengths = walker(order[span], done)
            in_threads(partial(learn, tokens, lengths, done), shares(len(tokens), threads), threads)
            done += len(tokens)
            yield done, total
