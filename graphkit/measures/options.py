"""The options of `report`."""

from dataclasses import dataclass
from typing import Any

from graphkit.core.io.options import OutputOptions
from graphkit.core.options import option, seed_option
from graphkit.core.results.options import LevelOptions, NamingOptions
from graphkit.errors import InputError


def _table(help: str) -> Any:
    return option(None, str, help, table=True, metavar="TABLE")


@dataclass(frozen=True)
class ReportOptions(OutputOptions, LevelOptions, NamingOptions):
    accounts: Any = _table("handles, bios and the column of --by, by account")
    by: str | None = option(
        None, str, "also measure the groups of this column of --accounts", metavar="COL"
    )
    names: Any = _table("your names for communities: the columns community, name and maybe level")
    seed: int = seed_option()

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.by is not None and self.accounts is None:
            raise InputError(f"To group by {self.by!r}, give the table that has it by --accounts.")
