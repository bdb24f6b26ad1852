import csv
import json

import numpy as np
import pandas as pd
import pyarrow.parquet as pq
import pytest

from tests.support import QUICK, planted


@pytest.mark.parametrize("name", ["out.parquet", "out.csv", "out.tsv.gz"])
def test_an_export_reads_back_as_the_labels(finished, tmp_path, monkeypatch, name):
    expected = finished.labels(vectors=True)
    monkeypatch.setattr("graphkit.core.results.label_table._BATCH_ROWS", 33)
    path = finished.export(tmp_path / name, vectors=True)
    if name.endswith("parquet"):
        found = pd.read_parquet(path)
        assert (
            json.loads(pq.read_schema(path).metadata[b"graphkit"])["follows"]["embed"]["options"][
                "dim"
            ]
            == 16
        )
    else:
        separator = "\t" if "tsv" in name else ","
        found = pd.read_csv(
            path, sep=separator, dtype={"account": str}, converters={"vector": json.loads}
        )
    assert [name for name in found if not name.startswith("level_")] == [
        "account",
        "degree",
        "community",
        "confidence",
        "community_10",
        "community_20",
        "x",
        "y",
        "confidence_10",
        "confidence_20",
        "followers",
        "followees",
        "vector",
    ]
    assert list(found.account) == list(expected.account)
    np.testing.assert_allclose(
        found.iloc[:, 1:-1].astype(float), expected.iloc[:, 1:-1].astype(float), rtol=1e-6
    )
    np.testing.assert_allclose(np.stack(found.vector), np.stack(expected.vector), rtol=1e-6)


def test_an_account_left_without_edges_has_missing_values(study, tmp_path):
    loner = pd.DataFrame({"source": 999, "target": range(1000, 1005)})
    study.run(pd.concat([planted(), loner]), sizes=[10], **QUICK)
    row = pq.read_table(study.export(tmp_path / "out.parquet", vectors=True)).to_pylist()[-1]
    present = {name: value for name, value in row.items() if value is not None}
    assert present == {"account": "999", "degree": 5, "followers": 0, "followees": 5}
    assert {"community", "confidence", "level_1", "community_10", "x", "vector"} < set(row)
    gaps = "," * (len(row) - 5)
    assert study.export(tmp_path / "out.csv").read_text().endswith(f'"999",5,{gaps}0,5\n')


def test_two_graphs_join_on_the_text_of_ids(finished):
    retweets = planted(seed=5).astype(str).replace({"0": "000"}).assign(weight=2)
    finished.run(retweets=retweets, **QUICK)
    both = finished.labels(vectors=True).set_index("account")
    assert len(both) == 161
    assert both.degree.isna().loc[lambda missing: missing].index.tolist() == ["000"]
    assert both.retweets_degree.isna().loc[lambda missing: missing].index.tolist() == ["0"]
    alone = finished.labels("retweets", vectors=True).set_index("account")
    assert both.retweets_community_10[alone.index].equals(alone.community_10)
    assert (np.stack(both.retweets_vector[alone.index]) == np.stack(alone.vector)).all()


def test_ids_stay_text_in_a_spreadsheet(study, tmp_path):
    ids = ["=1+1", "+A1", "-2+3", "@SUM(A1)", "@ann", "-100", 'a,"b"']
    study.build(pd.DataFrame({"source": ids, "target": "hub"}))
    study.prune(min_degree=1)
    with study.export(tmp_path / "out.csv").open() as file:
        written = {row["account"] for row in csv.DictReader(file)}
    assert written == {"hub", *("'" + each for each in ids[:4]), *ids[4:]}
    assert set(pd.read_parquet(study.export(tmp_path / "out.parquet")).account) == {"hub", *ids}
