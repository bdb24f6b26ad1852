"""From a column of dates and times, as it was saved, to moments in UTC."""

from contextlib import suppress

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from graphkit.arrays import Array
from graphkit.errors import InputError
from graphkit.tables.values import Locate, as_text, decoded, refuse_first, without_missing

_UTC = pa.timestamp("us", "UTC")
_FORMATS = (
    "ISO8601",
    "%a %b %d %H:%M:%S %z %Y",
    "%a, %d %b %Y %H:%M:%S %z",
    *(
        day + time
        for day in ("%Y-%m-%d", "%d %b %Y", "%d-%b-%Y", "%d %B %Y", "%b %d, %Y", "%B %d, %Y")
        for time in ("", " %H:%M:%S", " %H:%M", " %I:%M:%S %p", " %I:%M %p")
    ),
)
_YEAR_LAST = r"^(?P<first>\d\d?)[/.-](?P<second>\d\d?)[/.-](?P<year>\d{4}|\d\d)\b,?"
_EPOCHS = 1e8, 1e11, 1e14  # from 1973: seconds, and then milliseconds


def as_times(column: pa.Array, order: str | None, locate: Locate) -> Array:
    """datetime64 in microseconds, NaT where blank. A time without a zone is taken as UTC."""
    column = decoded(column)
    if pa.types.is_date(column.type):
        column = column.cast(pa.timestamp("us"))
    if not pa.types.is_timestamp(column.type):
        column = _parsed(without_missing(as_text(column, locate)), order, locate)
    return np.asarray(column.cast(_UTC, safe=False).to_numpy(zero_copy_only=False))


def _parsed(saved: pa.Array, order: str | None, locate: Locate) -> pa.Array:
    for kind in (_UTC, pa.timestamp("us")):
        with suppress(pa.ArrowInvalid):
            return saved.cast(kind)
    if pc.all(pc.match_substring_regex(saved, r"^\d{9,}(\.\d+)?$|^\d\.\d+e\+\d+$")).as_py():
        numbers = saved.cast(pa.float64())
        outside = pc.or_(pc.less(numbers, _EPOCHS[0]), pc.greater_equal(numbers, _EPOCHS[2]))
        refuse_first(outside, saved, locate, "{} is not seconds or milliseconds since 1970.")
        scale = pc.if_else(pc.less(numbers, _EPOCHS[1]), 1e6, 1e3)
        return pc.multiply(numbers, scale).cast(pa.int64(), safe=False).cast(_UTC)

    text = pc.replace_substring_regex(saved, r" ?(UTC|GMT)$", " +0000")
    text = pc.replace_substring_regex(text, r"^(\d{4})[/.](\d\d?)[/.](\d\d?)", r"\1-\2-\3")
    left = _year_first(text, order, locate).to_pandas().dropna()
    times = np.full(len(saved), "NaT", "datetime64[us]")
    for layout in _FORMATS:
        found = pd.to_datetime(left, format=layout, utc=True, errors="coerce").dropna()
        times[found.index] = found.dt.tz_localize(None).to_numpy("datetime64[us]")
        left = left.drop(found.index)
    unread = pc.and_(saved.is_valid(), pa.array(np.isnat(times)))
    refuse_first(unread, saved, locate, "{} is not a date. Write it like 2023-03-31T14:05:00Z.")
    return pa.array(times, from_pandas=True)


def _year_first(text: pa.Array, order: str | None, locate: Locate) -> pa.Array:
    parts = pc.extract_regex(text, _YEAR_LAST)
    if parts.null_count == len(parts):
        return text
    first, second = (pc.struct_field(parts, name).cast(pa.int8()) for name in ("first", "second"))
    day_first, month_first = (pc.max(each).as_py() > 12 for each in (first, second))
    if order is None and day_first == month_first:
        problem = "the day and month of {} could be swapped. Add --dates dmy or --dates mdy."
        refuse_first(pc.not_equal(first, second), text, locate, problem)
    swap = order == "dmy" if order else day_first
    text = pc.replace_substring_regex(text, r"^(\d\d?[/.-]\d\d?[/.-])(\d\d)\b", r"\120\2")
    return pc.replace_substring_regex(text, _YEAR_LAST, r"\3-\2-\1" if swap else r"\3-\1-\2")


def moment(text: str, option: str, end: bool = False) -> np.datetime64:
    """An option's value. As an `end`, it is the first moment after: a date includes its day."""
    try:
        time = pd.to_datetime(text, format="ISO8601", utc=True).tz_localize(None)
        if len(text) < len("20230331"):
            raise ValueError
    except ValueError:
        raise InputError(f"{option} must be like 2023-03-31 or 2023-03-31T14:05Z.") from None
    step = np.timedelta64(1, "D" if len(text) <= len("2023-03-31") else "us")
    return np.datetime64(time.to_datetime64() + step if end else time.to_datetime64(), "us")
