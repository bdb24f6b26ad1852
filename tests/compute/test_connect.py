import pytest

from graphkit.compute.connect import batch_jobs
from graphkit.errors import InputError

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
