"""When each participant could have seen a post."""

from typing import NamedTuple

import numpy as np

from graphkit.arrays import Array
from graphkit.errors import InputError
from graphkit.options.analyses import AuditOptions
from graphkit.tables.named import Table, at_rows
from graphkit.tables.times import moment

EARLIEST, LATEST = np.datetime64("0001-01-01", "us"), np.datetime64("9999-01-01", "us")
_DAY, _INSTANT = np.timedelta64(1, "D"), np.timedelta64(1, "us")


class Windows(NamedTuple):
    starts: Array  # of each participant
    ends: Array  # the first moment after

    @property
    def limited(self) -> bool:
        return bool((self.starts > EARLIEST).any() or (self.ends < LATEST).any())

    def exclude(self, participants: Array, times: Array) -> Array:
        """False for a time that is not known."""
        return (times < self.starts[participants]) | (times >= self.ends[participants])


def observation_windows(
    table: Table | None, rows: Array, viewers: Array, seen_at: Array, options: AuditOptions
) -> Windows:
    """`rows` are the participants' rows of `table`; the next two describe the impressions."""
    start = moment(options.from_, "--from") if options.from_ else EARLIEST
    end = moment(options.to, "--to", end=True) if options.to else LATEST
    if start >= end:
        raise InputError("--from must come before --to.")
    starts, ends = np.full(len(rows), start), np.full(len(rows), end)

    if table and "observed_from" in table:
        starts = np.fmax(starts, at_rows(table.times("observed_from", options.dates), rows))
    if table and "observed_to" in table:
        last = table.times("observed_to", options.dates)
        whole_days = ((last == last.astype("datetime64[D]")) | np.isnat(last)).all()
        ends = np.fmin(ends, at_rows(last + (_DAY if whole_days else _INSTANT), rows))
    if table and "observed_from" in table and "observed_to" in table:
        backwards = np.flatnonzero(table.times("observed_from", options.dates) > last)
        if len(backwards):
            raise InputError(
                f"{table.locate(int(backwards[0]))}: the window ends before it starts."
            )

    if options.windows == "seen":
        known = (viewers >= 0) & ~np.isnat(seen_at)
        if not known.any():
            raise InputError("--windows seen needs the column seen_at in impressions.")
        first, last = np.full(len(rows), LATEST), np.full(len(rows), EARLIEST)
        np.minimum.at(first, viewers[known], seen_at[known])
        np.maximum.at(last, viewers[known], seen_at[known])
        starts, ends = np.maximum(starts, first), np.minimum(ends, last + _INSTANT)
    return Windows(starts, np.maximum(starts, ends))
