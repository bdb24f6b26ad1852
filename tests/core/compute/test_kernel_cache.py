import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import graphkit
from tests.support import python

# Prints the answer, and whether it came from the cache.
KERNEL = """if True:
    import numpy as np
    from graphkit.core.graph.rows import in_k_core
    answer = in_k_core(np.array([0, 1, 2]), np.array([1, 0], np.uint32), 1).sum()
    print(answer, bool(in_k_core.stats.cache_hits))"""


@pytest.fixture
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path / "cache"))
    return tmp_path / "cache"


def test_kernels_run_where_no_cache_can_be_written():
    # Permissions do not stop root, so numba's own test of each folder is made to fail.
    unwritable = """if True:
        from numba.core import caching
        def refuse(self): raise PermissionError
        caching._CacheLocator.ensure_cache_path = refuse\n"""
    assert python(unwritable + KERNEL) == "2 False"


def test_a_full_or_damaged_cache_only_costs_time(cache):
    full = "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (3000, 3000))\n"
    assert python(full + KERNEL) == "2 False"
    assert python(KERNEL) == "2 False"
    (code,) = cache.rglob("*.nbc")
    code.write_bytes(code.read_bytes()[:100])
    assert [python(KERNEL), python(KERNEL)] == ["2 False", "2 True"]


def test_only_a_run_that_compiles_says_so(cache):
    shown = "import logging, sys; logging.basicConfig(stream=sys.stdout); "
    shown += "logging.getLogger('graphkit').setLevel('INFO')\n"
    two_kernels = shown + KERNEL + "\n" + KERNEL.replace("uint32", "int64")
    assert [python(two_kernels).count("compiling code") for _ in range(2)] == [1, 0]


def test_cold_starts_on_unlike_processors_or_types_never_write_to_one_folder(cache):
    starts = [
        (KERNEL, {}),
        (KERNEL, {}),
        (KERNEL, {"NUMBA_CPU_NAME": "generic"}),
        (KERNEL.replace("uint32", "int64"), {}),
    ]
    running = [
        subprocess.Popen(
            [sys.executable, "-c", code], env=os.environ | more, stdout=subprocess.PIPE
        )
        for code, more in starts
    ]
    assert [each.communicate()[0].split()[0] for each in running] == [b"2"] * 4
    entries = list(cache.rglob("*.nbc"))
    assert len(entries) == len({entry.parent for entry in entries}) == 3
    assert python(KERNEL) == "2 True"


def test_a_change_to_a_file_that_a_kernel_inlines_from_is_seen(cache, tmp_path):
    copy = tmp_path / "graphkit"
    shutil.copytree(Path(graphkit.__file__).parent, copy, ignore=lambda *_: ["__pycache__"])
    start = "from graphkit.core.compute.jit import inline, kernel\n"
    (copy / "middle.py").write_text(
        f"{start}from graphkit import inner\n@inline\ndef value(): return inner.VALUE"
    )
    (copy / "outer.py").write_text(
        f"{start}from graphkit.middle import value\n@kernel\ndef run(): return value()"
    )
    code = "from graphkit.outer import run; print(run(), bool(run.stats.cache_hits))"
    for value, expected in ((1, "1 False"), (1, "1 True"), (22, "22 False")):
        (copy / "inner.py").write_text(f"VALUE = {value}")
        assert python(code, cwd=tmp_path) == expected
