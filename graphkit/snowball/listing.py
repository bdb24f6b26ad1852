"""A page of a list as the crawl takes it, whatever the source."""

from collections.abc import Sequence
from typing import NamedTuple, Protocol

FOLLOWERS, FOLLOWEES, REPOSTS = range(3)  # an account's lists, or sides
Cursor = str | int | None


class Profile(NamedTuple):
    account: str
    handle: str | None
    display_name: str | None
    bio: str | None
    followers_count: int | None
    followees_count: int | None
    posts_count: int | None
    opted_out: bool


class Listing(NamedTuple):
    """An entry is an account. That of a repost is the author, a space, and the repost's key."""

    entries: list[str]
    cursor: Cursor
    profiles: Sequence[Profile] = ()  # of each entry, if the source has profiles
    subject: Profile | None = None  # whose list it is


class Lists(Protocol):
    def page(self, side: int, account: str, cursor: Cursor) -> Listing: ...


class Failing(Exception):
    """Asking again would not help."""
