"""From the user's options to workers: local threads, a running scheduler, or new batch jobs."""

from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

import pyarrow as pa
from threadpoolctl import threadpool_limits

from graphkit.core.compute.batch_jobs import JobKeeper, batch_jobs
from graphkit.core.compute.machine import allotted_memory, allotted_threads
from graphkit.core.compute.options import ComputeOptions
from graphkit.core.compute.progress import log
from graphkit.core.compute.workers import DistributedWorkers, LocalThreads, Workers
from graphkit.core.options import parse_bytes
from graphkit.errors import ResourceError
from graphkit.spelling import mention


@contextmanager
def connect(options: ComputeOptions, cluster: Mapping[str, Any], shared: Path) -> Iterator[Workers]:
    """Yield the workers that the options ask for.

    `cluster` is study.toml's section, and `shared` a folder that the workers can read.
    """
    memory = None if options.memory is None else parse_bytes(options.memory, mention("memory"))
    with ExitStack() as stack:
        if options.scheduler:
            client = stack.enter_context(_client(options.scheduler))
            yield DistributedWorkers(client, options.threads, memory, replenish=lambda: None)
        elif cluster:
            jobs = cluster.get("jobs", 1)
            queue = stack.enter_context(batch_jobs(cluster, shared))
            log.info(f"Submitting {jobs} worker jobs, whose logs go to {shared / 'logs'}.")
            client = stack.enter_context(_client(queue))
            keeper = JobKeeper(queue, cluster["kind"], jobs)
            yield DistributedWorkers(client, options.threads, memory, keeper.replenish)
        else:
            threads = options.threads or allotted_threads()
            stack.enter_context(threadpool_limits(1))  # tasks bring their own threads
            stack.callback(pa.set_cpu_count, pa.cpu_count())
            pa.set_cpu_count(threads)
            yield LocalThreads(threads, min(filter(None, [memory, allotted_memory()])))


def _client(address: Any) -> Any:
    from distributed import Client

    try:
        return Client(address, set_as_default=False, timeout=15)
    except (OSError, ValueError) as error:
        raise ResourceError(f"No dask scheduler answers at {address}: {error}") from error
