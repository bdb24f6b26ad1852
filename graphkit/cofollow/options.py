"""The options of `cofollow`."""

from dataclasses import dataclass
from typing import Any

from graphkit.core.io.options import OutputOptions
from graphkit.core.options import option, seed_option, table_option
from graphkit.core.results.options import NamingOptions


@dataclass(frozen=True)
class CofollowOptions(OutputOptions, NamingOptions):
    sample: int = option(
        2000, int, "most followers to sample for an account", least=50, most=20_000
    )
    min_friends: int = option(1, int, "fewest friends of a sampled user, beside the seeds", least=1)
    users: Any = table_option("sample only the users of this table")
    where: str | None = option(
        None, str, "and only its rows with this value, as in country=FR", metavar="COL=VALUE"
    )
    accounts: Any = table_option("handles to show for ids, and a column `group` to colour a map by")
    seed: int = seed_option()


@dataclass(frozen=True)
class SimilarOptions(CofollowOptions):
    min_followers: int | None = option(
        None,
        int,
        "fewest usable followers of a ranked account, and fewest followers of a named one "
        "(default: 100 to be ranked, and 1000 to be named)",
        least=2,
    )
