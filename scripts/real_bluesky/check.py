"""Give the real server and the mock one invented network, and compare their answers and crawls.

run.sh starts this, inside a network namespace.
"""

import json
import shutil
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict
from pathlib import Path
from typing import Any

import httpx
import pandas as pd

from tests.snowball import invented_network as network
from tests.snowball.mock_bluesky import AppView, serving

PAGED = ("graph.getFollows", "graph.getFollowers", "feed.getAuthorFeed")
# Times and records' keys are the server's own, so of those only the presence is compared.
READ = "subject follows followers profiles feed post author reason by $type labels val src did "
READ += "handle displayName description followersCount followsCount postsCount error"
PRESENT = ("cursor", "uri", "indexedAt")


@contextmanager
def real_server(folder: Path, accounts: list[network.Account]) -> Iterator[str]:
    """Yields its address. The accounts get the DIDs that it gave them."""
    pipes: dict[str, Any] = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen(["node", "server.mjs"], cwd=folder, **pipes) as node:
        wanted = {"accounts": list(map(asdict, accounts)), "postsEach": network.POSTS_EACH}
        print(json.dumps(wanted), file=node.stdin, flush=True)
        ready = json.loads(next(line for line in node.stdout if line.startswith("ready "))[6:])
        for account, did in zip(accounts, ready["dids"], strict=True):
            account.did = did
        yield f"http://127.0.0.1:{ready['port']}"
        node.communicate()


def as_read(value: Any) -> Any:
    """The part of an answer that a crawl depends on."""
    if isinstance(value, list):
        return list(map(as_read, value))
    if not isinstance(value, dict):
        return value
    read = {name: as_read(each) for name, each in value.items() if name in READ.split()}
    if "message" in value:
        is_about_a_parameter = value["message"].startswith("Invalid ")
        read["message"] = "Invalid" if is_about_a_parameter else value["message"]
    return read | {name: True for name in PRESENT if name in value}


def questions(accounts: list[network.Account]) -> Iterator[tuple[str, dict[str, Any]]]:
    awkward = accounts[: network.BLOCKER + 2]
    dids = [each.did for each in awkward] + ["did:plc:" + 24 * "a"]
    for handle in [*(each.handle for each in awkward), "nobody.test"]:
        yield "com.atproto.identity.resolveHandle", {"handle": handle}
    yield "app.bsky.actor.getProfiles", {"actors": dids}
    yield "app.bsky.actor.getProfiles", {"actors": [each.did for each in accounts[:26]]}
    for method in (f"app.bsky.{name}" for name in PAGED):
        more = {"filter": "posts_no_replies"} if "feed" in method else {}
        for actor in [*dids, accounts[1].handle]:
            for limit in (100, 3, 1):
                yield method, {"actor": actor, "limit": limit, **more}
        for wrong in ({"limit": 101}, {"cursor": "wrong"}, {"cursor": "1::2"}, {"actor": "a b"}):
            yield method, {"actor": dids[0], **wrong}


def pages(client: httpx.Client, url: str, method: str, query: dict[str, Any]) -> list[Any]:
    answers = []
    while True:
        response = client.get(f"{url}/xrpc/{method}", params=query)
        answers.append((response.status_code, as_read(body := response.json())))
        if "cursor" not in body:
            return answers
        query = query | {"cursor": body["cursor"]}


def crawled(url: str, seeds: Path, out: Path) -> dict[str, Any]:
    shutil.rmtree(out, ignore_errors=True)
    words = [out, "--seeds", seeds, "--source", "bluesky", "--reposts", "--url", url, "--rate", 100]
    subprocess.run([sys.executable, "-m", "graphkit", "crawl", *map(str, words)], check=True)
    edges = {
        name: sorted(pd.read_parquet(out / name).itertuples(index=False, name=None))
        for name in ("follows", "retweets")
    }
    return edges | {"accounts": pd.read_parquet(out / "accounts.parquet").to_csv()}


def main(folder: Path) -> int:
    accounts, seeds, differences = network.invent(), folder / "seeds.txt", []
    lines = [f"{each.handle},{each.camp}" for each in accounts[:4]]
    lines += [f"{each.handle}," for each in accounts[4 : network.BLOCKER]]
    seeds.write_text("\n".join(["handle,anchor", *lines]))
    with (
        real_server(folder, accounts) as real,
        serving(AppView(accounts)) as mock,
        httpx.Client() as client,
    ):
        asked, answers = list(questions(accounts)), 0
        for question in asked:
            theirs, ours = (pages(client, url, *question) for url in (real, mock))
            answers += len(theirs)
            if theirs != ours:
                differences.append({"question": question, "real": theirs, "mock": ours})
        (folder / "differences.json").write_text(json.dumps(differences, indent=1))
        theirs, ours = crawled(real, seeds, folder / "real"), crawled(mock, seeds, folder / "mock")
    checks = {
        f"The mock gives the real {answers:,} answers to {len(asked)} questions": not differences,
        "The crawl has the planted follows": theirs["follows"] == network.true_follows(accounts),
        "The crawl has the planted reposts": theirs["retweets"] == network.true_reposts(accounts),
        "The mock's crawl is the same": theirs == ours,
    }
    for claim, holds in checks.items():
        print(f"{claim}: {'yes' if holds else 'NO'}")
    return 0 if all(checks.values()) else 1


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1])))
