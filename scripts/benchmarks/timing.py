"""Timing a whole command, as a user would see it."""

import os
import resource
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
    """By way of this small script, since a process inherits its parent's peak memory."""
    variables = os.environ | {name: str(value) for name, value in environment.items()}
    report = subprocess.check_output([sys.executable, __file__, *map(str, words)], env=variables)
    return Cost(*map(float, report.split()))


def graphkit(*words: object, **environment: object) -> Cost:
    return python("-m", "graphkit", *words, **environment)


if __name__ == "__main__":
    started = time.perf_counter()
    subprocess.run([sys.executable, *sys.argv[1:]], stdout=sys.stderr, check=True)
    peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss
    print(time.perf_counter() - started, peak / 2 ** (30 if sys.platform == "darwin" else 20))
