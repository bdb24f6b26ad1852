import os
import subprocess
import sys

import pytest

from graphkit.compute.machine import allotted_memory, allotted_threads
from tests.support import python


@pytest.mark.parametrize("variable", ["SLURM_CPUS_PER_TASK", "NCPUS"])
def test_threads_follow_the_allocation(monkeypatch, variable):
    monkeypatch.setenv(variable, "1")
    assert allotted_threads() == 1


def test_memory_follows_the_allocation(monkeypatch):
    monkeypatch.setenv("SLURM_MEM_PER_CPU", "300")
    monkeypatch.setenv("SLURM_CPUS_ON_NODE", "2")
    assert allotted_memory() == 600 << 20


@pytest.mark.skipif(not hasattr(os, "sched_setaffinity"), reason="no CPU affinity here")
def test_one_cpu_means_one_thread_for_kernels_blas_and_codecs():
    assert (
        python("""if True:
        import os, pathlib, numpy, pyarrow, threadpoolctl
        os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])
        from graphkit.compute.connect import ComputeOptions, connect
        with connect(ComputeOptions(), {}, pathlib.Path()) as workers:
            pools = {pool["num_threads"] for pool in threadpoolctl.threadpool_info()}
            print(workers.threads, pyarrow.cpu_count(), pools)""")
        == "1 1 {1}"
    )


KERNEL = """if True:
    import numpy as np
    from graphkit.graph.rows import in_k_core
    print(in_k_core(np.array([0, 1, 2]), np.array([1, 0], np.uint32), 1).sum())"""


def test_kernels_run_where_no_cache_can_be_written():
    # Permissions do not stop root, so numba's own test of each folder is made to fail.
    unwritable = """if True:
        from numba.core import caching
        def refuse(self): raise PermissionError
        caching._CacheLocator.ensure_cache_path = refuse\n"""
    assert python(unwritable + KERNEL) == "2"


def test_two_cold_starts_share_a_cache(tmp_path):
    environment = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path)}
    start = [sys.executable, "-c", KERNEL]
    both = [subprocess.Popen(start, env=environment, stdout=subprocess.PIPE) for _ in range(2)]
    assert [each.communicate()[0].strip() for each in both] == [b"2", b"2"]
    assert python(KERNEL, env=environment) == "2"
