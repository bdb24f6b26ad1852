import os

import pytest

from graphkit import Study, demo
from graphkit.errors import InputError, ResourceError, StudyError
from tests.support import QUICK, outputs, planted, redone


def test_running_again_does_only_what_changed(study, edges_file):
    study.run(edges_file, sizes=[10], **QUICK)
    assert redone(study, study.run) == set()
    os.utime(edges_file)
    assert redone(study, lambda: study.run(edges_file)) == set()
    assert redone(study, lambda: study.run(sizes=[20])) == {"cluster"}
    assert redone(study, lambda: study.run(q=2)) == {"embed", "tree", "cluster"}
    assert study.info()["follows"]["embed"]["options"].items() >= (QUICK | {"q": 2}).items()
    planted().sample(frac=1, random_state=0).to_csv(edges_file, index=False)
    assert redone(study, study.run) == {"build"}
    planted(seed=1).to_csv(edges_file, index=False)
    assert len(redone(study, study.run)) == 5
    edges_file.unlink()  # as on a laptop
    assert redone(study, study.run) == set()


def test_a_run_does_not_quietly_rebuild_from_fewer_files(study, tmp_path):
    (tmp_path / "crawl").mkdir()
    for seed in (0, 1):
        planted(seed=seed).to_csv(tmp_path / f"crawl/{seed}.csv", index=False)
    study.build(sorted((tmp_path / "crawl").iterdir()))
    study.prune()
    (tmp_path / "crawl/1.csv").unlink()
    with pytest.raises(InputError, match="Only 1 of the 2"):
        study.run()
    with pytest.raises(InputError, match="edge files"):
        study.export(tmp_path / "crawl/0.csv")


def test_an_export_says_when_the_edge_files_have_changed(study, edges_file, tmp_path, capsys):
    study.build(edges_file)
    study.prune()
    for seed, changed in ((0, False), (1, True)):
        planted(seed=seed).to_csv(edges_file, index=False)
        study.export(tmp_path / "labels.csv")
        assert ("have changed" in capsys.readouterr().err) == changed


def test_a_study_inside_its_edge_folder_is_not_input(study, edges_file):
    study.run(edges_file.parent, **QUICK)
    assert redone(study, lambda: study.run(edges_file.parent)) == set()


def test_one_thread_repeats_exactly_from_shuffled_rows(finished, study):
    study.run(planted().sample(frac=1, random_state=1), sizes=[10, 20], threads=1, **QUICK)
    assert outputs(study) == outputs(finished)


def test_no_step_but_training_races(study, tmp_path):
    """Tests train on one thread, whatever they ask for."""
    for each in (study, again := Study(tmp_path / "again")):
        each.run(planted(), sizes=[10, 20], anchors={"l": 0, "r": 40}, threads=3, **QUICK)
    assert outputs(study) == outputs(again)


def test_a_stale_stage_is_never_read(finished):
    finished.prune(min_degree=14)
    stale = {name: stage["stale"] for name, stage in finished.info()["follows"].items()}
    assert stale == {"build": False, "prune": False, "embed": True, "tree": True, "cluster": True}
    for action in (finished.labels, finished.cluster):
        with pytest.raises(StudyError, match=r"embed stage .* is stale"):
            action()
    finished.prune(defaults=True)
    assert "community_10" in finished.labels()


def test_a_further_size_keeps_the_others(finished):
    finished.cluster(sizes=[10], seed=5)
    before = finished.labels()
    finished.cluster(sizes=[30])
    assert finished.labels().drop(columns=["community_30", "confidence_30"]).equals(before)
    finished.cluster(sizes=20, only=True)
    assert finished.labels().equals(before.drop(columns=["community_10", "confidence_10"]))


def test_too_little_memory_or_disk_is_refused_before_any_work(finished, monkeypatch):
    with pytest.raises(ResourceError, match=r"embed needs \d+ MiB of memory.* 100 MiB"):
        finished.embed(q=2, memory="100MiB")
    monkeypatch.setattr("shutil.disk_usage", lambda path: type("Usage", (), {"free": 1000}))
    with pytest.raises(ResourceError, match=r"needs .* of disk"):
        finished.embed(q=2)
    assert not list(finished.path.glob(".work/follows/embed*"))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"dim": 0}, "`dim` must be at least 2"),
        ({"p": float("nan")}, "finite"),
        ({"wlaks": 3}, "'walks'"),
        ({"walks": 2.5}, "whole"),
        ({"memory": "16"}, "unit"),
        ({"weighted": True}, "needs weights"),
        ({"graph": "likes"}, "not a graph"),
    ],
)
def test_wrong_options(finished, options, message):
    with pytest.raises(InputError, match=message):
        finished.embed(**options)


def test_a_config_file_gives_inputs_and_options(tmp_path, edges_file):
    config = tmp_path / "study.toml"
    config.write_text(
        '[follows]\nedges = "edges.csv"\n[follows.embed]\ndim = 8\nwalks = 3\n'
        "[follows.cluster]\nsizes = [12]\n[compute]\nthreads = 1\n"
    )
    study = Study(tmp_path / "study", config)
    study.run(walks=2)
    embedded = study.info()["follows"]["embed"]
    assert (embedded["dim"], embedded["walks"], embedded["threads"]) == (8, 2, 1)
    assert "community_12" in study.labels()
    config.write_text("[follows.embed]\ndims = 8\n")
    with pytest.raises(InputError, match=r"study\.toml: 'dims'"):
        Study(tmp_path / "study", config)


def test_nothing_of_the_users_is_overwritten(finished, tmp_path, edges_file):
    (tmp_path / "follows").mkdir()
    with pytest.raises(StudyError, match="another folder"):
        Study(tmp_path).build(edges_file)
    with pytest.raises(StudyError, match="other data"):
        demo(finished.path)
    finished.build(edges_file)
    with pytest.raises(InputError, match="edge files"):
        finished.export(edges_file)
