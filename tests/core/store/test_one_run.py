"""Every reader sees one run, or is refused."""

import shutil

import pytest

from graphkit.core.store import records
from graphkit.core.store.arrays import StoredArray
from graphkit.core.store.records import GraphStore
from graphkit.errors import StudyError

READERS = {
    "cluster/community_10/c.0": lambda study, out: study.export(out / "labels.csv"),
    "embed/vectors/c.0.0": lambda study, out: study.cluster(force=True),
    "embed/raw/c.0.0": lambda study, out: study.leaning({"l": 0, "r": 40}),
    "tree/map/c.0.0": lambda study, out: study.explore(),
    "tree/distances/c.0": lambda study, out: study.cluster(sizes=[30]),
    "prune/both/indices/c.0": lambda study, out: study.embed(q=2),
    "build/ids/integers/c.0": lambda study, out: study.show(5),
    "build/in/indices/c.0": lambda study, out: study.prune(min_degree=2),
    "build/out/indptr/c.0": lambda study, out: study.fork(out / "fork"),
}


@pytest.mark.parametrize("chunk", READERS)
def test_a_sound_chunk_of_another_run_is_refused(finished, tmp_path, chunk):
    path = finished.path / "follows" / chunk
    array = StoredArray(path.parent)
    array.write(0, array.read()[::-1])
    with pytest.raises(StudyError, match=f"{chunk} is not the file that was written"):
        READERS[chunk](finished, tmp_path)
    assert not (tmp_path / "labels.csv").exists() and not (tmp_path / "fork").exists()


def test_an_export_during_another_run_is_refused_and_not_mixed(finished, tmp_path, monkeypatch):
    other = finished.fork(tmp_path / "other")
    other.run(seed=1)
    original = StoredArray.__init__

    def replaced_first(array, location):
        if location.name == "vectors":
            monkeypatch.undo()
            shutil.rmtree(finished.path / "follows")
            shutil.copytree(other.path / "follows", finished.path / "follows")
        original(array, location)

    monkeypatch.setattr(StoredArray, "__init__", replaced_first)
    with pytest.raises(StudyError, match=r"Another run replaced .*embed while it was being read"):
        finished.export(tmp_path / "labels.parquet", vectors=True)
    assert not (tmp_path / "labels.parquet").exists()
    assert finished.labels().equals(other.labels())


def test_a_stage_is_found_while_it_is_put_in_place(finished, monkeypatch):
    store, original = GraphStore(finished.path, "follows"), records._read_record
    draft = store.home("cluster").rename(finished.path / "draft")

    def finishing_between_looks(path):
        if path == store.replaced("cluster"):
            draft.rename(store.home("cluster"))
        return original(path)

    monkeypatch.setattr(records, "_read_record", finishing_between_looks)
    assert "community_10" in finished.labels()
