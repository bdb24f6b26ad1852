"""Run many-nodes.sbatch under a real SLURM with two nodes, and kill one in the middle of `build`.

    sudo python scripts/lose_a_node.py NEW_FOLDER

It needs Linux, root, SLURM's daemons, iproute2 and the environment of environment.yml. The
controller and each node have a network namespace of their own, joined by a bridge with no route
out, since the daemons ask for no password. The crawl is simulated. The script fails unless the
graph is the same as a local build's.
"""

import argparse
import os
import shlex
import signal
import subprocess
import sys
import time
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

import psutil

from graphkit import Study, simulate_crawl
from graphkit.core.store.records import GraphStore

ADDRESSES = {"hub": "192.0.2.1", "node1": "192.0.2.11", "node2": "192.0.2.12"}
CPUS = 34  # claimed by each node: room for the directing job and two of the script's four workers
SETTINGS = """ClusterName=test SlurmctldHost=hub SlurmUser=root AuthType=auth/none
    CredType=cred/none ProctrackType=proctrack/linuxproc TaskPlugin=task/none MpiDefault=none
    SlurmdParameters=config_overrides SchedulerParameters=batch_sched_delay=0 SlurmdTimeout=30
    SelectType=select/cons_tres SelectTypeParameters=CR_CPU_Memory"""
STARTED = time.monotonic()


def say(text):
    print(f"{time.monotonic() - STARTED:4.0f} s  {text}", flush=True)


def wait_until(condition, what, seconds=120):
    deadline = time.monotonic() + seconds
    while not (found := condition()):
        if time.monotonic() > deadline:
            sys.exit(f"Gave up waiting until {what}.")
        time.sleep(0.1)
    return found


def ip(words):
    return subprocess.check_output(["ip", *words.split()], text=True)


def namespace(host):
    return f"graphkit-{os.getpid()}-{host}"


def processes_on(host):
    return [int(pid) for pid in ip(f"netns pids {namespace(host)}").split()]


def kill_processes_on(host):
    while pids := processes_on(host):
        for pid in pids:
            with suppress(ProcessLookupError):
                os.kill(pid, signal.SIGKILL)
        time.sleep(0.1)


@contextmanager
def private_network():
    hub = namespace("hub")
    with ExitStack() as undo:
        for host, address in ADDRESSES.items():
            own = namespace(host)
            ip(f"netns add {own}")
            undo.callback(ip, f"netns delete {own}")
            undo.callback(kill_processes_on, host)
            if host == "hub":
                ip(f"-n {hub} link add eth0 type bridge")
            else:
                ip(f"-n {hub} link add {host} type veth peer eth0 netns {own}")
                ip(f"-n {hub} link set {host} master eth0 up")
            ip(f"-n {own} address add {address}/24 dev eth0")
            ip(f"-n {own} link set eth0 up")
            ip(f"-n {own} link set lo up")
        yield


class Slurm:
    def __init__(self, folder):
        self.folder = folder
        folder.mkdir()
        settings = [
            *SETTINGS.split(),
            f"StateSaveLocation={folder}",
            f"SlurmdSpoolDir={folder}/%n",
            f"SlurmctldPidFile={folder}/hub.pid",
            f"SlurmdPidFile={folder}/%n.pid",
            f"NodeName=node[1-2] CPUs={CPUS} RealMemory=100000",
            "PartitionName=short Nodes=node[1-2] Default=yes",
        ]
        (folder / "slurm.conf").write_text("\n".join(settings) + "\n")
        names = {"localhost": "127.0.0.1"} | ADDRESSES
        (folder / "hosts").write_text("".join(f"{at} {name}\n" for name, at in names.items()))
        (folder / "nsswitch.conf").write_text("passwd: files\ngroup: files\nhosts: files\n")

    def start(self, host, *words, **streams):
        """A command in the host's namespace, under its name, and with no name server."""
        steps = [f"mount --bind {name} /etc/{name}" for name in ("hosts", "nsswitch.conf")]
        steps += [f"hostname {host}", f"exec {shlex.join(map(str, words))}"]
        inside = ["nsenter", f"--net=/run/netns/{namespace(host)}", "unshare", "--uts", "--mount"]
        variables = {
            "SLURM_CONF": str(self.folder / "slurm.conf"),
            "PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}",
            "DASK_JOBQUEUE__SLURM__INTERFACE": "eth0",
        }
        command = [*inside, "sh", "-c", " && ".join(steps)]
        return subprocess.Popen(command, env=os.environ | variables, cwd=self.folder, **streams)

    def start_daemons(self):
        for host in ADDRESSES:
            with (self.folder / f"{host}.log").open("w") as log:
                self.start(host, "slurmctld" if host == "hub" else "slurmd", "-D", stderr=log)
        wait_until(lambda: self.ask("sinfo", "-h", "-o", "%D %t") == "2 idle", "nodes are idle")

    def ask(self, *words):
        return self.start("hub", *words, stdout=subprocess.PIPE, text=True).communicate()[0].strip()

    def submit(self, *words):
        return self.ask("sbatch", "--parsable", "--nodelist", "node1", *words)


def files_open_on(host, folders):
    found = []
    for pid in processes_on(host):
        with suppress(psutil.Error):
            found += [Path(file.path) for file in psutil.Process(pid).open_files()]
    return [path for path in found if any(path.is_relative_to(each) for each in folders)]


def run_and_lose_a_node(slurm, study, edges):
    script, log = slurm.folder / "many-nodes.sbatch", study.with_name("job.log")
    text = Path(__file__).with_name(script.name).read_text()
    script.write_text(text.replace("YOUR_ACCOUNT", "lab").replace("YOUR_PARTITION", "short"))
    work = study / ".work"

    # Until the build has begun, node1 has room only for the directing job.
    placeholder = slurm.submit("--cpus-per-task", CPUS - 2, "--mem", "1G", "--wrap", "sleep 600")
    job = slurm.submit("--output", log, script, study, edges)
    wait_until(lambda: list(work.glob("follows/build-*")), "the build begins")
    say("The build has begun on node2.")
    slurm.ask("scancel", placeholder)
    wait_until(lambda: list(work.glob("follows/build-*/done/*")), "a partition is done")
    held = wait_until(
        lambda: files_open_on("node2", [edges, *work.glob("follows/build-*")]), "node2 is at work"
    )
    ip(f"-n {namespace('hub')} link set node2 down")  # first, so that nobody is told
    kill_processes_on("node2")
    done = sorted(path.name for path in work.glob("follows/build-*/done/*"))
    say(f"Killed node2 while it had {held[0].name} open. Done by then: {', '.join(done)}.")
    wait_until(lambda: (study / "follows/build").exists(), "the build ends", 900)
    say("The build has ended on node1.")
    wait_until(lambda: not slurm.ask("squeue", "-h", "-j", job), "the job ends", 3600)
    say(f"The job has ended:\n{log.read_text()}")
    if "ExitCode=0:0" not in slurm.ask("scontrol", "show", "job", job):
        sys.exit("The job failed.")


def fingerprints(study):
    return [GraphStore(study, "follows").require(s).record.output for s in ("build", "prune")]


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folder", type=Path)
    parser.add_argument("--scale", type=float, default=0.015, help="of the simulated crawl")
    arguments = parser.parse_args()
    folder = arguments.folder.resolve()
    folder.mkdir(parents=True)
    signal.signal(signal.SIGTERM, lambda *_: sys.exit("Stopped."))  # and leave no namespace
    simulate_crawl(folder / "crawl", scale=arguments.scale)
    edges, local, remote = folder / "crawl/follows", folder / "local", folder / "on the cluster"
    Study(local).build(edges)
    Study(local).prune()
    with private_network():
        slurm = Slurm(folder / "slurm")
        slurm.start_daemons()
        run_and_lose_a_node(slurm, remote, edges)
    if fingerprints(remote) != fingerprints(local) or Study(remote).verify():
        sys.exit("The graph is not the local one.")
    say("The built and the pruned graph are the local ones, bit for bit, and the study verifies.")


if __name__ == "__main__":
    main()
