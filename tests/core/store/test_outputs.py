"""Files that belong together are replaced together, and a user's own is never written over."""

import json
import signal
import subprocess
import sys
from itertools import count
from pathlib import Path

import pandas as pd
import pytest

from graphkit.cli.main import main
from graphkit.core.report.report import Report
from graphkit.core.store.outputs import Manifest, replacing
from graphkit.errors import InputError
from tests.support import planted


def contents(folder):
    return {path.name: path.is_file() and path.read_bytes() for path in folder.iterdir()}


def report_with(**tables):
    return Report("Title", tables={name: pd.DataFrame({"a": [n]}) for name, n in tables.items()})


def at_each_rename(monkeypatch, action):
    rename, calls = Path.replace, count()

    def watched(source, target):
        action(next(calls))
        return rename(source, target)

    monkeypatch.setattr(Path, "replace", watched)


def test_no_moment_has_files_of_two_runs_and_any_can_be_run_over(tmp_path, monkeypatch):
    folder, moments = tmp_path / "report", []
    report_with(kept=1, dropped=1).write(folder)
    old = contents(folder)
    with monkeypatch.context() as patch:
        at_each_rename(patch, lambda _: moments.append(contents(folder)))
        report_with(kept=2, added=2).write(folder)
    new = contents(folder)
    assert set(new) == {"kept.csv", "added.csv", "report.html", "report.json"}
    assert len(moments) == 8
    for number, moment in enumerate(moments):
        files = {name: content for name, content in moment.items() if content}
        assert files.items() <= old.items() or files.items() <= new.items()
        assert "report.html" not in files or files == old
        (killed := tmp_path / str(number)).mkdir()
        for name, content in files.items():
            (killed / name).write_bytes(content)
        assert contents(report_with(kept=2, added=2).write(killed).page.parent) == new


@pytest.mark.parametrize("failing", range(6))
def test_an_interrupted_export_leaves_the_earlier_one(finished, tmp_path, monkeypatch, failing):
    def interrupt(call):
        if call == failing:
            raise KeyboardInterrupt

    out = finished.export(tmp_path / "out/v.npy")
    before = contents(out.parent)
    at_each_rename(monkeypatch, interrupt)
    with pytest.raises(KeyboardInterrupt):
        finished.export(out, only=["1", "2"])
    assert contents(out.parent) == before and len(before) == 3


@pytest.mark.parametrize("ending", [signal.SIGTERM, signal.SIGKILL])
def test_a_killed_command_leaves_no_draft_beyond_the_next_run(tmp_path, ending):
    code = f"""
import signal, pathlib
from graphkit.core.store.outputs import replacing
with replacing(pathlib.Path("report.html")) as draft:
    draft.with_name("half.csv").write_text("a")
    signal.raise_signal({ending.value})
"""
    assert subprocess.run([sys.executable, "-c", code], cwd=tmp_path).returncode
    assert bool(contents(tmp_path)) == (ending == signal.SIGKILL)
    report_with().write(tmp_path)
    assert sorted(contents(tmp_path)) == ["report.html", "report.json"]


def test_two_commands_do_not_write_one_file_at_once(tmp_path):
    with replacing(tmp_path / "report.html", manifest=Manifest("report.json", {})) as draft:
        with pytest.raises(InputError, match="Another command is writing"):
            report_with().write(tmp_path)
        draft.write_text("the first")
    assert (tmp_path / "report.html").read_text() == "the first"


EXPORTS = ["a.csv", "a.tsv.gz", "a.parquet", "a.xlsx", "a.gexf", "a.graphml", "a.npy", "a.txt"]


@pytest.mark.parametrize(
    "words",
    [
        *(["export", name] for name in EXPORTS),
        *(["plot", "resolutions", f"a.{kind}"] for kind in ("png", "svg", "pdf")),
        ["explore", "--out", "a.html"],
    ],
    ids=" ".join,
)
def test_only_a_users_own_file_needs_force(finished, tmp_path, monkeypatch, capsys, words):
    monkeypatch.chdir(tmp_path)
    command, out = [words[0], str(finished.path), *words[1:]], Path(words[-1])
    assert main(command) == 0 and main(command) == 0
    planted().to_parquet(out)  # even though any manifest of the earlier output is still there
    own = out.read_bytes()
    assert main(command) == 1 and out.read_bytes() == own
    assert "give --force" in capsys.readouterr().err
    assert main([*command, "--force"]) == 0 and out.read_bytes() != own


def test_a_table_that_the_user_edited_is_theirs(tmp_path):
    report_with(kept=1, dropped=1).write(tmp_path)
    for name in ("kept.csv", "dropped.csv"):
        (tmp_path / name).write_text("my notes")
    with pytest.raises(InputError, match=r"kept\.csv is there already"):
        report_with(kept=2).write(tmp_path)
    report_with(kept=2).write(tmp_path, force=True)
    assert (tmp_path / "dropped.csv").read_text() == "my notes"


def test_outputs_of_earlier_releases_are_replaced_without_force(finished, tmp_path):
    (tmp_path / "a.csv").write_text("account\n1\n")
    (tmp_path / "a.csv.provenance.json").write_text(json.dumps(finished.label_table().provenance))
    assert len(pd.read_csv(finished.export(tmp_path / "a.csv"))) == 160
    (tmp_path / "old.csv").write_text("a\n1\n")
    (tmp_path / "report.json").write_text(json.dumps({"graphkit": "0.2.0", "files": ["old.csv"]}))
    report_with(new=1).write(tmp_path)
    assert not (tmp_path / "old.csv").exists()


def test_run_refuses_a_users_file_before_it_starts(study, edges_file, tmp_path):
    (tmp_path / "mine.csv").write_text("my notes")
    with pytest.raises(InputError, match="or remove it"):
        study.run(edges_file, out=tmp_path / "mine.csv")
    assert not study.path.exists()


def test_the_labels_of_run_follow_the_later_stages(finished):
    finished.leaning({"left": "0", "right": "40"})
    leaning = pd.read_parquet(finished.default_labels)["leaning"]
    assert leaning.equals(finished.labels()["leaning"])
    finished.prune(min_degree=15)
    assert not finished.default_labels.exists()
    planted().to_parquet(finished.default_labels)
    finished.prune(min_degree=16)
    assert pd.read_parquet(finished.default_labels).equals(planted())
