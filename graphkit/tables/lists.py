"""A list of accounts: one id a line, a table with a column of them, or a Python sequence."""

from dataclasses import replace
from os import PathLike
from pathlib import Path

import pandas as pd

from graphkit.options.reading import TableSource
from graphkit.tables.batches import text_batches
from graphkit.tables.layout import list_layout
from graphkit.tables.named import ACCOUNT, has_columns, joined, read_table
from graphkit.tables.sources import existing_file, is_parquet, reading
from graphkit.tables.table import Table

_HEADERS = {"account": f"{ACCOUNT['account']} seed seeds accounts ids users handles"}


def read_id_list(listed: TableSource) -> Table:
    source, encoding = listed.origin, listed.encoding
    if not isinstance(source, str | PathLike | pd.DataFrame):
        ids = [each if isinstance(each, float) or pd.isna(each) else str(each) for each in source]
        source = pd.DataFrame({"account": pd.Series(ids, dtype=object)})
    elif not isinstance(source, pd.DataFrame) and not is_parquet(
        path := existing_file(Path(source))
    ):
        with reading(path, encoding):
            if layout := list_layout(path, encoding, lambda cells: has_columns(cells, _HEADERS)):
                named = ["account"], {"account": "account"}
                return joined(
                    [
                        Table(str(path), {"account": each.columns[0]}, *named, each.locate)
                        for each in text_batches(path, layout)
                    ]
                )
    return read_table(replace(listed, origin=source), _HEADERS, None, lambda name: False)
