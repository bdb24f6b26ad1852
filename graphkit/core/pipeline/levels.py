"""The levels of a labelling: how a stage holds them, and how it takes more of them later."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, ClassVar, Self

from graphkit.options.base import Options, option, seed_option
from graphkit.store.records import Stage

if TYPE_CHECKING:
    from graphkit.stages.chain import Chain
    from graphkit.stages.job import Job
    from graphkit.stages.task import Task

Row = dict[str, Any]


@dataclass(frozen=True)
class Method:
    """How a stage holds a labelling: an int32 array `<prefix>_<level>` for each level."""

    name: str  # as --method takes it
    prefix: str
    rows: str  # the fact with a row for each level
    level: str  # the row's key for its level
    level_title: str  # on an axis
    measures: tuple[str, ...] = ()  # the further arrays of each level, such as "confidence"
    qualifier: str = ""  # begins their names, to tell them from another method's
    suggested: str = "suggested"  # the fact that lists the suggested levels, the best first
    coarsest_first: bool = False  # the order of the rows

    def column(self, level: float, measure: str | None = None) -> str:
        """The name of a level's labels, or of a measure that goes with them."""
        return f"{self.qualifier + measure if measure else self.prefix}_{level:.12g}"

    def arrays(self, level: float) -> list[str]:
        """The names of a level's labels, and then of its measures."""
        return [self.column(level, measure) for measure in (None, *self.measures)]


# The two labellings that `cluster` makes by default.
LEVELS = Method(
    "levels",
    prefix="level",
    rows="levels",
    level="level",
    level_title="level",
    measures=("confidence", "stability"),
    qualifier="level_",
    suggested="suggested_levels",
    coarsest_first=True,
)
HDBSCAN = Method(
    "hdbscan",
    prefix="community",
    rows="resolutions",
    level="size",
    level_title="minimum size",
    measures=("confidence", "stability"),
)


@dataclass(frozen=True)
class LevelledOptions(Options):
    LEVELS: ClassVar[str]  # the name of the option that lists them

    only: bool = option(False, bool, "drop the levels that were made before", unrecorded=True)
    seed: int = seed_option()
    default_levels: bool = option(False, bool, "whether the default ones are made", internal=True)

    def updated(self, given: Mapping[str, Any]) -> Self:
        """New levels join the earlier ones, unless they are to be the only ones."""
        earlier = type(self)() if given.get("only") else self
        levels = [*(getattr(earlier, self.LEVELS) or []), *given.get(self.LEVELS, [])]
        changes: dict[str, Any] = {**given, self.LEVELS: levels, "only": False}
        return replace(self, **changes, default_levels=earlier.default_levels or not levels)

    def levels(self, usual: list[Any]) -> list[Any]:
        """In ascending order, given the default ones."""
        chosen = getattr(self, self.LEVELS) or []
        return sorted({*chosen, *(usual if self.default_levels else [])})


def to_build_on(chain: "Chain", stage: str) -> Stage | None:
    """The stage's earlier result, if its options differ in nothing but the levels."""
    earlier, options = chain.recorded_options(stage), chain.options(stage)
    levels = {name: getattr(options, name) for name in (options.LEVELS, "default_levels")}
    return chain.current.get(stage) if replace(earlier, **levels) == options else None


def make_levels(
    job: "Job",
    method: Method,
    levels: list[Any],
    earlier: Stage | None,
    make: Callable[[list[Any]], list[Row]],
) -> list[Row]:
    """Each level's row. Those that `earlier` has are copied, and `make` writes the others."""
    known = {row[method.level]: row for row in earlier.record.facts[method.rows]} if earlier else {}
    if copied := [level for level in levels if level in known]:
        job.each(f"copying {method.name}", _copy, map(method.arrays, copied), earlier)
    if fresh := [level for level in levels if level not in known]:
        known |= {row[method.level]: row for row in make(fresh)}
    return [known[level] for level in levels]


def _copy(task: "Task", names: list[str], earlier: Stage) -> None:
    from graphkit.store.arrays import read_array, write_array

    for name in names:
        write_array(task.draft / name, read_array(earlier / name))


def nearest_in_number(rows: Sequence[Row], communities: int) -> Row | None:
    """The row of the level whose number of communities is nearest to this one, if any has some.

    Of two that are equally near, it is the finer.
    """
    filled = [row for row in rows if row["communities"]]
    return min(
        filled,
        key=lambda row: (abs(row["communities"] - communities), -row["communities"]),
        default=None,
    )


def of_highest_modularity(rows: list[Row], level: str) -> list[Any]:
    """The level to suggest, if any has communities."""
    filled = [row for row in rows if row["communities"]]
    return [max(filled, key=lambda row: row["modularity"])[level]] if filled else []
