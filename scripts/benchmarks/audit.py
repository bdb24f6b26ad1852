"""The audit's error rates and its cost, on simulated feeds. docs/benchmarks.md has the method.

python -m scripts.benchmarks.audit [errors] [authors] [control] [cost]
"""

import sys
import tempfile
from dataclasses import dataclass, replace
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd

from graphkit.audit.estimator import estimate, estimate_group
from graphkit.audit.feed import Feed, Group
from graphkit.core.arrays import Array
from graphkit.simulate.feed import FeedPlan, feed_tables
from graphkit.simulate.files import write_feed
from graphkit.simulate.retweets import plan_landscape
from graphkit.simulate.world import account_ids, plan_world
from scripts.benchmarks import timing


def simulated_tables(plan: FeedPlan, scale: float) -> dict[str, pd.DataFrame]:
    landscape = plan_landscape(plan_world(scale, 0), scale, 0)
    tables = feed_tables(landscape, account_ids(landscape.accounts, 0), plan, 0)
    return {name: table.to_pandas() for name, table in tables.items()}


def error_rates(feeds: int, participants: int, authors: int) -> pd.DataFrame:
    """Each feed favours authors by chance, and ignores the groups."""
    random, rows = np.random.default_rng(0), []
    for _ in range(feeds):
        published = random.poisson(random.lognormal(2.5, 1.3, authors))
        popularity, effect = random.lognormal(0, 1, authors), random.lognormal(0, 0.5, authors)
        follows = np.outer(random.lognormal(0, 0.5, participants), popularity / popularity.sum())
        who, whom = np.nonzero(random.random(follows.shape) < min(450, authors / 6) * follows)
        reading = random.lognormal(-3.5, 0.6, participants)
        seen = random.binomial(published[whom], np.minimum(1, reading[who] * effect[whom]))
        pairs = np.repeat(np.arange(len(who)), seen)
        feed = Feed(participants, authors, who, whom, 0 * who, published[whom], pairs, 0 * pairs)
        groups = {
            "random": random.random(authors) < 0.1,
            "quiet": published <= np.quantile(published[published > 0], 0.1),
        }
        for name, members in groups.items():
            group = Group(members[whom])
            row = estimate(feed, group.published(feed), group.seen(feed)).row()
            rows.append((name, row["p"] < 0.05, row["ci_low"] <= 0 <= row["ci_high"]))
    return (
        pd.DataFrame(rows, columns=["group", "false positives", "coverage"]).groupby("group").mean()
    )


def errors() -> None:
    for participants, authors in ((40, 600), (463, 10_000)):
        print(participants, "participants,", authors, "authors")
        print(error_rates(500, participants, authors))


@dataclass(frozen=True)
class Readers:
    """Participants who each follow 80% of the authors. A spread is the sigma of a log-normal."""

    taste: float = 0.5  # the spread of a participant's liking for an author, whose mean is 1
    inequality: float = 0.5  # the spread of participants' numbers of impressions
    impressions: int = 1000  # of the median participant
    views: float = 1  # of a post that is seen, on average
    divisive: float = 0  # a further spread of the liking for the first author alone


READERS = {
    "mild": Readers(),
    "skewed": Readers(taste=1, inequality=0),
    "skewed, unequal": Readers(taste=1, inequality=1.5),
    "very skewed": Readers(taste=1.5, inequality=0),
    "small counts": Readers(impressions=20),
    "small counts, repeats": Readers(impressions=20, views=3),
    "one divisive author": Readers(divisive=1),
}


def _supply(random: np.random.Generator, participants: int, authors: int) -> Feed:
    published = np.ceil(random.lognormal(8, 1, authors)).astype(int)
    who, whom = np.nonzero(random.random((participants, authors)) < 0.8)
    return Feed(participants, authors, who, whom, 0 * who, published[whom], who[:0], who[:0])


def _read(random: np.random.Generator, supply: Feed, readers: Readers, effect: Array) -> Feed:
    """`effect` is how many times as likely each pair's posts are to be seen."""
    lengths = readers.impressions * random.lognormal(0, readers.inequality, supply.participants)
    rates = lengths / np.maximum(supply.by_participant(supply.published), 1)
    spread = np.hypot(readers.taste, np.where(supply.author == 0, readers.divisive, 0))
    tastes = random.lognormal(-(spread**2) / 2, spread)
    seen = random.poisson(rates[supply.participant] * supply.published * tastes * effect)
    pairs = np.repeat(np.arange(len(seen)), seen)
    views = random.geometric(1 / readers.views, len(pairs)) if readers.views > 1 else None
    return replace(supply, seen_pair=pairs, seen_post=pairs, views=views)


def _significant(tests: list[tuple[Feed, Group]]) -> list[bool]:
    """Of those that can be tested."""
    p = (estimate_group(feed, group).tested.test()["p"] for feed, group in tests)
    return [each < 0.05 for each in p if not np.isnan(each)]


def author_findings(feeds: int, participants: int, readers: Readers, boost: float = 1) -> float:
    """How often an author's test has p < 0.05: of five of 21 authors, or the one that differs."""
    random, found = np.random.default_rng(0), []
    for _ in range(feeds):
        supply = _supply(random, participants, 21)
        feed = _read(random, supply, readers, np.where(supply.author == 0, boost, 1))
        tested = range(5 if boost == 1 and not readers.divisive else 1)
        found += _significant([(feed, Group(feed.author == a, fixed_author=True)) for a in tested])
    return float(np.mean(found))


def control_findings(
    feeds: int, participants: int, readers: Readers, paired: bool, by_author: bool
) -> float:
    """How often p < 0.05, where both feeds favour the same groups and authors as much.

    Each has `participants`, the same ones if `paired`. The control is half as long, and ignores
    tastes. Where groups are tested, the audited feed also favours authors by chance.
    """
    random, found = np.random.default_rng(0), []
    authors = 21 if by_author else 100
    plain = replace(readers, taste=0, impressions=readers.impressions // 2)
    for _ in range(feeds):
        supply = _supply(random, participants if paired else 2 * participants, authors)
        fifth = supply.author % 5
        shared = random.lognormal(-0.3, 0.5, authors)[supply.author] * np.where(fifth == 0, 2, 1)
        own = random.lognormal(0, 0 if by_author else 0.5, authors)[supply.author]
        audited, control = (paired | (supply.participant % 2 == arm) for arm in range(2))
        feed = replace(
            _read(random, supply, readers, shared * own * audited),
            control=_read(random, supply, plain, shared * control),
        )
        members = [(supply.author if by_author else fifth) == number for number in range(5)]
        found += _significant([(feed, Group(each, fixed_author=by_author)) for each in members])
    return float(np.mean(found))


def one_author() -> None:
    for boost in (1, 2, 0.5):
        print("false positives" if boost == 1 else f"power, at {boost} times as often")
        for name, readers in READERS.items():
            rates = {
                n: author_findings(1000 if boost == 1 else 400, n, readers, boost)
                for n in (6, 12, 40, 200)
            }
            print(name, {n: f"{rate:.1%}" for n, rate in rates.items()})


def with_control() -> None:
    for by_author, paired in product((False, True), (True, False)):
        print("authors" if by_author else "groups", "paired" if paired else "apart")
        for name in ("mild", "skewed, unequal", "small counts"):
            rates = {n: control_findings(400, n, READERS[name], paired, by_author) for n in (6, 40)}
            print(name, {n: f"{rate:.1%}" for n, rate in rates.items()})


def cost() -> None:
    """With a study of the same accounts, so that every analysis runs."""
    scale = 0.05
    with tempfile.TemporaryDirectory() as scratch:
        world, study = Path(scratch, "world"), Path(scratch, "study")
        timing.graphkit("simulate", world, "--scale", scale)
        timing.graphkit("run", study, "--config", world / "study.toml")
        landscape = plan_landscape(plan_world(scale, 0), scale, 0)
        for times in (1, 10):
            tables, out = Path(scratch, f"tables-{times}"), Path(scratch, f"audit-{times}")
            write_feed(landscape, replace(FeedPlan(), posts=times * 3_340_000), 0, tables)
            spent = timing.graphkit("audit", tables, "--study", study, "--out", out)
            ledger = pd.read_csv(out / "ledger.csv").groupby("table")["rows"].sum().to_dict()
            rows = pd.read_csv(out / "amplification.csv")
            print(f"{ledger}: {spent}; {len(rows)} estimates")
            print(
                rows.query("segment == 'all'")
                .groupby("analysis", sort=False)
                .head(1)
                .iloc[:, :10]
                .to_string()
            )


PARTS = {"errors": errors, "authors": one_author, "control": with_control, "cost": cost}

if __name__ == "__main__":
    for part in sys.argv[1:] or PARTS:
        PARTS[part]()
