"""Bluesky as a source: its public lists, feeds and profiles, with accounts keyed by DID."""

import hashlib
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from graphkit.snowball.listing import FOLLOWEES, FOLLOWERS, Cursor, Failing, Listing, Profile
from graphkit.snowball.protocol import Gone
from graphkit.snowball.xrpc import Refused, Server

URL = "https://public.api.bsky.app"
RATE, IN_FLIGHT = 8, 4  # a second; under the 3,000 in five minutes that its other servers state
PROFILES_AT_ONCE = 25
_PAGE = 100
_LISTS = {
    FOLLOWERS: ("app.bsky.graph.getFollowers", "followers"),
    FOLLOWEES: ("app.bsky.graph.getFollows", "follows"),
}
_OPT_OUT, _NO_HANDLE = "!no-unauthenticated", "handle.invalid"
_REPOST = "app.bsky.feed.defs#reasonRepost"
_GONE_ERRORS = ("AccountDeactivated", "AccountTakedown", "HandleNotFound")
_GONE_MESSAGES = ("Actor not found", "Profile not found", "Unable to resolve handle")
_DID = re.compile(r"did:[a-z]+:[\w.:%-]*[\w.-]", re.ASCII)
_LABEL = r"[a-z0-9]([a-z0-9-]{0,61}[a-z0-9])?"
_HANDLE = re.compile(rf"({_LABEL}\.)+(?=[a-z]){_LABEL}")
_PROFILE_LINK = re.compile(r"(?:https?://)?[^/]+/profile/([^/?#]+).*")


class Bluesky:
    def __init__(self, url: str | None):
        self._server = Server(url or URL, IN_FLIGHT)

    def close(self) -> None:
        self._server.close()

    def resolve(self, seed: str) -> str:
        """The DID of a handle, a DID or a profile's link."""
        name = "".join(filter(str.isprintable, seed))  # the app wraps handles in direction marks
        if link := _PROFILE_LINK.fullmatch(name):
            name = link[1]
        if _DID.fullmatch(name := name.removeprefix("@")):
            return name
        if not _HANDLE.fullmatch(handle := name.lower()) or handle == _NO_HANDLE:
            raise Gone
        with self._answer("com.atproto.identity.resolveHandle", handle=handle) as body:
            return _did(body)

    def page(self, side: int, account: str, cursor: Cursor) -> Listing:
        if side not in _LISTS:
            return self._reposts(account, cursor)
        method, key = _LISTS[side]
        with self._answer(method, actor=account, limit=_PAGE, cursor=cursor) as body:
            profiles = [_profile(each) for each in body[key]]
            entries = [each.account for each in profiles]
            return Listing(entries, _next(body, cursor), profiles, _profile(body["subject"]))

    def _reposts(self, account: str, cursor: Cursor) -> Listing:
        asked = {"actor": account, "limit": _PAGE, "cursor": cursor, "filter": "posts_no_replies"}
        with self._answer("app.bsky.feed.getAuthorFeed", **asked) as body:
            items = [each for each in body["feed"] if _is_repost_by(account, each)]
            authors = [_profile(each["post"]["author"]) for each in items]
            entries = [f"{_did(each['post']['author'])} {_repost_key(each)}" for each in items]
            subject = _profile(items[0]["reason"]["by"]) if items else None
            return Listing(entries, _next(body, cursor), authors, subject)

    def profiles(self, accounts: Sequence[str]) -> list[Profile]:
        """With their counts. Accounts that are gone are not among them."""
        with self._answer("app.bsky.actor.getProfiles", actors=list(accounts)) as body:
            return [_profile(each) for each in body["profiles"]]

    @contextmanager
    def _answer(self, method: str, **parameters: Any) -> Iterator[dict[str, Any]]:
        try:
            body = self._server.query(method, **parameters)
        except Refused as refusal:
            if refusal.name in _GONE_ERRORS or refusal.message.startswith(_GONE_MESSAGES):
                raise Gone from None
            raise
        try:
            yield body
        except (KeyError, TypeError, AttributeError, ValueError) as error:
            raise Failing(f"its answer to {method} is not Bluesky's ({error!r})") from error


def _next(body: dict[str, Any], cursor: Cursor) -> Cursor:
    """A short page, or an empty one, is not the last unless it has no cursor."""
    following: Cursor = body.get("cursor") or None
    if following is not None and following == cursor:
        raise Failing("the server gives the same page again")
    return following


def _is_repost_by(account: str, item: dict[str, Any]) -> bool:
    reason = item.get("reason") or {}
    return reason.get("$type") == _REPOST and reason["by"]["did"] == account


def _repost_key(item: dict[str, Any]) -> str:
    """So that a repost on two pages counts once."""
    reason = item["reason"]
    identity = repr((item["post"]["uri"], reason.get("uri"), reason["indexedAt"]))
    return hashlib.blake2b(identity.encode(), digest_size=8).hexdigest()


def _did(view: dict[str, Any]) -> str:
    if not _DID.fullmatch(did := view["did"]):
        raise ValueError(f"{did[:80]} is no DID")
    return str(did)


def _text(value: str | None) -> str | None:
    """JSON can hold half of an emoji, and UTF-8 cannot."""
    return value.encode(errors="replace").decode() if value else None


def _profile(view: dict[str, Any]) -> Profile:
    labels = view.get("labels") or []
    return Profile(
        account=_did(view),
        handle=None if view["handle"] == _NO_HANDLE else _text(view["handle"]),
        display_name=_text(view.get("displayName")),
        bio=_text(view.get("description")),
        followers_count=view.get("followersCount"),
        followees_count=view.get("followsCount"),
        posts_count=view.get("postsCount"),
        opted_out=any(each["val"] == _OPT_OUT and not each.get("neg") for each in labels),
    )
