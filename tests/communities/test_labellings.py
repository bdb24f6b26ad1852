"""Any labelling serves every view. A new one is a module and a row: here, these."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
import pytest

from graphkit import audit_feed
from graphkit.cli.main import main
from graphkit.communities.labels import summary
from graphkit.core.options import Options
from graphkit.core.pipeline.kinds import StageKind
from graphkit.core.pipeline.levels import Method
from graphkit.core.pipeline.needs import Needs
from graphkit.core.pipeline.registry import STAGES
from graphkit.core.store.arrays import read_csr, write_array
from graphkit.errors import InputError, StudyError
from tests.support import QUICK, interrupt, planted

MEASURES = ("confidence", "stability")
SLICES = {2.5: 4, 0.5: 2}  # at each resolution


@dataclass(frozen=True)
class NoOptions(Options):
    pass


def slice_accounts(job, chain, options):
    graph, rows = read_csr(chain["prune"] / "both"), []
    for resolution, count in SLICES.items():
        labels = (1 + np.arange(graph.rows) * count // graph.rows).astype(np.int32)
        write_array(job.task.draft / f"slice_{resolution}", labels)
        write_array(
            job.task.draft / f"confidence_{resolution}", np.full(graph.rows, 0.5, np.float32)
        )
        write_array(job.task.draft / f"stability_{resolution}", np.linspace(0.7, 1, count))
        rows.append({"resolution": resolution, **summary(graph, labels, 1)})
    job.facts = {"resolutions": rows}


@pytest.fixture(autouse=True)
def slices(monkeypatch):
    row = StageKind(
        name="slices",
        reads="prune",
        options=NoOptions,
        needs=lambda chain, options: Needs(0, 0, 0, 0),
        function=slice_accounts,
        summary=lambda info: ["accounts in slices"],
        methods=(Method("sliced", "slice", "resolutions", "resolution", "", MEASURES),),
    )
    monkeypatch.setitem(STAGES, "slices", row)


def test_a_row_is_enough_for_the_commands(study, edges_file, tmp_path, capsys):
    def graphkit(command, *words):
        assert main([command, str(study.path), *map(str, words)]) == 0
        return capsys.readouterr().out

    assert "accounts in slices" in graphkit("run", "--follows", edges_file, "--method", "sliced")
    graphkit("run", "--min-degree", 3)
    assert list(study.info()["follows"]) == ["build", "prune", "slices"]
    assert list(study.labels())[2:-2] == [
        "slice_2.5",
        "slice_0.5",
        "confidence_2.5",
        "confidence_0.5",
    ]
    assert "slice_2.5" in graphkit("show", 7)
    graphkit("export", tmp_path / "communities.gexf", "--levels", 0.5)
    graphkit("verify")
    with pytest.raises(StudyError, match="has no map"):
        study.explore()
    with pytest.raises(InputError, match='`method="sliced"` takes no `sizes`'):
        study.cluster(sizes=[10])
    study.embed(**QUICK)
    assert study.cluster()["stage"] == "cluster"


def test_another_method_sets_interrupted_training_aside(study, edges_file, monkeypatch):
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr("graphkit.embedding.stage.embed", interrupt)
        study.run(edges_file, **QUICK)
    study.run(method="sliced")
    study.run()
    assert list(study.info()["follows"]) == ["build", "prune", "slices"]
    assert study.embed()["dim"] == QUICK["dim"]


def test_every_view_takes_any_labelling(finished, tmp_path):
    finished.cluster(method="sliced")
    assert finished.resolutions(method="sliced")["communities"].tolist() == [4, 2]
    table = finished.communities(method="sliced", level=2.5)
    assert table["parent"].tolist() == [1, 1, 2, 2]
    assert table["weak"].tolist() == [True, False, False, False]
    known = pd.DataFrame({"id": range(160), "label": np.arange(160) // 80})
    scores = finished.compare(known, method="sliced").set_index("resolution")["ami"]
    assert scores[0.5] == pytest.approx(1) and scores[2.5] < 0.9
    assert set(finished.compare("sliced")["against"]) == {"slice_2.5", "slice_0.5"}
    figure = finished.plot("map", method="sliced", level=0.5).figure
    assert figure.axes[0].get_title("left") == "2 communities at resolution 0.5"
    for kind, levels in (("flow", ["0.5", "2.5"]), ("resolutions", ["2.5", "0.5"])):
        ticks = finished.plot(kind, method="sliced").get_xticklabels()
        assert [each.get_text() for each in ticks] == levels
    assert '"level": "resolution"' in finished.explore(method="sliced").read_text()
    out = finished.export(tmp_path / "a.csv", method="sliced", levels=0.5, communities=2)
    exported = pd.read_csv(out)
    assert list(exported) == [
        "account",
        "degree",
        "slice_0.5",
        "x",
        "y",
        "confidence_0.5",
        "followers",
        "followees",
    ]
    assert exported["account"].tolist() == list(range(80, 160))


def test_the_audit_takes_any_labelling(demo_study, tmp_path):
    study, tables = demo_study.fork(tmp_path / "fork"), demo_study.path / "simulated/audit"
    study.cluster(method="sliced")
    report = audit_feed(tables, study=study, labelling="sliced")
    analyses = set(report.tables["amplification"]["analysis"])
    assert {"slice_2.5", "slice_0.5"} <= analyses and "communities" in report.figures
    assert not any(name.startswith("community_") for name in analyses)


def test_an_export_says_which_graph_lacks_a_size(finished, tmp_path, capsys):
    finished.build(planted(), "retweets")
    finished.prune("retweets", min_weight=0)
    finished.embed("retweets", **QUICK)
    finished.cluster("retweets", sizes=[15])
    exported = pd.read_csv(finished.export(tmp_path / "a.csv", sizes=10))
    assert list(exported.filter(like="community_")) == ["community_10"]
    assert "The retweets graph has no size 10" in capsys.readouterr().err
    exported = pd.read_csv(finished.export(tmp_path / "a.csv", sizes=[10, 15]))
    assert list(exported.filter(like="community_")) == ["community_10", "retweets_community_15"]


def test_communities_take_an_encoding(finished, tmp_path):
    accounts = pd.DataFrame({"id": range(160), "handle": "zoë"})
    accounts.to_csv(tmp_path / "accounts.csv", index=False, encoding="cp1252")
    table = finished.communities(
        accounts=tmp_path / "accounts.csv", encoding="cp1252", name_all=True
    )
    assert table["characteristic"][0].startswith("zoë")
