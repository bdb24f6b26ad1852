"""From a column as it was saved to exact ids, numbers, flags and text."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from graphkit.arrays import Array
from graphkit.errors import InputError

Locate = Callable[[int], str]

LONGEST_ID = 1024  # bytes
_HEAVIEST = 1e30  # so that sums stay within single precision
_FLOAT_TEXT = r"^\d+([.,]\d+)?[eE]\+\d+$|^\d[.,]\d+[eE]\d\d$|^\d+\.0+$"
_MISSING = ["NA", "N/A", "n/a", "#N/A", "<NA>", "NaN", "nan", "NaT", "NULL", "null", "None", "\\N"]
_TRUE = "true t yes y 1 1.0 x vrai oui wahr ja verdadero"
_FALSE = "false f no n 0 0.0 faux non falsch nein falso"
_NUMBER = r"^[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?$"


def refuse_first(faulty: pa.Array, values: pa.Array, locate: Locate, problem: str) -> None:
    if (row := pc.index(faulty, True).as_py()) >= 0:
        raise InputError(f"{locate(row)}: {problem.replace('{}', repr(values[row].as_py())[:60])}")


def _is_text(kind: pa.DataType) -> bool:
    return kind in (
        pa.string(),
        pa.large_string(),
        pa.string_view(),
        pa.binary(),
        pa.large_binary(),
    )


def decoded(column: pa.Array) -> pa.Array:
    return column.dictionary_decode() if pa.types.is_dictionary(column.type) else column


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
        _is_text(kind)
        or pa.types.is_integer(kind)
        or pa.types.is_decimal(kind)
        or kind == pa.null()
    ):
        raise InputError(f"{locate(0)}: ids must be text or integers, not {kind}.")

    text = pc.utf8_trim_whitespace(column.cast(pa.large_string()))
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
    if mode != "exact" and holds(text, b".,+"):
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
    try:
        text = pc.utf8_trim_whitespace(column.cast(pa.large_string()))
    except pa.ArrowNotImplementedError:
        raise InputError(f"{locate(0)}: {column.type} cannot be read as plain values.") from None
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


def as_numbers(column: pa.Array, what: str, locate: Locate, counts: bool = False) -> Array:
    """float64, with NaN for a blank. `counts` are whole, so a mark in one groups thousands."""
    saved = column = decoded(column)
    if _is_text(column.type):
        column = without_missing(as_text(column, locate))
        if pc.any(pc.invert(pc.ascii_is_decimal(column))).as_py():
            column = _with_points(column, what, locate, counts)
            malformed = pc.invert(pc.match_substring_regex(column, _NUMBER))
            refuse_first(malformed, saved, locate, f"the {what} {{}} is not a number.")
    try:
        numbers = column.cast(pa.float64(), safe=False)
    except pa.ArrowNotImplementedError:
        raise InputError(f"{locate(0)}: the {what} must be a number, not {column.type}.") from None
    refuse_first(pc.is_inf(numbers), saved, locate, f"the {what} {{}} is too large.")
    if counts:
        faulty = pc.or_(pc.less(numbers, 0), pc.greater(numbers, pc.floor(numbers)))
        refuse_first(faulty, saved, locate, f"the {what} {{}} is not a whole number from 0.")
    return np.asarray(numbers.to_numpy(zero_copy_only=False))


def _with_points(text: pa.Array, what: str, locate: Locate, counts: bool) -> pa.Array:
    """Whether a comma is a decimal mark is settled by the column as a whole, or not at all."""

    def matches(pattern: str) -> pa.Array:
        return pc.match_substring_regex(text, pattern)

    def some(pattern: str) -> bool:
        return bool(pc.any(matches(pattern)).as_py())

    def every(pattern: str) -> bool:
        return bool(pc.all(matches(pattern)).as_py())

    text = pc.replace_substring_regex(text, "^\u2212", "-")
    text = pc.replace_substring_regex(text, "(\\d)[ '\u2019\u00a0\u202f](\\d{3})", r"\1\2")
    grouped = r"^-?\d+(?:{1}\d+)?$|^-?[1-9]\d{{0,2}}(?:{0}\d{{3}})+(?:{1}\d+)?$"
    if counts and every(r"^\d+$|^[1-9]\d{0,2}([.,]\d{3})+$") and not every(r"^\d+\.000$"):
        return pc.replace_substring_regex(text, "[.,]", "")
    if not holds(text, b","):
        return text
    if some(r",.*[.,]") and every(grouped.format(",", r"\.")):
        return pc.replace_substring(text, ",", "")
    if some(r"\..*,") and every(grouped.format(r"\.", ",")):
        return pc.replace_substring(pc.replace_substring(text, ".", ""), ",", ".")
    unclear = matches(r"^-?[1-9]\d{0,2},\d{3}$")
    if not pc.any(pc.and_not(matches(","), unclear)).as_py():
        problem = f"the {what} {{}} could have a decimal comma or a thousands separator."
        refuse_first(unclear, text, locate, problem + " Save it with a point, or without.")
    return pc.replace_substring(text, ",", ".")


def as_weights(column: pa.Array, locate: Locate) -> Array:
    weights = as_numbers(column, "weight", locate)
    for faulty, problem in (
        (np.isnan(weights), "the weight is missing."),
        (weights < 0, "the weight {} is negative."),
        (weights > _HEAVIEST, "the weight {} is too large."),
    ):
        refuse_first(pa.array(faulty), column, locate, problem)
    return weights
