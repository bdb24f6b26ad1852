"""A list of accounts: one id a line, a table with a column of them, or a Python sequence."""

from dataclasses import replace
from os import PathLike

import pandas as pd

from graphkit.core.io.named import ACCOUNT, joined, table_batches
from graphkit.core.io.options import TableSource
from graphkit.core.io.table import Table

_HEADERS = {"account": f"{ACCOUNT['account']} seed seeds accounts ids users handles"}


def read_id_list(source: TableSource) -> Table:
    if not isinstance(listed := source.origin, str | PathLike | pd.DataFrame):
        ids = [each if isinstance(each, float) or pd.isna(each) else str(each) for each in listed]
        source = replace(source, origin=pd.DataFrame({"account": pd.Series(ids, dtype=object)}))
    return joined(list(table_batches(source, _HEADERS, None, lambda name: False, unnamed=True)))
