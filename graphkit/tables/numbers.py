"""From a column as it was saved to numbers, whatever its decimal mark."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from graphkit.arrays import Array
from graphkit.errors import InputError
from graphkit.tables.values import (
    Locate,
    as_text,
    decoded,
    holds,
    is_text,
    refuse_first,
    without_missing,
)

_HEAVIEST = 1e30  # so that sums stay within single precision
_NUMBER = r"^[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?$"


def as_numbers(column: pa.Array, what: str, locate: Locate, counts: bool = False) -> Array:
    """float64, with NaN for a blank. `counts` are whole, so a mark in one groups thousands."""
    saved = column = decoded(column)
    if is_text(column.type):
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
    thousands = matches(r"^-?[1-9]\d{0,2}\.\d{3}$")
    # No program writes 1.200 as a decimal beside 50 or 0,5; and a count has no decimals.
    padded = some(r"\.\d\d0$") and some(r"^\d+$") and every(r"^\d+$|^[1-9]\d{0,2}\.\d{3}$")
    if padded or (some(r"^-?\d+,\d\d?$") and not some(r"\..*,")) or (counts and every(r"\.000$")):
        problem = f"the {what} {{}} could have a decimal point or a thousands separator."
        refuse_first(thousands, text, locate, problem + " Save it without the separator.")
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
