import os
import shlex
import signal
from pathlib import Path

import dask
import pytest

from graphkit.core.compute.batch_jobs import JobKeeper, batch_jobs
from graphkit.core.compute.connect import connect
from graphkit.core.compute.options import ComputeOptions
from graphkit.errors import InputError, ResourceError
from tests.support import PATIENCE, wait_until

JOB = {"cores": 8, "memory": "16GiB", "walltime": "02:00:00", "account": "lab", "queue": "short"}
LOCAL = {"scheduler_options": {"host": "127.0.0.1"}}


@pytest.mark.parametrize(
    ("kind", "lines"),
    [("slurm", ["#SBATCH -A lab", "#SBATCH -p short"]), ("pbs", ["#PBS -A lab", "#PBS -q short"])],
)
def test_worker_jobs_are_one_process_behind_tls(tmp_path, kind, lines):
    section = {"kind": kind, "scheduler-options": {"host": "127.0.0.1"}, **JOB}
    with batch_jobs(section, tmp_path) as queue:
        script = queue.job_script()
        assert set(lines) <= set(script.splitlines())
        assert all(word in script for word in ("tls://127.0.0.1", "--nthreads 8", "--tls-key"))
    assert [path.name for path in tmp_path.iterdir()] == ["logs"]  # no key is left


@pytest.mark.parametrize(
    "section",
    [
        JOB,
        {"kind": "slurm"},
        {"kind": "pbs", "colour": 1, **JOB},
        {"kind": "pbs", **JOB, "memory": 24},
    ],
)
def test_a_wrong_section_is_a_clear_error(tmp_path, section):
    with pytest.raises(InputError, match=r"\[cluster\]"), batch_jobs(section, tmp_path):
        pass


@pytest.mark.parametrize(("kind", "memory"), [("slurm", "--mem=24G"), ("pbs", ":mem=24GB")])
def test_sizes_are_binary_and_the_wall_time_is_left_to_the_queue(tmp_path, kind, memory):
    with batch_jobs({"kind": kind, "cores": 1, "memory": "24G", **LOCAL}, tmp_path) as queue:
        script = queue.job_script()
    assert memory in script and "--memory-limit 24.00GiB" in script
    assert "00:30:00" not in script
    with batch_jobs({"kind": kind, **JOB, "walltime": "00:30:00", **LOCAL}, tmp_path) as queue:
        assert "00:30:00" in queue.job_script()


@pytest.mark.parametrize("kind", ["slurm", "pbs"])
def test_paths_are_quoted(tmp_path, monkeypatch, kind):
    monkeypatch.setattr("sys.executable", "/my tools/python")
    shared = tmp_path / "Jo's study; #2"
    with batch_jobs({"kind": kind, **JOB, **LOCAL}, shared) as queue:
        lines = [shlex.split(line) for line in queue.job_script().splitlines() if line]
        keys = [word for word in lines[-1] if str(tmp_path) in word]
        assert [Path(key).is_file() for key in keys] == [True] * 3
    assert lines[-1][0] == "/my tools/python"
    logs = [words[2] for words in lines if words[1:2] in (["-e"], ["-o"])]
    assert [each.startswith(f"{shared}/logs/") for each in logs] == [True] * 2


@pytest.mark.filterwarnings("ignore:.*has been renamed:FutureWarning")
@pytest.mark.parametrize("in_section", [True, False])
def test_settings_under_their_former_names_are_used(tmp_path, in_section):
    former = {"env-extra": ["module load x"], "extra": ["--resources a=1"], "header-skip": ["-A "]}
    in_files = {} if in_section else {f"jobqueue.slurm.{name}": former[name] for name in former}
    section = {"kind": "slurm", **JOB, **LOCAL} | (former if in_section else {})
    with dask.config.set(in_files), batch_jobs(section, tmp_path) as queue:
        script = queue.job_script()
    assert "\nmodule load x\n" in script and "--resources a=1" in script and "-A lab" not in script
    assert "--no-dashboard" in script and "PAUSE=False" in script


@pytest.fixture
def commands(tmp_path, monkeypatch):
    """Puts shell scripts, which run in `tmp_path`, in the place of a queue's commands."""
    monkeypatch.setenv("PATH", str(tmp_path), prepend=":")
    monkeypatch.setattr("graphkit.core.compute.batch_jobs._SECONDS_BETWEEN_LISTINGS", 0)

    def install(**scripts):
        for name, script in ({"scancel": "", "qdel": ""} | scripts).items():
            (tmp_path / name).write_text(f"#!/bin/sh\ncd {tmp_path}\n{script}\n")
            (tmp_path / name).chmod(0o755)

    return install


COUNT = "echo >> submitted; job=$(grep -c ^ submitted); echo $job.server"


@pytest.mark.parametrize(
    ("kind", "submit", "listing", "log"),
    [("slurm", "sbatch", "squeue", "worker-$job.err"), ("pbs", "qsub", "qselect", "$job.s.ER")],
)
def test_jobs_that_never_connect_end_the_run_with_their_log(
    commands, tmp_path, kind, submit, listing, log
):
    # The queue first fails to answer, and then lists the job: neither means that it has ended.
    answers = "echo >> asked; case $(grep -c ^ asked) in 1) exit 1;; 2) echo 1.server;; esac"
    commands(**{submit: f"{COUNT}; echo No module named dask > logs/{log}", listing: answers})
    with (
        pytest.raises(ResourceError, match="job 3 ends:\n  No module named dask"),
        connect(ComputeOptions(), {"kind": kind, **JOB, **LOCAL}, tmp_path),
    ):
        pass
    assert len((tmp_path / "asked").read_text()) == 5


def test_a_job_that_never_connects_is_replaced_by_one_that_may_fill_its_memory(commands, tmp_path):
    second_runs = 'if [ $job = 2 ]; then cp "$1" job; bash job > log 2>&1 & fi'
    commands(sbatch=f"{COUNT}; {second_runs}", squeue="echo 2")
    section = {"kind": "slurm", "cores": 1, "memory": "1000M", "interface": "lo"}
    with connect(ComputeOptions(), section, tmp_path) as workers:
        assert workers.memory == pytest.approx(1000 << 20, rel=0.01)


def test_a_worker_that_came_and_went_unseen_is_no_false_start(commands, tmp_path):
    commands(sbatch=f'{COUNT}; cp "$1" job; bash job > log 2>&1 &', squeue="echo 1")
    section = {"kind": "slurm", "cores": 1, "memory": "1G", "interface": "lo"}
    with batch_jobs(section, tmp_path) as queue, queue.get_client() as client:
        keeper = JobKeeper(queue, "slurm", 1)
        keeper.replenish()
        client.wait_for_workers(1, PATIENCE)
        os.kill(client.submit(os.getpid).result(), signal.SIGKILL)
        wait_until(lambda: not queue.scheduler.workers)
        commands(sbatch=COUNT, squeue="")
        keeper.replenish()
        # Replacing it is dask's part, which would else cancel the new job of the same name.
        assert [job.job_id for job in queue.workers.values()] == ["1"]


def test_a_refused_job_ends_the_run_with_the_queues_reason(commands, tmp_path):
    commands(sbatch="echo 'Invalid account' >&2; exit 1")
    section = {"kind": "slurm", **JOB, **LOCAL}
    with (
        pytest.raises(ResourceError, match="Invalid account"),
        connect(ComputeOptions(), section, tmp_path),
    ):
        pass
