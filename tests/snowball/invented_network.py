"""An invented Bluesky network of two camps, with one account of each awkward kind."""

import base64
import random
from dataclasses import dataclass, field

WORDS = {"left": "unions climate housing", "right": "markets farming tradition"}
POSTS_EACH = 3


@dataclass
class Account:
    did: str
    handle: str
    camp: str
    bio: str
    opted_out: bool = False
    state: str = "active"  # or deactivated, takendown or deleted
    follows: list[int] = field(default_factory=list)  # by place, the oldest first
    blocks: list[int] = field(default_factory=list)
    reposts: list[tuple[int, int]] = field(default_factory=list)  # an author, and which post

    @property
    def is_shown(self):
        return self.state == "active" and not self.opted_out


# The first four lead their camps. Everybody follows the first, who follows and reposts everybody.
OPTED_OUT, DEACTIVATED, TAKEN_DOWN, DELETED, BLOCKER = range(4, 9)


def invent(size=130, neighbours=12):
    draw, accounts = random.Random(0), []
    for place in range(size):
        did = "did:plc:" + base64.b32encode(draw.randbytes(15)).decode().lower()
        camp = list(WORDS)[place % 2]
        accounts.append(Account(did, f"{camp}{place}.test", camp, f"I post on {WORDS[camp]} 🦋"))
    for place, account in enumerate(accounts):
        camp = [other for other in range(place % 2, size, 2) if other != place]
        chosen = {0, *camp[:2], *draw.sample(camp, neighbours), draw.randrange(size)} - {place}
        account.follows = draw.sample(sorted(chosen), len(chosen))
        authors = {*camp[:2], *draw.sample(camp, 4)}
        account.reposts = [(author, post) for author in sorted(authors) for post in range(2)][:-1]
    accounts[0].follows = list(range(1, size))
    accounts[0].reposts = [(author, 0) for author in range(size)]
    accounts[OPTED_OUT].opted_out = True
    accounts[DEACTIVATED].state = "deactivated"
    accounts[TAKEN_DOWN].state = "takendown"
    accounts[DELETED].state = "deleted"
    accounts[BLOCKER].blocks = [2]
    return accounts


def is_blocked(accounts, one, other):
    return other in accounts[one].blocks or one in accounts[other].blocks


def true_follows(accounts):
    """What a whole crawl should write."""
    return sorted(
        (own.did, accounts[other].did)
        for place, own in enumerate(accounts)
        for other in own.follows
        if own.is_shown and accounts[other].is_shown and not is_blocked(accounts, place, other)
    )


def true_reposts(accounts):
    return sorted(
        (own.did, accounts[author].did)
        for own in accounts
        for author, _ in own.reposts
        if own.is_shown and accounts[author].is_shown
    )
