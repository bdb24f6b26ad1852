"""Edge files as partitions, and each partition as clean edges."""

import zipfile
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
import scipy.sparse

from graphkit.arrays import Array
from graphkit.compute.progress import log
from graphkit.compute.threads import spans
from graphkit.errors import InputError
from graphkit.options.stages import BuildOptions
from graphkit.tables.batches import Batch, parquet_batches, text_batches
from graphkit.tables.columns import numbered, require_columns
from graphkit.tables.graph_files import READERS, matrix_columns
from graphkit.tables.layout import Layout, edge_layout
from graphkit.tables.numbers import as_weights
from graphkit.tables.sources import (
    TWEETS,
    format_of,
    is_parquet,
    is_workbook,
    open_parquet,
    reading,
    unpacked_size,
)
from graphkit.tables.tweets import read_retweets
from graphkit.tables.values import as_ids, from_frame

# For estimates of rows.
_COMPRESSION = 3
_BYTES_PER_EDGE = {".mtx": 12, ".npz": 3, ".graphml": 60, ".gt": 4}
_BYTES_PER_TWEET = 1000
_BATCH_ROWS = 1 << 18
# Memory for each unpacked byte of a file that is read whole.
_HELD_PER_BYTE = {".mtx": 4, ".npz": 5, ".graphml": 4, ".gt": 25}
_HELD_PER_WORKBOOK_BYTE = 2.5


class Edges(NamedTuple):
    sources: pa.Array
    targets: pa.Array
    weights: Array | None


@dataclass(frozen=True)
class Source:
    """A file, some row groups of a Parquet file, or all the files of tweets."""

    path: Path
    name: str  # for messages
    columns: list[str]  # those of the source, the target and any weight
    rows: int  # an estimate, except in Parquet
    layout: Layout | None = None
    row_groups: list[int] | None = None
    tweets: list[Path] | None = None


def bytes_held_whole(path: Path) -> int:
    """About what memory a graph file or a workbook takes, since they are not streamed."""
    ratio = _HELD_PER_WORKBOOK_BYTE if is_workbook(path) else _HELD_PER_BYTE.get(format_of(path))
    if ratio is None:
        return 0
    with suppress(zipfile.BadZipFile), zipfile.ZipFile(path) as archive:
        return int(ratio * sum(part.file_size for part in archive.infolist()))
    return int(ratio * unpacked_size(path, _COMPRESSION))


def plan_partitions(
    files: dict[Path, str], options: BuildOptions, retweets: bool, rows: int
) -> list[list[Source]]:
    """Groups of about so many rows. Every table's columns are checked before any is read."""
    sources = []
    if tweets := [path for path in files if format_of(path) in TWEETS]:
        if not retweets:
            raise InputError(
                f"{tweets[0]} is taken to hold tweets, which give retweets and not follows. "
                "Add --graph retweets to `build`, or give it to `run` as --retweets."
            )
        estimate = sum(unpacked_size(path, _COMPRESSION) for path in tweets) // _BYTES_PER_TWEET
        ends = ["author_id", "referenced_tweets.author_id"]
        sources.append(Source(tweets[0], files[tweets[0]], ends, estimate, tweets=tweets))
    for path, name in files.items():
        if format_of(path) not in TWEETS:
            with reading(name, options.encoding):
                sources += _sources(path, name, options, retweets, rows)
    return [[sources[n] for n in run] for run in _runs([each.rows for each in sources], rows)]


def _sources(
    path: Path, name: str, options: BuildOptions, retweets: bool, rows: int
) -> list[Source]:
    size = unpacked_size(path, _COMPRESSION)
    if not size:
        raise InputError(f"{name} is empty.")
    if format_of(path) in READERS:
        if options.source or options.target:
            raise InputError(f"{name} has no columns to choose with --source or --target.")
        return [Source(path, name, ["source", "target"], size // _BYTES_PER_EDGE[format_of(path)])]
    if not is_parquet(path):
        layout = edge_layout(path, options, counts_matter=retweets)
        columns = [(layout.header or numbered(layout.width))[at] for at in layout.columns]
        return [Source(path, name, columns, int(size / layout.line_bytes), layout)]
    file = open_parquet(path)
    names = file.schema_arrow.names
    columns = [names[at] for at in require_columns(name, names, options).positions]
    sizes = [file.metadata.row_group(n).num_rows for n in range(file.num_row_groups)]
    return [
        Source(path, name, columns, sum(sizes[n] for n in groups), None, groups)
        for groups in _runs(sizes, rows)
    ]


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
        for batch in _batches(source, options, counts):
            edges = _clean(batch, options.ids)
            counts["rows"] += len(batch.columns[0])
            counts["blank_rows"] += len(batch.columns[0]) - len(edges.sources)
            counts["other_lines"] += batch.other_lines
            if len(edges.sources):
                yield edges


def _batches(source: Source, options: BuildOptions, counts: Counter[str]) -> Iterator[Batch]:
    if source.layout:
        return text_batches(source.path, source.layout)
    if source.row_groups:
        return parquet_batches(source.path, source.name, source.row_groups, source.columns)
    if source.tweets:
        whole = read_retweets(source.tweets, options.encoding, counts)
    else:
        whole = READERS[format_of(source.path)](source.path, options.weight)
        counts["unlinked"] += whole.unlinked

    def part(rows: slice) -> Batch:
        columns = [pa.concat_arrays([column[rows]]) for column in whole.columns]
        return Batch(columns, lambda row: whole.locate(rows.start + row))

    return map(part, spans(len(whole.columns[0]), _BATCH_ROWS))


def _clean(batch: Batch, mode: str | None) -> Edges:
    columns = [as_ids(column, mode, batch.locate) for column in batch.columns[:2]]
    columns += batch.columns[2:]
    locate = batch.locate
    if columns[0].null_count or columns[1].null_count:
        whole = np.flatnonzero(pc.and_(columns[0].is_valid(), columns[1].is_valid()))
        columns = [column.take(whole) for column in columns]

        def locate(row: int) -> str:
            return batch.locate(int(whole[row]))

    weights = as_weights(columns[2], locate) if len(columns) > 2 else None
    return Edges(columns[0], columns[1], weights)


def save_in_memory(edges: Any, options: BuildOptions, path: Path) -> None:
    """Write a data frame or a SciPy matrix as Parquet, where any worker can read it."""
    if scipy.sparse.issparse(edges):
        columns = matrix_columns(edges)
        if unlinked := edges.shape[0] - len(np.union1d(*columns[:2])):
            log.info(f"{unlinked:,} rows of the matrix have no edge, and are no accounts.")
    else:
        chosen = require_columns("The data frame", [str(name) for name in edges], options)
        columns = [from_frame(edges.iloc[:, at]) for at in chosen.positions]
    pq.write_table(pa.table(columns, ["source", "target", "weight"][: len(columns)]), path)
