"""Edge files as partitions, and each partition as clean edges."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
import scipy.sparse

from graphkit.arrays import Array
from graphkit.errors import InputError
from graphkit.options import BuildOptions
from graphkit.tables.batches import Batch, parquet_batches, text_batches
from graphkit.tables.columns import numbered, require_columns
from graphkit.tables.layout import Layout, work_out_layout
from graphkit.tables.sources import CODECS, is_parquet, open_parquet, reading
from graphkit.tables.values import as_ids, as_weights

_TEXT_COMPRESSION = 3  # a usual ratio, for the estimate of rows


class Edges(NamedTuple):
    sources: pa.Array
    targets: pa.Array
    weights: Array | None


@dataclass(frozen=True)
class Source:
    """A text file, or some row groups of a Parquet file."""

    path: Path
    name: str  # for messages
    columns: list[str]  # those of the source, the target and any weight, for the report
    rows: int  # for text, an estimate
    layout: Layout | None = None
    row_groups: list[int] | None = None


def plan_partitions(
    files: dict[Path, str], options: BuildOptions, counts_matter: bool, rows: int
) -> list[list[Source]]:
    """Groups of about so many rows. Every file's columns are checked before any is read."""
    sources = []
    for path, name in files.items():
        with reading(name, options.encoding):
            if not is_parquet(path):
                layout = work_out_layout(path, options, counts_matter)
                packed = path.suffix.lower() in CODECS
                size = path.stat().st_size * (_TEXT_COMPRESSION if packed else 1)
                columns = layout.columns.among(layout.header or numbered(layout.width))
                sources.append(Source(path, name, columns, int(size / layout.line_bytes), layout))
                continue
            file = open_parquet(path)
            names = file.schema_arrow.names
            columns = require_columns(name, names, options).among(names)
            sizes = [file.metadata.row_group(n).num_rows for n in range(file.num_row_groups)]
            for groups in _runs(sizes, rows):
                sources.append(
                    Source(path, name, columns, sum(sizes[n] for n in groups), None, groups)
                )
    return [[sources[n] for n in run] for run in _runs([each.rows for each in sources], rows)]


def _runs(sizes: list[int], most: int) -> list[list[int]]:
    runs: list[list[int]] = []
    total = 0
    for number, size in enumerate(sizes):
        if not runs or total + size > most:
            runs.append([])
            total = 0
        runs[-1].append(number)
        total += size
    return runs


def read_edges(source: Source, options: BuildOptions, counts: Counter[str]) -> Iterator[Edges]:
    """Adds to `counts` the `rows` read, `blank_rows` that lack an end, and `other_lines`."""
    with reading(source.name, options.encoding):
        if source.layout:
            counts["other_lines"] += source.layout.skip - bool(source.layout.header)
            batches = text_batches(source.path, source.layout, options.encoding)
        else:
            batches = parquet_batches(source.path, source.name, source.row_groups, options)
        for batch in batches:
            edges = _clean(batch, options.ids)
            counts["rows"] += len(batch.columns[0])
            counts["blank_rows"] += len(batch.columns[0]) - len(edges.sources)
            counts["other_lines"] += batch.other_lines
            if len(edges.sources):
                yield edges


def _clean(batch: Batch, mode: str | None) -> Edges:
    columns = [as_ids(column, mode, batch.locate) for column in batch.columns[:2]]
    columns += batch.columns[2:]
    locate = batch.locate
    if columns[0].null_count or columns[1].null_count:
        whole = np.flatnonzero(pc.and_(columns[0].is_valid(), columns[1].is_valid()))
        columns = [column.take(whole) for column in columns]

        def locate(row: int) -> str:
            return batch.locate(int(whole[row]))

    weights = as_weights(columns[2], batch.decimal_comma, locate) if len(columns) > 2 else None
    return Edges(columns[0], columns[1], weights)


def save_in_memory(edges: Any, options: BuildOptions, path: Path) -> None:
    """Write a data frame or a SciPy matrix as Parquet, where any worker can read it."""
    if scipy.sparse.issparse(edges):
        if edges.ndim != 2 or edges.shape[0] != edges.shape[1]:
            raise InputError(f"An adjacency matrix must be square, not {edges.shape}.")
        matrix = edges.tocoo()
        stored = matrix.data != 0
        columns = [matrix.row[stored], matrix.col[stored], matrix.data[stored]]
    else:
        names = [str(name) for name in edges.columns]
        chosen = [at for at in require_columns("The data frame", names, options) if at is not None]
        columns = [edges.iloc[:, at] for at in chosen]
    try:
        table = pa.table(dict(zip(("source", "target", "weight"), columns, strict=False)))
    except (pa.ArrowException, OverflowError) as error:
        raise InputError(f"Each column must hold only text or only numbers: {error}") from error
    pq.write_table(table, path)
