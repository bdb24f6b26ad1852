"""The seeds of a crawl, and the anchors that their table may name."""

from typing import NamedTuple

import pyarrow as pa

from graphkit.core.compute.progress import log
from graphkit.core.io.columns import plain_name
from graphkit.core.io.lists import read_id_list
from graphkit.core.io.named import read_table
from graphkit.core.io.options import TableSource
from graphkit.errors import InputError

_ANCHOR = "anchor"


class Seeds(NamedTuple):
    accounts: list[str]
    anchors: dict[str, list[str]]  # from the left, as they first appear


def read_seeds(source: TableSource) -> Seeds:
    table = read_id_list(source)
    accounts = table.ids("account").drop_null().cast(pa.string()).to_pylist()
    anchors: dict[str, list[str]] = {}
    if _ANCHOR in map(plain_name, table.header):
        column = table.spellings["account"]
        both = read_table(source, {_ANCHOR: ""}, None, lambda name: name == column)
        names, ids = both.labels(_ANCHOR), both.ids(column).cast(pa.string())
        for name, account in zip(names.to_pylist(), ids.to_pylist(), strict=True):
            if name and account:
                anchors.setdefault(name, []).append(account)
    if len(anchors) == 1:
        raise InputError(f"{table.name} names one anchor, and leaning needs two or more.")
    if anchors:
        poles = ", ".join(f"{name!r} ({len(own)})" for name, own in anchors.items())
        log.info(f"Anchors and their accounts, from the left: {poles}.")
    return Seeds(list(dict.fromkeys(accounts)), anchors)
