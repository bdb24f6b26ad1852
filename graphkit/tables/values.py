"""From a column as it was saved to exact ids and valid weights."""

from collections.abc import Callable

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from graphkit.arrays import Array
from graphkit.errors import InputError

Locate = Callable[[int], str]

LONGEST_ID = 1024  # bytes
_HEAVIEST = 1e30  # so that sums stay within single precision
_FLOAT_TEXT = r"^\d+([.,]\d+)?[eE]\+\d+$|^\d[.,]\d+[eE]\d\d$|^\d+\.0+$"
_NUMBER = r"^[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?$"


def _refuse_first(faulty: pa.Array, values: pa.Array, locate: Locate, problem: str) -> None:
    if (row := pc.index(faulty, True).as_py()) >= 0:
        raise InputError(f"{locate(row)}: {problem.format(repr(values[row].as_py())[:60])}")


def _is_text(kind: pa.DataType) -> bool:
    return kind in (
        pa.string(),
        pa.large_string(),
        pa.string_view(),
        pa.binary(),
        pa.large_binary(),
    )


def _decoded(column: pa.Array) -> pa.Array:
    return column.dictionary_decode() if pa.types.is_dictionary(column.type) else column


def as_ids(column: pa.Array, mode: str | None, locate: Locate) -> pa.Array:
    """uint64 where every id reads back as the same text, and else text. A blank is null."""
    column = _decoded(column)
    if pa.types.is_floating(column.type):
        column = pc.if_else(pc.is_nan(column), None, column)
        exact_below = 2.0 ** (np.finfo(column.type.to_pandas_dtype()).nmant + 1)
        inexact = pc.or_(
            pc.greater_equal(pc.abs(column), exact_below), pc.not_equal(column, pc.floor(column))
        )
        problem = "the id {} is a float, which has lost digits. Save ids as text or as integers."
        _refuse_first(inexact, column, locate, problem)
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
    _refuse_first(pc.greater(lengths, LONGEST_ID), text, locate, problem)
    if holds(text, b"\n\r"):
        problem = "the id {} holds a line break. Is a quote left open?"
        _refuse_first(pc.match_substring_regex(text, r"[\r\n]"), text, locate, problem)
    if mode != "exact" and holds(text, b".,+"):
        problem = (
            "the id {} was saved as a float, as spreadsheets do, which destroys long ids. "
            "Export the file again with ids as text; or add --ids exact if this really is an id."
        )
        _refuse_first(pc.match_substring_regex(text, _FLOAT_TEXT), text, locate, problem)
    return text


def holds(text: pa.Array, characters: bytes) -> bool:
    """A quick look at the raw bytes, which spares most columns a regular expression."""
    raw = bytes(text.buffers()[2] or b"")
    return any(character in raw for character in characters)


def as_handles(text: pa.Array) -> pa.Array:
    return pc.utf8_lower(pc.ascii_ltrim(text, "@"))


def as_weights(column: pa.Array, decimal_comma: bool, locate: Locate) -> Array:
    saved = column = _decoded(column)
    if _is_text(column.type):
        column = pc.utf8_trim_whitespace(column.cast(pa.string()))
        column = pc.if_else(pc.equal(column, ""), None, column)
        if decimal_comma:
            problem = "the weight {} could have a decimal comma or a thousands separator."
            unclear = pc.match_substring_regex(column, r"^[1-9]\d{0,2},\d{3}$")
            _refuse_first(unclear, saved, locate, problem + " Save it with a point, or without.")
            column = pc.replace_substring(column, ",", ".")
        malformed = pc.invert(pc.match_substring_regex(column, _NUMBER))
        _refuse_first(malformed, saved, locate, "the weight {} is not a number.")
    try:
        weights = column.cast(pa.float64(), safe=False)
    except pa.ArrowNotImplementedError:
        raise InputError(f"{locate(0)}: weights must be numbers, not {column.type}.") from None
    _refuse_first(pc.is_null(weights, nan_is_null=True), saved, locate, "the weight is missing.")
    _refuse_first(pc.less(weights, 0), saved, locate, "the weight {} is negative.")
    _refuse_first(pc.greater(weights, _HEAVIEST), saved, locate, "the weight {} is too large.")
    return np.asarray(weights)
