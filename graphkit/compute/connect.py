"""From the user's options to workers: local threads, a running scheduler, or new batch jobs."""

import logging
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path
from typing import Any

import pyarrow as pa
from threadpoolctl import threadpool_limits

from graphkit.compute.machine import allotted_memory, allotted_threads
from graphkit.compute.progress import log
from graphkit.compute.workers import DistributedWorkers, LocalThreads, Workers
from graphkit.errors import InputError, ResourceError
from graphkit.options.base import parse_bytes
from graphkit.options.stages import ComputeOptions

_QUEUES = {"slurm": "SLURMCluster", "pbs": "PBSCluster"}


@contextmanager
def connect(options: ComputeOptions, cluster: Mapping[str, Any], shared: Path) -> Iterator[Workers]:
    """`cluster` is study.toml's section, and `shared` a folder that the workers can read."""
    memory = None if options.memory is None else parse_bytes(options.memory, "--memory")
    with ExitStack() as stack:
        if options.scheduler:
            client = stack.enter_context(_client(options.scheduler))
            yield DistributedWorkers(client, options.threads, memory, replenish=lambda: None)
        elif cluster:
            jobs = cluster.get("jobs", 1)
            queue = stack.enter_context(batch_jobs(cluster, shared))
            log.info(f"Submitting {jobs} worker jobs, whose logs go to {shared / 'logs'}.")
            client = stack.enter_context(_client(queue))
            replenish = partial(_keep_submitted, queue, jobs)
            yield DistributedWorkers(client, options.threads, memory, replenish)
        else:
            threads = options.threads or allotted_threads()
            stack.enter_context(threadpool_limits(1))  # tasks bring their own threads
            stack.callback(pa.set_cpu_count, pa.cpu_count())
            pa.set_cpu_count(threads)
            yield LocalThreads(threads, min(filter(None, [memory, allotted_memory()])))


def _keep_submitted(queue: Any, jobs: int) -> None:
    """Scaling to the same number again replaces jobs that have ended."""
    from distributed.core import Status

    async def submit() -> None:
        queue.scale(jobs=jobs)
        await queue  # else a refused job is only logged, and the run waits for ever

    try:
        queue.sync(submit)
    except (RuntimeError, OSError) as error:
        for job in queue.workers.values():
            if job.status == Status.created:  # dask asserts, on closing, that none is left so
                job.status = Status.failed
        raise ResourceError(f"A worker job could not be submitted. {error}") from error


def _client(address: Any) -> Any:
    from distributed import Client

    try:
        return Client(address, set_as_default=False, timeout=15)
    except (OSError, ValueError) as error:
        raise ResourceError(f"No dask scheduler answers at {address}: {error}") from error


@contextmanager
def batch_jobs(cluster: Mapping[str, Any], shared: Path) -> Iterator[Any]:
    """A dask-jobqueue cluster with no jobs yet.

    Anyone who can reach a dask scheduler can run code as its owner, so it takes only
    connections with this run's certificate, and has no dashboard.
    """
    import dask_jobqueue

    settings = {name.replace("-", "_"): value for name, value in cluster.items() if name != "jobs"}
    kind, jobs = settings.pop("kind", None), cluster.get("jobs", 1)
    if kind not in _QUEUES or not {"cores", "memory"} <= set(settings):
        raise InputError(
            '[cluster] needs kind = "slurm" or "pbs", and each job\'s cores and memory.'
        )
    if not isinstance(jobs, int) or jobs < 1:
        raise InputError(f"[cluster] jobs must be a whole number from 1, not {jobs!r}.")

    loopback = {"dashboard_address": "127.0.0.1:0"}  # dask serves health pages even without one
    settings["scheduler_options"] = {"dashboard": False, **loopback} | settings.get(
        "scheduler_options", {}
    )
    settings["worker_extra_args"] = [
        *("--no-dashboard", "--dashboard-address", loopback["dashboard_address"]),
        *settings.get("worker_extra_args", []),
    ]
    (shared / "logs").mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=shared) as keys:  # readable by its owner alone
        defaults = {
            "processes": 1,  # training wants all of a job's cores and memory in one process
            "nanny": False,
            "security": True,
            "shared_temp_directory": keys,
            "log_directory": str(shared / "logs"),
            "job_name": "graphkit-worker",
            "silence_logs": logging.CRITICAL,
        }
        try:
            queue = getattr(dask_jobqueue, _QUEUES[kind])(**defaults | settings)
        except (ValueError, TypeError, RuntimeError) as error:
            raise InputError(f"dask-jobqueue refused the [cluster] section: {error}") from error
        with queue:
            yield queue
