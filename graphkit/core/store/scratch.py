"""The files that the partitions of a stage hand to each other."""

import math
import os
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pyarrow as pa

from graphkit.core.arrays import Array, offsets
from graphkit.core.store.files import atomically


def save_array(path: Path, array: Array) -> None:
    array = np.ascontiguousarray(array)
    with atomically(path) as draft, draft.open("wb") as file:
        # np.save would report a full disk without its error number.
        np.lib.format.write_array_header_1_0(file, np.lib.format.header_data_from_array_1_0(array))
        file.write(array.reshape(-1).view(np.uint8).data)


def load_array(path: Path) -> Array:
    return np.load(path)


def load_joined(paths: Sequence[Path], cuts: Array) -> Array:
    """Join some rows of each of several like arrays. `cuts` has each one's start and stop.

    They are read straight into place, since mapping a file costs a fault for every few pages.
    """
    bounds = offsets(cuts[:, 1] - cuts[:, 0])
    for number, path in enumerate(paths):
        with path.open("rb") as file:
            np.lib.format.read_magic(file)
            (_, *width), _, dtype = np.lib.format.read_array_header_1_0(file)
            if number == 0:
                joined = np.empty((bounds[-1], *width), dtype)
            part = joined[bounds[number] : bounds[number + 1]].reshape(-1).view(np.uint8)
            file.seek(int(cuts[number, 0]) * math.prod(width) * dtype.itemsize, os.SEEK_CUR)
            if file.readinto(part.data) != len(part):
                raise EOFError(f"{path} is shorter than it was written.")
    return joined


def save_column(path: Path, column: pa.Array) -> None:
    batch = pa.record_batch([column], ["values"])
    with atomically(path) as draft, pa.ipc.new_file(str(draft), batch.schema) as writer:
        writer.write_batch(batch)


def map_column(path: Path) -> pa.Array:
    """The column, read from disk only where it is touched."""
    with pa.memory_map(str(path)) as file:
        return pa.ipc.open_file(file).get_batch(0).column(0)
