"""From a column as it was saved to exact ids."""

import re
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from graphkit.errors import InputError
from graphkit.tables.values import (
    BLANK_SIGNS,
    Locate,
    all_digits,
    as_handles,
    decoded,
    holds,
    is_text,
    matches,
    refuse_first,
    spellings,
    trimmed,
)

LONGEST_ID = 1024  # bytes
SHEET_ERROR = "^#[¿¡]?[A-ZÀ-Ü\u0410-\u042f/0 ]+[?!]$|^Err:[0-9]{3}$|^#{4,}$"
# Blanks among numbers. Among text, each may be a handle.
_WORDS = "na NaN NaT null none nil undefined unknown missing (null) [deleted] [removed] - -- . ?"
BLANK_WORDS = list(dict.fromkeys(spellings(*_WORDS.split())))
WITHOUT_OPTION = "fixed"  # the mode of a command that has no --ids
_IF_REAL = " If such ids are real, add --ids exact."
_AS_TEXT = "Export the file again with ids as text."
_FORMATTED = r"^\d+\.0+$|^[1-9]\d{0,2}([,'\x{a0}\x{202f}]\d{3})+$"
_ROUNDED = r"^\d+([.,]\d+)?[eE]\+\d+$|^\d[.,]\d+[eE]\d\d$|^[1-9]\d{0,2}(\.\d{3}){4,}$"
_LISTED = (
    r"""^[\[{]([^\]}]*|.*[,'"].*)[\]}]$|^\((\d*|.*,.*)\)$"""
    r"|^(?i:c|list|set|character|integer|numeric|\w*array)[(\[].*[)\]]$"
    r"|^x?\d+([;|, ]+x?\d+)+$|^@[\w.-]+([;|, ]+@[\w.-]+)+$|^[\w.:-]+(; ?[\w.:-]+)+$"
)
_LIST = (
    "{} is a list in a cell, and no id. A table with lists in its cells must be saved with one row "
    "for each item."
)
_FAULTS = {  # the pattern of an id, and what is wrong with it
    r"""^[\x{ff10}-\x{ff19}]+$|^'\d+$|^="\d+"$""": "the id {} is typed in full-width digits, or "
    f"with a spreadsheet's mark for text. Save it as plain digits.{_IF_REAL}",
    SHEET_ERROR: f"{{}} is a spreadsheet's error, which has replaced an id. {_AS_TEXT}",
    _FORMATTED: f"the id {{}} is a float, has thousands separators, or is a list. {_AS_TEXT}",
    _ROUNDED: "the id {} was saved as a float, as spreadsheets do, which destroys long ids. "
    f"{_AS_TEXT}{_IF_REAL}",
    _LISTED: _LIST,
}
_JOINS = ";|, "
_JOINED_HANDLES = re.compile(r"[\w.@:/#-]*+( ?[;|,] ?+[\w.@:/#-]*+)+")
_FIRST_ROUNDED = 10 ** np.arange(15, 20, dtype=np.uint64)  # a spreadsheet keeps 15 digits
_SAMPLED = 512  # ids of a batch, to tell whether they were rounded, or are lists


def as_ids(
    column: pa.Array, mode: str | None, locate: Locate, missing: Sequence[str] | None = None
) -> pa.Array:
    """uint64 where every id reads back as the same text, and else text. A blank is null."""
    column = _without_floats(decoded(column), locate)
    if not missing and (integers := _as_integers(column)) is not None:
        return integers
    text = _without_blanks(trimmed(column, locate), mode, missing or [])
    if mode != "exact":
        _refuse_faults(text, mode, locate)
    if mode == "handles":
        text = _blank(as_handles(text), [""])
    integers = _as_integers(text)
    return _checked_text(text, locate) if integers is None else integers


def _refuse_faults(text: pa.Array, mode: str | None, locate: Locate) -> None:
    some = text
    if not holds(text, b"[{(;|, \xef"):  # then no list is among them, and handles need no look
        odd = pc.or_(pc.less(text, "@"), pc.starts_with(text, "Err:"))
        some = text.filter(pc.and_not(odd, pc.ascii_is_decimal(text)))
    faulty = some.filter(matches(some, "|".join(_FAULTS))).to_pylist() if len(some) else []
    if first := next((each for each in faulty if each not in BLANK_WORDS), None):
        problem = next(_FAULTS[each] for each in _FAULTS if matches(first, each).as_py())
        refuse_first(pc.equal(text, first), text, locate, _for_mode(problem, mode))


def _for_mode(problem: str, mode: str | None) -> str:
    return problem.removesuffix(_IF_REAL) if mode == WITHOUT_OPTION else problem


def _without_floats(column: pa.Array, locate: Locate) -> pa.Array:
    kind = column.type
    if pa.types.is_floating(kind):
        column = pc.if_else(pc.is_nan(column), None, column)
        exact_below = 2.0 ** (np.finfo(kind.to_pandas_dtype()).nmant + 1)
        inexact = pc.or_(
            pc.greater_equal(pc.abs(column), exact_below), pc.not_equal(column, pc.floor(column))
        )
        problem = "the id {} is a float, which has lost digits. Save ids as text or as integers."
        refuse_first(inexact, column, locate, problem)
        return column.cast(pa.int64(), safe=False)
    if is_text(kind) or pa.types.is_integer(kind) or pa.types.is_decimal(kind) or kind == pa.null():
        return column
    if pa.types.is_nested(kind):
        refuse_first(column.is_valid(), column, locate, _LIST)
    raise InputError(f"{locate(0)}: ids must be text or integers, not {kind}.")


def _as_integers(column: pa.Array) -> pa.Array | None:
    """None unless each id is a whole number of 64 bits, without a sign or a leading 0."""
    if column.type in (pa.string(), pa.large_string()):
        if not all_digits(column) or _is_padded(column).true_count:
            return None
    elif column.type == pa.int64() and (pc.min(column).as_py() or 0) >= 0:
        return column.view(pa.uint64())  # a cast would copy it
    elif not pa.types.is_integer(column.type):
        return None
    with suppress(pa.ArrowInvalid):
        return column.cast(pa.uint64())
    return None


def _blank(text: pa.Array, words: Sequence[str]) -> pa.Array:
    found = pc.is_in(text, pa.array(words, text.type))
    return pc.if_else(found, None, text) if found.true_count else text


def _without_blanks(text: pa.Array, mode: str | None, missing: Sequence[str]) -> pa.Array:
    signs = BLANK_SIGNS if mode != "exact" and holds(text, b"\\/<#") else []
    if signs or missing or pc.min(pc.binary_length(text)).as_py() == 0:
        text = _blank(text, ["", *missing, *signs])
    for some in (text[:10], text):  # which fails fast
        rest = _blank(some, BLANK_WORDS)
        if mode == "exact" or count_numbers(rest) < len(rest) - rest.null_count:
            return text
    return rest


def count_numbers(ids: pa.Array) -> int:
    """Those that are whole numbers, with or without a sign."""
    if ids.type == pa.uint64():
        return len(ids) - ids.null_count
    digits = pc.ascii_ltrim(ids, "-") if holds(ids, b"-") else ids
    decimal = pc.ascii_is_decimal(digits)
    return int(decimal.true_count and pc.and_not(decimal, _is_padded(digits)).true_count)


def _is_padded(digits: pa.Array) -> pa.Array:
    return pc.and_(pc.starts_with(digits, "0"), pc.greater(pc.binary_length(digits), 1))


def _checked_text(text: pa.Array, locate: Locate) -> pa.Array:
    problem = f"the id {{}} is longer than {LONGEST_ID:,} bytes."
    refuse_first(pc.greater(pc.binary_length(text), LONGEST_ID), text, locate, problem)
    if holds(text, b"\n\r"):
        problem = "the id {} holds a line break. Is a quote left open?"
        refuse_first(matches(text, r"[\r\n]"), text, locate, problem)
    return text


def refuse_lists(ends: Sequence[pa.Array], locate: Locate, counts: Counter[str]) -> None:
    """Cells that join ids by a character which the other end's ids have not held so far."""
    texts = {end: ids for end, ids in enumerate(ends) if ids.type != pa.uint64()}
    held = [(end, mark) for end in texts for mark in _JOINS if holds(texts[end], mark.encode())]
    counts.update(f"{mark!r} in {end}" for end, mark in held)
    for end, mark in held:
        if counts[f"{mark!r} in {1 - end}"]:
            continue
        own, others = (ends[at].cast(pa.large_string()) for at in (end, 1 - end))
        cells = own.filter(pc.match_substring(own, mark)).unique()[:_SAMPLED].to_pylist()
        parts = pa.array([part.strip() for cell in cells for part in cell.split(mark)], own.type)
        ids = {*parts.filter(pc.is_in(parts, pa.concat_arrays([own, others]))).to_pylist()}
        enough = 1 if len(others.unique()) == len(others) else 2  # a list has its owner's only row
        for cell in cells:
            of_handles = not counts[f"' ' in {1 - end}"] and _JOINED_HANDLES.fullmatch(cell)
            if of_handles or sum(part.strip() in ids for part in cell.split(mark)) >= enough:
                refuse_first(pc.equal(own, cell), own, locate, _LIST)


def refuse_rounded(columns: Sequence[pa.Array], mode: str | None, locate: Locate) -> None:
    """If far more long ids have only zeros after the 15th digit than chance would give."""
    columns = [ids for ids in columns if ids.type == pa.uint64() and mode != "exact"]
    samples = [ids.drop_null().to_numpy()[:: len(ids) // _SAMPLED + 1] for ids in columns]
    some = np.concatenate([np.empty(0, np.uint64), *samples])
    some = np.unique(some[some >= _FIRST_ROUNDED[0]])
    units = 10 ** _FIRST_ROUNDED.searchsorted(some, "right").astype(np.uint64)
    zeroed, chances = some % units == 0, 1 / units
    if (zeroed.all() and chances.prod() < 2e-6) or zeroed.sum() >= 3 + 30 * chances.sum():
        problem = (
            "the id {} ends in zeros, as other long ones do: a spreadsheet has rounded them to 15 "
            f"digits. {_AS_TEXT}{_IF_REAL}"
        )
        for ids in columns:
            faulty = pc.is_in(ids, pa.array(some[zeroed]))
            refuse_first(faulty, ids, locate, _for_mode(problem, mode))
