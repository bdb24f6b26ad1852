"""Write the output columns into docs/reference/columns.md, where a test holds them to the code."""

import re
from pathlib import Path

from graphkit.core.pipeline.registry import COLUMNS

MANUAL = Path(__file__).parents[1] / "docs/reference/columns.md"


def table_of(rows: str) -> str:
    lines = [f"| Of each {rows} | Type | Meaning | Under pseudonyms |", "| --- " * 4 + "|"]
    for column in COLUMNS:
        if column.of == rows:
            names = ", ".join(f"`{name}`" for name in column.names.split(", "))
            fate = "kept" if column.under_pseudonyms else "left out"
            lines.append(f"| {names} | {column.type} | {column.meaning} | {fate} |")
    return "\n".join(lines) + "\n"


def with_current_tables(page: str) -> str:
    return re.sub(r"\| Of each (\w+) \|.*\n(?:\|.*\n)*", lambda old: table_of(old[1]), page)


if __name__ == "__main__":
    MANUAL.write_text(with_current_tables(MANUAL.read_text("utf-8")), "utf-8")
