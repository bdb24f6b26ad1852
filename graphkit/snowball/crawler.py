"""The crawl: breadth first from the seeds, a page at a time."""

import numbers
import sqlite3
import time
import traceback
from collections.abc import Callable, Iterable
from contextlib import closing
from dataclasses import dataclass
from http.client import HTTPException
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd
import pyarrow as pa

from graphkit.api import public
from graphkit.compute.progress import log, progress
from graphkit.errors import GraphkitError, InputError, ResourceError
from graphkit.options.analyses import CrawlOptions
from graphkit.snowball.parts import Parts
from graphkit.snowball.protocol import Gone, Page, Private, RateLimited, Source, TryAgain
from graphkit.snowball.sources import load_source
from graphkit.snowball.state import FOLLOWEES, FOLLOWERS, Position, State
from graphkit.store.files import atomically
from graphkit.tables.lists import read_id_list
from graphkit.tables.writing import write_parquet

if TYPE_CHECKING:
    from graphkit.study import Study

WAITS = (1, 2, 4, 8, 15, 30, 60, 120)  # seconds, before each new try after a passing error
PART_ROWS = 1_000_000
_MOST_IDLE_PAGES = 1000
_STATE = "crawl.sqlite"
_MARK = {"graphkit": "crawl"}


@dataclass(frozen=True)
class CrawlResult:
    follows: Path
    accounts: Path
    edges: int
    statuses: dict[str, int]
    frontier: int  # accounts found and not visited


class _Failing(Exception):
    pass


@public()
def crawl(
    out: str | Path,
    seeds: str | Path | Iterable[str | int] | pd.DataFrame,
    source: "str | Path | Study | Source | type[Source]",
    *,
    limit: int = CrawlOptions.limit,
    cap: int = CrawlOptions.cap,
    skip_failing: bool = CrawlOptions.skip_failing,
    encoding: str = CrawlOptions.encoding,
    separator: str | None = None,
    decimal: str | None = None,
    account_column: str | None = None,
) -> CrawlResult:
    """Take a snowball sample, breadth first from the seeds. The same call resumes it.

    Args:
        out: The folder for `follows/*.parquet`, `accounts.parquet` and the crawl's state.
        seeds: The first accounts: their ids, a file of one id a line, or a table of accounts.
        source: What lists an account's followers and followees: a study or its folder, a
            `graphkit.snowball.Source` or its class, or the name of one as `module:object`.
        limit: Stop when so many accounts are crawled. Private and gone ones do not count.
        cap: The most followers, and the most followees, to take of an account.
        skip_failing: Record an account that keeps failing as failed, and go on.
        encoding: The encoding of a text file of seeds.
        separator: What separates that file's columns, if it cannot be found.
        decimal: That file's decimal mark.
        account_column: The column that holds the seeds, if it cannot be found.

    Returns:
        Where the follows and the visits were written, and how many there are.
    """
    options, folder = CrawlOptions.among(locals()), Path(out).expanduser()
    starts = read_id_list(options.table(seeds)).ids("account").drop_null().cast(pa.string())
    lists, origin = load_source(source)
    for name in ("follows", "accounts.parquet"):
        if (folder / name).exists() and not (folder / _STATE).exists():
            raise InputError(f"{folder / name} is not of a crawl that can go on. Use a new folder.")
    folder.mkdir(parents=True, exist_ok=True)
    try:
        with closing(State(folder / _STATE, options.cap)) as state:
            state.begin(starts.to_pylist(), origin)
            return _Crawler(folder, state, lists, options).run()
    except sqlite3.Error as error:
        problem = "another crawl is running there" if "locked" in str(error) else error
        raise ResourceError(f"{folder / _STATE} cannot be used: {problem}.") from error


def _as_ids(accounts: Any) -> list[str]:
    if isinstance(accounts, str | bytes):
        raise InputError(f"A page's accounts are a list of ids, not {accounts[:40]!r}.")
    ids = list(accounts)
    for kind in set(map(type, ids)):
        if not issubclass(kind, str | numbers.Integral):
            raise InputError(f"An id must be text or an integer, and not {kind.__name__}.")
    texts = [str(each).strip() for each in ids]
    if not all(texts):
        raise InputError("An id may not be blank.")
    return texts


class _Crawler:
    def __init__(self, folder: Path, state: State, source: Source, options: CrawlOptions):
        self._folder, self._state, self._source, self._options = folder, state, source, options
        self._at = Position(*state.note("position", []))
        self._parts = Parts(folder / "follows", state)
        state.keep("position", self._at)

    def run(self) -> CrawlResult:
        state, limit = self._state, self._options.limit
        statuses, unwritten = state.statuses(), 0
        crawled = statuses.get("crawled", 0) + statuses.get("capped", 0)
        self._parts.restore()
        self._parts.extend(PART_ROWS)
        try:
            with progress("crawling") as advance:
                while crawled < limit and (account := state.id_of(self._at.number)) is not None:
                    status = self._visit(account)
                    unwritten += state.add_visit(self._at, status)
                    self._move(Position(self._at.number + 1))
                    crawled += status in ("crawled", "capped")
                    if unwritten >= PART_ROWS:
                        self._parts.extend(PART_ROWS)
                        unwritten = 0
                    advance(crawled / limit)
        finally:
            state.discard_unsaved()
            self._at = Position(*state.note("position", []))
            self._parts.extend(PART_ROWS)
            self._write_accounts()
        return CrawlResult(
            self._parts.folder,
            self._folder / "accounts.parquet",
            self._parts.edges,
            state.statuses(),
            state.found - self._at.number + 1,
        )

    def _move(self, to: Position) -> None:
        self._state.keep("position", to)
        self._at = to

    def _visit(self, account: str) -> str:
        """What was listed before an account closed or failed is kept."""
        try:
            while self._at.side in (FOLLOWERS, FOLLOWEES):
                self._read_list(account)
        except Private:
            return "private"
        except Gone:
            return "gone"
        except _Failing as error:
            if self._options.skip_failing:
                return "failed"
            raise ResourceError(
                f"The source keeps failing on {account}: {error}. The same command resumes; "
                "--skip-failing goes on without such accounts."
            ) from error
        return "capped" if any(self._at.capped) else "crawled"

    def _read_list(self, account: str) -> None:
        state, cap, side = self._state, self._options.cap, self._at.side
        fetch = self._source.followees if side == FOLLOWEES else self._source.followers
        listed = idle = 0
        while self._at.side == side:
            ids, cursor = _patiently(fetch, account, self._at.cursor)
            cut = state.add_links(self._at, ids, cap)
            before, listed = listed, state.listed(self._at.number, side)
            idle = idle + 1 if listed == before else 0
            if cursor is None or listed >= cap:
                capped = list(self._at.capped)
                capped[side] = cut or cursor is not None
                self._move(Position(self._at.number, side + 1, None, capped))
            else:
                self._move(self._at._replace(cursor=cursor))
            if idle > _MOST_IDLE_PAGES:
                raise _Failing("its pages bring nothing new and never end")

    def _write_accounts(self) -> None:
        schema = pa.schema(
            {
                "account": pa.string(),
                "status": pa.string(),
                "followers": pa.int64(),
                "followees": pa.int64(),
                "followers_capped": pa.bool_(),
                "followees_capped": pa.bool_(),
            }
        )
        rows = [
            (account, status, *(rest if status in ("crawled", "capped") else [None] * len(rest)))
            for account, status, *rest in self._state.visits()
        ]
        columns = {
            name: pa.array([row[at] for row in rows]) for at, name in enumerate(schema.names)
        }
        with atomically(self._folder / "accounts.parquet") as draft:
            write_parquet([pa.table(columns).cast(schema)], draft, _MARK)


def _patiently(
    fetch: Callable[[str, Any], Page], account: str, cursor: Any
) -> tuple[list[str], Any]:
    waits = iter(WAITS)
    while True:
        try:
            page = fetch(account, cursor)
            if not (isinstance(page, tuple) and len(page) == 2) or isinstance(page[0], int):
                raise InputError("A source must return Page(accounts, cursor).")
            if not isinstance(page[1], str | int | None):
                raise InputError("A page's cursor must be text, an integer or None.")
            return _as_ids(page[0]), None if page[1] == "" else page[1]
        except RateLimited as limit:
            wait, reason = max(limit.seconds, 0.05), "rate limited"
        except (TryAgain, OSError, HTTPException) as error:
            wait, reason = next(waits, -1), f"{type(error).__name__} {error}".strip()
            if wait < 0:
                raise _Failing(reason) from error
        except (Private, Gone, GraphkitError):
            raise
        except Exception as error:
            where = traceback.extract_tb(error.__traceback__)[-1]
            raise InputError(
                f"On {account}, the source raised {error!r} at {where.filename}, line "
                f"{where.lineno}. Once it is mended, the same command resumes."
            ) from error
        log.info(f"  {account}: {reason}; waiting {wait:g} s")
        time.sleep(wait)
