"""A researcher's own names for communities, and what else is said wherever one is shown."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from graphkit.arrays import Array, Labels
from graphkit.compute.progress import log
from graphkit.errors import InputError
from graphkit.options.reading import TableSource
from graphkit.stages.table import is_label_column
from graphkit.tables.named import read_table
from graphkit.tables.table import Table, at_rows
from graphkit.views.labelling import Labelling, Level, listed

Names = dict[Level, pa.Array]  # at each named level, from community 1; null where there is none

_NAME = {"name": "communityname label title"}


@dataclass(frozen=True)
class Communities:
    """One level of a labelling. Arrays but `labels` have an entry for each community, from 1."""

    labelling: Labelling
    level: Level
    labels: Labels
    names: list[str | None]
    stability: Array | None
    weak: Array | None

    def __len__(self) -> int:
        return len(self.names)

    def is_weak(self, community: int) -> bool:
        return self.weak is not None and bool(self.weak[community - 1])

    def identified(self, numbers: Array, prefix: str = "") -> pd.DataFrame:
        """The first columns of a table about these communities. 0 stands for none."""
        places = np.asarray(numbers) - 1
        columns: dict[str, Any] = {
            prefix or "community": pd.Series(places + 1, dtype="Int32").where(places >= 0)
        }
        start = f"{prefix}_" if prefix else ""
        if any(self.names):
            columns[f"{start}name"] = at_rows(pa.array(self.names), places).to_pandas()
        if self.weak is not None:
            weak = pd.Series(np.append(self.weak, False)[places], dtype="boolean")
            columns[f"{start}weak"] = weak.where(places >= 0)
        return pd.DataFrame(columns)


def communities_at(labelling: Labelling, level: Level, names: Names) -> Communities:
    labels = labelling.labels(level)
    measures = labelling.measures(level, labels)
    own = names[level].to_pylist() if level in names else [None] * max(0, labels.max())
    weak = measures["weak"].astype(bool) if "weak" in measures else None
    return Communities(labelling, level, labels, own, measures.get("stability"), weak)


def with_names(table: pa.Table, labelling: Labelling, names: Names) -> pa.Table:
    """A table of accounts, with a column of names after each named level's labels."""
    for level, own in names.items():
        column = labelling.method.column(level)
        named = own.take(pc.subtract(table[column], 1))
        after = table.column_names.index(column) + 1
        table = table.add_column(after, labelling.method.column(level, "name"), named)
    return table


def read_names(source: TableSource, labelling: Labelling, shown: Sequence[Level]) -> Names:
    """The names at the levels that are `shown`. With one, the table need not say its level."""
    if source.origin is None:
        return {}
    keys = {"community": "cluster number", labelling.method.level: "size level resolution"}
    table = read_table(source, _NAME, keys, is_label_column)
    column, levels = _column_and_levels(table, labelling, shown)
    named, numbers = np.asarray(table.text("name").is_valid()), table.numbers(column)
    table.refuse(column, named & ~((numbers >= 1) & (numbers % 1 == 0)), "is not a community.")
    only_names = replace(table, columns={"name": table.columns["name"]})
    names = {}
    for level in shown:
        if (own := named & (levels == level)).any():
            count = max(0, labelling.labels(level).max())
            problem = f"does not exist: the resolution {level:.12g} has {count}."
            table.refuse(column, own & (numbers > count), problem)
            places = np.where(own, numbers - 1, -1).astype(int)
            rows = only_names.row_of_each(places, count, "community")
            names[level] = at_rows(table.text("name"), rows)
    if not names:
        raise InputError(f"{table.name} names no community at the resolution {listed([*shown])}.")
    if unused := np.sum(named & ~np.isin(levels, shown)):
        log.info(f"Names of {table.name} that are for other resolutions: {unused:,}.")
    return names


def _column_and_levels(
    table: Table, labelling: Labelling, shown: Sequence[Level]
) -> tuple[str, Array]:
    """The column of the communities' numbers, and each row's level."""
    method = labelling.method
    if "community" not in table:
        exported = [level for level in labelling.levels if method.column(level) in table]
        if len(exported) != 1:
            raise InputError(f"{table.name} needs a column named 'community', beside 'name'.")
        return method.column(exported[0]), np.full(len(table), exported[0])
    if method.level in table:
        levels = table.numbers(method.level)
        problem = f"is not one of the study's: {listed(labelling.levels)}."
        named = np.asarray(table.text("name").is_valid())
        table.refuse(method.level, named & ~np.isin(levels, labelling.levels), problem)
        return "community", levels
    if len(shown) > 1:
        raise InputError(
            f"Communities are numbered anew at each resolution, and {table.name} does not say "
            f"which it names. Give it a column {method.level!r}, or choose one {method.level} of "
            f"{listed([*shown])}."
        )
    return "community", np.full(len(table), shown[0])
