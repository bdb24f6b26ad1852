"""Runs that die. They are in a module of their own so that a child process can import them."""

import itertools
import os
import signal
import sys
from contextlib import redirect_stderr
from pathlib import Path

from graphkit import Study
from graphkit.cli.main import main
from graphkit.embedding import training
from graphkit.embedding.node2vec import train_batches
from tests.support import wait_until


def failing_from(calls, function, study, fail):
    """`function` moves a file. From this call on, `fail` comes first.

    Progress is saved by the clock, and kernels only once, so neither is counted.
    """
    count = itertools.count()

    def move(source, target, **options):
        counted = Path(target).is_relative_to(study) and Path(target).parent.name != "signals"
        if counted and next(count) >= calls:
            fail()
        return function(source, target, **options)

    return move


def run_until_killed(path, edges, function, calls):
    """Files and stages appear by `os.replace` and `os.rename`, so these are the moments to die."""

    def die():
        os.kill(os.getpid(), signal.SIGKILL)

    setattr(os, function, failing_from(calls, getattr(os, function), path, die))
    Study(path, threads=1).run(edges)


def hold_training(study):
    """Its first training waits until it is stopped or taken over, so no signal comes too late."""

    def held(*arguments):
        if not list(study.glob("held-*")):
            (running,) = study.glob(".work/follows/embed-*/signals/running-*")
            (study / f"held-{os.getpid()}").touch()
            wait_until(lambda: not running.exists() or list(running.parent.glob("stop-*")))
        return train_batches(*arguments)

    training.train_batches = held


def command_held(study, words, log):
    hold_training(study)
    with log.open("w") as file, redirect_stderr(file):
        sys.exit(main(words))


def process_held(study):
    """Its id, once there is one."""
    wait_until(lambda: list(study.glob("held-*")))
    (mark,) = study.glob("held-*")
    return int(mark.name.removeprefix("held-"))
