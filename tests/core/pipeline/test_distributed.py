import os
import signal
import subprocess

import pytest
from distributed import Client, LocalCluster

from graphkit import Study
from graphkit.core.compute.workers import DistributedWorkers
from graphkit.errors import InputError, ResourceError
from tests.core.pipeline.faults import hold_training, process_held
from tests.support import QUICK, command, outputs, planted, wait_until


@pytest.fixture(scope="module")
def client():
    """Two worker processes, which are started again when they die."""
    cluster = LocalCluster(
        n_workers=2,
        threads_per_worker=1,
        host="127.0.0.1",
        memory_limit="2GiB",
        dashboard_address="127.0.0.1:0",
        worker_dashboard_address="127.0.0.1:0",
    )
    with cluster, Client(cluster, set_as_default=False) as client:
        yield client


def start_training(study, client):
    client.run(hold_training, study.path)
    embed = command("embed", study.path, "--walks", 20, "--scheduler", client.scheduler.address)
    process = subprocess.Popen(embed, stderr=subprocess.PIPE, text=True)
    return embed, process, process_held(study.path)


def test_workers_make_exactly_the_local_study(client, tmp_path, small_partitions):
    edges = planted().astype(str).replace({"7": "seven"})
    edges.to_parquet(tmp_path / "edges.parquet", row_group_size=100)
    local = Study(tmp_path / "local", threads=1)
    remote = Study(tmp_path / "remote", scheduler=client.scheduler.address)
    for study in (local, remote):
        study.build(tmp_path / "edges.parquet")
    assert outputs(remote) == outputs(local)
    done = client.run(lambda dask_worker: dask_worker.state.executed_count)
    assert min(done.values()) > 0


def test_a_whole_run_on_workers_equals_the_local_one(client, finished, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)  # the workers stay where they were
    study = Study("relative")
    study.run(planted(), sizes=[10, 20], scheduler=client.scheduler.address, **QUICK)
    for each, where in ((study, client.scheduler.address), (finished, None)):
        each.leaning({"left": "0", "right": "40"}, "follows", scheduler=where)
        each.stability(runs=2, scheduler=where)
    assert outputs(study) == outputs(finished)


def test_a_workers_error_and_memory_reach_the_user(client, finished, tmp_path):
    (tmp_path / "bad.csv").write_text("source,target\n1,2\n3\n")
    with pytest.raises(InputError, match="line 3"):
        finished.build(tmp_path / "bad.csv", scheduler=client.scheduler.address)
    with pytest.raises(ResourceError, match="a worker has 300 MiB"):
        finished.embed(q=2, scheduler=client.scheduler.address, memory="300MiB")


def test_the_budget_ends_where_dask_would_pause_a_worker(client):
    assert DistributedWorkers(client, None, None, lambda: None).memory == int(0.8 * 2**31)


def test_a_paused_worker_ends_the_step_and_does_not_hang_it(client, monkeypatch):
    def pause_at(share, dask_worker):
        dask_worker.memory_manager.memory_pause_fraction = share

    def statuses():
        return {each["status"] for each in client.scheduler_info()["workers"].values()}

    monkeypatch.setattr("graphkit.core.compute.workers._MOST_SECONDS_PAUSED", 1)
    workers = DistributedWorkers(client, None, None, lambda: None)
    client.run(pause_at, 0.001)
    try:
        wait_until(lambda: statuses() == {"paused"})
        with pytest.raises(ResourceError, match="paused a worker"):
            workers.run([os.getpid], 1, lambda done: None)
    finally:
        client.run(pause_at, 0.8)
        wait_until(lambda: statuses() == {"running"})


def test_a_lost_worker(client, finished):
    _, process, worker = start_training(finished, client)
    os.kill(worker, signal.SIGKILL)
    assert process.wait() == 0
    assert finished.info()["follows"]["embed"]["walks"] == 20
    client.wait_for_workers(2)


@pytest.mark.parametrize("ending", [signal.SIGKILL, signal.SIGTERM])
def test_a_lost_client(client, finished, ending):
    embed, process, _ = start_training(finished, client)
    process.send_signal(ending)
    assert process.wait() != 0
    subprocess.run(embed, check=True)
    resumed = finished.info()["follows"]["embed"]["resumed_at_walk"]
    assert (resumed > 0) == (ending == signal.SIGTERM)
    assert finished.verify() == {}
