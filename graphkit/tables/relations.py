"""Which rows of a table are the graph's kind of relation."""

import re
from collections import Counter

import pyarrow as pa
import pyarrow.compute as pc

from graphkit.errors import InputError
from graphkit.tables.values import FALSE, TRUE, Locate, as_flags, as_text, folded, letters

_KINDS = {
    "retweet": "rt|re(tweet|post|blog)(s|ed)?|boost",
    "follow": "follow(s|ed|ing)?",
    "other": "(mention|repl[yi]|quot[ei]).*|(like|favou?rite|block|mute|unfollow|comment)(s|e?d)?"
    "|tweet|post|original|mt|re",
    "direction": "(un)?directed",  # Gephi's `Type`, which is no kind
}
RETWEET_FLAGS = ("isretweet", "isrt", "isrepost")
MAY_HOLD_KINDS = ("label", "category")  # columns that hold other things too
_MOST_SHOWN, _MOST_LOOKED_AT = 12, 100


def kind_of(word: str) -> str | None:
    """None for a word that is not known."""
    return next(
        (kind for kind, known in _KINDS.items() if re.fullmatch(known, letters(word))), None
    )


def parse_where(where: str) -> tuple[str, list[str]]:
    column, equals, values = where.partition("=")
    if not equals or not column.strip():
        raise InputError(f"--where must be COL=VALUE[,VALUE...], not {where!r}.")
    return column.strip(), [value.strip() for value in (values, *values.split(","))]


def rows_where(column: pa.Array, where: str, locate: Locate) -> pa.Array:
    values = parse_where(where)[1]
    flags = [word for each in values for word in {"true": TRUE, "false": FALSE}.get(each, [])]
    wanted = folded(pa.array(values + flags, pa.large_string()))
    return pc.is_in(folded(as_text(column, locate).fill_null("")), wanted)


def refuse_absent_edges(column: pa.Array, name: str, locate: Locate) -> None:
    flags, is_gone = as_flags(column, name, locate), re.search("unfollow|delete", letters(name))
    if flags.true_count if is_gone else flags.false_count or 0 < flags.true_count < len(flags):
        raise InputError(
            f"If the column {name!r} says whether an edge exists, add --where "
            f"'{name}={'false,' if is_gone else 'true'}'. If it only describes one, rename it."
        )


def _words(column: pa.Array, name: str) -> pa.Array:
    if letters(name) in RETWEET_FLAGS:
        return pc.if_else(as_flags(column, name, lambda row: "The edges"), "retweet", "tweet")
    return as_text(column, lambda row: "the edges")


def may_be_own(column: pa.Array, name: str, retweets: bool, counts: Counter[str]) -> pa.Array:
    """The rows that are not known to be of another kind than the graph's."""
    text, own = _words(column, name), "retweet" if retweets else "follow"
    words = text.drop_null().unique()[:_MOST_LOOKED_AT].to_pylist()
    others = [word for word in words if kind_of(word) not in (own, "direction", None)]
    counts.update(f"left out\n{name}\n{word[:40]}" for word in others[:_MOST_SHOWN])
    return pc.invert(pc.is_in(text, pa.array(others, text.type)))


def note_kinds(column: pa.Array, name: str, counts: Counter[str]) -> None:
    """Of the rows that become edges."""
    words = _words(column, name).fill_null("").unique()[:_MOST_SHOWN].to_pylist()
    counts.update(f"kind\n{name}\n{word[:40]}" for word in words if kind_of(word) != "direction")
    refuse_mixed_kinds(counts)


def _noted(counts: Counter[str], fate: str) -> tuple[str, list[str]]:
    notes = [key.split("\n", 2)[1:] for key in sorted(counts) if key.startswith(f"{fate}\n")]
    return notes[0][0] if notes else "", [word for _, word in notes]


def refuse_mixed_kinds(counts: Counter[str]) -> None:
    column, words = _noted(counts, "kind")
    if not all(map(kind_of, words)):  # an unknown kind is not taken for what the others leave
        words += _noted(counts, "left out")[1]
    if letters(column) in MAY_HOLD_KINDS and not any(map(kind_of, words)):
        return
    if len({kind_of(word) or word.casefold() for word in words}) > 1:
        raise InputError(
            f"The edges hold several kinds of relation: {column!r} has "
            f"{', '.join(map(repr, words[:_MOST_SHOWN]))}. Choose those in which the source "
            f"follows or retweets the target, with --where '{column}=VALUE[,VALUE...]'."
        )


def refuse_if_none_is_left(counts: Counter[str]) -> None:
    if counts["rows"] > counts["blank_rows"]:
        return
    column, words = _noted(counts, "left out")
    if words:
        raise InputError(
            f"No row is of this graph's kind of relation: {column!r} has "
            f"{', '.join(map(repr, words[:_MOST_SHOWN]))}. Choose the other graph with --graph, or "
            f"the rows to take as edges with --where '{column}=VALUE[,VALUE...]'."
        )
    if counts["not where"]:
        raise InputError(f"None of the {counts['not where']:,} rows has a value of --where.")
