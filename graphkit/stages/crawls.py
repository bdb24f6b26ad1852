"""The crawls that a graph's edges came from: taking over their profiles and private accounts."""

import shutil
from collections.abc import Iterable, Iterator
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from graphkit.errors import InputError
from graphkit.options.stages import GRAPHS
from graphkit.stages.chain import Chain
from graphkit.stages.inputs import EdgeFiles
from graphkit.store.crawled import (
    ACCOUNTS,
    MARK,
    PROFILE_COLUMNS,
    private_file,
    profiles_file,
    rows_where,
)
from graphkit.store.files import atomically
from graphkit.store.records import GraphStore
from graphkit.tables.sources import reading
from graphkit.tables.writing import write_parquet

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


def _crawl_folders(edge_folders: Iterable[Path]) -> list[Path]:
    """Those of the folders that are a crawl's `follows` or `retweets`."""
    named = sorted({folder for folder in edge_folders if folder.name in GRAPHS})
    return [each for each in named if _note(each.parent / ACCOUNTS, "graphkit") == MARK["graphkit"]]


def _account_tables(chain: Chain) -> list[Path]:
    if "build" not in chain.stored:
        return []
    if files := EdgeFiles.of_build(chain):
        folders = [path.parent for path in files.paths]
    else:  # the edges are gone, and the table may not be
        folders = list(map(Path, chain["build"].record.notes["patterns"]))
    return sorted({folder.parent / ACCOUNTS for folder in _crawl_folders(folders)})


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
    return pa.concat_arrays([_private_in(each, _account_tables(Chain(each))) for each in stores])


def keep_crawled_accounts(chain: Chain) -> None:
    """In the study, so that it has them wherever it goes."""
    if not (tables := _account_tables(chain)):
        return
    if len(private := _private_in(chain.store, tables)):
        with atomically(private_file(chain.store)) as draft:
            write_parquet([pa.table({"account": private})], draft, {})
    named = EdgeFiles([], [each for each in tables if "handle" in _schema(each).names])
    kept = profiles_file(chain["build"])
    if named.paths and _note(kept, "listing") != named.listing:
        with atomically(kept) as draft:
            write_parquet(_profiles(named.paths), draft, {"listing": named.listing})


def _profiles(tables: list[Path]) -> Iterator[pa.Table]:
    """The latest crawl's come first, and an account's first row is the one that is read."""
    yield _PROFILES.empty_table()
    for path in sorted(tables, key=lambda each: -each.stat().st_mtime_ns):
        with reading(path, "utf-8"):
            for batch in pq.ParquetFile(path).iter_batches(columns=_PROFILES.names):
                yield pa.table(batch).cast(_PROFILES)


def copy_crawled_accounts(chain: Chain, new: Path) -> None:
    """Into a fork."""
    store = GraphStore(new, chain.graph)
    copies = {private_file(chain.store): private_file(store)}
    copies[profiles_file(chain["build"])] = profiles_file(store.require("build"))
    for source, target in copies.items():
        if source.exists():
            with atomically(target) as draft:
                shutil.copyfile(source, draft)
