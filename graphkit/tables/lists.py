"""A list of accounts: one id a line, or a table with a column of them."""

from pathlib import Path
from typing import Any

import pyarrow as pa

from graphkit.errors import InputError
from graphkit.tables.batches import text_batches
from graphkit.tables.layout import list_layout
from graphkit.tables.named import ACCOUNT, has_columns, read_table
from graphkit.tables.sources import existing_file, is_parquet, reading
from graphkit.tables.values import as_ids

_HEADERS = {"account": f"{ACCOUNT['account']} seed seeds accounts ids users handles"}


def read_id_list(source: Any, encoding: str) -> list[str]:
    columns = None
    if not hasattr(source, "iloc") and not is_parquet(path := existing_file(Path(source))):
        with reading(path, encoding):
            if layout := list_layout(path, encoding, lambda cells: has_columns(cells, _HEADERS)):
                batches = text_batches(path, layout)
                columns = [as_ids(each.columns[0], None, each.locate) for each in batches]
    if columns is None:
        columns = [read_table(source, _HEADERS, None, encoding, lambda name: False).ids("account")]
    ids = [each for column in columns for each in column.drop_null().cast(pa.string()).to_pylist()]
    if not ids:
        raise InputError(f"{source} lists no account.")
    return ids
