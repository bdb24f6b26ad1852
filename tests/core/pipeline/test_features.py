"""What the features declare, against what the core does with it."""

import re
from pathlib import Path
from pkgutil import resolve_name

import numpy as np
import pandas as pd

import graphkit
from graphkit.core.pipeline.feature import Column
from graphkit.core.pipeline.registry import COLUMNS
from tests.support import planted

DECLARATIONS = sorted(Path(graphkit.__file__).parent.glob("*/feature.py"))


def test_every_declaration_is_listed_and_names_functions_that_exist():
    assert {path.parent.name for path in DECLARATIONS} == set(graphkit.FEATURES)
    names = [
        name for path in DECLARATIONS for name in re.findall(r'lazy\("(.+?)"', path.read_text())
    ]
    assert len(names) > 20 and all(callable(resolve_name(f"graphkit.{name}")) for name in names)


def test_a_declaration_alone_adds_a_column_to_the_exports(study, tmp_path, monkeypatch):
    def id_squared(view, name):
        return np.array([int(each) ** 2 for each in view.ids().to_pylist()])

    added = [
        Column("squared", "integer", "Its id squared.", read=id_squared),
        Column("later", "integer", "It needs vectors.", read=id_squared, stage="embed"),
    ]
    monkeypatch.setattr("graphkit.core.results.label_table.COLUMNS", [*COLUMNS, *added])
    study.build(pd.concat([planted(), pd.DataFrame({"source": [999], "target": [0]})]))
    study.prune()
    table = pd.read_csv(study.export(tmp_path / "all.csv", all=True)).set_index("account")
    assert table["squared"][12] == 144 and pd.isna(table["squared"][999])
    assert "later" not in table
