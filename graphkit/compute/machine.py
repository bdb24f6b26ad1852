"""What this process was given, and what it has used."""

import os
import resource
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager

import psutil

_CPU_VARIABLES = ("SLURM_CPUS_PER_TASK", "SLURM_CPUS_ON_NODE", "NCPUS", "PBS_NUM_PPN", "NSLOTS")


def _environment_number(name: str) -> int:
    value = os.environ.get(name, "")
    return int(value) if value.isdecimal() else 0


def allotted_threads() -> int:
    """The least of CPU affinity, a container's quota and the scheduler's allocation."""
    from dask.system import cpu_count

    return int(min(filter(None, [cpu_count(), *map(_environment_number, _CPU_VARIABLES)])))


def allotted_memory() -> int:
    """In bytes: the least of the machine's, a container's and the scheduler's allocation."""
    from distributed.system import memory_limit

    per_cpu = _environment_number("SLURM_MEM_PER_CPU") * _environment_number("SLURM_CPUS_ON_NODE")
    mebibytes = (_environment_number("SLURM_MEM_PER_NODE"), per_cpu)
    return int(min([memory_limit(), *(size << 20 for size in mebibytes if size)]))


def _high_water() -> int:
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return peak if sys.platform == "darwin" else peak * 1024


@contextmanager
def peak_memory() -> Iterator[Callable[[], int]]:
    """Yield a function that gives the most memory resident since the block began.

    The system's own peak is exact but covers the process's whole life, so below it we sample.
    """
    process, earlier, done = psutil.Process(), _high_water(), threading.Event()
    sampled = process.memory_info().rss

    def sample() -> None:
        nonlocal sampled
        while not done.wait(0.1):
            sampled = max(sampled, process.memory_info().rss)

    threading.Thread(target=sample, daemon=True).start()
    try:
        yield lambda: _high_water() if _high_water() > earlier else int(sampled)
    finally:
        done.set()
