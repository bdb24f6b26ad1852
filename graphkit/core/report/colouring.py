"""What a map or a plot of scores is coloured by: a political score, or a user's column."""

from dataclasses import dataclass

import numpy as np

from graphkit.core.arrays import FEWEST_USERS, UNASSIGNED, Array
from graphkit.core.io.columns import listed
from graphkit.core.options import check_names
from graphkit.core.pipeline.chain import Chain
from graphkit.core.report.options import PlotOptions
from graphkit.core.results.account_tables import PROFILE, match_table
from graphkit.core.results.composition import Categories, read_trait, trait_columns
from graphkit.core.results.graph_view import GraphView
from graphkit.core.results.label_table import LabelTable
from graphkit.core.results.scores import Score, stage_of_score
from graphkit.core.store.crawled import PROFILE_COLUMNS, profiles_file
from graphkit.errors import InputError
from graphkit.spelling import mention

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


def chosen_colouring(
    chains: list[Chain], drawn: GraphView | LabelTable, options: PlotOptions
) -> Colouring | None:
    """Return what the options colour the `drawn` accounts by, if anything."""
    if options.accounts is None:
        if not options.colour:
            return None
        if stage_of_score(options.colour):
            return by_score(LabelTable(chains), options.colour, len(drawn))
        crawled = profiles_file(chains[0]["build"])
        if options.colour in PROFILE_COLUMNS and crawled.exists():
            options = options.updated({"accounts": crawled})
    return by_column(drawn, options)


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


def by_column(view: GraphView | LabelTable, options: PlotOptions) -> ByNumber | ByCategory:
    if options.accounts is None:
        raise InputError(
            f"To colour by {options.colour!r}, give the table with that column by "
            f"{mention('accounts')}."
        )
    known = match_table(view, options.table(options.accounts), PROFILE)
    columns = [known.table.require(options.colour)] if options.colour else trait_columns(known)
    if len(columns) != 1:
        raise InputError(
            f"Say which column to colour by, with {mention('colour')}. {known.table.name} has: "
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
