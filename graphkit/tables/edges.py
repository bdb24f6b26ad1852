"""Edge files as partitions, and each partition as clean edges."""

import zipfile
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from graphkit.arrays import Array
from graphkit.compute.machine import allotted_threads
from graphkit.compute.progress import log
from graphkit.compute.threads import in_threads, spans
from graphkit.errors import InputError
from graphkit.options.reading import TableSource
from graphkit.options.stages import BuildOptions
from graphkit.tables import blanks, graph_files, graphs, relations
from graphkit.tables.batches import Batch, read_batches
from graphkit.tables.columns import Columns, choose_columns
from graphkit.tables.files import TableFile
from graphkit.tables.ids import as_ids, refuse_lists, refuse_rounded
from graphkit.tables.layout import Layout
from graphkit.tables.numbers import Notation
from graphkit.tables.shapes import edge_columns, edge_table
from graphkit.tables.sources import JSON, PARQUET, WORKBOOKS
from graphkit.tables.tweets import read_retweets, tweet_fields
from graphkit.tables.values import from_frame

_BYTES_PER_TWEET = 1000  # for an estimate of rows
_BATCH_ROWS = 1 << 18
_SENT_RECORDS = 5  # of a layout, to the workers
_HELD_PER_WORKBOOK_BYTE = 2.5


class Edges(NamedTuple):
    sources: pa.Array
    targets: pa.Array
    weights: Array | None


@dataclass(frozen=True)
class Source:
    """A file, some row groups of a Parquet file, or all the files of tweets."""

    file: TableFile
    retweets: bool  # whether the graph is of them
    columns: list[str]  # those of the source, the target and any weight
    rows: int  # an estimate, except in Parquet
    table: tuple[Layout, Columns] | None = None
    row_groups: list[int] | None = None
    graph_format: str | None = None
    tweets: list[TableFile] | None = None


def bytes_held_whole(path: Path) -> int:
    """About what memory a graph file or a workbook takes, since they are not streamed."""

    def held(file: TableFile) -> float:
        size, form = file.size, graph_files.format_of_graph(file)
        if file.format in WORKBOOKS | {".npz"}:
            with suppress(zipfile.BadZipFile), zipfile.ZipFile(path) as archive:
                size = sum(part.file_size for part in archive.infolist())
        if form:
            return size * graph_files.FORMATS[form].held_per_byte
        if file.member and file.format in PARQUET:
            return size
        return size * _HELD_PER_WORKBOOK_BYTE if file.format in WORKBOOKS else 0

    # Latin-1 decodes any bytes, which is enough to tell a format.
    return int(max(map(held, TableFile.all_in(TableSource(path, "latin-1"), str(path)))))


def plan_partitions(
    files: dict[Path, str], options: BuildOptions, retweets: bool, rows: int
) -> list[list[Source]]:
    """Groups of about so many rows. Every table's columns are checked before any is read."""

    def plan(file: TableFile) -> list[Source]:
        with file.reading():
            return _sources(file, options, retweets, rows)

    every = [each for path in files for each in TableFile.all_in(options.table(path), files[path])]
    # Arrow lets other threads run while it reads. A workbook is held whole, so one at a time.
    threads = allotted_threads() if all(file.format in PARQUET for file in every) else 1
    planned = [source for some in in_threads(plan, every, threads) for source in some]
    sources = [source for source in planned if not source.tweets]
    if tweets := [source for source in planned if source.tweets]:
        estimate = sum(each.rows for each in tweets)
        sources.insert(0, replace(tweets[0], rows=estimate, tweets=[each.file for each in tweets]))
    return [[sources[n] for n in run] for run in _runs([each.rows for each in sources], rows)]


def _sources(file: TableFile, options: BuildOptions, retweets: bool, rows: int) -> list[Source]:
    if form := graph_files.format_of_graph(file):
        if (options.source, options.target) not in ((None, None), ("1", "2")):
            raise InputError(f"{file.name} has no columns to choose with --source or --target.")
        estimate = file.size // graph_files.FORMATS[form].bytes_per_edge
        return [Source(file, retweets, ["source", "target"], estimate, graph_format=form)]
    if file.format in JSON and (ends := tweet_fields(file)):
        if not retweets:
            raise InputError(
                f"{file.name} holds tweets, which give retweets and not follows. "
                "Add --graph retweets to `build`, or give it to `run` as --retweets."
            )
        return [Source(file, retweets, ends, file.size // _BYTES_PER_TWEET, tweets=[file])]
    layout, columns = edge_table(file, options, retweets)
    names = [layout.names[at] for at in columns[:3] if at is not None]
    table = replace(layout, records=layout.records[:_SENT_RECORDS]), columns
    source = Source(file, retweets, names, int(file.size / layout.line_bytes), table)
    if file.format not in PARQUET:
        return [source]
    metadata = file.open_parquet().metadata
    sizes = [metadata.row_group(n).num_rows for n in range(metadata.num_row_groups)]
    return [
        replace(source, rows=sum(sizes[n] for n in groups), row_groups=groups)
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
    """Adds to `counts` the `rows` read, those left out, and what `check_edges` looks at."""

    def only(batch: Batch, rows: pa.Array, *counted: str) -> Batch:
        counts.update(dict.fromkeys(counted, rows.false_count))
        return batch.take(np.flatnonzero(rows)) if rows.false_count else batch

    with source.file.reading():
        names, batches, notation = _open(source, options, counts)
        at = {role: position for position, role in enumerate(names)}
        kind, flag = names.get("kind"), names.get("flag")
        for batch in batches:
            counts["other_lines"] += batch.other_lines
            if options.where:
                wanted = relations.rows_where(batch.columns[-1], options.where, batch.locate)
                batch = only(batch, wanted, "other_posts", "not where")
            if kind:
                own = relations.may_be_own(batch.columns[at["kind"]], kind, source.retweets, counts)
                batch = only(batch, own, "other_posts")
            batch = _with_ids(batch, source, options, counts)
            is_whole = pc.and_(batch.columns[0].is_valid(), batch.columns[1].is_valid())
            batch = only(batch, is_whole, "rows", "blank_rows")
            if flag:
                relations.refuse_absent_edges(batch.columns[at["flag"]], flag, batch.locate)
            if kind:
                relations.note_kinds(batch.columns[at["kind"]], kind, counts)
            weights = notation.weights(batch.columns[2], batch.locate) if "weight" in at else None
            if source.retweets and weights is not None:  # a count of 0 is no retweet
                batch = only(batch, pa.array(weights > 0), "other_posts")
                weights = weights[weights > 0]
            counts["rows"] += len(batch)
            if len(batch):
                yield Edges(batch.columns[0], batch.columns[1], weights)


def _with_ids(batch: Batch, source: Source, options: BuildOptions, counts: Counter[str]) -> Batch:
    saved = batch.columns[:2]
    ids = [as_ids(column, options.ids, batch.locate, options.missing) for column in saved]
    refuse_rounded(ids, options.ids, batch.locate)
    if source.table and options.ids != "exact":
        refuse_lists(ids, batch.locate, counts)
    blanks.note_blanks(saved, ids, counts)
    return replace(batch, columns=[*ids, *batch.columns[2:]])


def check_edges(counts: Counter[str], options: BuildOptions) -> None:
    """What only all the edges together can show."""
    relations.refuse_mixed_kinds(counts)
    relations.refuse_if_none_is_left(counts)
    blanks.refuse_doubtful_blanks(counts, options.missing or [], options.ids == "exact")
    blanks.warn_if_ends_never_meet(counts)


def _open(
    source: Source, options: BuildOptions, counts: Counter[str]
) -> tuple[dict[str, str], Iterator[Batch], Notation]:
    """The names of the columns by their roles, their batches, and how weights are written."""
    file = source.file
    if source.table:
        layout, columns = source.table
        positions = list(columns.by_role.values())

        def weights() -> Iterator[pa.Array]:
            return (batch.columns[2] for batch in read_batches(file, layout, positions))

        batches = read_batches(file, layout, positions, source.row_groups)
        return _names(layout, columns), batches, Notation(weights, file.decimal, layout.separator)
    if source.tweets:
        if options.where or options.weight:
            raise InputError(f"{file.name} has no columns to choose with --where or --weight.")
        names, whole = {"source": "", "target": ""}, read_retweets(source.tweets, counts)
    else:
        graph = graph_files.read_graph(file, str(source.graph_format))
        counts["unlinked"] += graph.unlinked
        names, chosen = _graph_columns(file.name, graph.edges, options, source.retweets)
        whole = Batch(chosen, lambda row: f"{file.name}, edge {row + 1}")
    runs = spans(len(whole), _BATCH_ROWS)
    parts = (whole.take(np.arange(run.start, run.stop)) for run in runs)
    return names, parts, Notation(lambda: whole.columns[2:3], file.decimal)


def _names(layout: Layout, columns: Columns) -> dict[str, str]:
    """As options would give them."""
    names = layout.header or [str(at + 1) for at in range(layout.width)]
    return {role: names[at] for role, at in columns.by_role.items()}


def _graph_columns(
    name: str, edges: pa.Table, options: BuildOptions, retweets: bool
) -> tuple[dict[str, str], list[pa.Array]]:
    """An edge without a weight has the weight 1."""
    layout = Layout.of_table(edges)
    options = replace(options, source="source", target="target")
    columns = choose_columns(name, layout, options, retweets)
    chosen = [edges[at].combine_chunks() for at in columns.by_role.values()]
    if columns.weight is not None and chosen[2].null_count:
        chosen[2] = chosen[2].fill_null("1")
    return _names(layout, columns), chosen


def save_in_memory(edges: Any, options: BuildOptions, retweets: bool, path: Path) -> BuildOptions:
    """Write a data frame, a matrix or a graph as Parquet, and return the options that read it."""
    if hasattr(edges, "iloc"):
        layout = Layout.of_frame(edges)
        columns = edge_columns("The data frame", layout, options, retweets)
        names = _names(layout, columns)
        chosen = [from_frame(edges.iloc[:, at]) for at in columns.by_role.values()]
    else:
        graph = graphs.of_object(edges)
        if graph.unlinked:
            log.info(f"Vertices without an edge, which are no accounts: {graph.unlinked:,}.")
        names, chosen = _graph_columns("The graph", graph.edges, options, retweets)
    # The ends and the weight are found again by their roles, and the others by their names.
    saved = names | {role: role for role in Columns._fields[:3]}
    if options.where:
        saved["where"] = relations.parse_where(options.where)[0]
    pq.write_table(pa.table(dict(zip(map(saved.get, names), chosen, strict=True))), path)
    return replace(options, source=None, target=None, weight=None)
