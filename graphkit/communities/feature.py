"""The output columns of communities: those of an account, and those of a community's summary."""

from functools import partial

from graphkit.columns import Column

_of_accounts = partial(Column, under_pseudonyms=True)
_of_communities = partial(Column, under_pseudonyms=True, of="community")

COLUMNS = (
    _of_accounts(
        "community",
        "integer",
        "Its community in the suggested labelling. Communities are numbered from 1, the largest "
        "first. It is missing if the account is in none.",
    ),
    _of_accounts(
        "confidence", "number", "How sure it is that the account is in its community, from 0 to 1."
    ),
    _of_accounts("level_<n>", "integer", "Its community at each level, from coarse to fine."),
    _of_accounts(
        "community_<size>", "integer", "Its community among HDBSCAN's of at least that size."
    ),
    _of_accounts(
        "leiden_<resolution>, plain_<size>, sbm_<level>",
        "integer",
        "Its community by another method.",
    ),
    _of_accounts(
        "confidence_<size>, confidence_leiden_<resolution>, "
        "confidence_plain_<size>, confidence_sbm_<level>",
        "number",
        "How sure each of those labels is, from 0 to 1.",
    ),
    _of_accounts(
        "community_name, level_name_<n>, name_<size>", "text", "Your name for its community."
    ),
    Column("x, y", "number", "Its place on the map. An account without edges has none."),
    _of_communities(
        "size, level, resolution",
        "number",
        "The level or the size at which the community was found.",
    ),
    _of_communities("community", "integer", "Its number. The largest of a level is 1."),
    _of_communities("name", "text", "Your name for it."),
    _of_communities("accounts", "integer", "How many kept accounts it has."),
    _of_communities(
        "conductance",
        "number",
        "The edges that leave it, over its edge ends or those of the rest of the graph, whichever "
        "are fewer. The lower it is, the more the community stands apart.",
    ),
    _of_communities(
        "stability",
        "number",
        "How well other trials find it again: its mean Jaccard index with its best match in each. "
        "1 means always the same accounts.",
    ),
    _of_communities(
        "weak",
        "boolean",
        "Whether its stability is under 0.75, so that another run may well not find it.",
    ),
    _of_communities(
        "persistence",
        "number",
        "How long it lasts in the cluster tree, from 0 to 1. This describes the layout, and is no "
        "evidence that the community is real.",
    ),
    _of_communities(
        "parent",
        "integer",
        "The community at the next coarser level that holds half of it or more.",
    ),
    _of_communities("closest", "text", "The communities to which most of its edges lead."),
    Column(
        "fingerprint",
        "text",
        "A code for its exact set of accounts, by which a table of names finds it again.",
        of="community",
    ),
    _of_communities("x, y", "number", "The mean place of its accounts on the map."),
    Column(
        "characteristic",
        "text",
        "The accounts with many edges inside the community and few outside, among those that may "
        "be named. They are ranked by the square of their edges inside, over their degree.",
        of="community",
    ),
    _of_communities(
        "words",
        "text",
        "Words that its bios use more than other bios do. Five accounts or more use each.",
    ),
)
