"""A crawl's frontier and lists, in SQLite. A page and its cursor are saved in one transaction."""

import json
import sqlite3
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from graphkit.errors import InputError
from graphkit.store.records import fingerprint

FOLLOWERS, FOLLOWEES = 0, 1
_CACHE_KIB = 256_000
_SCHEMA = """
create table if not exists accounts (number integer primary key, id text not null unique);
create table if not exists links (
    account integer, side integer, other integer, primary key (account, side, other)
) without rowid;
create table if not exists visits (
    account integer primary key, status text, followers integer, followees integer,
    followers_capped integer, followees_capped integer
);
create table if not exists notes (name text primary key, value text);
"""
# An edge between two visited accounts is in a list of each, and belongs to the earlier.
_EDGES = """
select iif(l.side, own.id, other.id), iif(l.side, other.id, own.id)
from links l
cross join accounts own on own.number = l.account
cross join accounts other on other.number = l.other
where l.account > ? and l.account <= ? and not (
    l.other <= l.account - 1 + l.side
    and exists (
        select 1 from links where account = l.other and side = 1 - l.side and other = l.account
    )
)
"""
_LISTED = """
select 1 from accounts cross join links where id = ? and other = number and account = ? and side = ?
"""


class Position(NamedTuple):
    """Accounts are visited in the order in which they were found."""

    number: int = 1
    side: int = FOLLOWERS
    cursor: Any = None
    capped: Sequence[bool] = (False, False)


class Origin(NamedTuple):
    """What tells one source from another."""

    graph: str | None = None  # a study's fingerprint
    name: str | None = None  # of any other source, as module:object


class State:
    def __init__(self, path: Path, cap: int):
        self._db = sqlite3.connect(path)
        # An exclusive lock keeps out a second crawl, and lets the log work on a network disk.
        self._db.executescript(
            f"pragma busy_timeout = 0; pragma locking_mode = exclusive; pragma journal_mode = wal; "
            f"pragma synchronous = normal; pragma cache_size = -{_CACHE_KIB}; {_SCHEMA}"
        )
        if self.note("cap", cap) != cap:
            earlier = self.note("cap", cap)
            self.close()
            raise InputError(
                f"This crawl began with --cap {earlier}. Keep it, or use a new folder."
            )
        self.keep("cap", cap)

    def begin(self, seeds: Sequence[str], origin: Origin) -> None:
        """Other seeds would wait behind the whole frontier, and another source would mix graphs."""
        now = {"seeds": fingerprint(sorted(set(seeds))), "source": origin.graph}
        earlier = self.note("began", now)
        changes = [
            f"--{name} is not what this crawl began with"
            for name in now
            if now[name] != earlier[name]
        ]
        earlier_name = self.note("source name", None)  # which release 0.1 did not keep
        if earlier_name not in (None, origin.name):
            changes.insert(0, f"This crawl began with --source {earlier_name}")
        if changes and self._one("select 1 from links"):
            raise InputError(f"{changes[0]}. Keep to that, or use a new folder.")
        if changes:  # nothing was found, and what was gone before may be there now
            self._db.execute("delete from visits")
            self._db.execute("delete from accounts")
            self.keep("position", Position())
        self.add_accounts(seeds)
        self.keep("began", now)
        self.keep("source name", origin.name)

    def close(self) -> None:
        self._db.close()

    def _one(self, query: str, *values: Any) -> Any:
        row = self._db.execute(query, values).fetchone()
        return row and row[0]

    def note(self, name: str, otherwise: Any) -> Any:
        saved = self._one("select value from notes where name = ?", name)
        return otherwise if saved is None else json.loads(saved)

    def keep(self, name: str, value: Any) -> None:
        """It commits, together with all that was added since the last note."""
        self._db.execute("replace into notes values (?, ?)", (name, json.dumps(value)))
        self._db.commit()

    def discard_unsaved(self) -> None:
        self._db.rollback()

    def id_of(self, number: int) -> str | None:
        return self._one("select id from accounts where number = ?", number)

    def add_accounts(self, ids: Sequence[str]) -> None:
        self._db.executemany("insert or ignore into accounts (id) values (?)", zip(ids))

    def listed(self, number: int, side: int) -> int:
        return self._one("select count(*) from links where account = ? and side = ?", number, side)

    def add_links(self, at: Position, ids: Sequence[str], cap: int) -> bool:
        """Returns whether the cap kept any out."""
        room, start = cap - self.listed(at.number, at.side), 0
        while room and start < len(ids):  # an account that is listed twice takes no room
            some, start = ids[start : start + room], start + room
            self.add_accounts(some)
            room -= self._db.executemany(
                f"insert or ignore into links select {at.number}, {at.side}, number "
                "from accounts where id = ?",
                zip(some),
            ).rowcount
        return any(not self._one(_LISTED, each, at.number, at.side) for each in ids[start:])

    def add_visit(self, at: Position, status: str) -> int:
        """Returns the length of its lists."""
        counts = [self.listed(at.number, side) for side in (FOLLOWERS, FOLLOWEES)]
        row = at.number, status, *counts, *at.capped
        self._db.execute("insert into visits values (?, ?, ?, ?, ?, ?)", row)
        return sum(counts)

    def statuses(self) -> dict[str, int]:
        return dict(self._db.execute("select status, count(*) from visits group by status"))

    @property
    def found(self) -> int:
        return self._one("select max(number) from accounts") or 0

    def ends_of_runs(self, after: int, rows: int) -> list[int]:
        """Divides the later visits into runs that list about so many accounts each."""
        query = "select account, followers + followees from visits where account > ? order by 1"
        ends, listed = [], rows
        for account, count in self._db.execute(query, (after,)):
            if listed >= rows:
                ends.append(account)
                listed = 0
            ends[-1] = account
            listed += count
        return ends

    def edges(self, after: int, last: int) -> Iterator[tuple[str, str]]:
        return self._db.execute(_EDGES, (after, last))

    def visits(self) -> list[tuple[Any, ...]]:
        return self._db.execute(
            "select id, status, followers, followees, followers_capped, followees_capped "
            "from visits join accounts on number = account order by account"
        ).fetchall()
