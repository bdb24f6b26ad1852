"""What the second opinions that take more levels later have in common."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, ClassVar, Self

from graphkit.options.base import Options, option, seed_option
from graphkit.store.records import Stage

if TYPE_CHECKING:
    from graphkit.stages.chain import Chain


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


def of_highest_modularity(rows: list[dict[str, Any]], level: str) -> list[Any]:
    """The level to suggest, if any has communities."""
    filled = [row for row in rows if row["communities"]]
    return [max(filled, key=lambda row: row["modularity"])[level]] if filled else []
