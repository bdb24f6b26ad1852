"""The options that say which accounts a page, a figure or a summary may name."""

from dataclasses import dataclass
from typing import Any

from graphkit.options.base import option
from graphkit.options.reading import AccountReadingOptions

PROMINENT_FOLLOWERS = 1000


@dataclass(frozen=True)
class NamingOptions(AccountReadingOptions):
    accounts: Any = option(
        None, str, "handles and followers_count, by account", table=True, metavar="TABLE"
    )
    name_all: bool = option(False, bool, "name ordinary accounts too; for private use only")
    min_followers: int | None = option(
        None,
        int,
        f"fewest followers of an account that is named (default: {PROMINENT_FOLLOWERS})",
        least=1,
    )
