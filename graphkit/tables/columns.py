"""Which columns of a table hold an edge's source, target and weight."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from graphkit.errors import InputError
from graphkit.options.stages import BuildOptions

# Usual names, in order of precedence: "user" is the source beside "friend", but not "follower".
_ACCOUNT = "user account screenname username author"
_FOLLOWED = "followee followed following friend follows retweeted original originalauthor"
_PAIRS = [
    (first.split(), second.split())
    for first, second in (
        (
            "source src from fromnode sourcenode sourceuser fromuser",
            "target dst dest destination to tonode targetnode targetuser touser",
        ),
        ("follower retweeter", f"{_FOLLOWED} retweeteduser followeduser target leader {_ACCOUNT}"),
        (f"{_ACCOUNT} source", f"{_FOLLOWED} retweeteduser followeduser retweetedauthor target"),
        ("vertex1 node1 id1 user1 v1 u ego", "vertex2 node2 id2 user2 v2 v alter"),
    )
]
# Not "retweet_count": in Twitter's exports that is the post's total, not this pair's.
WEIGHTS = ("weight", "weights", "edgeweight", "count", "n", "nretweets", "numretweets")


class Columns(NamedTuple):
    """Positions, from 0."""

    source: int
    target: int
    weight: int | None

    @property
    def positions(self) -> list[int]:
        return [position for position in self if position is not None]


def numbered(width: int) -> list[str]:
    """Names for the columns of a table that has none."""
    return [f"column {number + 1}" for number in range(width)]


def plain_name(name: str) -> str:
    """`User ID`, `user_id_str` and `user` are all `user`."""
    bare = re.sub(r"[\W_]", "", name.lower())
    return re.sub(r"(?<=.)id(str)?$|(?<=^id)str$", "", bare)


def names_an_id(name: str) -> bool:
    return bool(re.search(r"id(_?str)?\W*$", name, re.IGNORECASE))


def find_columns(names: Sequence[str], options: BuildOptions) -> Columns | None:
    """None unless these names, taken as a header, settle both ends of an edge."""
    plain = [plain_name(name) for name in names]

    def first_of(usual: Sequence[str], taken: Sequence[int | None]) -> int | None:
        found = (plain.index(name) for name in usual if name in plain)
        return next((position for position in found if position not in taken), None)

    chosen = [position_of(name, names) for name in (options.source, options.target, options.weight)]
    for sources, targets in _PAIRS:
        source = chosen[0] if options.source else first_of(sources, chosen)
        target = chosen[1] if options.target else first_of(targets, [source, *chosen])
        if source is not None and target is not None:
            if (
                not options.source and not options.target
            ):  # ids outlast names, if both ends have them
                ids = [
                    [
                        at
                        for at in range(len(names))
                        if plain[at] == plain[end] and names_an_id(names[at])
                    ]
                    for end in (source, target)
                ]
                source, target = (ids[0][0], ids[1][0]) if all(ids) else (source, target)
            weight = chosen[2] if options.weight else first_of(WEIGHTS, [source, target])
            return None if options.weight and weight is None else Columns(source, target, weight)
    return None


def position_of(choice: str | None, names: Sequence[str]) -> int | None:
    """A column by its name, by its name in another case, or by its number from 1."""
    if choice is None:
        return None
    if choice in names:
        return names.index(choice)
    folded = [name.strip().casefold() for name in names]
    if choice.strip().casefold() in folded:
        return folded.index(choice.strip().casefold())
    return int(choice) - 1 if choice.isdecimal() and 0 < int(choice) <= len(names) else None


def require_columns(where: object, names: Sequence[str], options: BuildOptions) -> Columns:
    for choice in (options.source, options.target, options.weight):
        if choice is not None and position_of(choice, names) is None:
            raise InputError(f"{where} has no column {choice!r}. It has: {listed(names)}.")
    columns = find_columns(names, options)
    if columns is None:
        raise InputError(
            f"{where}: cannot tell who follows whom from the columns {listed(names)}. "
            "Name them with --source and --target."
        )
    if len(set(columns)) < 3:
        raise InputError(f"{where}: source, target and weight must be different columns.")
    for position in columns:
        if position is not None and list(names).count(names[position]) > 1:
            raise InputError(f"{where} has two columns named {names[position]!r}. Rename one.")
    return columns


def listed(names: Sequence[str]) -> str:
    return ", ".join(repr(name[:40]) for name in names[:12]) + (", ..." if len(names) > 12 else "")
