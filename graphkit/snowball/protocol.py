"""What a crawl asks of its source, and what the source may answer."""

import time
from collections.abc import Iterable
from email.utils import mktime_tz, parsedate_tz
from typing import NamedTuple, Protocol


class Page(NamedTuple):
    accounts: Iterable[str | int]
    cursor: str | int | None = None  # of the next page, or None after the last


class Source(Protocol):
    """`cursor` is None for the first page."""

    def followers(self, account: str, cursor: str | int | None) -> Page: ...

    def followees(self, account: str, cursor: str | int | None) -> Page: ...


class RateLimited(Exception):
    """The crawl waits so many seconds, or until an HTTP date, and asks again."""

    def __init__(self, seconds: float | str = 60):
        super().__init__(seconds)
        date = parsedate_tz(seconds) if isinstance(seconds, str) else None
        self.seconds = mktime_tz(date) - time.time() if date else float(seconds)


class TryAgain(Exception):
    """A passing error. So is any OSError, such as a timeout."""


class Private(Exception):
    """The account's lists are closed."""


class Gone(Exception):
    """The account is deleted, suspended or unknown."""
