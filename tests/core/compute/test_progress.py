import itertools
import types

from graphkit.core.compute import progress


def test_a_log_file_gets_plain_lines_with_time_left(monkeypatch, capsys):
    clock = types.SimpleNamespace(monotonic=itertools.count(0, 30).__next__)
    monkeypatch.setattr(progress, "time", clock)
    with progress.progress("training") as advance:
        advance(0.5)  # as when resumed
        advance(0.6)
    assert capsys.readouterr().err == "  training: 60%, 02:00 left\n"
