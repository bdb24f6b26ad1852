import numpy as np
import pandas as pd
import pytest

from graphkit.errors import InputError, StudyError
from graphkit.leaning.circle import distance
from graphkit.store.arrays import read_array
from scripts.benchmarks.leaning import CASES, measure
from tests.support import QUICK, planted

SIDES = {"left": ["0", "1"], "right": ["40", "41"]}


def test_the_simulated_landscape_is_found_and_the_apolitical_get_none(demo_study):
    truth = pd.read_parquet(demo_study.path / "simulated/true-leaning.parquet")
    found = demo_study.labels().merge(truth)
    apolitical = found["score"].isna()
    assert found["leaning"][apolitical].isna().mean() >= 0.9
    assert found["leaning"][~apolitical].notna().mean() >= 0.9
    assert distance(found["leaning"], found["score"], True).median() < 0.06
    assert {"leaning_confidence", "leaning_similarity_centre", "retweets_degree"} <= set(found)


@pytest.mark.parametrize(
    ("names", "least"),
    [(["congress", "uk"], [0.99, 0.99]), (["france, five", "france, one"], [0.94, 0.92])],
)
def test_real_politicians(real_data, tmp_path, names, least):
    for name, target in zip(names, least, strict=True):
        found = measure(CASES[name], real_data, tmp_path, seed=0)
        assert (found["score"] >= target, found["kept"] >= 0.9) == (True, True), (name, found)


def test_the_blend_is_the_sum_of_steps_two_and_three(finished, small_partitions):
    def unit(vectors):
        return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)

    finished.embed(force=True, **QUICK)
    finished.leaning(SIDES, "follows")
    graph = (finished.to_scipy() + finished.to_scipy().T) > 0
    raw = unit(read_array(finished.path / "follows/embed/raw"))
    two = unit(graph @ unit(graph @ unit(raw - raw.mean(axis=0))))
    blended = read_array(finished.path / "follows/blend/vectors")
    np.testing.assert_allclose(blended, unit(two + unit(graph @ two)), atol=1e-5)


def test_other_anchors_redo_only_the_placing_and_a_run_remembers_them(finished):
    finished.leaning(SIDES, "follows")
    before, blended = finished.labels(), (finished.path / "follows/blend").stat().st_ino
    assert (before["leaning"][:40] < -0.5).all() and (before["leaning"][40:80] > 0.5).all()
    finished.leaning(dict(reversed(SIDES.items())), "follows")
    np.testing.assert_allclose(finished.labels()["leaning"], -before["leaning"], atol=1e-6)
    assert (finished.path / "follows/blend").stat().st_ino == blended
    finished.embed(seed=1, **QUICK)
    finished.cluster()
    with pytest.raises(StudyError, match=r"leaning stage .* is stale"):
        finished.labels()
    finished.run()
    assert finished.labels()["leaning"][0] > 0.5


def test_validation_leaves_the_anchors_out(finished):
    known = pd.DataFrame({"id": range(80), "party": np.repeat(["A", "B"], 40), "score": range(80)})
    report = finished.leaning(SIDES, "follows", validate=known)
    assert report.tables["validation"]["accounts"].tolist() == [76, 76]
    assert report.tables["validation"]["value"][0] == 1
    assert (report.page.parent / "landscape.pdf").exists()


def test_anchors_are_matched_loosely_or_refused_with_the_reason(study):
    names = {0: "Ann_Smith", 1: "bob", 2: "Bob", 40: "carla"}
    extra = pd.DataFrame({"source": ["quiet", *["lone"] * 5], "target": ["carla", *"vwxyz"]})
    study.build(pd.concat([planted().replace(names).astype(str), extra]), ids="exact")
    study.prune()
    study.embed(**QUICK)
    for account, message in {
        "ann_smiht": "'ann_smiht' is not in the graph. Did you mean 'Ann_Smith'",
        "BOB": "fits several accounts.*Did you mean",
        "quiet": "'quiet' was removed by pruning",
        "lone": "'lone' has no vector",
        "@Carla": "given twice",
    }.items():
        with pytest.raises(InputError, match=message):
            study.leaning({"left": account, "right": "carla"}, "follows")
    study.leaning(["left=@ann_smith,Bob", "right=CARLA"], "follows")
    assert study.labels().set_index("account")["leaning"]["carla"] == pytest.approx(1, abs=1e-3)
    assert study.leaning().page.parent.name == "leaning-follows"  # the only graph
    with pytest.raises(StudyError, match='`graph="follows"`'):
        study.leaning(SIDES, "retweets")
