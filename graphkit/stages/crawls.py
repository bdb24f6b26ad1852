"""The crawls that a graph's edges came from: taking over their profiles and private accounts."""

import os
import shutil
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from graphkit.errors import InputError
from graphkit.options.stages import GRAPHS
from graphkit.stages.chain import Chain
from graphkit.stages.inputs import EdgeFiles
from graphkit.store.accounts import ids_of
from graphkit.store.crawled import (
    ACCOUNTS,
    MARK,
    PROFILE_COLUMNS,
    private_file,
    profiles_file,
    rows_where,
)
from graphkit.store.files import atomically
from graphkit.store.records import GraphStore, write_record
from graphkit.store.sorting import sorted_on_disk
from graphkit.tables.sources import reading
from graphkit.tables.writing import write_parquet

_PROFILES_AT_ONCE = 1 << 19
_TEXT = pa.large_string()
_PROFILES = pa.schema(
    zip(("account", *PROFILE_COLUMNS), (_TEXT, _TEXT, _TEXT, pa.int64()), strict=True)
)


def _schema(path: Path) -> pa.Schema:
    with reading(path, "utf-8"):
        return pq.read_schema(path)


def _note(path: Path, name: str) -> str | None:
    """From the metadata of a Parquet file, if that is there."""
    metadata = _schema(path).metadata if path.is_file() else None
    value = (metadata or {}).get(name.encode())
    return value.decode() if value else None


def _is_of_a_crawl(table: Path) -> bool:
    return _note(table, "graphkit") == MARK["graphkit"]


def _crawl_folders(edge_folders: Iterable[Path]) -> list[Path]:
    """Those of the folders that are a crawl's `follows` or `retweets`."""
    named = sorted({folder for folder in edge_folders if folder.name in GRAPHS})
    return [each for each in named if _is_of_a_crawl(each.parent / ACCOUNTS)]


def _tables_beside_edges(chain: Chain) -> list[Path]:
    """The crawls' tables of accounts. This lists every edge file."""
    if files := EdgeFiles.of_build(chain):
        folders = [path.parent for path in files.paths]
    else:  # the edges are gone, and the table may not be
        folders = list(map(Path, chain["build"].record.notes["patterns"]))
    return sorted({folder.parent / ACCOUNTS for folder in _crawl_folders(folders)})


def _note_tables(chain: Chain, tables: list[Path]) -> None:
    """In the build's record: where each is, and where it would be had it moved with the study."""
    built, root = chain["build"], chain.store.root.resolve()
    paths = {each for table in tables for each in (str(table), os.path.relpath(table, root))}
    noted = built.record.notes.get("crawls")
    if noted is None or not paths <= set(noted):  # a crawl that is out of reach may come back
        notes = built.record.notes | {"crawls": sorted(paths.union(noted or []))}
        write_record(built.path, replace(built.record, notes=notes))


def _noted_tables(chain: Chain) -> list[Path]:
    if "build" not in chain.stored:
        return []
    notes = chain["build"].record.notes
    if "crawls" not in notes:  # as 0.1 wrote it
        return _tables_beside_edges(chain)
    paths = {(chain.store.root / each).resolve() for each in notes["crawls"]}
    return sorted(filter(_is_of_a_crawl, paths))


def refuse_mixed_graphs(files: EdgeFiles) -> None:
    """As when a crawl's whole folder is named."""
    crawls = [folder.parent for folder in _crawl_folders(path.parent for path in files.paths)]
    for crawl in crawls:
        if crawls.count(crawl) > 1:
            raise InputError(
                f"{crawl} holds follows and reposts, which are two graphs. Name one of its "
                f"folders, or give --config {crawl / 'study.toml'}."
            )


def _private_in(store: GraphStore, tables: list[Path]) -> pa.Array:
    found = [rows_where(each, ["account"], pc.field("status") == "private") for each in tables]
    if private_file(store).exists():
        found.append(rows_where(private_file(store), ["account"], None))
    chunks = [chunk for each in found for chunk in each["account"].cast(_TEXT).chunks]
    return pa.chunked_array(chunks, _TEXT).unique().sort()


def recorded_as_private(root: Path) -> pa.Array:
    """By any crawl that either graph was ever built from. A crawl may have gone on since."""
    stores = [GraphStore(root, graph) for graph in GRAPHS]
    return pa.concat_arrays([_private_in(each, _noted_tables(Chain(each))) for each in stores])


def keep_crawled_accounts(chain: Chain) -> None:
    """In the study, so that it has them wherever it goes."""
    tables = _tables_beside_edges(chain)
    _note_tables(chain, tables)
    if tables and len(private := _private_in(chain.store, tables)):
        with atomically(private_file(chain.store)) as draft:
            write_parquet([pa.table({"account": private})], draft, {})
    named = EdgeFiles([], [each for each in tables if "handle" in _schema(each).names])
    kept = profiles_file(chain["build"])
    if named.paths and _note(kept, "listing") != named.listing:
        with atomically(kept) as draft:
            write_parquet(_sorted_profiles(named.paths, chain), draft, {"listing": named.listing})


def _sorted_profiles(tables: list[Path], chain: Chain) -> Iterator[pa.Table]:
    """By account, as text ids are numbered, so that a batch of accounts reads only its own part."""
    parts = -(-sum(pq.read_metadata(each).num_rows for each in tables) // _PROFILES_AT_ONCE)
    firsts = np.linspace(0, chain.facts("build")["nodes"], parts, endpoint=False).astype(int)
    bounds = sorted(ids_of(chain["build"], firsts).to_pylist())[1:]
    return sorted_on_disk(_profiles(tables), bounds, chain.store.work)


def _profiles(tables: list[Path]) -> Iterator[pa.Table]:
    """The latest crawl's come first, and an account's first row is the one that is read."""
    yield _PROFILES.empty_table()
    for path in sorted(tables, key=lambda each: -each.stat().st_mtime_ns):
        with reading(path, "utf-8"):
            for batch in pq.ParquetFile(path).iter_batches(columns=_PROFILES.names):
                yield pa.table(batch).cast(_PROFILES).sort_by("account")


def copy_crawled_accounts(chain: Chain, new: Path) -> None:
    """Into a fork."""
    store = GraphStore(new, chain.graph)
    _note_tables(Chain(store), _noted_tables(chain))
    copies = {private_file(chain.store): private_file(store)}
    copies[profiles_file(chain["build"])] = profiles_file(store.require("build"))
    for source, target in copies.items():
        if source.exists():
            with atomically(target) as draft:
                shutil.copyfile(source, draft)
