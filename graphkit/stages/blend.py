"""`blend`: vectors smoothed for leaning, once for any anchors."""

import numpy as np

from graphkit.arrays import Vectors
from graphkit.embedding.smoothing import centred, neighbour_means, normalise
from graphkit.options.stages import BlendOptions
from graphkit.stages.chain import Chain
from graphkit.stages.job import Job
from graphkit.stages.pieces import load_pieces, piece
from graphkit.stages.task import Task
from graphkit.store.arrays import StoredArray, read_array, read_csr
from graphkit.store.records import Stage
from graphkit.store.scratch import save_array


def blend(job: Job, chain: Chain, options: BlendOptions) -> None:
    """The sum of two steps, so that neither side of a two-sided graph stands apart.

    `vectors` has the last two, and `handed` the two from which neighbours take those.
    """
    job.folders("pieces")
    embedded, written = chain["embed"], {options.steps - 1: "handed", options.steps: "vectors"}
    raw = StoredArray(embedded / "raw")
    for name in written.values():
        chunks = StoredArray.create(job.task.draft / name, raw.shape, np.float32).chunks
    mean = job.once("centring", _mean_direction, embedded)
    lengths = [rows.stop - rows.start for rows in chunks]
    for step in range(1, options.steps + 1):
        arguments = step, step == options.steps, written.get(step), chain, mean, lengths
        job.each(f"smoothing {step}", _step, enumerate(chunks), *arguments)
        for number in range(len(chunks)):
            piece(job.task, f"step {step - 1}", number).unlink(missing_ok=True)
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
    array: str | None,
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
    if array:
        StoredArray(task.draft / array).write(rows.start, normalise(after + before[rows]))
