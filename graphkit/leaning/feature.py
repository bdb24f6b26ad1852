"""The stages that give political scores, their columns and their figures."""

from functools import partial

from graphkit.core.pipeline.feature import Column, Feature, Plot, lazy
from graphkit.core.pipeline.kinds import ScoreKind, StageKind, Usage
from graphkit.leaning import needs, options, summaries

_of_accounts = partial(Column, under_pseudonyms=True)
_of_communities = partial(Column, under_pseudonyms=True, of="community")

_COLUMNS = (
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

_STAGES = (
    StageKind(
        name="blend",
        reads="embed",
        options=options.BlendOptions,
        needs=needs.for_blend,
        function=lazy("leaning.stages:blend"),
        summary=summaries.blend,
        serves="leaning",
        revision=3,
    ),
    StageKind(
        name="leaning",
        reads="blend",
        options=options.LeaningOptions,
        needs=needs.for_leaning,
        function=lazy("leaning.stages:place_accounts"),
        summary=summaries.leaning,
        check=lazy("leaning.stages:find_anchors"),
        usage=Usage(
            "place every account among political anchors",
            "my-study --anchor left=ann,bo --anchor right=cy,di",
            "retweets",
        ),
        needed=("--anchor", "NAME=ACCOUNT", "--anchor", "..."),
        revision=3,
        scores=ScoreKind("leaning", lazy("leaning.scores:leaning")),
    ),
    StageKind(
        name="positions",  # `leaning --known` makes it
        reads="embed",
        options=options.PositionOptions,
        needs=needs.for_positions,
        function=lazy("leaning.stages:fit_positions"),
        summary=summaries.positions,
        on_request=True,
        scores=ScoreKind("position_", lazy("leaning.scores:positions")),
    ),
    StageKind(
        name="axes",
        reads="embed",
        options=options.AxesOptions,
        needs=needs.for_axes,
        function=lazy("leaning.stages:find_axes"),
        summary=summaries.axes,
        usage=Usage(
            "find the graph's main axes, without anchors", "my-study --count 2", "retweets"
        ),
        on_request=True,
        scores=ScoreKind("axis_", lazy("leaning.scores:axes")),
    ),
)

_PLOTS = (
    Plot("leaning", "the landscape", lazy("leaning.plots:plot_leaning")),
    Plot("scores", "the plot of scores", lazy("leaning.plots:plot_scores"), ("colour", "axes")),
)

FEATURE = Feature(stages=_STAGES, columns=_COLUMNS, plots=_PLOTS)
