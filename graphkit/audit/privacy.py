"""The labels that would name a person.

No output names an ordinary or a private author. Only the CSV files name a participant.
"""

import zlib
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from graphkit.audit.feed import Feed
from graphkit.audit.groupings import OTHERS, SEVERAL, Classes, Grouping
from graphkit.audit.sample import Sample
from graphkit.core.arrays import Array
from graphkit.core.io.values import as_handles
from graphkit.core.results.disclosure import reaches_the_bar, stand_in
from graphkit.core.results.options import NamingOptions

_SERIAL_NUMBER = r"^\d{1,4}$"  # participant 3 is not author 3


def nameable_authors(
    sample: Sample, by_study: Array | None, private: list[int], naming: NamingOptions
) -> Array:
    """Return who may be named: by the table's `followers` where known, and else by the study."""
    followers = np.full(len(sample.author_ids), np.nan)
    if sample.has("accounts", "followers"):
        followers = sample.values("accounts", "followers")
    nameable = reaches_the_bar(followers, naming)
    if by_study is not None:
        nameable |= np.isnan(followers) & by_study
    nameable[private] = False
    return nameable


def unnamed_groups(classes: Classes, authors: Array, nameable: Array) -> set[str]:
    """If most authors have a label of their own, as of a name, return the labels to withhold."""
    codes = [code for code, level in enumerate(classes.levels) if level.group != OTHERS]
    with_own = set(classes.sole_owners(authors)[codes]) - {SEVERAL}
    if 2 * len(with_own) <= len(np.unique(authors[np.isin(classes.codes, codes)])):
        return set()
    withheld = np.intersect1d(codes, classes.codes[~nameable[authors]])
    return {classes.levels[code].group for code in withheld}


def with_stand_ins(grouping: Grouping, unnamed: set[str]) -> Grouping:
    """Return the grouping with a number in place of each of these labels."""
    withheld = (level.group for level in grouping.levels if level.group in unnamed)
    new = {group: stand_in(number) for number, group in enumerate(withheld, 1)}
    return replace(
        grouping,
        levels=[each._replace(group=new.get(each.group, each.group)) for each in grouping.levels],
        authors=frozenset(new.get(group, group) for group in grouping.authors),
        personal=grouping.personal - unnamed,
    )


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
