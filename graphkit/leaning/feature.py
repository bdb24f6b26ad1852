"""The output columns of political leaning."""

from functools import partial

from graphkit.columns import Column

_of_accounts = partial(Column, under_pseudonyms=True)
_of_communities = partial(Column, under_pseudonyms=True, of="community")

COLUMNS = (
    _of_accounts("leaning", "number", "Its place among the anchors, from -1 on the left to 1."),
    _of_accounts(
        "leaning_confidence", "number", "How well the graph supports that leaning, from 0 to 1."
    ),
    _of_accounts("leaning_se", "number", "The standard error of that leaning."),
    # An anchor's own accounts stand out by it, and its name is often that of an account.
    Column("leaning_similarity_<anchor>", "number", "The similarity of its vector to an anchor's."),
    _of_accounts(
        "position_<name>", "number", "Its estimated place on a known scale, in that scale's units."
    ),
    _of_accounts("position_<name>_se", "number", "The standard error of that position."),
    _of_accounts(
        "axis_<n>", "number", "Its place on one of the graph's main axes, in standard deviations."
    ),
    _of_communities("leaning", "number", "The mean leaning of its accounts that have one."),
    _of_communities("with_leaning", "integer", "How many of its accounts have a leaning."),
    _of_communities(
        "mixed_leaning",
        "boolean",
        "Whether no range 0.6 wide holds 85% of those leanings, as when it holds two camps.",
    ),
)
