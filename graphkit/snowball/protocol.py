"""What a crawl asks of its source, and what the source may answer."""

from collections.abc import Iterable
from typing import NamedTuple, Protocol


class Page(NamedTuple):
    accounts: Iterable[str | int]
    cursor: str | int | None = None  # of the next page, or None after the last


class Source(Protocol):
    """`cursor` is None for the first page."""

    def followers(self, account: str, cursor: str | int | None) -> Page: ...

    def followees(self, account: str, cursor: str | int | None) -> Page: ...


class RateLimited(Exception):
    """The crawl waits so long, and asks again."""

    def __init__(self, seconds: float = 60):
        super().__init__(seconds)
        self.seconds = float(seconds)


class TryAgain(Exception):
    """A passing error. So is any OSError, such as a timeout."""


class Private(Exception):
    """The account's lists are closed."""


class Gone(Exception):
    """The account is deleted, suspended or unknown."""
