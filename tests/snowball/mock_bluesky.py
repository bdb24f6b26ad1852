"""A Bluesky AppView on loopback. scripts/real_bluesky/ holds it against the real server's code."""

import gzip
import json
import re
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qs, urlparse

from tests.snowball.invented_network import POSTS_EACH, is_blocked

TIME = "2025-01-01T00:00:00.000Z"
MOST_FILLS = 10


class Refusal(Exception):
    def __init__(self, message, error="InvalidRequest", status=400, headers=None):
        self.answer = status, {"error": error, "message": message}, headers or {}


class AppView:
    """`before` is called with each request's method and query. It may raise, or give headers."""

    def __init__(self, accounts, before=lambda method, query: None):
        self.accounts, self.before, self.requests, self.agents = accounts, before, [], set()
        self.places = {
            name: place for place, each in enumerate(accounts) for name in (each.did, each.handle)
        }
        self.followers = [[] for _ in accounts]
        for place, each in enumerate(accounts):
            for other in each.follows:
                self.followers[other].append(place)

    def answer(self, path):
        url = urlparse(path)
        method, query = url.path.removeprefix("/xrpc/"), parse_qs(url.query)
        self.requests.append(path)
        methods = {
            "com.atproto.identity.resolveHandle": self.resolve_handle,
            "app.bsky.actor.getProfiles": self.get_profiles,
            "app.bsky.graph.getFollows": self.get_follows,
            "app.bsky.graph.getFollowers": self.get_followers,
            "app.bsky.feed.getAuthorFeed": self.get_author_feed,
        }
        try:
            headers = self.before(method, query) or {}
            if method not in methods:
                raise Refusal("Method Not Implemented", "MethodNotImplemented", 501)
            return 200, methods[method](query), headers
        except Refusal as refusal:
            return refusal.answer

    def is_active(self, place):
        return place is not None and self.accounts[place].state == "active"

    def actor(self, query, missing):
        (name,) = query.get("actor", [""])
        if not re.fullmatch(r"did:\w+:\S+|[\w-]+(\.[\w-]+)+", name):
            raise Refusal("Invalid params: actor")
        if not self.is_active(place := self.places.get(name)):
            raise Refusal(missing.format(name))
        return place

    def basic_view(self, place):
        account = self.accounts[place]
        uri = f"at://{account.did}/app.bsky.actor.profile/self"
        label = {"src": account.did, "uri": uri, "val": "!no-unauthenticated", "cts": TIME}
        return {
            "did": account.did,
            "handle": account.handle,
            "displayName": f"Account {place}",
            "labels": [label] if account.opted_out else [],
            "createdAt": TIME,
        }

    def view(self, place):
        return self.basic_view(place) | {"description": self.accounts[place].bio, "indexedAt": TIME}

    def resolve_handle(self, query):
        place = self.places.get(query["handle"][0])
        if place is None or self.accounts[place].state == "deleted":
            raise Refusal("Unable to resolve handle")
        return {"did": self.accounts[place].did}

    def get_profiles(self, query):
        if len(query["actors"]) > 25:
            raise Refusal("Invalid params: actors")
        places = filter(self.is_active, map(self.places.get, query["actors"]))
        return {"profiles": [self.view(place) | self.counts(place) for place in places]}

    def counts(self, place):
        return {
            "followersCount": len(self.followers[place]),
            "followsCount": len(self.accounts[place].follows),
            "postsCount": POSTS_EACH,
        }

    def get_follows(self, query):
        own = self.actor(query, "Actor not found: {}")
        return self.people(query, "follows", own, self.accounts[own].follows)

    def get_followers(self, query):
        own = self.actor(query, "Actor not found: {}")
        return self.people(query, "followers", own, self.followers[own])

    def people(self, query, key, own, others):
        if query.get("sort") != ["latest"]:  # the lexicon names no default order
            others = sorted(others)
        views = [
            self.view(other)
            if self.is_active(other) and not is_blocked(self.accounts, own, other)
            else None
            for other in reversed(others)
            if self.accounts[other].state != "deleted"
        ]
        return {"subject": self.view(own), **paged(query, key, views)}

    def get_author_feed(self, query):
        own = self.actor(query, "Profile not found")
        items = [{"post": self.post(own, number)} for number in range(POSTS_EACH)]
        for number, (author, post) in enumerate(self.accounts[own].reposts):
            reason = {
                "$type": "app.bsky.feed.defs#reasonRepost",
                "by": self.basic_view(own),
                "uri": f"at://{self.accounts[own].did}/app.bsky.feed.repost/{number}",
                "indexedAt": TIME,
            }
            item = {"post": self.post(author, post), "reason": reason}
            if self.accounts[author].state != "deleted":
                items.append(item if self.is_active(author) else None)
        return paged(query, "feed", items[::-1])

    def post(self, author, number):
        return {
            "uri": f"at://{self.accounts[author].did}/app.bsky.feed.post/{number}",
            "cid": "bafyreinvented",
            "author": self.basic_view(author),
            "labels": [],
            "record": {"$type": "app.bsky.feed.post", "text": f"Post {number}", "createdAt": TIME},
            "indexedAt": TIME,
        }


def paged(query, key, rows):
    """Hidden rows, which are None, go after paging. A page is refilled only while half empty."""
    limit, cursor = int(query.get("limit", [50])[0]), query.get("cursor", ["row__0"])[0]
    if not 1 <= limit <= 100:
        raise Refusal("Invalid params: limit")
    if "::" in cursor:
        return {key: []}
    if not re.fullmatch(r"row__\d+", cursor):
        raise Refusal("Internal Server Error", "InternalServerError", 500)
    page, start = [], int(cursor.removeprefix("row__"))
    for _ in range(MOST_FILLS):
        end = start + limit - len(page)
        page += filter(None, rows[start:end])
        if (start := end) >= len(rows):
            return {key: page}
        if 2 * len(page) >= limit:
            break
    return {key: page, "cursor": f"row__{start}"}


@contextmanager
def serving(view):
    """Yields its address."""

    class Handler(BaseHTTPRequestHandler):
        protocol_version, disable_nagle_algorithm = "HTTP/1.1", True

        def do_GET(self):
            view.agents.add(self.headers["User-Agent"])
            status, body, headers = view.answer(self.path)
            usual = {"Content-Type": "application/json"}
            if isinstance(body, Iterator):  # of bytes, which may never end
                chunks, usual["Connection"] = body, "close"
            else:
                chunks = [gzip.compress(json.dumps(body).encode(), 1)]
                usual |= {"Content-Encoding": "gzip", "Content-Length": len(chunks[0])}
            self.send_response(status)
            for name, value in (usual | headers).items():
                self.send_header(name, str(value))
            self.end_headers()
            self.wfile.writelines(chunks)

        def log_message(self, *arguments):
            pass

    class Server(ThreadingHTTPServer):
        def handle_error(self, request, address):
            """A killed crawl leaves broken connections."""

    with Server(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()
