"""`leaning`: each account's place among some anchors, with a confidence and a standard error."""

from typing import Any

import numpy as np

from graphkit.arrays import Array, Csr, Vectors, has_vector
from graphkit.errors import InputError
from graphkit.leaning.anchors import refuse_close_anchors, shifts_without_each
from graphkit.leaning.neighbours import Kept
from graphkit.leaning.placement import anchor_centres, place, positions
from graphkit.leaning.scale import is_circular
from graphkit.leaning.sketch import sketching_matrix, with_unit_length
from graphkit.leaning.support import support_from, surroundings
from graphkit.leaning.uncertainty import scatter, standard_errors
from graphkit.options.stages import LeaningOptions
from graphkit.stages.chain import Chain
from graphkit.stages.job import Job
from graphkit.stages.task import Task
from graphkit.store.accounts import require_accounts
from graphkit.store.arrays import StoredArray, read_array, read_csr, write_array
from graphkit.store.records import Stage

_TESTED_ACCOUNTS = 20_000  # whose shifts are measured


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
    job.facts = job.once("placing", _place, chain, find_anchors(chain, options), options)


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


def _sketches(task: Task, stored: StoredArray, matrix: Array) -> Vectors:
    sketches = np.empty((len(stored), matrix.shape[1]), np.float32)
    for rows in stored.chunks:
        task.check()
        sketches[rows] = stored.read(rows) @ matrix
    return sketches


def _support(task: Task, graph: Csr, sketches: Vectors, anchors: list[list[int]]) -> Array:
    with task.progress("finding surroundings") as advance:
        return support_from(surroundings(graph, sketches, task.threads, advance), anchors)


def _place(
    task: Task, chain: Chain, anchors: list[list[int]], options: LeaningOptions
) -> dict[str, Any]:
    stored = StoredArray(chain["blend"] / "vectors")
    vectors = _anchor_vectors(stored, anchors, options)
    centres = anchor_centres(vectors)
    matrix = sketching_matrix(centres)
    graph = read_csr(chain["prune"] / "both", weighted=chain.options("embed").weighted)
    support = _support(task, graph, _sketches(task, stored, matrix), anchors)

    parts, tested, tested_support = [], [], []
    sample = slice(None, None, 1 + len(stored) // _TESTED_ACCOUNTS)
    for rows in stored.chunks:
        task.check()
        chunk = stored.read(rows)
        parts.append([each.astype(np.float32) for each in place(chunk, centres, support[rows])])
        tested.append(chunk[sample].copy())
        tested_support.append(support[rows][sample])
    leaning, confidence, similarity = map(np.concatenate, zip(*parts, strict=True))
    part = read_array(chain["prune"] / "part")
    unconnected = ~np.isin(part, part[np.concatenate(anchors)]) & ~np.isnan(confidence)
    handed = StoredArray(chain["blend"] / "handed")
    sketches = with_unit_length(_sketches(task, handed, matrix), len(anchors))
    confidence[unconnected] = sketches[unconnected] = 0  # any likeness to an anchor is chance
    unsure = confidence < options.min_confidence
    leaning[unsure] = np.nan
    around = scatter(graph, leaning, leaning, is_circular(len(anchors)))
    arrays: dict[str, Array] = {
        "leaning": leaning,
        "confidence": confidence,
        "se": standard_errors(leaning, around, around.usual),
        "similarity": similarity,
        "anchor_accounts": np.concatenate(anchors),
        "sketch": sketches,
        "anchor_sketch": centres @ matrix,
    }
    for name, array in arrays.items():
        write_array(task.draft / name, array)

    shifts = shifts_without_each(
        np.concatenate(tested), vectors, np.concatenate(tested_support), options.min_confidence
    )
    return {
        "nodes": len(stored),
        "placed": int(np.sum(~np.isnan(leaning))),
        "unsure": int(unsure.sum()),
        "unconnected": int(np.sum(unsure & unconnected)),
        "without_vectors": int(np.isnan(confidence).sum()),
        "usual_scatter": around.usual,
        "median_se": None if np.isnan(leaning).all() else float(np.nanmedian(arrays["se"])),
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


def read_kept(stage: Stage) -> Kept | None:
    """What `from_neighbours` needs. A leaning by the first method does not have it."""
    if "sketch" not in stage.record.arrays:
        return None
    names = "leaning", "confidence", "sketch", "anchor_sketch"
    leaning, confidence, sketch, anchor_sketch = (read_array(stage / name) for name in names)
    return Kept(leaning, confidence, sketch, anchor_sketch, stage.record.facts["usual_scatter"])
