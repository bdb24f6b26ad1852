"""Timing a whole command, as a user would see it."""

import os
import subprocess
import sys
import time
from typing import NamedTuple


class Cost(NamedTuple):
    seconds: float
    gib: float  # peak resident memory

    def __str__(self) -> str:
        return f"{self.seconds:.2f} s, {self.gib:.2f} GiB"


def python(*words: object, **environment: object) -> Cost:
    started = time.perf_counter()
    process = subprocess.Popen(
        [sys.executable, *map(str, words)],
        env=os.environ | {name: str(value) for name, value in environment.items()},
        stdout=sys.stderr,
    )
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode:
        raise SystemExit(f"{process.args} failed")
    unit = 1 << (30 if sys.platform == "darwin" else 20)
    return Cost(time.perf_counter() - started, usage.ru_maxrss / unit)


def graphkit(*words: object, **environment: object) -> Cost:
    return python("-m", "graphkit", *words, **environment)
