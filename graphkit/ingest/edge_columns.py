"""The known layouts of a table of edges, and choosing its columns by their names."""

import re
from collections.abc import Sequence
from itertools import product
from typing import NamedTuple

from graphkit.core.io.columns import listed, plain_name, refuse_twins, require_position
from graphkit.core.io.layout import Layout
from graphkit.core.io.values import FALSE, TRUE, are_numbers, letters
from graphkit.errors import InputError
from graphkit.ingest import relations
from graphkit.ingest.options import BuildOptions
from graphkit.spelling import mention

_ACCOUNT = "-"  # the role of `user_id`, `screen_name` and their like, which is nothing but a form
_RETWEETED = "retweeted retweet retweetedstatus original reposted"
_FOLLOWED = f"followee followed following follows leader friend target {_RETWEETED}"
# The roles of a source and of a target. The first tier that a table has is taken.
_LAYOUTS = (
    [("source", "target")],
    [
        ("source src from", "target dst dest destination to"),
        ("follower retweeter reposter", _FOLLOWED),
        *((f"{word}1", f"{word}2") for word in ("vertex", "node", "id", "user", "v")),
        ("u", "v"),
        ("ego", "alter"),
    ],
    [
        (_ACCOUNT, f"{_FOLLOWED} subject commitrecordsubject"),
        ("follower retweeter reposter", _ACCOUNT),
    ],
    [("source", _FOLLOWED)],  # the last, since in a table of tweets the source is an app
)
_TIERS = [[pair for a, b in tier for pair in product(a.split(), b.split())] for tier in _LAYOUTS]
# What follows a role in a column's name, the best first. Ids outlast handles.
_PERSONS = ("user", "author", "account", "actor", "node")
_IDS = [*(who + form for who in _PERSONS for form in ("idstr", "id", "did")), "did", "idstr", "id"]
_HANDLES = [who + form for form in ("screenname", "handle", "username") for who in (*_PERSONS, "")]
_HANDLES += [*_PERSONS, "", "name"]
_NAMES_NO_ACCOUNT = ("idstr", "id", "", "name")
# Beside an account's own column, these may hold its counts or flags, or the ids of posts.
_MAY_MEAN_ELSE = r"follow(ing|s|ed)|subject|(retweet(ed)?(status)?|original|reposted)(id(str)?)?"
_OF_POSTS = {"tweet", "status", "post", "text", "fulltext", "tweettext"}
_OF_PROFILES = r"(n|num|publicmetrics)?followers(count)?|(friends|statuses)count"
# Not "retweet_count": in Twitter's exports that is the post's total, not this pair's.
_WEIGHTS = ("(edge)?weights?", "count|n|n(um)?retweets")
_MAY_COUNT = "value|freq(uency)?|times|retweets|rts|cnt|size|total|0|replies|mentions|quotes"
_OF_ORIGINAL = f"is(reply|mention|quote)|{_MAY_COUNT}"
_TIMES = (
    "(created|followed|retweeted|reposted|indexed)(at|on)|(relationship)?date(followed|time|utc)?"
    "|time(stamp|us|ms|utc)?|timestamputc",
)

Ends = tuple[int, int]  # the positions of a source and a target


class Columns(NamedTuple):
    """The positions of the columns that are read, from 0."""

    source: int
    target: int
    weight: int | None
    time: int | None
    own_kind: int | None  # a known format's own field for the kind of relation
    where: list[int]  # one for each condition of --where
    watched: list[int]  # those that may say that a row is no edge

    @property
    def positions(self) -> list[int]:
        """Each column once, with the source and the target first."""
        every = (*self[:5], *self.where, *self.watched)
        return [at for at in dict.fromkeys(every) if at is not None]


def _with_role(role: str, forms: Sequence[str], names: Sequence[str]) -> list[int]:
    """Return the columns that are named by this role and one of these forms, the best first."""
    if role == _ACCOUNT:
        role, forms = "", [form for form in forms if form not in _NAMES_NO_ACCOUNT]
    fitting = [at for at, name in enumerate(names) if name.startswith(role)]
    return [at for form in forms for at in fitting if names[at] == role + form]


def _pairs(names: Sequence[str], source: int | None, target: int | None) -> list[Ends]:
    """Return the ways to read the table under the first tier that it has. An end may be given."""

    def of_roles(first: str, second: str) -> list[Ends]:
        for forms in (_IDS, _HANDLES, _IDS + _HANDLES):
            sources = _with_role(first, forms, names) if source is None else [source]
            targets = _with_role(second, forms, names) if target is None else [target]
            # `user_id` and `author_id` may be two people, but `user_id_str` is the same one.
            people: dict[tuple[str, str], Ends] = {}
            for a, b in product(sources, targets):
                if a != b:
                    people.setdefault((plain_name(names[a]), plain_name(names[b])), (a, b))
            if found := list(people.values()):
                return found if _ACCOUNT in (first, second) and forms is _IDS else found[:1]
        return []

    tiers = (sorted({ends for roles in tier for ends in of_roles(*roles)}) for tier in _TIERS)
    return next(filter(None, tiers), [])


def _has_posts(names: Sequence[str]) -> bool:
    return any(plain_name(name) in _OF_POSTS for name in names)


def _has_profiles(names: Sequence[str]) -> bool:
    return any(re.fullmatch(_OF_PROFILES, name) for name in names)


def names_both_ends(names: Sequence[str]) -> bool:
    return bool(_pairs([letters(name) for name in names], None, None))


def choose_columns(layout: Layout, options: BuildOptions, retweets: bool) -> Columns:
    """Take the columns that the options name, and the others from the known layouts."""
    table, names = layout.name, [letters(name) for name in layout.names]
    source, target, weight, time = (
        None if each is None else require_position(table, each, layout.names)
        for each in (options.source, options.target, options.weight, options.time)
    )
    where = [
        require_position(table, name, layout.names)
        for name, _ in relations.conditions(options.where)
    ]
    if source is None or target is None:
        source, target = _find_ends(layout, source, target)
    rest = {at: name for at, name in enumerate(names) if at not in (source, target, weight)}
    if weight is None:
        weight = _only_one(layout, rest, _WEIGHTS, "weight")
    if len({source, target, weight}) < 3:
        raise InputError(f"{table}: source, target and weight must be different columns.")
    if not (options.from_ or options.to):
        time = None
    elif time is None and (time := _only_one(layout, rest, _TIMES, "time")) is None:
        raise InputError(
            f"{table} has no column of times for {mention('from_')} and {mention('to')}. It has: "
            f"{listed(layout.names)}. If one of these says when an edge was made, name it with "
            f"{mention('time')}."
        )

    rest = {at: name for at, name in rest.items() if at not in (weight, time, *where)}
    if _has_profiles(names):  # Twitter's flag is the collector's
        rest = {at: name for at, name in rest.items() if name != "following"}
    if names[target].startswith(tuple(_RETWEETED.split())):  # then these are of the original post
        rest = {at: name for at, name in rest.items() if not re.fullmatch(_OF_ORIGINAL, name)}
    own_kind = relations.own_field(names[source], rest)
    watched = [at for at, name in rest.items() if relations.rule_for(name, retweets)]
    unread = [layout.names[at] for at in rest if re.fullmatch(_MAY_COUNT, rest[at])]
    if retweets and unread and weight is None and not where and not _has_posts(names):
        raise InputError(
            f"{table}: {listed(unread)} suggests that a row is not always one retweet. Name the "
            f"column that counts retweets with {mention('weight')}, or the rows that are one with "
            f"{mention('where')}."
        )
    columns = Columns(source, target, weight, time, own_kind, where, watched)
    refuse_twins(table, layout.names, columns.positions)
    return columns


def _only_one(
    layout: Layout, rest: dict[int, str], patterns: Sequence[str], what: str
) -> int | None:
    for pattern in patterns:
        found = [at for at, name in rest.items() if re.fullmatch(pattern, name)]
        if len(found) > 1:
            named = listed([layout.names[at] for at in found])
            raise InputError(
                f"{layout.name}: each of {named} could be the {what}. Choose with {mention(what)}."
            )
        if found:
            return found[0]
    return None


def _find_ends(layout: Layout, source: int | None, target: int | None) -> Ends:
    names = [letters(name) for name in layout.names]
    doubtful = [at for at in range(len(names)) if _may_mean_else(layout, names, at)]
    sure = ["" if at in doubtful else name for at, name in enumerate(names)]
    pairs = _pairs(sure, source, target)
    if len(pairs) == 1:
        return pairs[0]
    choices = " or ".join(
        f"{mention('source', layout.names[a])} {mention('target', layout.names[b])}"
        for a, b in pairs or _pairs(names, source, target)
    )
    if pairs:
        raise InputError(
            f"{layout.name}: several columns could say who follows whom. Add {choices}."
        )
    advice = (
        f"If each row is one edge, name its two accounts with {mention('source')} and "
        f"{mention('target')}."
    )
    if _has_profiles(names):
        advice = f"It looks like a table of profiles, which has no edges. {advice}"
    elif _has_posts(names):
        advice = f"It looks like a table of posts that does not say who was retweeted. {advice}"
    elif choices:
        named = listed([layout.names[at] for at in doubtful])
        advice = f"{named} may hold counts, flags, dates or posts. If accounts, add {choices}."
    problem = f"cannot tell who follows whom from the columns {listed(layout.names)}"
    raise InputError(f"{layout.name}: {problem}. {advice}")


def _may_mean_else(layout: Layout, names: list[str], at: int) -> bool:
    """Say whether a column with the name of an end cannot be trusted to hold accounts."""
    if re.fullmatch(r"[a-z]+[12]", names[at]):  # V1 and V2 are no pair beside a V3
        return f"{names[at][:-1]}3" in names
    if names[at] in ("from", "to"):  # which may be the dates of a relation
        return any(re.match(r"\d{4}-\d\d-\d\d", value) for value in layout.sample(at))
    if names[at].startswith("touser"):  # in a table of posts, whom a reply is to
        return _has_posts(names)
    is_suspect = re.fullmatch(_MAY_MEAN_ELSE, names[at]) or (
        names[at] == "follower" and "following" in names
    )
    if not is_suspect or not _with_role(_ACCOUNT, _IDS + _HANDLES, names):
        return False
    values = layout.sample(at)
    if names[at] == "subject":  # Bluesky's word for the followed account
        return not all(value.startswith("did:") for value in values) and "collection" not in names
    return all(are_numbers([value]) or value.lower() in (*TRUE, *FALSE) for value in values)
