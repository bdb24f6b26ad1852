"""What the explorer's file holds, and what it must not."""

import re

import numpy as np
import pandas as pd
import pytest
from matplotlib.colors import LinearSegmentedColormap, rgb_to_hsv

from graphkit.errors import InputError
from tests.explorer.pages import page_data, resolutions


def test_only_prominent_accounts_are_named(explorer, people):
    data, text = page_data(explorer), explorer.read_text("utf-8")
    least = int(re.search(r"[\d,]+", data["rule"])[0].replace(",", ""))
    prominent = people["fans"] >= least
    assert least == 1000 and prominent.any()
    assert set(data["named"]["id"]) == set(people["account"][prominent])
    hidden = {*people["account"][~prominent], *people["handle"][~prominent], "Pirates"}
    assert not hidden & set(re.findall(r"\w+", text))
    assert [column["name"] for column in data["columns"]] == ["fans", "party"]
    assert (np.diff(data["x"].astype(int)) >= 0).all()  # the order tells nothing more


def test_a_private_page_names_everyone_and_is_exact(finished):
    table = pd.DataFrame({"account": range(160), "side": ["a", "a", "b", "c"] * 40})
    data = page_data(finished.explore(accounts=table, name_all=True))
    everyone, (column,) = data["named"]["id"], data["columns"]
    assert len(everyone) == 160 and everyone != sorted(everyone, key=int)
    sides = table["side"][np.array(everyone, int)]
    assert [column["values"][code] for code in column["codes"]] == sides.tolist()
    summary = finished.communities(20, accounts=table)
    expected = summary[["side=a", "side=b", "side=c"]].mul(summary["with_side"], axis=0).round()
    (counts,) = resolutions(data)["community_20"]["compositions"]
    assert counts.reshape(len(summary), -1)[:, :3].tolist() == expected.to_numpy().tolist()


def test_a_sample_covers_every_community_and_tables_count_everyone(
    two_methods, tmp_path, monkeypatch
):
    monkeypatch.setattr("graphkit.explorer.sample.POINTS", 10)
    labels = two_methods.labels()
    shown = resolutions(page_data(two_methods.explore(tmp_path / "a.html", min_followers=10**6)))
    assert set(shown) == set(labels.filter(regex="^(level|community|leiden)_"))
    for key, each in shown.items():
        sizes = labels[key].value_counts().sort_index()
        assert len(each["labels"]) < len(labels) / 2 and set(each["labels"]) >= set(sizes.index)
        assert each["rows"]["accounts"] == sizes.tolist()


def test_withheld_accounts_are_those_of_the_summary_that_are_not_named(two_methods, explorer):
    data = page_data(explorer)
    summary = two_methods.communities(method="leiden", level=8, name_all=True)
    lists = summary["characteristic"].str.split(", ")
    expected = [len(set(each) - set(data["named"]["id"])) for each in lists]
    assert any(expected) and resolutions(data)["leiden_8"]["rows"]["withheld"] == expected


def test_second_opinions_are_compared_as_compare_and_a_crosstab_do(two_methods, explorer):
    data, labels = page_data(explorer), two_methods.labels()
    start = resolutions(data)[data["start"]]
    ours = two_methods.compare("leiden").set_index(["against", "level"])["ami"]
    assert start["comparisons"]["leiden_8"]["ami"] == round(ours["leiden_8", start["level"]], 4)
    for own, other in ((data["start"], "leiden_1"), ("leiden_1", data["start"])):
        found = resolutions(data)[own]["comparisons"][other]
        table = pd.crosstab(labels[own], labels[other])
        assert found["both"] == table.to_numpy().sum()
        assert found["shared"].tolist() == table.max(axis=1).tolist()
        assert found["counterparts"].tolist() == table.idxmax(axis=1).tolist()


def test_between_two_anchors_no_leaning_is_grey(finished):
    finished.leaning(anchors={"left": [0, 1], "right": [40, 41]})
    leaning = page_data(finished.explore())["leaning"]
    ramp = LinearSegmentedColormap.from_list("", leaning["colours"])(np.linspace(0, 1, 100))
    assert not leaning["circular"] and rgb_to_hsv(ramp[:, :3])[:, 1].min() > 0.4


def test_a_name_is_only_for_its_own_method(two_methods):
    names = pd.DataFrame({"method": "Leiden", "level": 1, "community": [2], "name": "x"})
    assert two_methods.communities(method="leiden", level=1, names=names)["name"][1] == "x"
    with pytest.raises(InputError, match=r"names no community .* of levels"):
        two_methods.communities(level=1, names=names)
    with pytest.raises(InputError, match="'louvain' is not one of"):
        two_methods.communities(names=names.assign(method="louvain"))
