"""The labels that would name a participant or a private account. Only the files have them."""

import zlib
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from graphkit.audit.feed import Feed
from graphkit.audit.groupings import SEVERAL, Classes, Grouping
from graphkit.audit.sample import Sample
from graphkit.core.arrays import Array
from graphkit.core.io.values import as_handles

_SERIAL_NUMBER = r"^\d{1,4}$"  # participant 3 is not author 3


def personal_groups(
    sample: Sample, classes: Classes, table: str, authors: Array, private: list[int]
) -> set[str]:
    """Groups of one account that is a participant's or `private`, or of all that one follows.

    `classes` are those of pairs or posts, by a column of `table`, and `authors` is of the same.
    """
    author, unnamed = classes.sole_owners(authors), _take_part(sample).copy()
    unnamed[private] = True
    personal = (author != SEVERAL) & unnamed[author]
    if table == "friends":
        feed = sample.feed
        follower = classes.sole_owners(feed.participant)
        sizes = np.bincount(classes.codes, minlength=len(follower))[: len(follower)]
        personal |= (follower != SEVERAL) & (sizes == np.diff(feed.pair_starts)[follower])
    return {classes.levels[code].group for code in np.flatnonzero(personal)}


def personal_groups_last(grouping: Grouping, feed: Feed) -> Grouping:
    order = _last_and_shuffled(
        [level.group in grouping.personal for level in grouping.levels], feed
    )
    levels = [grouping.levels[number] for number in order]
    return replace(grouping, levels=levels, member=lambda number: grouping.member(order[number]))


def personal_segments_last(members: dict[str, Array], feed: Feed) -> dict[str, Array]:
    segments = list(members.items())
    order = _last_and_shuffled([member.sum() == 1 for _, member in segments], feed)
    return dict(segments[number] for number in order)


def _last_and_shuffled(personal: list[bool], feed: Feed) -> list[int]:
    """An order of labels, since a place in the alphabet would give a withheld one away.

    It is the same for the same tables, and beyond the guess of one who lacks them.
    """
    luck = np.random.default_rng(zlib.crc32(feed.seen.tobytes())).random(len(personal))
    return list(np.argsort(np.where(personal, luck, -1), kind="stable"))


def _take_part(sample: Sample) -> Array:
    """Whether each author is a participant, by their account or by their id."""
    ids = sample.participant_ids.cast(pa.large_string())
    known = [ids.filter(pc.invert(pc.match_substring_regex(ids, _SERIAL_NUMBER)))]
    if sample.has("participants", "account"):
        known.append(sample.column("participants", "ids", "account").cast(pa.large_string()))
    authors = as_handles(sample.author_ids.cast(pa.large_string()))
    return np.asarray(pc.is_in(authors, as_handles(pa.concat_arrays(known))))
