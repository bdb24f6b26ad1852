"""From a column as it was saved to exact ids, flags and text."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from graphkit.errors import InputError

Locate = Callable[[int], str]

LONGEST_ID = 1024  # bytes
_FLOAT_TEXT = (
    r"^\d+([.,]\d+)?[eE]\+\d+$|^\d[.,]\d+[eE]\d\d$|^\d+\.0+$"
    r"|^[1-9]\d{0,2}([, \x{a0}\x{202f}]\d{3})+$"  # with its thousands set apart
)
_MISSING = ["NA", "N/A", "n/a", "#N/A", "<NA>", "NaN", "nan", "NaT", "NULL", "null", "None", "\\N"]
_TRUE = "true t yes y 1 1.0 x vrai oui wahr ja verdadero"
_FALSE = "false f no n 0 0.0 faux non falsch nein falso"


def refuse_first(faulty: pa.Array, values: pa.Array, locate: Locate, problem: str) -> None:
    if (row := pc.index(faulty, True).as_py()) >= 0:
        raise InputError(f"{locate(row)}: {problem.replace('{}', repr(values[row].as_py())[:60])}")


def is_text(kind: pa.DataType) -> bool:
    return kind in (
        pa.string(),
        pa.large_string(),
        pa.string_view(),
        pa.binary(),
        pa.large_binary(),
    )


def decoded(column: pa.Array) -> pa.Array:
    return column.dictionary_decode() if pa.types.is_dictionary(column.type) else column


def _trimmed(column: pa.Array, locate: Locate) -> pa.Array:
    try:
        return pc.utf8_trim_whitespace(column.cast(pa.large_string()))
    except (pa.ArrowNotImplementedError, pa.ArrowInvalid):
        raise InputError(f"From {locate(0)}: this column of {column.type} is not text.") from None


def as_ids(column: pa.Array, mode: str | None, locate: Locate) -> pa.Array:
    """uint64 where every id reads back as the same text, and else text. A blank is null."""
    column = decoded(column)
    if pa.types.is_floating(column.type):
        column = pc.if_else(pc.is_nan(column), None, column)
        exact_below = 2.0 ** (np.finfo(column.type.to_pandas_dtype()).nmant + 1)
        inexact = pc.or_(
            pc.greater_equal(pc.abs(column), exact_below), pc.not_equal(column, pc.floor(column))
        )
        problem = "the id {} is a float, which has lost digits. Save ids as text or as integers."
        refuse_first(inexact, column, locate, problem)
        column = column.cast(pa.int64(), safe=False)
    if pa.types.is_integer(column.type) and (pc.min(column).as_py() or 0) >= 0:
        return column.cast(pa.uint64())
    kind = column.type
    if not (
        is_text(kind) or pa.types.is_integer(kind) or pa.types.is_decimal(kind) or kind == pa.null()
    ):
        raise InputError(f"{locate(0)}: ids must be text or integers, not {kind}.")

    text = _trimmed(column, locate)
    if mode == "handles":
        text = as_handles(text)
    if mode != "exact" and holds(text, b"\\"):
        text = pc.if_else(pc.equal(text, "\\N"), "", text)  # how databases write a null
    lengths = pc.binary_length(text)
    if pc.min(lengths).as_py() == 0:
        text = pc.if_else(pc.equal(lengths, 0), None, text)
    padded = pc.and_(pc.starts_with(text, "0"), pc.greater(lengths, 1))
    if pc.all(pc.and_not(pc.ascii_is_decimal(text), padded), min_count=0).as_py():
        try:
            return text.cast(pa.uint64())
        except pa.ArrowInvalid:  # past 64 bits
            pass

    problem = f"the id {{}} is longer than {LONGEST_ID:,} bytes."
    refuse_first(pc.greater(lengths, LONGEST_ID), text, locate, problem)
    if holds(text, b"\n\r"):
        problem = "the id {} holds a line break. Is a quote left open?"
        refuse_first(pc.match_substring_regex(text, r"[\r\n]"), text, locate, problem)
    if mode != "exact" and holds(text, b".,+ \xa0\xaf"):  # the last two end no-break spaces
        problem = (
            "the id {} was saved as a float, as spreadsheets do, which destroys long ids. "
            "Export the file again with ids as text; or add --ids exact if this really is an id."
        )
        refuse_first(pc.match_substring_regex(text, _FLOAT_TEXT), text, locate, problem)
    return text


def holds(text: pa.Array, characters: bytes) -> bool:
    """A quick look at the raw bytes, which spares most columns a regular expression."""
    raw = bytes(text.buffers()[2] or b"")
    return any(character in raw for character in characters)


def as_handles(text: pa.Array) -> pa.Array:
    return pc.utf8_lower(pc.ascii_ltrim(text, "@"))


def from_frame(series: Any) -> pa.Array:
    try:
        return pa.chunked_array(pa.table({"": series})[0]).combine_chunks()
    except (pa.ArrowException, OverflowError) as error:
        raise InputError(
            f"The column {series.name!r} must hold only text or only numbers: {error}"
        ) from error


def as_text(column: pa.Array, locate: Locate) -> pa.Array:
    """Without the spaces around it. A blank is null."""
    column = decoded(column)
    if pa.types.is_floating(column.type):
        column = pc.if_else(pc.is_nan(column), None, column)
    text = _trimmed(column, locate)
    return pc.if_else(pc.equal(text, ""), None, text)


def without_missing(text: pa.Array) -> pa.Array:
    return pc.if_else(pc.is_in(text, pa.array(_MISSING, text.type)), None, text)


def as_flags(column: pa.Array, what: str, locate: Locate) -> pa.Array:
    saved = without_missing(as_text(column, locate))
    true, false = (
        pc.is_in(pc.utf8_lower(saved), pa.array(words.split(), saved.type))
        for words in (_TRUE, _FALSE)
    )
    neither = pc.and_not(saved.is_valid(), pc.or_(true, false))
    refuse_first(neither, saved, locate, f"the {what} {{}} is neither true nor false.")
    return pc.if_else(saved.is_valid(), true, None)
