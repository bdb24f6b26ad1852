import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from graphkit import Study
from graphkit.errors import InputError, StudyError
from graphkit.leaning.circle import distance
from graphkit.leaning.neighbours import from_neighbours
from graphkit.reports.stages import stage_report
from graphkit.stages import blend
from graphkit.stages.chain import Chain
from graphkit.stages.leaning import read_kept
from graphkit.store.arrays import read_array, read_csr
from graphkit.store.records import GraphStore
from scripts.benchmarks.leaning import CASES, coverage, measure, shares_placed
from tests.support import QUICK, planted, redone

SIDES = {"left": ["0", "1"], "right": ["40", "41"]}


def test_the_simulated_landscape_is_found_and_the_apolitical_get_none(demo_study):
    truth = pd.read_parquet(demo_study.path / "simulated/true-leaning.parquet")
    found = demo_study.labels().merge(truth)
    apolitical = found["score"].isna()
    assert found["leaning"][apolitical].isna().mean() >= 0.95
    assert found["leaning"][~apolitical].notna().mean() >= 0.9
    assert distance(found["leaning"], found["score"], True).median() < 0.06
    assert {"leaning_confidence", "leaning_similarity_centre", "retweets_degree"} <= set(found)


def test_standard_errors_cover_the_truth_and_fall_with_more_edges(demo_study):
    truth = pd.read_parquet(demo_study.path / "simulated/true-leaning.parquet")
    found = demo_study.labels().merge(truth)
    assert found["leaning_se"].isna().equals(found["leaning"].isna())
    table = coverage(found, "retweets_degree")
    assert table["covered"][table["accounts"] >= 100].min() >= 0.9
    errors = distance(found["leaning"], found["score"], True) / found["leaning_se"]
    assert 0.5 < errors.median() < 0.85  # of a normal error, 0.67
    assert table["median_se"].is_monotonic_decreasing
    assert table["median_se"].iloc[0] > 1.5 * table["median_se"].iloc[-1]


def test_a_loose_camp_keeps_its_leaning_as_a_tight_one_does(real_data, tmp_path):
    shares = shares_placed(real_data, tmp_path, seed=0)
    assert shares.min() >= 0.9 and shares.max() - shares.min() <= 0.05, shares


def test_kept_accounts_are_found_again_from_their_neighbours(demo_study):
    chain = Chain(GraphStore(demo_study.path, "retweets"))
    kept = read_kept(chain["leaning"])
    lengths = np.linalg.norm(kept.sketch[~np.isnan(kept.leaning)], axis=1)
    np.testing.assert_allclose(lengths, 1, atol=1e-5)
    found = from_neighbours(read_csr(chain["prune"] / "both"), kept, 0.35)
    assert np.mean(np.isnan(found.leaning) == np.isnan(kept.leaning)) > 0.98
    assert np.nanmedian(distance(found.leaning, kept.leaning, True)) < 0.01
    assert np.nanmedian(abs(found.se - read_array(chain["leaning"] / "se"))) < 0.002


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


def test_the_blend_keeps_the_scratch_files_of_one_step(finished, monkeypatch):
    step, found = blend._step, []

    def watched(task, *arguments):
        found.append([path.name for path in (task.scratch / "pieces").iterdir()])
        step(task, *arguments)

    monkeypatch.setattr(blend, "_step", watched)
    finished.leaning(SIDES, "follows")
    assert found == [[], ["step 1-0"], ["step 2-0"]]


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


def test_accounts_with_no_path_to_an_anchor_are_counted_and_get_none(study):
    pairs = pd.DataFrame({"source": range(200, 300), "target": range(300, 400)})
    study.build(pd.concat([planted(), pairs]))
    study.prune(min_degree=1)
    study.embed(**QUICK)
    study.leaning(SIDES)
    assert study.labels()["leaning"][160:].isna().all()
    assert "200 of them have no path" in stage_report(study.info()["follows"]["leaning"])


def test_stability_tests_the_leaning_that_the_study_has_now(finished):
    def measure_again():
        return redone(finished, lambda: finished.stability(runs=1))

    measure_again()
    assert "leaning" not in finished.info()["follows"]["stability"]
    finished.leaning(SIDES)
    assert (measure_again(), measure_again()) == ({"stability"}, set())
    info = finished.info()["follows"]["stability"]
    assert "leaning, with the anchors left, right" in stage_report(info)
    other = finished.fork(finished.path.with_name("other"))
    other.embed(seed=1, threads=1)
    other.cluster()
    other.leaning()
    shifts = abs(finished.labels()["leaning"] - other.labels()["leaning"])
    assert info["leaning"]["runs"][0]["median_shift"] == pytest.approx(shifts.median(), abs=1e-5)
    finished.leaning({"a": "80", "b": "120"})
    assert measure_again() == {"stability"}


def test_a_leaning_by_the_first_method_stands_until_the_anchors_change(tmp_path):
    fixture = Path(__file__).parents[1] / "fixtures/format-1.tar.gz"
    shutil.unpack_archive(fixture, tmp_path, filter="data")
    study = Study(tmp_path / "study", threads=1)
    before = study.labels()
    study.leaning()
    assert "leaning_se" not in before and study.labels().equals(before)
    anchors = study.info()["retweets"]["leaning"]["options"]["anchors"]
    study.leaning(dict(reversed(anchors)))
    after = study.labels()
    had = before["leaning"].notna()
    np.testing.assert_allclose(after["leaning"][had], -before["leaning"][had], atol=1e-4)
    assert (after["leaning_se"][had] > 0).all()


@pytest.mark.parametrize(
    ("light", "options", "advice"),
    [
        (6, {}, "--min-weight 1 keeps"),
        (2, {}, None),
        (6, {"min_weight": 1}, None),
        (6, {"min_weight": 1, "min_degree": 2}, "--min-degree below 2"),
    ],
)
def test_pruning_that_drops_most_of_a_graph_names_its_option(study, light, options, advice):
    rows = [(0, 1, 2), (1, 2, 2), (2, 0, 2), *((3 + leaf, 0, 1) for leaf in range(light))]
    study.build(pd.DataFrame(rows, columns=["source", "target", "count"]), "retweets")
    said = stage_report(study.prune(**options))
    assert ("most of the graph: 67% of its accounts" in said) == bool(advice)
    assert advice is None or advice in said


def test_validation_leaves_the_anchors_out(finished):
    known = pd.DataFrame({"id": range(80), "party": np.repeat(["A", "B"], 40), "score": range(80)})
    report = finished.leaning(SIDES, "follows", validate=known)
    assert report.tables["validation"]["accounts"].tolist() == [76, 76]
    assert report.tables["validation"]["value"][0] == 1
    assert "AUC of 1.000 (95% interval 0.908 to 1.000)" in " ".join(report.lines())  # 38 of 38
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
