"""Studies that are copied, moved and forked."""

import os
import shutil

import pytest

from graphkit import Study
from graphkit.errors import InputError
from tests.support import QUICK, edit_record, outputs, planted, redone


@pytest.fixture
def project(tmp_path):
    folder = tmp_path / "project"
    (folder / "data").mkdir(parents=True)
    planted().to_csv(folder / "data/e.csv", index=False)
    Study(folder / "study", threads=1).run(folder / "data/e.csv", sizes=[10], **QUICK)
    return folder


def contents(study):
    return {path: path.read_bytes() for path in study.path.rglob("*") if path.is_file()}


@pytest.mark.parametrize("by_first_release", [False, True])
def test_a_copied_project_reads_and_guards_its_own_edges(project, tmp_path, by_first_release):
    copy = shutil.copytree(project, tmp_path / "elsewhere/copy")
    study = Study(copy / "study")
    if by_first_release:
        edit_record(study, "build", lambda record: record["notes"].pop("first_names"))
    planted(seed=1).to_csv(project / "data/e.csv", index=False)
    for folder in (copy, project):
        with pytest.raises(InputError, match="one of the study's edge files"):
            study.export(folder / "data/e.csv")
    assert redone(study, study.run) == set()
    planted(seed=2).to_csv(copy / "data/e.csv", index=False)
    study.run()
    assert study.info()["follows"]["build"]["edges"] == len(planted(seed=2))


def test_a_study_moved_alone_or_forked_still_finds_its_edges(project, tmp_path):
    forked = Study(project / "study").fork(tmp_path / "deep/down/fork")
    moved = Study((project / "study").rename(tmp_path / "moved"))
    planted(seed=1).to_csv(project / "data/e.csv", index=False)
    for study in (moved, forked):
        study.run()
        assert study.info()["follows"]["build"]["edges"] == len(planted(seed=1))


def test_a_moved_study_does_not_take_other_tables_for_its_edges(project, tmp_path):
    Study(project / "study").run(project / "data")
    (tmp_path / "data").mkdir()
    planted(seed=1).to_csv(tmp_path / "data/unrelated.csv", index=False)
    moved = Study((project / "study").rename(tmp_path / "moved"))
    assert redone(moved, moved.run) == set()


def test_an_exports_companion_is_not_written_over_edges(study, tmp_path):
    planted().to_csv(tmp_path / "v.npy.accounts.txt", index=False)
    study.run(tmp_path / "v.npy.accounts.txt", **QUICK)
    with pytest.raises(InputError, match="edge files"):
        study.export(tmp_path / "v.npy")


def test_a_fork_shares_chunks_and_neither_changes_the_other(project, tmp_path):
    first = Study(project / "study")
    second = first.fork(tmp_path / "fork")
    chunk = "follows/embed/vectors/c.0.0"
    assert (first.path / chunk).samefile(second.path / chunk)
    assert second.verify() == {} and second.labels().equals(first.labels())
    os.utime(project / "data/e.csv")  # which has the build's record written again
    for changed, other in ((second, first), (first, second)):
        before = contents(other)
        assert redone(changed, changed.run) == set()
        changed.run(q=2 if changed is first else 3, sizes=[20])
        changed.prune(force=True)
        assert contents(other) == before
    assert outputs(first)["embed"] != outputs(second)["embed"]
    with pytest.raises(InputError, match="already there"):
        first.fork(second.path)


def test_a_fork_copies_where_it_cannot_link(finished, tmp_path, monkeypatch):
    def refuse(source, target):
        raise PermissionError

    monkeypatch.setattr(os, "link", refuse)
    forked = finished.fork(tmp_path / "fork")
    assert forked.verify() == {} and outputs(forked) == outputs(finished)
