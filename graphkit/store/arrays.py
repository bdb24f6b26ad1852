"""A study's zarr arrays: a few large chunks of rows, each with a checksum."""

import math
import os
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import zarr
from zarr.codecs import Crc32cCodec

from graphkit.arrays import Array, Csr, offsets, ranges
from graphkit.compute.threads import spans
from graphkit.errors import StudyError
from graphkit.store.files import flush

CHUNK_BYTES = 16 << 20


class Damaged(StudyError):
    def __init__(self, path: Path, problem: str):
        super().__init__(path, problem)
        self.finding = f"{path} {problem}"

    def __str__(self) -> str:
        return f"{self.finding}. `graphkit verify STUDY` lists all damage, and how to mend it."


class StoredArray:
    def __init__(self, path: Path):
        self.path = path
        try:
            array = zarr.open_array(path, mode="r", zarr_format=3)
        except (FileNotFoundError, ValueError, KeyError, TypeError) as error:
            raise Damaged(path / "zarr.json", "is missing or unreadable") from error
        self._array: Any = array
        self.shape, self.dtype, self.chunk_rows = array.shape, array.dtype, array.chunks[0]

    @classmethod
    def create(cls, path: Path, shape: tuple[int, ...], dtype: Any) -> "StoredArray":
        """Declare an array. Chunks that an interrupted run already wrote are kept."""
        if not (path / "zarr.json").exists():
            rows = CHUNK_BYTES // (np.dtype(dtype).itemsize * math.prod(shape[1:]))
            zarr.create_array(
                path,
                shape=shape,
                dtype=dtype,
                chunks=(max(1, min(rows, shape[0])), *shape[1:]),
                chunk_key_encoding={"name": "default", "separator": "."},
                compressors=[Crc32cCodec()],
                overwrite=True,
            )
        return cls(path)

    def __len__(self) -> int:
        return int(self.shape[0])

    @property
    def chunks(self) -> list[slice]:
        return spans(len(self), self.chunk_rows)

    def file(self, chunk: int) -> Path:
        return self.path / (f"c.{chunk}" + ".0" * (len(self.shape) - 1))

    def checksum(self, chunk: int) -> str:
        """The CRC-32C that ends the chunk's file."""
        with self.file(chunk).open("rb") as file:
            file.seek(-4, os.SEEK_END)
            return file.read().hex()

    def write(self, first_row: int, values: Array) -> None:
        """Write whole chunks, so that no two tasks ever share a file."""
        stop = first_row + len(values)
        if first_row % self.chunk_rows or (stop % self.chunk_rows and stop != len(self)):
            raise ValueError(f"Rows {first_row} to {stop} are not whole chunks of {self.path}.")
        opened: Any = zarr.open_array(self.path, mode="r+", zarr_format=3)
        every_chunk: Any = {"write_empty_chunks": True}  # so that a missing file is always a fault
        array = zarr.Array(zarr.AsyncArray(opened.metadata, opened.store_path, every_chunk))
        for rows in spans(len(values), self.chunk_rows):
            array[first_row + rows.start : first_row + rows.stop] = values[rows]
            flush(self.file((first_row + rows.start) // self.chunk_rows))

    def read(self, rows: slice = slice(None), out: Array | None = None) -> Array:
        start, stop, _ = rows.indices(len(self))
        if out is None:
            out = np.empty((stop - start, *self.shape[1:]), self.dtype)
        position = start
        while position < stop:
            chunk = position // self.chunk_rows
            end = min(stop, (chunk + 1) * self.chunk_rows)
            if not self.file(chunk).exists():  # zarr would fill it with zeros
                raise Damaged(self.file(chunk), "is missing")
            try:
                out[position - start : end - start] = self._array[position:end]
            except ValueError as error:
                raise Damaged(self.file(chunk), "is cut or corrupt") from error
            position = end
        return out

    def take(self, rows: Array) -> Array:
        """The rows with these ascending numbers, holding one chunk at a time."""
        out = np.empty((len(rows), *self.shape[1:]), self.dtype)
        for chunk in self.chunks:
            low, high = np.searchsorted(rows, [chunk.start, chunk.stop])
            if low < high:
                out[low:high] = self.read(chunk)[rows[low:high] - chunk.start]
        return out


def write_array(path: Path, values: Array) -> None:
    StoredArray.create(path, values.shape, values.dtype).write(0, values)


def read_array(path: Path, rows: slice = slice(None)) -> Array:
    return StoredArray(path).read(rows)


def read_csr(path: Path, rows: slice | None = None, weighted: bool = False) -> Csr:
    """A graph, or a range of its rows."""
    bounds = slice(None) if rows is None else slice(rows.start, rows.stop + 1)
    indptr = read_array(path / "indptr", bounds)
    edges = slice(int(indptr[0]), int(indptr[-1]))
    weights = read_array(path / "weights", edges) if weighted else None
    return Csr(indptr - indptr[0], read_array(path / "indices", edges), weights)


def take_rows(path: Path, rows: Array) -> Csr:
    """A graph's rows with these ascending numbers, holding one chunk of it at a time."""
    starts, stops = (StoredArray(path / "indptr").take(rows + step) for step in (0, 1))
    counts = stops - starts
    return Csr(offsets(counts), StoredArray(path / "indices").take(ranges(starts, counts)))


def read_ids(path: Path, text: bool, rows: Array) -> pa.ChunkedArray:
    """The ids of the accounts with these ascending numbers, as text."""
    if not text:
        numbers = StoredArray(path / "integers").take(rows)
        return pa.chunked_array([pa.array(numbers).cast(pa.large_string())])
    starts, utf8 = StoredArray(path / "offsets"), StoredArray(path / "utf8")
    pieces = []
    for span in spans(len(starts) - 1, starts.chunk_rows):
        low, high = np.searchsorted(rows, [span.start, span.stop])
        if low == high:
            continue
        bounds = starts.read(slice(span.start, span.stop + 1))
        buffers = bounds - bounds[0], utf8.read(slice(bounds[0], bounds[-1]))
        ids = pa.LargeStringArray.from_buffers(len(bounds) - 1, *map(pa.py_buffer, buffers))
        pieces.append(ids.take(rows[low:high] - span.start))
    return pa.chunked_array(pieces, pa.large_string())
