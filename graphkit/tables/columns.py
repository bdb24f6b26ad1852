"""Which columns of a table hold an edge's source, target, weight and kind."""

import re
from collections.abc import Sequence
from itertools import permutations, product
from statistics import median
from typing import NamedTuple

from graphkit.errors import InputError
from graphkit.options.stages import BuildOptions
from graphkit.tables.layout import Layout, are_numbers
from graphkit.tables.relations import MAY_HOLD_KINDS, RETWEET_FLAGS, kind_of, parse_where
from graphkit.tables.values import FALSE, TRUE, letters

_ACCOUNT = "account"  # the role of `user_id`, `screen_name` and their like
RETWEETED = ("retweeted", "retweet", "retweetedstatus", "original", "reposted")
_FOLLOWED = f"followee followed following follows leader target {' '.join(RETWEETED)}"
_PAIRS = {  # of roles, with their rank: the lowest that a table has is taken, if it is the only one
    (source, target): rank
    for rank, sources, targets in (
        (3, "source", f"{_FOLLOWED} friend"),  # in a table of tweets, the source is an app
        (2, _ACCOUNT, f"{_FOLLOWED} friend subject"),
        (2, "follower retweeter reposter", f"{_ACCOUNT} friend"),
        (1, "source src from", "target dst dest destination to"),
        (1, "follower retweeter reposter", _FOLLOWED),
        *((1, f"{word}1", f"{word}2") for word in ("vertex", "node", "id", "user", "v")),
        (1, "u", "v"),
        (1, "ego", "alter"),
        (0, "source", "target"),
    )
    for source in sources.split()
    for target in targets.split()
}
_SOURCES = {source for source, _ in _PAIRS}
_TARGETS = {target for _, target in _PAIRS} - {_ACCOUNT}
ROLES = _SOURCES | _TARGETS
_NAME = re.compile(
    r"(?P<role>.*?)(?P<person>user|author|account|actor|node)??"
    r"(?P<form>idstr|did|id|screenname|handle|username|name|)"
)
_ID_FORMS = ("idstr", "id", "did")
_FORMS = (*_ID_FORMS, "screenname", "handle", "", "username", "name")  # the best first
_ALSO_FLAGS_OR_COUNTS = ("following", "follows", "followed", "follower", "friend", "retweeted")
_LONGEST_COUNT = 6  # digits, at the median
_NO_ACCOUNT = re.compile(r"true|false|yes|no|vrai|faux|wahr|falsch|\d{4}-\d\d-\d\d\b.*|at://.*/.*")
OF_POSTS = {"tweet", "status", "post", "text", "fulltext", "tweettext"}
_OF_PROFILES = re.compile(r"(n|num|publicmetrics)?followers(count)?|(friends|statuses)count")
# Not "retweet_count": in Twitter's exports that is the post's total, not this pair's.
WEIGHTS = ("weight", "weights", "edgeweight", "count", "n", "nretweets", "numretweets")
_KIND = re.compile(
    r"(edge|link|tie|tweet|relation(ship)?|interaction|reference)?(type|kind)"
    r"|relation(ship)?|rel(type)?|predicate|interaction|action|collection|layer|sign"
)
_EXISTS = "(is|are|has|does|did|still|currently|source|user|a)*(%s|(edge|link)?exists?)(target|b)?"
_FOLLOWS = "follow(s|ed|ing|er)?|friends?|edge|tie|linked|connected|active|unfollowed|deleted"
_MOST_LISTED = 12


class Columns(NamedTuple):
    """Positions, from 0."""

    source: int
    target: int
    weight: int | None = None
    kind: int | None = None
    flag: int | None = None  # whether the edge exists
    where: int | None = None

    @property
    def by_role(self) -> dict[str, int]:
        return {role: at for role, at in self._asdict().items() if at is not None}


class _Name(NamedTuple):
    """`retweeted_user_id` has the role `retweeted`, names a person, and has the form `id`."""

    role: str
    names_person: bool
    form: str

    @classmethod
    def of(cls, name: str) -> "_Name":
        match = _NAME.fullmatch(letters(name))
        assert match is not None
        role, form = match["role"], match["form"]
        if form == "did" and f"{role}d" in ROLES:  # retweeted_id
            role, form = f"{role}d", "id"
        person = bool(match["person"]) or form in ("did", "screenname", "handle", "username")
        if role == "retweet" and not person:
            return cls("", False, form)
        return cls(role or (_ACCOUNT if person else ""), person, form)


def plain_name(name: str) -> str:
    """`User ID`, `user_id_str` and `user` are all `user`."""
    return re.sub(r"(?<=..)id(str)?$|(?<=^id)str$", "", letters(name))


def names_an_id(name: str) -> bool:
    return bool(re.search(r"id(_?str)?\W*$", name, re.IGNORECASE))


def role_of(name: str) -> str:
    return _Name.of(name).role


def names_both_ends(names: Sequence[str]) -> bool:
    return any(pair in _PAIRS for pair in permutations(set(map(role_of, names)) & ROLES, 2))


def position_of(choice: str, names: Sequence[str]) -> int | None:
    """A column by its name, by its name in another case, or by its number from 1."""
    if choice in names:
        return names.index(choice)
    folded = [name.strip().casefold() for name in names]
    if choice.strip().casefold() in folded:
        return folded.index(choice.strip().casefold())
    return int(choice) - 1 if choice.isdecimal() and 0 < int(choice) <= len(names) else None


def require_position(table: str, choice: str, names: Sequence[str]) -> int:
    if (position := position_of(choice, names)) is None:
        raise InputError(f"{table} has no column {choice!r}. It has: {listed(names)}.")
    return position


def refuse_twins(table: str, names: Sequence[str], positions: Sequence[int | None]) -> None:
    for at in positions:
        if at is not None and list(names).count(names[at]) > 1:
            raise InputError(f"{table} has two columns named {names[at]!r}. Rename one.")


def listed(names: Sequence[str]) -> str:
    shown = ", ".join(repr(name[:40]) for name in names[:_MOST_LISTED])
    return f"{shown}, ..." if len(names) > _MOST_LISTED else shown


def choose_columns(table: str, layout: Layout, options: BuildOptions, retweets: bool) -> Columns:
    """Those that the options name, and the others only where they are sure."""
    names = layout.names
    filtered = parse_where(options.where)[0] if options.where else None
    source, target, weight, where = (
        None if each is None else require_position(table, each, names)
        for each in (options.source, options.target, options.weight, filtered)
    )
    if source is None or target is None:
        source, target = _find_ends(table, layout, source, target, weight)
    rest = [at for at in range(layout.width) if at not in (source, target, weight)]
    if weight is None:
        weights = [at for at in rest if letters(names[at]) in WEIGHTS]
        weights = [at for at in weights if "weight" in letters(names[at])] or weights
        if len(weights) > 1:
            named = listed([names[at] for at in weights])
            raise InputError(f"{table}: each of {named} could be the weight. Choose with --weight.")
        weight = next(iter(weights), None)
    if len({source, target, weight}) < 3:
        raise InputError(f"{table}: source, target and weight must be different columns.")
    kind, flags = _find_kind(layout, rest, target), _find_flags(layout, rest, retweets)
    flag = flags[0] if flags and where not in flags else None
    columns = Columns(source, target, weight, None if kind == where else kind, flag, where)
    refuse_twins(table, names, columns)
    return columns


def _find_flags(layout: Layout, positions: list[int], retweets: bool) -> list[int]:
    """Those that may say whether the edge exists."""
    names = list(map(plain_name, layout.names))
    pattern = _EXISTS % ("retweeted|reposted" if retweets else _FOLLOWS)
    if OF_POSTS & {*names} or any(map(_OF_PROFILES.fullmatch, names)):
        pattern = f"(?!following$|retweeted$){pattern}"  # Twitter's are of whoever collected them
    named = [at for at in positions if re.fullmatch(pattern, letters(layout.names[at]))]
    return [at for at in named if _are_flags(layout.values(at))]


def _find_kind(layout: Layout, positions: list[int], target: int) -> int | None:
    """The column whose values are known kinds of relation, or else one that is named so."""

    def is_named(at: int) -> bool:
        if layout.header is None:  # it stands between the two ids
            return at == 1 and target == 2 and not are_numbers(layout.values(at))
        if plain_name(layout.header[at]) in RETWEET_FLAGS:
            return role_of(layout.header[target]) not in RETWEETED
        return bool(_KIND.fullmatch(plain_name(layout.header[at])))

    ranked = []
    for at in positions:
        words = set(layout.values(at))
        kinds = list(map(kind_of, words))
        mostly_known = 2 * kinds.count(None) < len(kinds)
        few = len(words) < 3 and all(map(str.isalpha, words))  # so later rows may show more
        if mostly_known or is_named(at) or (few and letters(layout.names[at]) in MAY_HOLD_KINDS):
            of_a_graph = "retweet" in kinds or "follow" in kinds
            is_direction = {*kinds} == {"direction"}
            ranked.append((is_direction, not of_a_graph, not is_named(at), not any(kinds), at))
    return min(ranked)[-1] if ranked else None


def _find_ends(
    table: str, layout: Layout, source: int | None, target: int | None, weight: int | None
) -> tuple[int, int]:
    names, parsed = layout.names, [_Name.of(name) for name in layout.names]
    free = [at for at in range(layout.width) if at not in (source, target, weight)]
    # V1 and V2 are no pair beside a V3.
    series = tuple(each.role[:-1] for each in parsed if each.role.endswith("3"))
    usual = [at for at in free if parsed[at].role in ROLES and parsed[at].role[:-1] not in series]
    ranks, set_aside = {}, set()
    for ends in product(*(usual if given is None else [given] for given in (source, target))):
        first, second = (parsed[at] for at in ends)
        rank = _PAIRS.get((first.role, second.role))
        if rank is None and (source is not None or target is not None):
            fits = second.role in _TARGETS if target is None else first.role in _SOURCES
            rank = 4 if fits else None
        if rank is None:
            continue
        unsure = {a for a, b in (ends, ends[::-1]) if a in usual and _means_else(layout, a, b)}
        set_aside |= unsure
        if not unsure:
            values = list(map(layout.values, ends))
            unlike = all(values) and are_numbers(values[0]) != are_numbers(values[1])
            forms = [_FORMS.index(each.form) for each in (first, second)]
            mixed = (first.form in _ID_FORMS) != (second.form in _ID_FORMS)
            ranks[ends[0], ends[1]] = unlike, rank, mixed, not second.names_person, sum(forms)
    if not ranks:
        raise _cannot_tell(table, layout, [names[at] for at in sorted(set_aside)])
    best, *rest = sorted(ranks, key=ranks.__getitem__)

    def is_rival(ends: tuple[int, int]) -> bool:
        """Other roles, or other values under as good a name. Ids outlast handles."""
        if [parsed[at].role for at in ends] != [parsed[at].role for at in best]:
            return ranks[ends][:2] == ranks[best][:2]
        same = list(map(layout.values, ends)) == list(map(layout.values, best))
        return ranks[ends] == ranks[best] and not same

    if not (rivals := list(filter(is_rival, rest))):
        return best
    refuse_twins(table, names, best)
    choices = [f"--source {names[a]!r} --target {names[b]!r}" for a, b in (best, *rivals[:5])]
    raise InputError(
        f"{table}: several columns could say who follows whom. Choose {', or '.join(choices)}."
    )


def may_be_ids(layout: Layout, column: int) -> bool:
    """Unless it holds only flags, dates or posts."""
    values = layout.values(column)
    return not values or not all(_NO_ACCOUNT.fullmatch(value.lower()) for value in values)


def _means_else(layout: Layout, column: int, other: int) -> bool:
    """Whether a name that can be an end's is here that of a count, a flag, a post or a reply."""
    name, plain = _Name.of(layout.names[column]), set(map(plain_name, layout.names))
    values, others = layout.values(column), layout.values(other)
    if not may_be_ids(layout, column):
        return True
    if name.role == "subject":
        return not all(value.startswith("did:") for value in values)
    if name.role == "to" and name.names_person and plain & OF_POSTS:
        return True
    if name.names_person or (values and not are_numbers(values) and not _are_flags(values)):
        return False
    # A column that is still blank after many rows may go on to hold anything.
    apart = len({*values} & {*others}) <= len({*values}) // 4 and len(others) > (0 if values else 9)
    may_be_post = name.role in RETWEETED and role_of(layout.names[other]) != "retweeter"
    longer = apart and (not values or _length(values) > _length(others))
    if may_be_post and (longer or plain & {"id", *OF_POSTS}):
        return True
    if name.form or name.role not in _ALSO_FLAGS_OR_COUNTS:
        return False
    return any(map(_OF_PROFILES.fullmatch, plain)) or (apart and _describes_owner(layout, values))


def _describes_owner(layout: Layout, values: list[str]) -> bool:
    """Whether these may be flags or counts of an account that another column names."""
    for at, name in enumerate(layout.names):
        if role_of(name) == _ACCOUNT or plain_name(name) in ("id", "name"):
            owners = layout.values(at)
            are_longer = not are_numbers(owners) or _length(owners) > _LONGEST_COUNT
            one_row_each = len({*owners}) == len(owners) > 2
            are_counts = _length(values) <= _LONGEST_COUNT and (are_longer or one_row_each)
            if are_counts or _are_flags(values):
                return True
    return False


def _are_flags(values: list[str]) -> bool:
    return {value.lower() for value in values} <= {*TRUE, *FALSE}


def _length(values: list[str]) -> float:
    return median(map(len, values or [""]))


def are_numbered(names: Sequence[str]) -> bool:
    """As `V1`, `V2` and `V3` are."""
    stems = {name.rstrip("0123456789") for name in names}
    return len(names) > 2 and len(stems) == 1 and not stems & {*names}


def _cannot_tell(table: str, layout: Layout, set_aside: list[str]) -> InputError:
    plain, names = set(map(plain_name, layout.names)), layout.names
    if len(names) > _MOST_LISTED:
        names = sorted(names, key=lambda name: not _Name.of(name).names_person)
    causes = [f"{table}: cannot tell who follows whom from the columns {listed(names)}."]
    if plain & OF_POSTS:
        causes.append("It looks like a table of posts that does not say who was retweeted.")
    elif any(map(_OF_PROFILES.fullmatch, plain)):
        causes.append("It looks like a table of profiles, which has no edges.")
    elif are_numbered(layout.names[1:]) and not are_numbered(layout.names[:3]):
        causes.append("If it is an adjacency list or matrix, save it with one row for each edge.")
    elif any(re.search(r"[;|,]|^[\[{]", row[1]) for row in layout.rows if len(row) == 2):
        causes.append("If it has lists in its cells, save it with one row for each item.")
    if set_aside:
        causes.append(f"Counts, flags, posts or replies seem to be in {listed(set_aside)}.")
    advice = "If two columns do hold an edge's accounts, name them with --source and --target."
    return InputError(" ".join([*causes, advice]))
