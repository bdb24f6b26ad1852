"""Every public function says what it returns, and the example in its docstring runs."""

import inspect
import shutil

import pandas as pd
import pytest

import graphkit
from graphkit import Study
from tests.support import QUICK, planted, run_example

OWN_USE = ("graph_for", "label_table")
METHODS = [
    method
    for name, method in inspect.getmembers(Study, inspect.isfunction)
    if name == "__init__" or not (name.startswith("_") or name in OWN_USE)
]
# The example of `demo` is slow, and makes the fixture `demo_study`.
FUNCTIONS = [
    getattr(graphkit, name) for name in graphkit.__all__ if name.islower() and name != "demo"
]


@pytest.fixture(scope="module")
def example_study(tmp_path_factory):
    """Four groups of 40 accounts, with enough followers each for co-following."""
    edges = planted(inside=0.8)
    study = Study(tmp_path_factory.mktemp("example"), threads=1)
    study.run(pd.concat([edges, edges.set_axis(["target", "source"], axis=1)]), **QUICK)
    return study


@pytest.mark.parametrize("function", METHODS + FUNCTIONS, ids=lambda function: function.__name__)
def test_the_example_in_a_docstring_runs(example_study, function, tmp_path, monkeypatch):
    if function is Study.to_graph_tool:
        pytest.importorskip("graph_tool")
    monkeypatch.chdir(tmp_path)
    assert "Returns:" in function.__doc__ or function is Study.__init__
    run_example(function, study=Study(shutil.copytree(example_study.path, "study"), threads=1))
