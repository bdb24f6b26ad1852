"""The training task of `embed`, and its checkpoints."""

import time
from pathlib import Path
from typing import Any

import numpy as np

from graphkit.arrays import Csr, has_vector
from graphkit.embedding.node2vec import train_batches
from graphkit.embedding.skipgram import Model, new_model
from graphkit.embedding.smoothing import normalise
from graphkit.errors import InputError, Interrupted
from graphkit.graph.rows import heavy_edges
from graphkit.options.stages import EmbedOptions
from graphkit.stages.task import Task
from graphkit.store.arrays import StoredArray, read_csr
from graphkit.store.files import atomically
from graphkit.store.records import Stage

CHECKPOINT_SECONDS = 600


def train_vectors(task: Task, pruned: Stage, options: EmbedOptions, walks: int) -> dict[str, Any]:
    """Write the `raw` array, and return the mean direction of its vectors."""
    graph = _walked_graph(pruned, options)
    model = new_model(graph.rows, options.dim, options.seed)
    checkpoint = task.file("checkpoint", "model")
    resumed_at = _restore(checkpoint, model) if checkpoint.exists() else 0
    saved_at = time.monotonic()
    with task.progress("training", stoppable=False) as advance:
        for done, total in train_batches(model, graph, options, walks, resumed_at, task.threads):
            stopping = task.stop_marker.exists()
            if stopping or time.monotonic() - saved_at > CHECKPOINT_SECONDS:
                _save(checkpoint, model, done)
                saved_at = time.monotonic()
            if stopping:
                raise Interrupted(
                    f"Stopped on request, with a checkpoint at {done / total:.0%} of training. "
                    "The same command resumes."
                )
            if not task.running_marker.exists():
                task.check()
            advance(done / total)

    raw = StoredArray.create(task.draft / "raw", (graph.rows, options.dim), np.float32)
    total_direction = np.zeros(options.dim)
    for rows in raw.chunks:
        vectors = model.centres[rows, : options.dim].copy()
        if not np.isfinite(vectors).all():
            raise InputError("Training diverged. Use a smaller --window.")
        vectors[~model.trained[rows]] = np.nan
        raw.write(rows.start, vectors)
        total_direction += normalise(vectors[has_vector(vectors)]).sum(axis=0, dtype=np.float64)
    return {"mean": (total_direction / model.trained.sum()).tolist(), "resumed_at": resumed_at}


def _walked_graph(pruned: Stage, options: EmbedOptions) -> Csr:
    graph = read_csr(pruned / ("out" if options.directed else "both"), weighted=options.weighted)
    if graph.weights is not None and not graph.weights.all():
        graph = heavy_edges(graph, float(np.finfo(np.float32).tiny))
        if not len(graph.indices):
            raise InputError("Every weight is 0, so there is nowhere to walk with --weighted.")
    return graph


def _save(path: Path, model: Model, done: int) -> None:
    for abandoned in path.parent.glob(".*"):  # by a run that was killed as it wrote
        abandoned.unlink(missing_ok=True)
    with atomically(path) as draft, draft.open("wb") as file:
        for array in (np.array([done]), *model):
            file.write(array.data)


def _restore(path: Path, model: Model) -> int:
    """Returns the walks done. A checkpoint of the wrong size is passed over."""
    done = np.zeros(1, np.int64)
    if path.stat().st_size == done.nbytes + sum(array.nbytes for array in model):
        with path.open("rb") as file:
            for array in (done, *model):
                file.readinto(array.data)
    return int(done[0])
