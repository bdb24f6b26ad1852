"""What a crawl asks of its source, and what the source may answer."""

import math
import time
from collections.abc import Iterable
from contextlib import suppress
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from typing import NamedTuple, Protocol

_USUAL_WAIT = 60
_EARLIEST_UNIX_TIME = 1e9  # 2001; as a wait, 31 years


class Page(NamedTuple):
    accounts: Iterable[str | int]
    cursor: str | int | None = None  # of the next page, or None after the last


class Source(Protocol):
    """`cursor` is None for the first page."""

    def followers(self, account: str, cursor: str | int | None) -> Page: ...

    def followees(self, account: str, cursor: str | int | None) -> Page: ...


class RateLimited(Exception):
    """The crawl waits and asks again: after so many seconds, or at a Unix, ISO or HTTP time."""

    def __init__(self, seconds: float | str | datetime | None = _USUAL_WAIT):
        super().__init__(seconds)
        self.seconds = seconds_until(seconds, time.time())


class TryAgain(Exception):
    """A passing error. So is any OSError, such as a timeout."""


class Private(Exception):
    """The account's lists are closed."""


class Gone(Exception):
    """The account is deleted, suspended or unknown."""


def seconds_until(when: float | str | datetime | None, now: float) -> float:
    """A wait from whatever a server's header may hold. One that cannot be read is a minute."""
    if when is None:
        return _USUAL_WAIT
    if isinstance(when, datetime):
        return when.replace(tzinfo=when.tzinfo or UTC).timestamp() - now
    try:
        number = float(when)
    except ValueError:
        return seconds_until(_as_date(str(when).strip()), now)
    if not math.isfinite(number):
        return _USUAL_WAIT
    if number >= 1000 * _EARLIEST_UNIX_TIME:  # in milliseconds
        return number / 1000 - now
    return number - now if number >= _EARLIEST_UNIX_TIME else number


def _as_date(text: str) -> datetime | None:
    for parse in (datetime.fromisoformat, parsedate_to_datetime):
        with suppress(ValueError):
            return parse(text)
    return None
