"""The stages that read and prune a graph, and the columns that describe an account's edges."""

from graphkit.core.pipeline.feature import Column, Feature, lazy
from graphkit.core.pipeline.kinds import StageKind, Usage
from graphkit.ingest import needs, options, summaries

_COLUMNS = (
    Column("account", "text", "The account's id, or its pseudonym.", under_pseudonyms=True),
    Column(
        "status",
        "text",
        "Whether the account is kept, placed, unreached or unknown. Tables that go beyond the kept "
        "accounts have it.",
        under_pseudonyms=True,
    ),
    Column(
        "degree",
        "integer",
        "Its distinct neighbours in either direction, before accounts were pruned.",
    ),
    Column(
        "followers, followees",
        "integer",
        "Its edges in and out, before any pruning. For retweets, they are its retweeters and those "
        "that it retweeted.",
        read=lambda view, name: getattr(view, name),
    ),
    Column("handle, bio", "text", "From its crawled profile, unless you give a table of accounts."),
    Column("followers_count", "integer", "Its followers on the whole platform, by that profile."),
)

_STAGES = (
    StageKind(
        name="build",
        reads=None,
        options=options.BuildOptions,
        needs=needs.for_build,
        function=lazy("ingest.reading:read_if_changed"),
        summary=summaries.build,
        usage=Usage("read edge files into a study", "my-study 'crawl/*.csv.gz'"),
        needed=("EDGES",),
        next_step=("prune",),
        fits_input=lazy("ingest.reading:has_same_columns"),
    ),
    StageKind(
        name="prune",
        reads="build",
        options=options.PruneOptions,
        needs=needs.for_prune,
        function=lazy("ingest.prune:prune"),
        summary=summaries.prune,
        derive=lambda chain, chosen: chosen.for_graph(chain.graph),
        usage=Usage("remove light edges and accounts of low degree", "my-study --min-degree 10"),
        next_step=("embed",),
    ),
)

FEATURE = Feature(stages=_STAGES, columns=_COLUMNS)
