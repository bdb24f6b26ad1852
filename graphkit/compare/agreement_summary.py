"""The lines that `compare` prints about a table of labels."""

import pandas as pd

from graphkit.compare.against_labels import Agreement
from graphkit.core.report.labels import short
from graphkit.core.wording import table_lines

_COMMUNITIES, _LABELS = 40, 4


def agreement_lines(found: Agreement) -> list[str]:
    groups = list(found.communities.groupby("community", dropna=False))
    rows = [_row(cells) for _, cells in groups[:_COMMUNITIES]]
    level = f"{found.scores.columns[1]} {found.level:.12g}"
    lines = [
        *table_lines(found.scores.to_dict("records")),
        "",
        f"Communities at {level} against {short(found.against)}, by their labelled accounts:",
        *table_lines(rows),
    ]
    if len(groups) > len(rows):
        lines.append(f"And {len(groups) - len(rows):,} more.")
    return lines


def _row(cells: pd.DataFrame) -> dict[str, object]:
    first = cells.iloc[0]
    words = ["none" if pd.isna(first["community"]) else str(first["community"])]
    if pd.notna(first.get("name")):
        words.append(short(first["name"]))
    if pd.notna(first.get("weak")) and first["weak"]:
        words.append("(weak)")
    shares = [
        f"{short(each.label)} {_percent(each.share)}" for each in cells[:_LABELS].itertuples()
    ]
    if len(cells) > _LABELS:
        shares.append(f"others {_percent(cells['share'][_LABELS:].sum())}")
    return {
        "community": " ".join(words),
        "accounts": cells["accounts"].sum(),
        "labels": ", ".join(shares),
    }


def _percent(share: float) -> str:
    return "<1%" if share < 0.01 else f"{share:.0%}"
