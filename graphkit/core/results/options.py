"""The options by which a command is told which communities to take."""

from dataclasses import dataclass
from typing import Any

from graphkit.errors import InputError
from graphkit.options.base import Options, communities_option, method_option, option
from graphkit.options.reading import TableSource


@dataclass(frozen=True)
class Choice:
    """What a command was told about communities. `GraphView.choose` says which that means."""

    method: str | None = None
    sizes: tuple[int, ...] = ()
    levels: tuple[float, ...] = ()
    communities: int | None = None  # how many are wanted
    names: TableSource | None = None  # a table of names may say whose communities it names

    def __post_init__(self) -> None:
        if sum(map(bool, (self.sizes, self.levels, self.communities))) > 1:
            raise InputError("Give only one of --communities, --level and --size.")

    @property
    def says_a_level(self) -> bool:
        return bool(self.sizes or self.levels or self.communities)


def level_option() -> Any:
    return option(None, float, "take level_N, or that level of --method (default: the suggested)")


def names_of(options: Any) -> TableSource | None:
    """The table of --names, if the command has that option and it was given."""
    given = getattr(options, "names", None)
    return None if given is None else options.table(given)


@dataclass(frozen=True)
class LevelOptions(Options):
    """For a command that takes one level."""

    method: str | None = method_option()
    communities: int | None = communities_option()
    level: float | None = level_option()
    size: int | None = option(None, int, "take HDBSCAN's communities of this minimum size", least=2)

    @property
    def choice(self) -> Choice:
        sizes = () if self.size is None else (self.size,)
        levels = () if self.level is None else (self.level,)
        return Choice(self.method, sizes, levels, self.communities, names_of(self))
