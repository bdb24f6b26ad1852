"""The row of figures that describes each level, and which level is the column `community`."""

from collections.abc import Sequence

from graphkit.communities.extension import Level
from graphkit.core.graph.agreement import is_weak
from graphkit.core.pipeline.levels import Row, nearest_in_number


def figures_of(level: Level) -> Row:
    """Return what the method says of a labelling, and the number and sizes of its communities."""
    return level.facts | level.tally.summary() | {"weak": int(is_weak(level.stability).sum())}


def level_rows(levels: Sequence[Level], best: int | None) -> list[Row]:
    """Number the levels from 1. A row's `best` says whether the method would suggest it."""
    return [
        {"level": number, **figures_of(level), "best": number - 1 == best}
        for number, level in enumerate(levels, 1)
    ]


def suggest_levels(rows: Sequence[Row], communities: int | None) -> list[int]:
    """Return the level nearest to so many communities, or else the best, if there is one."""
    best = next((row for row in rows if row["best"]), None)
    suggested = nearest_in_number(rows, communities) if communities else best
    return [suggested["level"]] if suggested else []
