"""Every stage, declared once. Running, the commands, study.toml, `info` and `verify` follow it.

`--help` and `info` read this table, so a function that needs NumPy is named, and not imported.
"""

import re
from collections.abc import Callable
from dataclasses import dataclass
from pkgutil import resolve_name
from typing import Any

from graphkit.options import stages as options
from graphkit.options.base import Options, check_names
from graphkit.stages import blocks, leiden, needs, plain, summaries
from graphkit.stages.levels import HDBSCAN, LEVELS, Method


@dataclass(frozen=True)
class Usage:
    """What the command line says of a stage that is a command."""

    help: str
    example: str
    graph: str = "follows"  # the one that it takes, where the study has both


@dataclass(frozen=True, kw_only=True)
class StageKind:
    """A row of the table.

    `run` calls `check` and `needs` before training, so they read no stage after `prune`, but
    only such a stage's options.
    """

    name: str
    reads: str | None
    options: type[Options]
    needs: Callable[..., needs.Needs]  # of (chain, options)
    function: Callable[..., None]  # of (job, chain, options)
    summary: Callable[[dict[str, Any]], list[str]]  # of its entry in `info`
    check: Callable[..., Any] | None = None  # of (chain, options); raises InputError to refuse
    derive: Callable[..., Options] | None = None  # of (chain, options); fills in from the study
    usage: Usage | None = None
    methods: tuple[Method, ...] = ()  # its labellings, which `cluster --method` makes
    serves: str | None = None  # the stage whose slow first half it is
    needed: tuple[str, ...] = ()  # the words that its command cannot do without
    next_step: tuple[str, ...] = ("explore",)
    on_request: bool = False  # `run` does not redo it; while it is stale, it is left out
    extends: bool = False  # it adds to its own earlier result, which it finds in the chain
    # Raise this when the method changes. What an earlier one made stays current, and is read,
    # but is neither built on by the stage that it serves, nor extended.
    revision: int = 1

    @property
    def command(self) -> str:
        return "cluster" if self.methods else self.serves or self.name


def _lazy(name: str) -> Callable[..., Any]:
    return lambda *arguments: resolve_name(f"graphkit.stages.{name}")(*arguments)


_ROWS = (  # each after the one that it reads
    StageKind(
        name="build",  # reads files and not a stage, so `Pipeline` calls it with their partitions
        reads=None,
        options=options.BuildOptions,
        needs=needs.for_build,
        function=_lazy("build:build"),
        summary=summaries.build,
        usage=Usage("read edge files into a study", "my-study 'crawl/*.csv.gz'"),
        needed=("EDGES",),
        next_step=("prune",),
    ),
    StageKind(
        name="prune",
        reads="build",
        options=options.PruneOptions,
        needs=needs.for_prune,
        function=_lazy("prune:prune"),
        summary=summaries.prune,
        derive=lambda chain, chosen: chosen.for_graph(chain.graph),
        usage=Usage("remove light edges and accounts of low degree", "my-study --min-degree 10"),
        next_step=("embed",),
    ),
    StageKind(
        name="embed",
        reads="prune",
        options=options.EmbedOptions,
        needs=needs.for_embed,
        function=_lazy("embed:embed"),
        summary=summaries.embed,
        check=_lazy("embed:check_walks"),
        usage=Usage("give each kept account a node2vec vector", "my-study --p 0.5 --q 2"),
        next_step=("cluster",),
    ),
    StageKind(
        name="tree",
        reads="embed",
        options=options.TreeOptions,
        needs=needs.for_tree,
        function=_lazy("tree:fit_tree"),
        summary=summaries.tree,
        derive=_lazy("tree:tree_options"),
        serves="cluster",
        revision=3,
    ),
    StageKind(
        name="cluster",
        reads="tree",
        options=options.ClusterOptions,
        needs=needs.for_cluster,
        function=_lazy("cluster:cluster"),
        summary=summaries.cluster,
        usage=Usage("find communities, from coarse to fine", "my-study --communities 10"),
        methods=(LEVELS, HDBSCAN),
        extends=True,
        revision=3,
    ),
    StageKind(
        name="stability",
        reads="cluster",
        options=options.StabilityOptions,
        needs=needs.for_stability,
        function=_lazy("stability:measure_stability"),
        summary=summaries.stability,
        check=_lazy("stability:check_method"),
        derive=_lazy("stability:with_leaning"),
        usage=Usage("see how far other seeds give the same results", "my-study --runs 5"),
        next_step=("export", "communities.csv", "--summary"),
        on_request=True,
    ),
    StageKind(
        name="leiden",
        reads="prune",
        options=leiden.LeidenOptions,
        needs=leiden.needs,
        function=leiden.find_communities,
        summary=leiden.summary,
        check=_lazy("prune:check_weights"),
        derive=leiden.derive,
        methods=(leiden.METHOD,),
        next_step=("export", "communities.csv", "--summary", "--method", "leiden"),
        extends=True,
    ),
    StageKind(
        name="plain",
        reads="embed",
        options=plain.PlainOptions,
        needs=plain.needs,
        function=plain.find_communities,
        summary=plain.summary,
        check=plain.check_size,
        methods=(plain.METHOD,),
        next_step=("compare", "plain"),
        on_request=True,
        extends=True,
    ),
    StageKind(
        name="sbm",
        reads="prune",
        options=blocks.BlockOptions,
        needs=blocks.needs,
        function=blocks.fit_blocks,
        summary=blocks.summary,
        check=blocks.check_size,
        methods=(Method("sbm", prefix="sbm", rows="levels", level="level", level_title="level"),),
        next_step=("compare", "sbm"),
        on_request=True,
    ),
    StageKind(
        name="blend",
        reads="embed",
        options=options.BlendOptions,
        needs=needs.for_blend,
        function=_lazy("leaning:blend"),
        summary=summaries.blend,
        serves="leaning",
        revision=3,
    ),
    StageKind(
        name="leaning",
        reads="blend",
        options=options.LeaningOptions,
        needs=needs.for_leaning,
        function=_lazy("leaning:place_accounts"),
        summary=summaries.leaning,
        check=_lazy("leaning:find_anchors"),
        usage=Usage(
            "place every account among political anchors",
            "my-study --anchor left=ann,bo --anchor right=cy,di",
            "retweets",
        ),
        needed=("--anchor", "NAME=ACCOUNT", "--anchor", "..."),
        revision=3,
    ),
    StageKind(
        name="positions",  # `leaning --known` makes it
        reads="embed",
        options=options.PositionOptions,
        needs=needs.for_positions,
        function=_lazy("leaning:fit_positions"),
        summary=summaries.positions,
        on_request=True,
    ),
    StageKind(
        name="axes",
        reads="embed",
        options=options.AxesOptions,
        needs=needs.for_axes,
        function=_lazy("leaning:find_axes"),
        summary=summaries.axes,
        usage=Usage(
            "find the graph's main axes, without anchors", "my-study --count 2", "retweets"
        ),
        on_request=True,
    ),
)
STAGES = {kind.name: kind for kind in _ROWS}
DEFAULT_LABELLING = "cluster"


def lineage(stage: str | None) -> list[str]:
    """The stages from `build` to this one."""
    return [*lineage(STAGES[stage].reads), stage] if stage else []


def commands() -> dict[str, Usage]:
    return {name: kind.usage for name, kind in STAGES.items() if kind.usage}


def stages_of(command: str) -> list[StageKind]:
    """The stages whose options a command takes. For `run`, that is most of them."""
    offered = [kind for kind in STAGES.values() if not kind.serves]
    if command == "run":
        return [kind for kind in offered if kind.methods or not kind.on_request]
    return [kind for kind in offered if kind.command == command]


def labellings() -> dict[str, Method]:
    """Every method of labelling, by the name that users give, and the default first."""
    return {method.name: method for kind in STAGES.values() for method in kind.methods}


def labelling_in_use(begun: set[str]) -> str:
    """The one that `run` makes: the default, unless a graph with these stages does without it."""
    for stage in methods().values():
        towards_default = set(lineage(DEFAULT_LABELLING)) - set(lineage(stage))
        if stage in begun and not STAGES[stage].on_request and not towards_default & begun:
            return stage
    return DEFAULT_LABELLING


def is_label_column(name: str) -> bool:
    """Whether an export's column of this name holds the numbers of communities."""
    prefixes = "|".join(method.prefix for method in labellings().values())
    return re.fullmatch(rf"community|({prefixes})_[\d.]+", name) is not None


def methods() -> dict[str, str]:
    """The stage of each method, by the name that users give."""
    return {method.name: kind.name for kind in STAGES.values() for method in kind.methods}


def stage_of_method(method: str) -> str:
    check_names([method], methods(), "a method")
    return methods()[method]
