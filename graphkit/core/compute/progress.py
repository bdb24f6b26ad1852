"""Progress and notes, on standard error: a bar on a terminal, plain lines in a log file.

Both go through the `graphkit` logger, so raising its level silences them.
"""

import logging
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager

from tqdm import tqdm

from graphkit.core.arrays import Advance

_SECONDS_BETWEEN_LINES = 20


class _AboveTheBar(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        tqdm.write(record.getMessage(), file=sys.stderr)


log = logging.getLogger("graphkit")
log.addHandler(_AboveTheBar())
log.propagate = False
if log.level == logging.NOTSET:
    log.setLevel(logging.INFO)


@contextmanager
def progress(label: str) -> Iterator[Advance]:
    """Yield a function that takes the share done. A quick step shows nothing."""
    if sys.stderr.isatty() and log.isEnabledFor(logging.INFO):
        layout = "  {desc} {percentage:3.0f}% |{bar:30}| {remaining} left"
        with tqdm(desc=label, total=1.0, bar_format=layout, leave=False, delay=0.5) as bar:
            yield lambda share: bar.update(min(share, 1) - bar.n)
        return

    last_line = time.monotonic()
    first: tuple[float, float] | None = None  # a resumed step does not start from zero

    def advance(share: float) -> None:
        nonlocal last_line, first
        now = time.monotonic()
        first = first or (now, share)
        if now - last_line >= _SECONDS_BETWEEN_LINES and first[1] < share < 1:
            left = (now - first[0]) * (1 - share) / (share - first[1])
            log.info(f"  {label}: {share:.0%}, {tqdm.format_interval(left)} left")
            last_line = now

    yield advance
