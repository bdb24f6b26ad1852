"""Numbering accounts in sorted id order. Ids are Arrow arrays of uint64 or of text."""

from bisect import bisect_left
from collections.abc import Sequence
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from graphkit.core.arrays import Array
from graphkit.core.compute.jit import inline, kernel
from graphkit.core.compute.random import scramble
from graphkit.core.compute.simd import EDGES_AHEAD, prefetch

MOST_ACCOUNTS = 2**31 - 1
_FREE = -1  # a slot of the hash table that no id has taken


def joined(columns: Sequence[pa.Array]) -> pa.Array:
    """One array of ids, which is text if any of the columns is."""
    if any(column.type != pa.uint64() for column in columns):
        columns = [column.cast(pa.large_string()) for column in columns]
    return pa.concat_arrays(columns)


def number(ids: pa.Array) -> tuple[pa.Array, Array]:
    """The distinct ids in order, and each given id's place among them."""
    distinct, order, codes = (_encode_integers if ids.type == pa.uint64() else _encode_text)(ids)
    places = np.empty(len(order), np.uint32)
    places[order] = np.arange(len(order), dtype=np.uint32)
    return distinct, places[codes]


def _encode_text(ids: pa.Array) -> tuple[pa.Array, Array, Array]:
    """Return the distinct ids in order, their codes, and the code of each given id."""
    encoded = ids.dictionary_encode()
    order = np.asarray(pc.sort_indices(encoded.dictionary))
    return encoded.dictionary.take(order), order, encoded.indices.to_numpy()


def _encode_integers(ids: pa.Array) -> tuple[pa.Array, Array, Array]:
    """Do the same for integers, for which Arrow's hash table spends its time waiting for memory."""
    table = np.full(len(ids) * 3 // 2 + 1, _FREE, np.int32)
    seen, codes = np.empty(len(ids), np.uint64), np.empty(len(ids), np.int32)
    count = _look_up(ids.to_numpy(), table, seen, 0, codes)
    # Sorting the values and looking them up again is several times quicker than an argsort.
    distinct, order = pa.array(np.sort(seen[:count])), np.empty(count, np.int32)
    _look_up(distinct.to_numpy(), table, seen, count, order)
    return distinct, order, codes


@inline
def _first_slot(word: Any, table: Array) -> Any:
    return np.int64((scramble(word) >> np.uint64(32)) * np.uint64(len(table)) >> np.uint64(32))


@kernel
def _look_up(words: Array, table: Array, seen: Array, count: int, codes: Array) -> int:
    """Fill `codes` with each word's place in `seen`, and return how many have now been seen.

    A new word is added after the first `count`. `table` is a hash table of those places.
    """
    last = len(words) - 1
    for row, word in enumerate(words):
        prefetch(table, _first_slot(words[min(row + EDGES_AHEAD, last)], table))
        prefetch(seen, table[_first_slot(words[min(row + EDGES_AHEAD // 3, last)], table)])
        slot = _first_slot(word, table)
        while table[slot] != _FREE and seen[table[slot]] != word:
            slot = slot + 1 if slot + 1 < len(table) else 0
        if table[slot] == _FREE:
            table[slot], seen[count] = count, word
            count += 1
        codes[row] = table[slot]
    return count


def place_of(value: Any, ids: pa.Array) -> int:
    """How many of the sorted ids come before a value."""
    return bisect_left(ids, value, key=lambda scalar: scalar.as_py())


def text_buffers(ids: pa.Array) -> tuple[Array, Array]:
    """Return where each id starts, with the end of the last, and their UTF-8 bytes."""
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
