"""The files that the partitions of a stage hand to each other."""

from pathlib import Path

import numpy as np
import pyarrow as pa

from graphkit.core.arrays import Array
from graphkit.core.store.files import atomically


def save_array(path: Path, array: Array) -> None:
    array = np.ascontiguousarray(array)
    with atomically(path) as draft, draft.open("wb") as file:
        # np.save would report a full disk without its error number.
        np.lib.format.write_array_header_1_0(file, np.lib.format.header_data_from_array_1_0(array))
        file.write(array.reshape(-1).view(np.uint8).data)


def load_array(path: Path, rows: slice | None = None) -> Array:
    return np.load(path) if rows is None else np.array(np.load(path, mmap_mode="r")[rows])


def save_column(path: Path, column: pa.Array) -> None:
    batch = pa.record_batch([column], ["values"])
    with atomically(path) as draft, pa.ipc.new_file(str(draft), batch.schema) as writer:
        writer.write_batch(batch)


def map_column(path: Path) -> pa.Array:
    """The column, read from disk only where it is touched."""
    with pa.memory_map(str(path)) as file:
        return pa.ipc.open_file(file).get_batch(0).column(0)
