import pytest

from graphkit.core.wording import column_cells


@pytest.mark.parametrize(
    ("name", "values", "cells"),
    [
        ("median", [0.62, 0.048], ["0.620", "0.048"]),
        ("median", [1200.0, 12.5, None], ["1,200", "12.5", "-"]),
        ("auc", [0.9994, 0.9996, -0.999987, 1.0], ["0.999", "0.9996", "-0.99999", "1.000"]),
        ("unassigned", [0.25], ["25.0%"]),
        ("unassigned", [3], ["3"]),
        ("count", [2**63 - 1], ["9,223,372,036,854,775,807"]),
    ],
)
def test_a_measure_keeps_its_decimals_and_a_count_is_whole(name, values, cells):
    assert column_cells([{name: value} for value in values], name) == cells
