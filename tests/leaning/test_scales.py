"""Positions on known scales, and the graph's axes."""

import json

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import RidgeCV

from graphkit import audit_feed
from graphkit.audit.groupings import score_windows
from graphkit.cli.main import main
from graphkit.errors import InputError
from graphkit.leaning.axes import main_axes
from graphkit.leaning.positions import estimate_positions
from scripts.benchmarks.leaning import held_out_half
from tests.support import QUICK, csr, planted, redone

# Each of the four planted groups is a party, with a place on two scales.
ECONOMY, SOCIETY = np.repeat([1.0, 4, 6, 9], 40), np.repeat([20.0, 80, 30, 70], 40)
KNOWN = pd.DataFrame({"id": range(160), "economy": ECONOMY, "society": SOCIETY})[::2]
BOTH = ["economy", "society"]


def test_positions_are_those_of_scikit_learns_ridge():
    random, graph = np.random.default_rng(0), csr(planted())
    vectors = random.normal(size=(160, 6)).astype(np.float32)
    means = [vectors[each].mean(axis=0) for each in np.split(graph.indices, graph.indptr[1:-1])]
    features = np.hstack([vectors, means]).astype(float)
    truth = features @ random.normal(size=12) + random.normal(size=160)
    known = np.where(np.arange(160) < 100, truth, np.nan)
    found = estimate_positions(graph, vectors, {"a": known}, np.zeros(160, bool), np.zeros(160), 2)
    peer = RidgeCV(np.logspace(-3, 3, 13)).fit(features[:100], truth[:100])
    np.testing.assert_allclose(found.values[:, 0], peer.predict(features), atol=1e-4)
    assert found.fits[0]["rmse"] ** 2 == pytest.approx(-peer.best_score_, rel=1e-4)
    assert "parties" not in found.fits[0]


def test_known_scores_give_everyone_positions_in_their_units(finished):
    report = finished.leaning(known=KNOWN, columns=BOTH)
    found = finished.labels()
    for name, truth in (("position_economy", ECONOMY), ("position_society", SOCIETY)):
        errors = abs(found[name] - truth)[1::2]
        assert errors.median() < 0.05 * np.ptp(truth)
        assert np.mean(errors < 1.96 * found[f"{name}_se"][1::2]) > 0.9
    assert "leaning" not in found and report.page.parent.name == "positions-follows"
    fit = report.tables["positions"].set_index(["scale", "held_out"])["rmse"]
    assert fit["economy", "each party"] > 3 * fit["economy", "each account"]


def test_positions_are_fitted_again_only_for_other_scores(finished):
    def fit(table):
        return redone(finished, lambda: finished.leaning(known=table, columns="economy"))

    assert [fit(KNOWN), fit(KNOWN[::-1]), fit(KNOWN[1:])] == [{"positions"}, set(), {"positions"}]
    assert set(finished.info()["follows"]["positions"]["options"]) == {"columns", "digest"}
    finished.run(seed=1)
    assert "position_economy" not in finished.labels()


@pytest.mark.parametrize(
    ("table", "columns", "message"),
    [
        (KNOWN[::5], "economy", "Only 16 .* needs 20"),
        (KNOWN.assign(economy=1), "economy", "not all the same"),
        (KNOWN.assign(economy="left"), "economy", "left"),
        (KNOWN, None, "Say which columns"),
        (KNOWN, "culture", "no column 'culture'"),
        (KNOWN.assign(economy_se=1), ["economy", "economy_se"], "the same name"),
        (None, "economy", "Give it as"),
    ],
)
def test_known_scores_that_cannot_be_used(finished, table, columns, message):
    with pytest.raises(InputError, match=message):
        finished.leaning(known=table, columns=columns)
    assert "positions" not in finished.info()["follows"]


def test_positions_order_the_members_within_each_us_party(real_data, tmp_path):
    found = held_out_half(real_data, tmp_path, "timme-retweets", splits=4)
    assert min(found["spearman_democrats"], found["spearman_republicans"]) >= 0.55, found


def test_the_first_axis_is_what_neighbours_share_and_not_what_varies_most():
    random, graph = np.random.default_rng(0), csr(planted(groups=2, size=100))
    side = np.repeat([-1, 1], 100)
    vectors = np.column_stack([3 * random.normal(size=(200, 3)), side, np.full(200, 20)])
    found = main_axes(graph, vectors.astype(np.float32), np.zeros(200, bool), 1)
    assert abs(np.corrcoef(found.values[:, 0], side)[0, 1]) > 0.98 and found.shares[0] > 0.95
    assert [found.values.mean(), found.values.std()] == pytest.approx([0, 1], abs=1e-5)


def test_an_axis_keeps_its_sign_under_other_seeds(study):
    study.build(planted(groups=2))
    study.prune()
    signs = set()
    for seed in range(4):
        study.embed(seed=seed, **QUICK)
        study.axes(count=1)
        axis = study.labels()["axis_1"]
        signs.add((*np.unique(np.sign(axis[:40])), *np.unique(np.sign(axis[40:]))))
    assert signs in ({(-1, 1)}, {(1, -1)})


def test_the_ends_of_an_axis_name_nobody_ordinary(finished, capsys):
    assert main(["axes", str(finished.path)]) == 0
    assert "No account at an end can be named" in capsys.readouterr().out
    assert pd.read_csv(finished.path / "axes-follows/ends.csv").empty
    profiles = pd.DataFrame({"id": [7, 8], "handle": ["star", "fan"], "followers_count": [5000, 9]})
    report = finished.axes(accounts=profiles)
    assert set(report.tables["ends"]["name"]) == {"star"}
    assert report.tables["axes"]["share"].is_monotonic_decreasing
    assert json.loads((report.page.parent / "report.json").read_text())["options"]["count"] == 3


def test_scores_are_plotted_against_each_other_and_colour_the_map(finished):
    with pytest.raises(InputError, match="no leaning, positions or axes"):
        finished.plot("scores")
    finished.leaning(known=KNOWN, columns=BOTH)
    finished.axes(count=1)
    panel = finished.plot("scores", y="axis_1", colour="position_society")
    assert (panel.get_xlabel(), panel.get_ylabel()) == ("position_economy", "axis_1")
    drawn, found = panel.collections[0], finished.labels().sort_values("axis_1")
    order = np.argsort(drawn.get_offsets()[:, 1], kind="stable")
    np.testing.assert_allclose(drawn.get_offsets()[order], found[["position_economy", "axis_1"]])
    np.testing.assert_allclose(drawn.get_array()[order], found["position_society"])
    assert finished.plot(colour="axis_1").get_title("left").startswith("axis_1")
    with pytest.raises(InputError, match="Did you mean 'axis_1'"):
        finished.plot("scores", x="axis_2")


def test_the_audits_windows_cover_a_scores_range_in_its_own_units():
    scores = np.array([1.2, 4.9, 5.1, 9.0, np.nan])
    windows = {level: group.member for level, group in score_windows("position_a", scores)}
    (middle,) = (level for level in windows if level.group == "5.0")
    assert (middle.low, middle.high, windows[middle].tolist()) == (4.5, 5.5, [0, 1, 1, 0, 0])
    assert np.sum(list(windows.values()), axis=0).tolist() == [1, 2, 2, 1, 1]


def test_the_explorer_and_the_audit_take_every_score(demo_study, tmp_path):
    study, simulated = demo_study.fork(tmp_path / "study"), demo_study.path / "simulated"
    study.axes(count=1)
    page = study.explore().read_text()
    assert '"name": "axis_1"' in page
    found = audit_feed(simulated / "audit", study=study)
    windows = found.tables["amplification"].query("analysis == 'axis_1' and segment == 'all'")
    assert 8 < len(windows) <= 21 and "score_1_windows" in found.figures


def test_pruned_and_new_accounts_get_the_mean_of_their_neighbours(study, tmp_path):
    study.build(pd.concat([planted(), pd.DataFrame({"source": 900, "target": [0, 150]})]))
    study.prune()
    study.embed(**QUICK)
    study.leaning(known=KNOWN, columns=BOTH)
    study.axes(count=2)
    everyone = pd.read_parquet(study.export(tmp_path / "all.parquet", all=True)).set_index(
        "account"
    )
    new = study.place(pd.DataFrame({"source": 901, "target": [0, 150]})).iloc[0]
    for name in ("position_economy", "position_society", "axis_1", "axis_2"):
        expected = pytest.approx(everyone[name][["0", "150"]].mean(), abs=1e-4)
        assert everyone[name]["900"] == expected and new[name] == expected
    assert new["position_economy_se"] > 3 * everyone["position_economy_se"]["0"]
