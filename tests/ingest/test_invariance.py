"""The order of rows, their division among files and an unrelated column change nothing."""

import csv
import io
import json

import pyarrow as pa
import pyarrow.parquet as pq
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from graphkit.errors import InputError

quick = settings(
    max_examples=80,
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=list(HealthCheck),
)
NUMBERS = ["1", "2", "3", "40", "500", str(2**60 + 1)]
HANDLES = ["ann", "bo", "cy", "sum", "total", "#tag", "name", "replit", "MT", "user1"]
ODD = ["", "NA", "null", "N/A", "-1", "007", "suspended", "Total", "Bo Kim", "bo;cy"]
UNRELATED = ["MT", "RE", "replit", "mention", "block", "false", "0", "", "Total", "# 1", "a,b;c"]
REFUSED = "refused"


def rows_of(ids, least=1):
    return st.lists(st.tuples(*[st.sampled_from(ids)] * 2), min_size=least, max_size=12)


ROWS = st.sampled_from([NUMBERS, HANDLES, NUMBERS * 4 + ODD, HANDLES * 3 + NUMBERS + ODD]).flatmap(
    rows_of
)
FORMATS = st.sampled_from(["csv", "tsv", "jsonl", "parquet"])


def saved(form, names, rows):
    if form == "jsonl":
        typed = [[int(c) if c in NUMBERS else c for c in row] for row in rows]
        return "".join(json.dumps(dict(zip(names, row, strict=True))) + "\n" for row in typed)
    if form == "parquet":
        pq.write_table(
            pa.table(list(map(list, zip(*rows, strict=True))), names), out := io.BytesIO()
        )
        return out.getvalue()
    writer = csv.writer(text := io.StringIO(), delimiter="," if form == "csv" else "\t")
    writer.writerows([names, *rows] if names else rows)
    return text.getvalue()


def outcome(edges_of, form, parts, names=("source", "target"), **options):
    files = {f"{n}.{form}": saved(form, list(names), rows) for n, rows in enumerate(parts) if rows}
    try:
        return sorted(edges_of(files, **options).split())
    except InputError:
        return REFUSED


def dealt(data, rows):
    """The rows in another order, in up to three files."""
    rows = data.draw(st.permutations(rows))
    first, second = sorted(data.draw(st.integers(0, len(rows))) for _ in range(2))
    return [rows[:first], rows[first:second], rows[second:]]


@quick
@given(ROWS, FORMATS, st.data())
def test_order_and_division_change_nothing(edges_of, rows, form, data):
    assert outcome(edges_of, form, dealt(data, rows)) == outcome(edges_of, form, [rows])


@quick
@given(rows_of(["follow", "Follows", "block", "", "friend"]), FORMATS, st.data())
def test_nor_do_they_where_a_column_names_kinds(edges_of, kinds, form, data):
    rows = [("1", str(n + 2), kind) for n, (kind, _) in enumerate(kinds)]
    names = ["source", "target", "type"]
    whole = outcome(edges_of, form, [rows], names)
    assert outcome(edges_of, form, dealt(data, rows), names) == whole
    assert whole in (REFUSED, sorted(f"{a}>{b}" for a, b, _ in rows))


@quick
@given(st.sampled_from([NUMBERS, HANDLES]).flatmap(rows_of), st.data())
def test_nor_do_they_without_a_header(edges_of, rows, data):
    rows = [(a, b) for a, b in rows if a != b]
    rows += [(b, a) for a, b in rows]  # a lone pair of words in the first row could be a header
    expected = sorted(f"{a}>{b}" for a, b in rows)
    assert outcome(edges_of, "csv", dealt(data, rows), names=()) == expected


@quick
@given(
    ROWS, FORMATS, st.sampled_from(["state", "seed", "lang", "text"]), st.integers(0, 2), st.data()
)
def test_an_unrelated_column_changes_nothing(edges_of, rows, form, name, at, data):
    cells = data.draw(st.lists(st.sampled_from(UNRELATED), min_size=len(rows), max_size=len(rows)))
    wider = [[*row[:at], cell, *row[at:]] for row, cell in zip(rows, cells, strict=True)]
    names = ["source", "target"]
    names.insert(at, name)
    assert outcome(edges_of, form, [wider], names) == outcome(edges_of, form, [rows])


@quick
@given(ROWS, FORMATS)
def test_exact_ids_keep_every_row_that_has_both_ends(edges_of, rows, form):
    expected = " ".join(f"{a}>{b}" for a, b in rows if a and b)
    assert outcome(edges_of, form, [rows], ids="exact") == sorted(expected.split())
