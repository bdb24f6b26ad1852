"""Sending requests politely: at a set rate, a few at a time, and with pauses when told to."""

import time
from collections.abc import Callable, Generator
from dataclasses import dataclass
from http.client import HTTPException
from queue import SimpleQueue
from threading import Thread
from typing import Any, NamedTuple

from graphkit.compute.progress import log
from graphkit.snowball.listing import Failing
from graphkit.snowball.protocol import RateLimited, TryAgain

WAITS = (1, 2, 4, 8, 15, 30, 60, 120)  # seconds, before each new try after a passing error
_SHORTEST_WAIT, _LONGEST_WAIT = 0.05, 86_400


class Request(NamedTuple):
    about: str
    call: Callable[[], Any]


# It yields a request, and is sent the answer or thrown the error. Only the calls run in threads.
Errand = Generator[Request, Any, None]


@dataclass
class _Attempt:
    errand: Errand
    request: Request
    failures: int = 0
    pauses_before: int = 0
    answer: Any = None
    error: Exception | None = None


class Asker:
    """`save` is called before each request, so that a kill costs only those in flight."""

    def __init__(self, in_flight: int, rate: float | None, save: Callable[[], None]):
        self._in_flight, self._save = in_flight, save
        self._gap, self._next_turn = 1 / rate if rate else 0, 0.0
        self._answered: SimpleQueue[_Attempt] = SimpleQueue()
        self._waiting = self._pauses = 0

    def run(self, next_errand: Callable[[], Errand | None]) -> None:
        """`next_errand` may have none for now, and more once another has ended."""
        while True:
            while self._waiting < self._in_flight and (errand := next_errand()):
                self._resume(errand, None, None)
            if not self._waiting:
                return self._save()
            attempt = self._answered.get()
            self._waiting -= 1
            self._settle(attempt)

    def _resume(self, errand: Errand, answer: Any, error: Exception | None) -> None:
        try:
            request = errand.throw(error) if error else errand.send(answer)
        except StopIteration:
            return
        self._send(_Attempt(errand, request))

    def _settle(self, attempt: _Attempt) -> None:
        error = attempt.error
        if isinstance(error, RateLimited):
            wait, reason = min(max(error.seconds, _SHORTEST_WAIT), _LONGEST_WAIT), "rate limited"
        elif isinstance(error, TryAgain | OSError | HTTPException):
            reason = f"{type(error).__name__} {error}".strip()
            if attempt.failures == len(WAITS):
                return self._resume(attempt.errand, None, Failing(reason))
            wait = WAITS[attempt.failures]
            attempt.failures += 1
        else:
            return self._resume(attempt.errand, attempt.answer, error)
        if attempt.pauses_before == self._pauses:  # else it has sat out another request's pause
            log.info(f"  {attempt.request.about}: {reason}; waiting {round(wait, 2):g} s")
            self._save()
            time.sleep(wait)
            self._pauses += 1
        self._send(attempt)

    def _send(self, attempt: _Attempt) -> None:
        self._save()
        if (early := self._next_turn - time.monotonic()) > 0:
            time.sleep(early)
        self._next_turn = time.monotonic() + self._gap
        attempt.pauses_before, attempt.error = self._pauses, None
        self._waiting += 1
        if self._in_flight == 1:  # a user's source need not be safe in threads
            self._call(attempt)
        else:  # as a daemon, so that Ctrl-C does not wait for a slow server
            Thread(target=self._call, args=[attempt], daemon=True).start()

    def _call(self, attempt: _Attempt) -> None:
        try:
            attempt.answer = attempt.request.call()
        except Exception as error:
            attempt.error = error
        self._answered.put(attempt)
