from collections import Counter

import pytest

from graphkit.errors import InputError
from graphkit.ingest.edges import check_edges, plan_partitions, read_edges
from graphkit.ingest.options import BuildOptions
from graphkit.spelling import as_flag, spelled


@pytest.fixture
def edges_of(tmp_path):
    """A file's edges as `a>b` or `a>b:weight`, without a study. Its counts are in `.counts`."""

    def read(content, name="e.csv", retweets=False, **given):
        files = content if isinstance(content, dict) else {name: content}
        for each, saved in files.items():
            (tmp_path / each).write_bytes(saved if isinstance(saved, bytes) else saved.encode())
        options, counts, found = BuildOptions(**given), Counter(), []
        read_as_the_command_line.counts = counts
        paths = {tmp_path / each: each for each in files}
        for partition in plan_partitions(paths, options, retweets, 10**6):
            for edges in (e for s in partition for e in read_edges(s, options, counts)):
                weights = [1] * len(edges.sources) if edges.weights is None else edges.weights
                ends = edges.sources.to_pylist(), edges.targets.to_pylist()
                for a, b, weight in zip(*ends, weights, strict=True):
                    found.append(f"{a}>{b}" if weight == 1 else f"{a}>{b}:{weight:g}")
        check_edges(counts, options)
        return " ".join(found)

    def read_as_the_command_line(*arguments, **given):
        try:
            return read(*arguments, **given)
        except InputError as error:
            raise InputError(spelled(error.message, as_flag)) from error

    return read_as_the_command_line
