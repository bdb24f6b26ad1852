"""The mark that simulated files carry, so that no report passes them off as real."""

from collections.abc import Iterable
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

MARK = {"graphkit_simulated": "true"}


def write_marked(table: pa.Table, path: Path) -> None:
    pq.write_table(table.replace_schema_metadata(MARK), path)


def any_is_simulated(paths: Iterable[Path]) -> bool:
    return any(_is_marked(path) for path in paths if path.suffix == ".parquet")


def _is_marked(path: Path) -> bool:
    try:
        metadata = pq.read_metadata(path).metadata or {}
    except pa.ArrowInvalid:  # another format under that name
        return False
    return all(key.encode() in metadata for key in MARK)
