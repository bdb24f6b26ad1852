"""Whether the posts that are listed can be all that friends published."""

from typing import NamedTuple

import numpy as np

from graphkit.core.arrays import Array
from graphkit.errors import InputError
from graphkit.spelling import mention

_FEWEST_POSTS = 30  # fewer may all be seen by chance
_UNSEEN_FOR_EACH_SEEN_ONCE = 0.1


class Reach(NamedTuple):
    """Counts of fetched friends' original posts, by how many participants saw them."""

    published: int
    seen: int
    seen_by_one: int


def count_reach(published: int, viewers: Array, posts: Array) -> Reach:
    """Count the published posts that anyone saw, and those that only one participant saw.

    `viewers` and `posts` are those of every impression of a published post.
    """
    distinct = np.unique(viewers.astype(np.int64) << 32 | posts)
    audiences = np.bincount(distinct & 0xFFFFFFFF)
    return Reach(published, int(np.sum(audiences > 0)), int(np.sum(audiences == 1)))


def refuse_if_drawn_from_impressions(reach: Reach, source: str) -> None:
    """Refuse a table of posts that seems to list only those that were seen.

    Where many posts reached only one participant, a whole supply has many that reached none.
    """
    unseen = reach.published - reach.seen
    if reach.published >= _FEWEST_POSTS and (
        unseen <= _UNSEEN_FOR_EACH_SEEN_ONCE * reach.seen_by_one
    ):
        raise InputError(
            f"Somebody saw {reach.seen:,} of the {reach.published:,} posts in {source}, so it "
            "looks drawn from the impressions. Amplification is measured against all that friends "
            "published: without the posts that nobody saw, hidden authors look quiet and every "
            "estimate is wrong. Collect each friend's own posts. If these really are all of them, "
            f"add {mention('trust_supply')}."
        )
