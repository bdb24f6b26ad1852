"""Workers as jobs of SLURM or PBS: asking for them, and keeping their number up."""

import copy
import getpass
import logging
import shlex
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from os.path import expandvars
from pathlib import Path
from typing import Any, NamedTuple

from graphkit.core.compute.progress import log
from graphkit.core.options import parse_bytes
from graphkit.errors import InputError, ResourceError


class _Kind(NamedTuple):
    cluster: str  # dask-jobqueue's class
    listing: list[str]  # with a user's name, it prints the ids of their unfinished jobs
    half_hour: str  # the directive that dask-jobqueue writes when no wall time is given


_KINDS = {
    "slurm": _Kind("SLURMCluster", ["squeue", "--all", "-h", "-o", "%i", "-u"], "-t 00:30:00"),
    "pbs": _Kind("PBSCluster", ["qselect", "-u"], "walltime=00:30:00"),
}
# Stages budget all of a job's memory, and give dask nothing that it could free.
_NO_PAUSE = [f"export DASK_DISTRIBUTED__WORKER__MEMORY__{n}=False" for n in ("PAUSE", "SPILL")]
_FORMER_NAMES = {
    "job_script_prologue": "env_extra",
    "worker_extra_args": "extra",
    "job_directives_skip": "header_skip",
}
_LOOPBACK = "127.0.0.1:0"  # dask serves health pages even without a dashboard
_SECONDS_BETWEEN_LISTINGS = 15
_MOST_FALSE_STARTS = 3


@contextmanager
def batch_jobs(cluster: Mapping[str, Any], shared: Path) -> Iterator[Any]:
    """A dask-jobqueue cluster with no jobs yet.

    Anyone who can reach a dask scheduler can run code as its owner, so it takes only
    connections with this run's certificate, and has no dashboard.
    """
    import dask_jobqueue

    given = {name.replace("-", "_"): value for name, value in cluster.items()}
    kind, jobs = given.pop("kind", None), given.pop("jobs", 1)
    if kind not in _KINDS or not {"cores", "memory"} <= set(given):
        raise InputError(
            '[cluster] needs kind = "slurm" or "pbs", and each job\'s cores and memory.'
        )
    if not isinstance(jobs, int) or jobs < 1:
        raise InputError(f"[cluster] jobs must be a whole number from 1, not {jobs!r}.")

    make = getattr(dask_jobqueue, _KINDS[kind].cluster)
    (shared / "logs").mkdir(parents=True, exist_ok=True)
    for_keys = Path(expandvars(given.get("shared_temp_directory", ""))).expanduser()
    with tempfile.TemporaryDirectory(dir=shared / for_keys) as keys:  # for its owner alone
        if given.get("security", True) is True:
            given["security"] = _new_certificate(Path(keys))
        defaults = {
            "job_cls": _mended(make.job_cls),
            "processes": 1,  # training wants all of a job's cores and memory in one process
            "nanny": False,
            "log_directory": str(shared / "logs"),
            "job_name": "graphkit-worker",
            "silence_logs": logging.CRITICAL,
        }
        try:
            queue = make(**defaults | given | _amended(kind, given))
        except (ValueError, TypeError, RuntimeError) as error:
            raise InputError(f"dask-jobqueue refused the [cluster] section: {error}") from error
        with queue:
            yield queue


def _new_certificate(folder: Path) -> Any:
    """In files, which the workers read."""
    from distributed import Security

    made = Security.temporary().get_tls_config_for_role("worker")
    files: dict[str, str] = {}
    for part in ("cert", "key"):
        path = folder / part
        path.write_text(made[part])
        files |= {f"tls_{role}_{part}": str(path) for role in ("client", "scheduler", "worker")}
    return Security(require_encryption=True, tls_ca_file=str(folder / "cert"), **files)


def _amended(kind: str, given: dict[str, Any]) -> dict[str, Any]:
    """The settings to which graphkit adds, as the section or else dask's own files give them."""
    import dask

    def setting(name: str) -> Any:
        """dask-jobqueue would ignore a former name, once graphkit has set the present one."""
        names = [name, _FORMER_NAMES.get(name, name)]
        in_section = [given[each] for each in names if each in given]
        in_files = [dask.config.get(f"jobqueue.{kind}.{each}", None) for each in names]
        return next(filter(None, in_section or in_files), [])

    skipped = list(setting("job_directives_skip"))
    if "walltime" not in given:
        skipped.append(_KINDS[kind].half_hour)
    no_dashboard = ["--no-dashboard", "--dashboard-address", _LOOPBACK]
    scheduler = {"dashboard": False, "dashboard_address": _LOOPBACK}
    return {
        "memory": parse_bytes(str(given["memory"]), "[cluster] memory"),
        "python": setting("python") or shlex.quote(sys.executable),
        "job_directives_skip": skipped,
        "job_script_prologue": [*_NO_PAUSE, *setting("job_script_prologue")],
        "worker_extra_args": [*no_dashboard, *setting("worker_extra_args")],
        "scheduler_options": scheduler | given.get("scheduler_options", {}),
    }


def _mended(job_class: Any) -> Any:
    """dask-jobqueue's jobs do not quote their paths, nor say that they are closed."""
    from distributed.core import Status

    class MendedJob(job_class):
        def __init__(self, *args: Any, security: Any, **settings: Any):
            if security := copy.copy(security):
                for name in ("tls_ca_file", "tls_worker_cert", "tls_worker_key"):
                    setattr(security, name, shlex.quote(getattr(security, name)))
            super().__init__(*args, security=security, **settings)
            logs = self.log_directory
            literal = logs.replace("%", "%%") if self.submit_command == "sbatch" else logs
            self.job_header: str = self.job_header.replace(f" {logs}/", f" {shlex.quote(literal)}/")

        async def close(self) -> None:
            await super().close()
            self.status = Status.closed  # which dask asserts of every job that is still referred to

    return MendedJob


class JobKeeper:
    """Replaces jobs that end. dask does so only for those whose worker has reached it."""

    def __init__(self, queue: Any, kind: str, jobs: int):
        self._queue, self._kind, self._jobs = queue, _KINDS[kind], jobs
        self._arrivals = _watch_arrivals(queue.scheduler)
        self._workers = 0
        self._have_connected: set[str] = set()  # the ids of jobs
        self._failed: set[str] = set()
        self._false_starts = 0  # since a worker last came or went
        self._last_listing = time.monotonic()

    def replenish(self) -> None:
        try:
            jobs, arrived, workers = self._queue.sync(self._submit)
        except (RuntimeError, OSError) as error:
            raise ResourceError(f"A worker job could not be submitted. {error}") from error
        if arrived or workers != self._workers:
            self._workers, self._false_starts = workers, 0
            self._have_connected |= arrived
        waiting = [job for job in jobs if job.job_id not in self._have_connected | self._failed]
        for job in self._ended(waiting):
            log.info(f"  worker job {job.job_id} ended before it connected")
            self._failed.add(job.job_id)
            self._false_starts += 1
        failed = [job for job in jobs if job.job_id in self._failed]
        if failed and self._false_starts < _MOST_FALSE_STARTS:
            self._queue.sync(self._queue.scale_down, [job.name for job in failed])
        elif len(failed) == self._jobs:  # while another job lives, the run can go on
            raise ResourceError(_why_it_failed(failed[-1]))

    async def _submit(self) -> tuple[list[Any], set[str], int]:
        """Returns the jobs, the ids of those that newly connected, and the number of workers."""
        arrived = {  # first, since a new job takes the name of the one that it replaces
            job.job_id
            for job in self._queue.workers.values()
            if any(f"{name}-".startswith(f"{job.name}-") for name in self._arrivals)
        }
        self._arrivals.clear()
        self._queue.scale(jobs=self._jobs)
        await self._queue  # else a refused job is only logged, and the run waits for ever
        return list(self._queue.workers.values()), arrived, len(self._queue.scheduler.workers)

    def _ended(self, jobs: list[Any]) -> list[Any]:
        """Those that the queue no longer lists. A queue that does not answer tells nothing."""
        if not jobs or time.monotonic() - self._last_listing < _SECONDS_BETWEEN_LISTINGS:
            return []
        self._last_listing = time.monotonic()
        try:
            words = [*self._kind.listing, getpass.getuser()]
            listing = subprocess.run(words, capture_output=True, text=True, check=True, timeout=30)
        except (OSError, subprocess.SubprocessError):
            return []
        unfinished = {each.partition(".")[0] for each in listing.stdout.split()}
        return [job for job in jobs if job.job_id not in unfinished]


def _watch_arrivals(scheduler: Any) -> list[str]:
    """A list that gains the name of each worker that connects, however briefly."""
    from distributed import SchedulerPlugin

    names: list[str] = []

    class Arrivals(SchedulerPlugin):
        def add_worker(self, scheduler: Any, worker: str) -> None:
            names.append(scheduler.workers[worker].name)

    scheduler.add_plugin(Arrivals())
    return names


def _why_it_failed(job: Any) -> str:
    logs = Path(job.log_directory)
    message = f"Worker jobs keep ending before they connect. Their logs are in {logs}."
    for pattern in (f"*-{job.job_id}.err", f"{job.job_id}.*ER", f"*.e{job.job_id}"):
        for path in logs.glob(pattern):
            ending = path.read_text(errors="replace").splitlines()[-5:]
            message += "\n  ".join([f" That of job {job.job_id} ends:", *ending])
    return message
