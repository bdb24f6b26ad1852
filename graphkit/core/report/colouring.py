"""The map and the plot of two scores, with what they are coloured by."""

from dataclasses import dataclass

import numpy as np

from graphkit.arrays import UNASSIGNED, Array
from graphkit.communities.words import FEWEST_USERS
from graphkit.errors import InputError
from graphkit.options.analyses import PlotOptions
from graphkit.options.base import check_names
from graphkit.tables.columns import listed
from graphkit.views.accounts import PROFILE, match_table
from graphkit.views.composition import Categories, read_trait, trait_columns
from graphkit.views.graph import GraphView
from graphkit.views.labels import LabelTable
from graphkit.views.scores import Score

_MOST_COLOURS = 20


@dataclass(frozen=True)
class ByScore:
    column: str
    values: Array
    score: Score


@dataclass(frozen=True)
class ByNumber:
    column: str
    values: Array


@dataclass(frozen=True)
class ByCategory:
    column: str
    codes: Array  # UNASSIGNED without a value, and one past the last of `values` for any other
    values: list[str]


Colouring = ByScore | ByNumber | ByCategory


def score_named(labels: LabelTable, name: str) -> Score:
    if not labels.scores:
        raise InputError(
            "The study has no leaning, positions or axes. Run `graphkit leaning` or "
            "`graphkit axes` first."
        )
    check_names([name], labels.scores, "a score of this study")
    return labels.scores[name]


def by_score(labels: LabelTable, name: str, rows: int) -> ByScore:
    """Colour the first so many `rows` of the table by a leaning, a position or an axis."""
    score = score_named(labels, name)
    return ByScore(name, labels.values_of(score)[:rows], score)


def two_scores(labels: LabelTable, options: PlotOptions) -> dict[str, Array]:
    """Return the scores to plot across and up: those given, or else the study's first."""
    given = [name for name in (options.x, options.y) if name]
    others = (name for name in labels.scores if name not in given)
    names = [name or next(others, None) for name in (options.x, options.y)]
    if labels.scores and (None in names or names[0] == names[1]):
        raise InputError(f"This plot needs two scores. The study has: {listed([*labels.scores])}.")
    return {str(name): labels.values_of(score_named(labels, str(name))) for name in names}


def by_column(view: GraphView | LabelTable, options: PlotOptions) -> ByNumber | ByCategory:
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
