"""A model in the middle of training, as one file that ends with its checksum."""

import zlib
from collections.abc import Iterable
from io import BufferedIOBase

import numpy as np

from graphkit.core.arrays import Array
from graphkit.embedding.skipgram import Model


def write_checkpoint(file: BufferedIOBase, model: Model, done: int) -> None:
    arrays = np.array([done], np.int64), *model
    for array in (*arrays, np.array([_checksum(arrays)], np.int64)):
        file.write(array.data)


def read_checkpoint(file: BufferedIOBase, model: Model) -> int | None:
    """Fill the model and return the walks done; or None if it is damaged, and the model with it."""
    done, checksum = np.zeros(1, np.int64), np.full(1, -1, np.int64)
    for array in (done, *model, checksum):
        file.readinto(array.data)
    return int(done[0]) if checksum[0] == _checksum((done, *model)) else None


def _checksum(arrays: Iterable[Array]) -> int:
    checksum = 0
    for array in arrays:
        checksum = zlib.crc32(array.data, checksum)
    return checksum
