"""Participants, their friends' posts, and a feed that favours some of them by known amounts."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from graphkit.core.arrays import UNASSIGNED, Array, offsets, ranges
from graphkit.simulate.retweets import Landscape

_START, _DAYS = np.datetime64("2023-03-07", "s"), 30
_SENTIMENTS = ("negative", "neutral", "positive")
_ENGAGEMENT_RATES = {"likes": 0.02, "retweets": 0.004, "replies": 0.002, "quotes": 0.0005}
_UNFETCHED, _RETWEETS, _OUT_OF_NETWORK = 0.1, 0.1, 0.37


@dataclass(frozen=True)
class FeedPlan:
    participants: int = 463
    authors: int = 42_000
    posts: int = 3_000_000
    friends: int = 450  # of a participant, on average
    seen: int = 1000
    # How many times as likely a post is to be seen:
    quiet: float = 2.0  # if its author is in the least active tenth
    same_community: float = 2.0
    toxic: float = 1.5
    author_spread: float = 0.3  # of the logarithm of a chance effect of each author


def feed_tables(landscape: Landscape, ids: Array, plan: FeedPlan, seed: int) -> dict[str, pa.Table]:
    """The audit's five tables. `ids` are those of the landscape's accounts."""
    random = np.random.default_rng([seed, 2])
    chosen = random.permutation(len(ids))
    viewers, authors = chosen[: plan.participants], chosen[-plan.authors :]
    activity = random.lognormal(0, 1.3, plan.authors)
    activity *= plan.posts / activity.sum()
    published = random.poisson(activity)
    followers = np.round(300 * landscape.popularity[authors] * random.lognormal(1, 1, plan.authors))
    fetched = random.random(plan.authors) >= _UNFETCHED
    author_of, starts = np.repeat(np.arange(plan.authors), published), offsets(published)
    posts = _posts(ids[authors][author_of], followers[author_of], random)

    boost = random.lognormal(0, plan.author_spread, plan.authors)
    boost[activity <= np.quantile(activity, 0.1)] *= plan.quiet
    appeal = (boost[author_of] * np.where(posts["toxicity"] >= 0.5, plan.toxic, 1)).astype("f4")
    followed, shown = [], []
    for viewer in viewers:
        community = landscape.community[viewer]
        same = (landscape.community[authors] == community) & (community != UNASSIGNED)
        apart = np.nan_to_num(
            np.cos(np.pi * (landscape.leaning[authors] - landscape.leaning[viewer]))
        )
        draw = landscape.popularity[authors] ** 0.5 * np.exp(apart + same)
        count = min(plan.authors // 2, 5 + int(plan.friends * random.lognormal(-0.18, 0.6)))
        friends = np.argpartition(random.exponential(size=plan.authors) / draw, count)[:count]
        supply = ranges(starts[friends], published[friends])
        chances = appeal[supply] * np.where(same[author_of[supply]], plan.same_community, 1)
        wanted = min(plan.seen * random.lognormal(-0.18, 0.6), len(supply) / 15)
        seen = supply[random.random(len(supply)) < chances * (wanted / max(chances.sum(), 1))]
        others = random.integers(len(author_of), size=int(len(seen) / (1 / _OUT_OF_NETWORK - 1)))
        followed.append(friends)
        shown.append(np.append(seen, others[~np.isin(author_of[others], friends)]))

    names = pa.array([f"P{number + 1:03d}" for number in range(plan.participants)])

    def participant_of(lists: list[Array]) -> pa.Array:
        return names.take(np.repeat(np.arange(len(lists)), [len(each) for each in lists]))

    friends, seen = np.concatenate(followed), np.concatenate(shown)
    thirds = np.nan_to_num((landscape.leaning[viewers] + 1) * 1.5, nan=3).astype(int)
    return {
        "friends": pa.table(
            {
                "participant": participant_of(followed),
                "author": ids[authors][friends],
                "fetched": fetched[friends],
            }
        ),
        "posts": pa.table(posts).filter(fetched[author_of]),
        "impressions": pa.table(
            {
                "participant": participant_of(shown),
                **{name: posts[name][seen] for name in ("post", "author", "is_retweet")},
                "seen_at": posts["created_at"][seen] + random.geometric(1 / 30_000, len(seen)),
            }
        ),
        "accounts": pa.table(
            {
                "author": ids[authors],
                "followers": followers.astype(int),
                "posts_per_week": activity * 7 / _DAYS,
            }
        ),
        "participants": pa.table(
            {
                "participant": names,
                "account": ids[viewers],
                "segment": pa.array(["left", "centre", "right", None]).take(thirds),
            }
        ),
    }


def _posts(authors: Array, followers: Array, random: np.random.Generator) -> dict[str, Array]:
    count = len(authors)
    views = random.poisson(followers * random.lognormal(-2, 1, count))
    return {
        "post": 1_630_000_000_000_000_000 + random.permutation(count) * 4099,
        "author": authors,
        "created_at": _START + random.integers(_DAYS * 86_400, size=count),
        "is_retweet": random.random(count) < _RETWEETS,
        "views": views,
        **{
            kind: random.poisson(views * rate * random.lognormal(0, 0.7, count))
            for kind, rate in _ENGAGEMENT_RATES.items()
        },
        "toxicity": random.beta(0.25, 3.5, count).astype(np.float32),
        "sentiment": pa.array(_SENTIMENTS).take(random.choice(3, count, p=(0.35, 0.45, 0.2))),
    }
