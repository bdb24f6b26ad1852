"""`blend` and `leaning`: vectors smoothed for leaning, once; then a place among any anchors."""

from typing import Any

import numpy as np

from graphkit.arrays import Array, Vectors, has_vector
from graphkit.embedding.smoothing import centred, neighbour_means, normalise
from graphkit.errors import InputError
from graphkit.leaning.anchors import refuse_close_anchors, shifts_without_each
from graphkit.leaning.placement import anchor_centres, place, positions
from graphkit.options.stages import BlendOptions, LeaningOptions
from graphkit.stages.chain import Chain
from graphkit.stages.job import Job
from graphkit.stages.pieces import load_pieces, piece
from graphkit.stages.task import Task
from graphkit.store.accounts import require_accounts
from graphkit.store.arrays import StoredArray, read_array, read_csr, write_array
from graphkit.store.records import Stage
from graphkit.store.scratch import save_array

_TESTED_ACCOUNTS = 20_000  # whose shifts are measured


def blend(job: Job, chain: Chain, options: BlendOptions) -> None:
    """The sum of the last two steps, so that neither side of a two-sided graph stands apart."""
    job.folders("pieces")
    embedded = chain["embed"]
    raw = StoredArray(embedded / "raw")
    chunks = StoredArray.create(job.task.draft / "vectors", raw.shape, np.float32).chunks
    mean = job.once("centring", _mean_direction, embedded)
    lengths = [rows.stop - rows.start for rows in chunks]
    for step in range(1, options.steps + 1):
        arguments = step, step == options.steps, chain, mean, lengths
        job.each(f"smoothing {step}", _step, enumerate(chunks), *arguments)
    job.facts = {"nodes": len(raw)}


def _mean_direction(task: Task, embedded: Stage) -> list[float]:
    raw = StoredArray(embedded / "raw")
    total = sum(np.nansum(normalise(raw.read(rows)), axis=0, dtype=float) for rows in raw.chunks)
    return list(np.asarray(total) / embedded.record.facts["nodes"])


def _step(
    task: Task,
    item: tuple[int, slice],
    step: int,
    is_last: bool,
    chain: Chain,
    mean: list[float],
    lengths: list[int],
) -> None:
    def load() -> Vectors:
        if step == 1:
            return centred(normalise(read_array(chain["embed"] / "raw")), mean)
        return load_pieces(task, f"step {step - 1}", lengths, np.float32, len(mean))

    number, rows = item
    before = task.shared("vectors", load)
    graph = read_csr(chain["prune"] / "both", rows, chain.options("embed").weighted)
    after = neighbour_means(graph, before, np.ones(graph.rows, bool))
    if not is_last:
        save_array(piece(task, f"step {step}", number), after)
    else:
        StoredArray(task.draft / "vectors").write(rows.start, normalise(after + before[rows]))


def find_anchors(chain: Chain, options: LeaningOptions) -> list[list[int]]:
    """Each anchor's accounts, by their places among the kept."""
    if not options.anchors:
        raise InputError("Name the anchors, from the left: give --anchor for each.")
    names = [account for _, accounts in options.anchors for account in accounts]
    places = require_accounts(chain["build"], names, "The anchor account", chain["prune"]).tolist()
    for name, own in zip(names, places, strict=True):
        if places.count(own) > 1:
            raise InputError(f"The account {name!r} is given twice among the anchors.")
    rest = iter(places)
    return [[next(rest) for _ in accounts] for _, accounts in options.anchors]


def place_accounts(job: Job, chain: Chain, options: LeaningOptions) -> None:
    job.facts = job.once("placing", _place, chain["blend"], find_anchors(chain, options), options)


def _anchor_vectors(stored: StoredArray, anchors: list[list[int]], options: LeaningOptions) -> Any:
    wanted = np.sort(np.concatenate(anchors))
    found = stored.take(wanted)
    vectors = [found[wanted.searchsorted(places)] for places in anchors]
    for (_, accounts), own in zip(options.anchors, vectors, strict=True):
        if not has_vector(own).all():
            raise InputError(
                f"The anchor account {accounts[has_vector(own).argmin()]!r} has no vector: pruning "
                "left it without edges. Choose another, or lower --min-degree or --min-weight."
            )
    refuse_close_anchors([name for name, _ in options.anchors], vectors)
    return vectors


def _place(
    task: Task, blended: Stage, anchors: list[list[int]], options: LeaningOptions
) -> dict[str, Any]:
    stored = StoredArray(blended / "vectors")
    vectors = _anchor_vectors(stored, anchors, options)
    centres, parts, tested = anchor_centres(vectors), [], []
    for rows in stored.chunks:
        task.check()
        chunk = stored.read(rows)
        parts.append([each.astype(np.float32) for each in place(chunk, centres)])
        tested.append(chunk[:: 1 + len(stored) // _TESTED_ACCOUNTS].copy())
    leaning, confidence, similarity = map(np.concatenate, zip(*parts, strict=True))
    unsure = confidence < options.min_confidence
    leaning[unsure] = np.nan
    arrays: dict[str, Array] = {
        "leaning": leaning,
        "confidence": confidence,
        "similarity": similarity,
    }
    for name, array in (arrays | {"anchor_accounts": np.concatenate(anchors)}).items():
        write_array(task.draft / name, array)

    shifts = iter(shifts_without_each(np.concatenate(tested), vectors, options.min_confidence))
    return {
        "nodes": len(stored),
        "placed": int(np.sum(~np.isnan(leaning))),
        "unsure": int(unsure.sum()),
        "without_vectors": int(np.isnan(confidence).sum()),
        "anchors": [
            {
                "name": name,
                "position": position,
                "accounts": [{"account": each, **next(shifts)} for each in accounts],
            }
            for (name, accounts), position in zip(
                options.anchors, positions(len(anchors)).tolist(), strict=True
            )
        ],
    }
