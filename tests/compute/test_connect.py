import pytest

from graphkit.compute.connect import batch_jobs, connect
from graphkit.errors import InputError, ResourceError
from graphkit.options.stages import ComputeOptions

JOB = {"cores": 8, "memory": "16GiB", "walltime": "02:00:00", "account": "lab", "queue": "short"}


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


@pytest.mark.parametrize("section", [JOB, {"kind": "slurm"}, {"kind": "pbs", "colour": 1, **JOB}])
def test_a_wrong_section_is_a_clear_error(tmp_path, section):
    with pytest.raises(InputError, match=r"\[cluster\]"), batch_jobs(section, tmp_path):
        pass


def test_a_refused_job_ends_the_run_with_the_queues_reason(tmp_path, monkeypatch):
    sbatch = tmp_path / "sbatch"
    sbatch.write_text("#!/bin/sh\necho 'Invalid account' >&2\nexit 1\n")
    sbatch.chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path), prepend=":")
    section = {"kind": "slurm", "scheduler_options": {"host": "127.0.0.1"}, **JOB}
    with (
        pytest.raises(ResourceError, match="Invalid account"),
        connect(ComputeOptions(), section, tmp_path),
    ):
        pass
