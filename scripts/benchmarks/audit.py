"""The audit's error rates and its cost, on simulated feeds. docs/benchmarks.md has the method.

python -m scripts.benchmarks.audit [errors] [cost]
"""

import sys
import tempfile
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from graphkit.audit.estimator import estimate
from graphkit.audit.feed import Feed, Group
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


if __name__ == "__main__":
    for part in sys.argv[1:] or ("errors", "cost"):
        {"errors": errors, "cost": cost}[part]()
