"""The map, with what it is coloured by."""

from dataclasses import dataclass

import numpy as np

from graphkit.arrays import UNASSIGNED, Array
from graphkit.communities.words import FEWEST_USERS
from graphkit.errors import InputError
from graphkit.options.analyses import PlotOptions
from graphkit.tables.columns import listed
from graphkit.views.accounts import PROFILE, match_table
from graphkit.views.communities import leaning_of
from graphkit.views.composition import Categories, read_trait, trait_columns
from graphkit.views.graph import GraphView
from graphkit.views.labels import LabelTable

_MOST_COLOURS = 20


@dataclass(frozen=True)
class ByLeaning:
    values: Array
    anchors: dict[str, float]
    circular: bool


@dataclass(frozen=True)
class ByNumber:
    column: str
    values: Array


@dataclass(frozen=True)
class ByCategory:
    column: str
    codes: Array  # UNASSIGNED without a value, and one past the last of `values` for any other
    values: list[str]


Colouring = ByLeaning | ByNumber | ByCategory


def by_leaning(labels: LabelTable) -> ByLeaning:
    source, values = labels.leaning, leaning_of(labels)
    if source is None or values is None:
        raise InputError("The study has no leaning to colour by. Run `graphkit leaning` first.")
    anchors = {each["name"]: each["position"] for each in source.facts("leaning")["anchors"]}
    return ByLeaning(values, anchors, source.leaning_is_circular)


def by_column(view: GraphView, options: PlotOptions) -> ByNumber | ByCategory:
    if options.accounts is None:
        raise InputError(
            f"To colour by {options.colour!r}, give the table with that column by --accounts."
        )
    known = match_table(view, options.table(options.accounts), PROFILE)
    columns = [known.table.require(options.colour)] if options.colour else trait_columns(known)
    if len(columns) != 1:
        raise InputError(
            f"Say which column to colour by, with --colour. {known.table.name} has: "
            f"{listed(known.table.header)}."
        )
    trait = read_trait(known, columns[0], len(view))
    categories, numbers = trait.categories, trait.numbers
    if categories is not None and not len(categories.values):
        raise InputError(f"No kept account has a value of {trait.name!r} in {known.table.name}.")
    if numbers is not None and (categories is None or len(categories.values) > _MOST_COLOURS):
        return ByNumber(trait.name, numbers)
    assert categories is not None
    return _commonest(trait.name, categories)


def _commonest(column: str, categories: Categories) -> ByCategory:
    """A rare value in the legend would point to its accounts."""
    counts = np.bincount(categories.codes[categories.codes != UNASSIGNED])
    shown = min(_MOST_COLOURS, int(np.sum(counts >= FEWEST_USERS)))
    codes = np.minimum(categories.codes, shown)
    return ByCategory(column, codes, categories.values[:shown].to_pylist())
