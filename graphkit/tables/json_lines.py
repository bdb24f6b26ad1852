"""Files with one JSON object a line."""

import json
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.json

from graphkit.arrays import Array
from graphkit.errors import InputError
from graphkit.tables.files import LONGEST_ROW, TableFile

Object = dict[str, Any]


def _blocks(file: TableFile) -> Iterator[dict[int, str]]:
    """Lines by their numbers, about a mebibyte at a time."""
    block, size = {}, 0
    for number, line in enumerate(file.lines(), 1):
        block[number] = line
        size += len(line)
        if size > LONGEST_ROW:
            yield block
            block, size = {}, 0
    yield block


def _object(file: TableFile, number: int, line: str) -> Object:
    with suppress(ValueError, RecursionError):
        if isinstance(found := json.loads(line), dict):
            return found
    raise InputError(
        f"{file.name}, line {number} is not one whole JSON object. JSON is read only as JSON "
        "Lines, with one edge or one tweet a line."
    )


def first_objects(file: TableFile, count: int) -> tuple[list[Object], float]:
    """And the mean length of their lines."""
    filled = ((number, line) for number, line in enumerate(file.lines(), 1) if line.strip())
    lines = list(islice(filled, count))
    if not lines:
        raise InputError(f"{file.name} is empty.")
    objects = [_object(file, *each) for each in lines]
    return objects, sum(len(line) for _, line in lines) / len(lines)


def schema_of(objects: list[Object]) -> tuple[dict[str, list[Any]], list[pa.DataType | None]]:
    """Each key's values, and the type to read it as, which is None if they are mixed."""
    keys = dict.fromkeys(key for each in objects for key in each)
    columns = {key: [each.get(key) for each in objects] for key in keys}
    return columns, [_type_of(values) for values in columns.values()]


def _type_of(values: list[Any]) -> pa.DataType | None:
    for kind in (None, pa.uint64()):
        with suppress(pa.ArrowException, OverflowError):
            found = pa.array(values, kind).type
            return pa.string() if found == pa.null() else found
    return None


def json_tables(file: TableFile, schema: pa.Schema) -> Iterator[tuple[pa.Table, Array, int]]:
    """Tables, each with the line of every row, and the count of blank lines among them."""
    for block in _blocks(file):
        lines = {number: line for number, line in block.items() if line.strip()}
        try:
            table = _parse("".join(lines.values()), schema)
        except pa.ArrowInvalid:
            table = None
        if table is None or len(table) != len(lines):  # Arrow does not say which line
            table = pa.concat_tables(_parse_line(file, *each, schema) for each in lines.items())
        yield table, np.array(list(lines)), len(block) - len(lines)


def _parse(text: str, schema: pa.Schema) -> pa.Table:
    if not (encoded := text.encode()):
        return schema.empty_table()
    return pyarrow.json.read_json(
        pa.BufferReader(encoded),
        pyarrow.json.ReadOptions(use_threads=False, block_size=len(encoded) + 1),
        pyarrow.json.ParseOptions(explicit_schema=schema, unexpected_field_behavior="ignore"),
    )


def _parse_line(file: TableFile, number: int, line: str, schema: pa.Schema) -> pa.Table:
    _object(file, number, line)
    try:
        return _parse(line, schema)
    except pa.ArrowInvalid as error:
        raise InputError(f"{file.name}, line {number} is unlike the first lines: {error}") from None
