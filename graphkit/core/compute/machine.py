"""What this process was given, and what it has used."""

import ctypes
import os
import re
import resource
import subprocess
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path

import psutil

_CPU_VARIABLES = ("SLURM_CPUS_PER_TASK", "SLURM_CPUS_ON_NODE", "NCPUS", "PBS_NUM_PPN", "NSLOTS")
_OWN_CGROUPS, _CGROUPS = Path("/proc/self/cgroup"), Path("/sys/fs/cgroup")


def _environment_number(name: str) -> int:
    value = os.environ.get(name, "")
    return int(value) if value.isdecimal() else 0


def allotted_threads() -> int:
    """The least of CPU affinity, a container's quota and the scheduler's allocation."""
    from dask.system import cpu_count

    return int(min(filter(None, [cpu_count(), *map(_environment_number, _CPU_VARIABLES)])))


def allotted_memory() -> int:
    """Return the bytes at hand: the least of the machine's, a container's and a batch job's."""
    from distributed.system import memory_limit

    per_cpu = _environment_number("SLURM_MEM_PER_CPU") * _environment_number("SLURM_CPUS_ON_NODE")
    mebibytes = (_environment_number("SLURM_MEM_PER_NODE"), per_cpu)
    limits = [memory_limit(), *_cgroup_limits(), *(size << 20 for size in mebibytes)]
    if pbs_job := os.environ.get("PBS_JOBID"):
        limits.append(_pbs_memory(pbs_job))
    return int(min(filter(None, limits)))


def _cgroup_limits() -> Iterator[int]:
    """Of this process's group and each one above it. dask reads only the topmost."""
    for line in _text_of(_OWN_CGROUPS).splitlines():
        _, controllers, path = line.split(":", 2)
        if not controllers:  # version 2
            top, names = _CGROUPS, ["memory.max", "memory.high"]
        elif "memory" in controllers.split(","):
            top, names = _CGROUPS / controllers, ["memory.limit_in_bytes"]
        else:
            continue
        group = Path(path.lstrip("/"))
        values = [_text_of(top / each / n) for each in (group, *group.parents) for n in names]
        yield from (int(value) for value in values if value.isdecimal())


def _text_of(path: Path) -> str:
    with suppress(OSError):
        return path.read_text().strip()
    return ""


@cache
def _pbs_memory(job: str) -> int:
    """What the job asked for, which PBS enforces without telling it; or 0 if unknown."""
    with suppress(OSError, subprocess.SubprocessError):
        status = subprocess.run(["qstat", "-f", job], capture_output=True, timeout=30).stdout
        if asked := re.search(rb"resource_list\.mem = (\d+)([kmgt]?)b", status.lower()):
            return int(asked[1]) << 10 * [b"", b"k", b"m", b"g", b"t"].index(asked[2])
    return 0


def return_freed_memory() -> None:
    """glibc keeps what threads have freed, which after a few large steps is a gigabyte."""
    if trim := getattr(ctypes.CDLL(None), "malloc_trim", None):
        trim(0)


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
