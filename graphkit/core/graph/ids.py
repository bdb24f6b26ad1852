"""Numbering accounts in sorted id order. Ids are Arrow arrays of uint64 or of text."""

from bisect import bisect_left
from collections.abc import Sequence
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from graphkit.core.arrays import Array
from graphkit.core.compute.jit import kernel
from graphkit.core.compute.random import scramble

MOST_ACCOUNTS = 2**31 - 1


def joined(columns: Sequence[pa.Array]) -> pa.Array:
    """One array of ids, which is text if any of the columns is."""
    if any(column.type != pa.uint64() for column in columns):
        columns = [column.cast(pa.large_string()) for column in columns]
    return pa.concat_arrays(columns)


def number(ids: pa.Array) -> tuple[pa.Array, Array]:
    """The distinct ids in order, and each given id's place among them."""
    encoded = ids.dictionary_encode()
    distinct = encoded.dictionary
    is_text = distinct.type != pa.uint64()
    order = np.asarray(pc.sort_indices(distinct)) if is_text else np.argsort(distinct.to_numpy())
    places = np.empty(len(order), np.uint32)
    places[order] = np.arange(len(order), dtype=np.uint32)
    return distinct.take(order), places[encoded.indices.to_numpy()]


def place_of(value: Any, ids: pa.Array) -> int:
    """How many of the sorted ids come before a value."""
    return bisect_left(ids, value, key=lambda scalar: scalar.as_py())


def text_buffers(ids: pa.Array) -> tuple[Array, Array]:
    """Where each id starts, with the end of the last, and their UTF-8 bytes."""
    _, starts, utf8 = ids.buffers()
    bounds = np.frombuffer(starts, np.int64)[ids.offset : ids.offset + len(ids) + 1]
    return bounds - bounds[0], np.frombuffer(utf8, np.uint8)[bounds[0] : bounds[-1]]


def hashes(ids: pa.Array) -> Array:
    """64 well-mixed bits for each id."""
    return _scrambled(ids.to_numpy() if ids.type == pa.uint64() else _fnv(*text_buffers(ids)))


@kernel
def _scrambled(words: Array) -> Array:
    mixed = np.empty(len(words), np.uint64)
    for row, word in enumerate(words):
        mixed[row] = scramble(word)
    return mixed


@kernel
def _fnv(bounds: Array, utf8: Array) -> Array:
    words = np.full(len(bounds) - 1, 0xCBF29CE484222325, np.uint64)
    for row in range(len(words)):
        for place in range(bounds[row], bounds[row + 1]):
            words[row] = (words[row] ^ np.uint64(utf8[place])) * np.uint64(0x100000001B3)
    return words
