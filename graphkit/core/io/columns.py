"""Finding a table's columns by the names or numbers that users give them."""

import re
from collections.abc import Iterable, Sequence

from graphkit.core.io.values import letters
from graphkit.errors import InputError

_MOST_LISTED = 12


def plain_name(name: str) -> str:
    """Simplify a column's name, so that `User ID`, `user_id_str` and `user` are all `user`."""
    return re.sub(r"(?<=..)id(str)?$|(?<=^id)str$", "", letters(name))


def position_of(choice: str, names: Sequence[str]) -> int | None:
    """Find a column by its name, by its name in another case, or by its number from 1."""
    if choice in names:
        return names.index(choice)
    wanted, *folded = (name.strip().lstrip("#% ").casefold() for name in (choice, *names))
    if wanted in folded:
        return folded.index(wanted)
    return int(choice) - 1 if choice.isdecimal() and 0 < int(choice) <= len(names) else None


def require_position(table: str, choice: str, names: Sequence[str]) -> int:
    if (position := position_of(choice, names)) is None:
        raise InputError(f"{table} has no column {choice!r}. It has: {listed(names)}.")
    return position


def refuse_twins(table: str, names: Sequence[str], positions: Iterable[int]) -> None:
    for at in positions:
        if list(names).count(names[at]) > 1:
            raise InputError(f"{table} has two columns named {names[at]!r}. Rename one.")


def listed(names: Sequence[str]) -> str:
    shown = ", ".join(repr(name[:40]) for name in names[:_MOST_LISTED])
    return f"{shown}, ..." if len(names) > _MOST_LISTED else shown
