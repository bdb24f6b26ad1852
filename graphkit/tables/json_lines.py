"""Files with one JSON object a line."""

import json
from contextlib import suppress
from typing import Any

from graphkit.errors import InputError
from graphkit.tables.files import TableFile

Object = dict[str, Any]

_MOST_KEYS = 1000


def objects_in(file: TableFile, lines: dict[int, str]) -> list[Object]:
    with suppress(ValueError, RecursionError):
        found = json.loads(f"[{','.join(lines.values())}]")  # far faster than each line alone
        if len(found) == len(lines) and {*map(type, found)} <= {dict}:
            return list(found)
    if len(lines) > 1:
        return [objects_in(file, {number: line})[0] for number, line in lines.items()]
    raise InputError(
        f"{file.name}, line {min(lines)} is not one whole JSON object. JSON is read only as JSON "
        "Lines, with one edge or one tweet a line."
    )


def sample_objects(file: TableFile, count: int) -> tuple[list[Object], int]:
    """The first objects and each later one that has a new key; and the number of all."""
    sample: list[Object] = []
    keys, total = set[str](), 0
    for lines, _ in file.blocks():
        total += len(lines)
        for each in objects_in(file, lines):
            if len(sample) < count or not keys.issuperset(each):
                sample.append(each)
                keys.update(each)
        if len(keys) > _MOST_KEYS:
            raise InputError(
                f"{file.name} has over {_MOST_KEYS:,} different keys. If they are accounts, as in "
                "an adjacency list, save it with one line for each edge."
            )
    return sample, total


def column_of(objects: list[Object], key: str, decimal: str | None) -> list[str | None]:
    """As text, so that no line's types need be those of the first. Numbers get this mark."""
    values = [each.get(key) for each in objects]
    return [value if type(value) is str else _as_text(value, decimal or ".") for value in values]


def _as_text(value: Any, decimal: str) -> str | None:
    if isinstance(value, float) and value.is_integer() and abs(value) < 2**53:
        return str(int(value))  # as pandas writes whole numbers beside a blank
    if isinstance(value, list | dict):
        return json.dumps(value, ensure_ascii=False)
    is_blank = value is None or value != value  # the second is NaN
    return None if is_blank else str(value).replace(".", decimal)
