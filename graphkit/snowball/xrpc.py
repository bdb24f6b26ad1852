"""Reading from an AT Protocol server over HTTP, within the limits that it states."""

import time
from typing import Any

import httpx

from graphkit import __version__
from graphkit.errors import InputError
from graphkit.snowball.listing import Failing
from graphkit.snowball.protocol import RateLimited, TryAgain, seconds_until

USER_AGENT = f"graphkit/{__version__} (research crawler; Python package follow-graphkit)"
_TIMEOUT = 30


class Refused(Failing):
    """The server's answer to a missing account, and to a bad parameter alike."""

    def __init__(self, name: str, message: str):
        super().__init__(f"the server answers {name!r}, {message!r}")
        self.name, self.message = name, message


class Server:
    """Safe in threads, of which `in_flight` may be asking at once."""

    def __init__(self, url: str, in_flight: int):
        self.url, self._in_flight = _checked(url), in_flight
        self._client = httpx.Client(headers={"User-Agent": USER_AGENT}, timeout=_TIMEOUT)
        self._closed_until = 0.0

    def close(self) -> None:
        self._client.close()

    def query(self, method: str, **parameters: Any) -> dict[str, Any]:
        if (wait := self._closed_until - time.monotonic()) > 0:
            raise RateLimited(wait)
        given = {name: value for name, value in parameters.items() if value is not None}
        try:
            response = self._client.get(f"{self.url}/xrpc/{method}", params=given)
        except httpx.RequestError as error:
            raise TryAgain(f"({self.url}: {error or type(error).__name__})") from error
        status, headers = response.status_code, response.headers
        if status == 429 or (status == 503 and "Retry-After" in headers):
            wait = _wait(headers)
            self._closed_until = time.monotonic() + wait
            raise RateLimited(wait)
        remaining = headers.get("RateLimit-Remaining", "")
        if remaining.isdecimal() and int(remaining) < self._in_flight:
            self._closed_until = time.monotonic() + _wait(headers)
        return self._body(method, response)

    def _body(self, method: str, response: httpx.Response) -> dict[str, Any]:
        status = response.status_code
        if status == 408 or (status >= 500 and status != 501):
            raise TryAgain(f"({self.url} answers {status})")
        if status not in (200, 400):
            raise InputError(
                f"{self.url} answers {status} {response.reason_phrase} to {method}. --url must "
                "name a Bluesky AppView that needs no login. The same command resumes."
            )
        try:
            body = response.json()
        except ValueError:
            body = None
        if not isinstance(body, dict):
            raise TryAgain(f"({self.url} does not answer in JSON)")
        if status == 400:
            raise Refused(str(body.get("error")), str(body.get("message")))
        return body


def _checked(url: str) -> str:
    problem = InputError(f"--url must be like https://HOST, and not {url!r}.")
    try:
        parsed = httpx.URL(url.strip())
    except httpx.InvalidURL:
        raise problem from None
    if parsed.scheme not in ("http", "https") or not parsed.host or parsed.query:
        raise problem
    return str(parsed).rstrip("/").removesuffix("/xrpc")


def _wait(headers: httpx.Headers) -> float:
    """By the server's clock, since ours may be wrong."""
    now = time.time()
    if "Date" in headers:
        now += seconds_until(headers["Date"], now)
    if "Retry-After" in headers:
        return seconds_until(headers["Retry-After"], now)
    return max(0, seconds_until(headers.get("RateLimit-Reset"), now)) + 1  # it is rounded down
