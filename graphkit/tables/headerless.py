"""Text with no known header: whether it has another, or else has edges in its first columns."""

import re
from itertools import combinations

from graphkit.errors import InputError
from graphkit.tables.batches import another_table
from graphkit.tables.columns import ROLES, WEIGHTS, listed, plain_name, role_of
from graphkit.tables.layout import HEADERS, SAMPLE_ROWS, Layout, are_numbers, counts_rows
from graphkit.tables.relations import kind_of

_MOST_UNNAMED = 2  # columns beside the first two
_OTHER_NAMES = {"id", "label", "name", "text", "date", *WEIGHTS} - {"n"}


def refuse_other_rows(table: str, layout: Layout) -> None:
    """Lists of accounts, and tables of nodes."""
    if layout.width < 2 and all(len(cells) < 2 for _, cells in layout.records):
        raise InputError(
            f"{table} has no rows with two columns, for a source and a target. If there is one "
            "such list for each account, join them, with that account in a column of its own. If "
            "another character separates the columns, give it as --separator."
        )
    shape = "".join("e" if are_numbers(row[1:2]) else "n" for row in layout.rows)
    fills_sample = (
        layout.width == 2 and "e" not in shape and len({*layout.values(1)}) >= SAMPLE_ROWS
    )
    names_nodes = re.fullmatch("nn+e+", shape) or (fills_sample and counts_rows(layout.records))
    if names_nodes and are_numbers(layout.values(0)):
        raise InputError(f"{table} has rows of nodes above its edges. Save the edges alone.")
    for line, cells in layout.records[1:]:
        if len({*cells[:2]}.intersection(HEADERS)) == 2:
            raise another_table(f"{table}, line {line}")


def begins_with_header(layout: Layout) -> bool:
    """Whether the first record has usual names, or words above a column of numbers."""
    first, below = layout.records[0].cells, layout.below(layout.records[0])
    if first[:3] == ["", "0", "1"]:  # by pandas, from a frame without column names
        return True
    later = {cell for row in below.rows for cell in row if cell}
    if {*first[:2]} <= later or any(are_numbers([cell]) for cell in first):
        return False
    words = [at for at, name in enumerate(below.names) if not are_numbers([name, "0"])]
    if any(are_numbers(below.values(at)) for at in words):
        return True
    names = [cell for cell in first if re.fullmatch(r"\D{2,}", cell) and not kind_of(cell)]
    usual = any(role_of(name) in ROLES or plain_name(name) in _OTHER_NAMES for name in names)
    return usual and not {*first} & later


def check_first_columns(table: str, layout: Layout, counts_matter: bool) -> None:
    """Without a header, the first two columns are taken only if nothing speaks against it."""
    if any(cell for row in layout.rows for cell in row[2:]):
        _check_third_columns(table, layout, counts_matter)
    (line, first), later = layout.records[0], {cell for row in layout.rows[1:] for cell in row[:2]}
    # pandas calls unnamed columns 0 and 1.
    by_pandas = first[:2] == ["0", "1"] and later and all(len(cell) > 3 for cell in later)
    if by_pandas or (not are_numbers([*first[:2], "0"]) and not later & set(first[:2])):
        raise InputError(
            f"{table}, line {line}: cannot tell whether {listed(first[:2])} are column names or "
            "accounts. If names, give them as --source and --target; if accounts, add --source 1 "
            "--target 2."
        )


def _check_third_columns(table: str, layout: Layout, counts_matter: bool) -> None:
    first, second, *others = (layout.values(at) for at in range(layout.width))
    rivals = [values for values in others if _could_be_ids(values, are_numbers(first))]
    is_word = not are_numbers(second) and not {*second} & {*first, *others[0]}
    repeats = len({*second}) < len({*others[0]}) or {*first} & {*others[0]}
    joins_ids = others[0] in rivals or (are_numbers(first) and are_numbers(others[0]))
    if second and (_are_kinds(second) or (is_word and repeats and joins_ids)):
        source, target = (3, 1) if re.fullmatch("(?i).*by|<[-=]+", second[0]) else (1, 3)
        raise InputError(
            f"{table} has a relation, such as {second[0]!r}, between its two ids. Add --source "
            f"{source} --target {target}."
        )
    unnamed = f"{table} has {layout.width} columns and no header, as {listed(layout.rows[0])}."
    if are_numbers(first):
        _, *pairs = combinations([first, second, *rivals], 2)
        closest = all(_likeness(first, second) > _likeness(*pair) for pair in pairs)
        indexed = len(first) > 3 and counts_rows(layout.records)
        sure = are_numbers(second) and closest and not indexed
    else:
        sure = not rivals and not are_numbers(second)
    if not sure or sum(map(bool, others)) > _MOST_UNNAMED:
        raise InputError(
            f"{unnamed} If each row is one edge, give --source, --target and any --weight or "
            "--where, by name or else by number. An adjacency list or matrix is not read."
        )
    has_signs = any(re.fullmatch(r"-\d+|(?i:false)", value) for value in others[0])
    if has_signs or (counts_matter and not all(map(_are_kinds, others))):
        true = "1" if are_numbers(others[0]) else "true"
        raise InputError(
            f"{unnamed} Say which is which by number, such as --source 1 --target 2, with --weight "
            f"3 if the third holds counts, or --where 3={true} if it says which rows are edges."
        )


def _are_kinds(values: list[str]) -> bool:
    return all(kind_of(value) or value == "{}" for value in values)


def _could_be_ids(values: list[str], numeric: bool) -> bool:
    """Among numeric ids, fractions and numbers below 100 are taken for weights."""
    if numeric:
        return all(map(str.isdecimal, values)) and any(len(value) > 2 for value in values)
    prose_or_dates = any(re.search(r"\s|\d[-/:]\d", value) for value in values)
    return not (prose_or_dates or are_numbers(values) or _are_kinds(values))


def _likeness(some: list[str], others: list[str]) -> tuple[float, int]:
    """An edge's two columns share accounts, or at least have ids of one length."""
    lengths = [max(map(len, each), default=0) for each in (some, others)]
    return len({*some} & {*others}) / len({*some, *others}), -abs(lengths[0] - lengths[1])
