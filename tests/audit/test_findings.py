import numpy as np
import pandas as pd

from graphkit.communities.figures import flow_diagram
from graphkit.core.results.labelling import Labelling
from tests.core.report.pages import assert_readable, browser_page

SIDES = {"left": ["0", "1", "2"], "right": ["40", "41", "42"]}


def test_reports_of_the_demo_say_that_it_is_simulated_and_are_readable(demo_study, tmp_path):
    a, b = demo_study.labels().nlargest(2, "followers")["account"]
    few = {"sample": 60, "min_friends": 5}
    reports = [
        demo_study.leaning(out=tmp_path / "leaning"),
        demo_study.cofollow_rivals(a, b, tmp_path / "rivals", **few),
        demo_study.cofollow_map([a, b], tmp_path / "map", **few),
        demo_study.compare(demo_study, out=tmp_path / "compared"),
    ]
    with browser_page() as page:
        for report in reports:
            assert_readable(page, report)
            byline = page.inner_text(".byline")
            assert f": {demo_study.path.name}." in byline
            assert byline.endswith("The data is simulated.")
    assert reports[0].tables["anchors"]["doubt"].isna().all()


def test_an_anchor_account_of_the_other_side_is_doubtful(finished):
    known = pd.DataFrame({"id": [*range(80), 5, 999], "party": [*"a" * 40, *"b" * 39, None, *"aa"]})
    anchors = SIDES | {"left": [*SIDES["left"], "43"]}
    report = finished.leaning(anchors, "follows", validate=known)
    doubts = report.tables["anchors"].set_index("account")["doubt"].dropna()
    assert doubts.to_dict() == {"43": "it is more like the anchor right"}
    assert f"Warning: 43, of the anchor left, is doubtful: {doubts['43']}." in report.lines()
    assert any(line.startswith("The validation uses 72 of the 82 rows") for line in report.lines())
    used, left_out = report.page.read_text().split("Rows used", 1)[1].split("Rows left out", 1)
    assert ">72<" in used and "of an anchor" in left_out and "not in the study" in left_out


def test_the_flow_hatches_weak_communities(finished, monkeypatch):
    def first_is_weak(labelling, level):
        return np.arange(labelling.labels(level).max()) == 0

    monkeypatch.setattr(Labelling, "weak", first_is_weak)
    figure = flow_diagram(finished.label_table().views[0].labelling("hdbscan"))
    hatched = [each for each in figure.axes[0].collections if each.get_hatch()]
    heights = [bar.get_extents().height for each in hatched for bar in each.get_paths()]
    assert heights == [finished.labels()[f"community_{size}"].eq(1).sum() for size in (20, 10)]
    assert "weak" in figure.get_supxlabel()
