"""Counts and tables as plain text."""

from collections.abc import Mapping, Sequence
from numbers import Integral, Real
from typing import Any

_SHARES = ("unassigned", "stable", "false_positive_rate", "feeds_with_an_adjusted_finding")


def counted(count: int, noun: str) -> str:
    return f"1 {noun}" if count == 1 else f"{count:,} {noun}s"


def _cell(name: str, value: Any) -> str:
    if value is None or str(value) in ("nan", "<NA>"):
        return "-"
    if isinstance(value, bool) or not isinstance(value, Real):
        return "".join(each if each.isprintable() else "?" for each in str(value))  # no escapes
    if name in _SHARES:
        return f"{value:.1%}"
    if isinstance(value, Integral) or name == "median":
        return f"{value:,.0f}"
    if name in ("p", "p_adjusted"):
        return f"{value:.2g}"
    return f"{value:,.1f}" if name.endswith("_pct") or abs(float(value)) >= 10 else f"{value:.3f}"


def table_lines(rows: Sequence[Mapping[str, Any]]) -> list[str]:
    """Text to the left, and numbers to the right."""
    columns = []
    for name in rows[0] if rows else ():
        kind = "_pct" if name.startswith("ci_") and "amplification_pct" in rows[0] else name
        cells = [name, *(_cell(kind, row[name]) for row in rows)]
        pad = str.ljust if any(isinstance(row[name], str) for row in rows) else str.rjust
        columns.append([pad(cell, max(map(len, cells))) for cell in cells])
    return ["  ".join(line).rstrip() for line in zip(*columns, strict=True)]
