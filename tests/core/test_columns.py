"""The table of output columns, against the exports and the manual."""

import runpy
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from graphkit.core.pipeline.registry import COLUMNS
from graphkit.core.results.columns import find_column, may_leave_under_pseudonyms
from graphkit.core.results.label_table import kept_columns

TYPES = {
    "text": lambda kind: pa.types.is_string(kind) or pa.types.is_large_string(kind),
    "integer": pa.types.is_integer,
    "number": lambda kind: pa.types.is_floating(kind) or pa.types.is_integer(kind),
    "boolean": pa.types.is_boolean,
    "vector": pa.types.is_list,
}


def test_the_manual_lists_the_declared_columns():
    script = runpy.run_path(str(Path(__file__).parents[2] / "scripts/list_columns.py"))
    page = script["MANUAL"].read_text("utf-8")
    assert page == script["with_current_tables"](page), "Run scripts/list_columns.py."
    assert all(column.meaning in page for column in COLUMNS)


@pytest.mark.parametrize(
    ("of", "options"),
    [("account", {"all": True, "vectors": True}), ("community", {"summary": True})],
)
def test_every_exported_column_is_declared_with_its_type(finished, tmp_path, of, options):
    finished.leaning({"left": "0", "right": "40"})
    for field in pq.read_schema(finished.export(tmp_path / "a.parquet", **options)):
        column = find_column(field.name, of)
        assert column and TYPES[column.type](field.type), field
        assert field.metadata[b"description"].decode() == column.meaning


def test_a_pattern_fits_only_its_own_columns():
    assert may_leave_under_pseudonyms("retweets_leiden_0.5")
    for name in ("degree", "retweets_degree", "level_of_fame", "leaning_similarity_ann", "new"):
        assert not may_leave_under_pseudonyms(name)


def test_a_column_that_nobody_declared_stays_out_under_pseudonyms(finished, tmp_path, monkeypatch):
    def with_another(*arguments):
        columns = kept_columns(*arguments)
        return columns | {"fame": columns["degree"]}

    monkeypatch.setattr("graphkit.core.results.label_table.kept_columns", with_another)
    (key := tmp_path / "key").write_text("s" * 32)
    assert "fame" in pd.read_csv(finished.export(tmp_path / "a.csv"))
    hidden = pd.read_csv(finished.export(tmp_path / "a.csv", pseudonymise=key))
    assert "account" in hidden and not {"fame", "degree", "followers", "x"} & set(hidden)
