"""Runs that die. They are in a module of their own so that a child process can import them."""

import itertools
import os
import signal

from graphkit import Study


def run_until_killed(path, edges, function, calls):
    """Files and stages appear by `os.replace` and `os.rename`, so these are the moments to die."""
    original, count = getattr(os, function), itertools.count()

    def dying(*args, **options):
        if next(count) == calls:
            os.kill(os.getpid(), signal.SIGKILL)
        return original(*args, **options)

    setattr(os, function, dying)
    Study(path, threads=1).run(edges)
