"""Visiting accounts breadth first, and reading their lists a page at a time."""

import time
from collections import deque
from collections.abc import Generator
from functools import partial
from itertools import filterfalse
from typing import Any

from graphkit.arrays import Advance
from graphkit.compute.progress import log
from graphkit.errors import ResourceError
from graphkit.options.analyses import CrawlOptions
from graphkit.snowball.asking import Errand, Request
from graphkit.snowball.listing import FOLLOWEES, FOLLOWERS, REPOSTS, Failing, Listing, Lists
from graphkit.snowball.protocol import Gone, Private
from graphkit.snowball.state import CRAWLED, ListState, State

_MOST_IDLE_PAGES = 1000
_SECONDS_BETWEEN_COUNTS = 60


class _OptedOut(Exception):
    pass


def stop_unless_skipped(error: Failing, about: str, options: CrawlOptions) -> None:
    if not options.skip_failing:
        raise ResourceError(
            f"The source keeps failing on {about}: {error}. The same command resumes; "
            "--skip-failing goes on without such accounts."
        ) from error


class Visits:
    """Several may be under way, and yet the same accounts are crawled as one by one."""

    def __init__(self, state: State, source: Lists, options: CrawlOptions, advance: Advance):
        self._state, self._source, self._options, self._advance = state, source, options, advance
        self._number, self._begun = state.visited + 1, state.last_visited
        self._crawled, self._under_way = state.crawled, 0
        self._feeds = deque(state.without_reposts() if options.reposts else [])
        new = max(0, options.limit - self._crawled)
        self._to_do = len(self._feeds) + (2 * new if options.reposts else new)
        self._done, self._last_count = 0, time.monotonic()

    def next_errand(self) -> Errand | None:
        if self._feeds:
            return self._read_feed(self._feeds.popleft())
        while self._number <= self._begun and self._state.status(self._number):
            self._number += 1
        has_room = self._crawled + self._under_way < self._options.limit
        if not has_room and self._number > self._begun:
            return None
        if (account := self._state.account(self._number)) is None:
            return None
        self._number += 1
        self._under_way += 1
        return self._visit(self._number - 1, account)

    def _visit(self, number: int, account: str) -> Errand:
        status = yield from self._read_lists(number, account, FOLLOWERS, FOLLOWEES)
        self._state.add_visit(number, status)
        self._under_way -= 1
        if status in CRAWLED:
            self._crawled += 1
            self._show_progress()
            if self._options.reposts:
                self._feeds.append(number)

    def _read_feed(self, number: int) -> Errand:
        status = yield from self._read_lists(number, str(self._state.account(number)), REPOSTS)
        if status not in CRAWLED:
            unfinished = self._state.list_state(number, REPOSTS)
            unfinished.ended = True
            self._state.add_page(unfinished, [])
        self._show_progress()

    def _show_progress(self) -> None:
        self._done += 1
        self._advance(self._done / max(self._done, self._to_do))
        if time.monotonic() - self._last_count >= _SECONDS_BETWEEN_COUNTS:
            log.info(f"  {self._crawled:,} of at most {self._options.limit:,} accounts are crawled")
            self._last_count = time.monotonic()

    def _read_lists(self, number: int, account: str, *sides: int) -> Generator[Request, Any, str]:
        """Returns the status. What was listed before an account closed or failed is kept."""
        lists = [self._state.list_state(number, side) for side in sides]
        try:
            for each in lists:
                yield from self._read(each, account)
        except Private:
            return "private"
        except Gone:
            return "gone"
        except _OptedOut:
            self._state.forget_pages(number)
            return "opted out"
        except Failing as error:
            stop_unless_skipped(error, account, self._options)
            return "failed"
        return "capped" if any(each.capped for each in lists) else "crawled"

    def _read(self, at: ListState, account: str) -> Errand:
        seen = set(self._state.entries(at.account, at.side) if at.listed else ())
        cap, idle = self._options.cap, 0
        while not at.ended:
            page = yield Request(account, partial(self._source.page, at.side, account, at.cursor))
            fresh = list(filterfalse(seen.__contains__, dict.fromkeys(self._screened(page))))
            taken = fresh[: cap - at.listed]
            if page.profiles:
                profile_of = dict(zip(page.entries, page.profiles, strict=True))
                self._state.profiles.add(map(profile_of.__getitem__, taken), listed=True)
            at.listed, at.pages, at.cursor = at.listed + len(taken), at.pages + 1, page.cursor
            is_last = at.side == REPOSTS and at.pages >= self._options.feed_pages
            if page.cursor is None or at.listed >= cap or is_last:
                at.ended, at.capped = True, len(taken) < len(fresh) or page.cursor is not None
            else:
                seen.update(taken)
            self._state.add_page(at, taken)
            idle = 0 if taken else idle + 1
            if idle > _MOST_IDLE_PAGES:
                raise Failing("its pages bring nothing new and never end")

    def _screened(self, page: Listing) -> list[str]:
        """The entries, without those of accounts that opt out."""
        profiles = self._state.profiles
        if page.subject:
            if profiles.screen([page.subject]):
                raise _OptedOut
            profiles.add([page.subject])
        if not page.profiles:
            return page.entries
        barred = profiles.screen(page.profiles)
        pairs = zip(page.entries, page.profiles, strict=True)
        return [entry for entry, profile in pairs if profile.account not in barred]
