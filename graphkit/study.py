"""The public face of graphkit: a study, its stages in order, and then what reads it.

Methods import what they need when called, so that opening a study and `info` stay instant.
"""

import html
from collections.abc import Sequence
from dataclasses import fields
from pathlib import Path
from typing import TYPE_CHECKING, Any

from graphkit.config import Config, read_config
from graphkit.errors import InputError
from graphkit.options import analyses, stages
from graphkit.reports.stages import study_report
from graphkit.runner import Runner, as_edges
from graphkit.store.records import STAGES, is_study, require_study

if TYPE_CHECKING:
    from pandas import DataFrame
    from scipy.sparse import csr_array

    from graphkit.reports.cofollow.inquiry import Inquiry
    from graphkit.reports.report import Report
    from graphkit.reports.style import Figure
    from graphkit.views.graph import GraphView
    from graphkit.views.labels import LabelTable

Info = dict[str, Any]
Out = str | Path | None


class Study:
    """A folder that holds up to two graphs, `follows` and `retweets`, and their stages.

    Each method takes the options of its command, with underscores for dashes. A stage does nothing
    if it is up to date, unless `force` is set. `threads`, `memory` and `scheduler` may be given
    here, or to one stage; `config` is a study.toml.
    """

    def __init__(self, path: str | Path, config: str | Path | None = None, **compute: Any):
        self.path = Path(path).expanduser()
        settings = Config() if config is None else read_config(Path(config).expanduser())
        self._runner = Runner(self.path, settings, compute)
        is_study(self.path)  # refuses a newer format

    def __repr__(self) -> str:
        return f"Study({str(self.path)!r})"

    def _repr_html_(self) -> str:
        summary = study_report(self.info() if is_study(self.path) else {})
        return f"<b>{html.escape(repr(self))}</b><pre>{html.escape(summary)}</pre>"

    @property
    def default_labels(self) -> Path:
        """Where `run` exports, unless told otherwise."""
        return self.path / "labels.parquet"

    def build(
        self, edges: Any, graph: str = "follows", force: bool = False, **options: Any
    ) -> Info:
        """Read edges from files, folders or globs, a pandas data frame, or a SciPy matrix."""
        chosen = stages.BuildOptions.of(self._runner.options(graph, "build", options))
        edges = as_edges(edges)
        with self._runner.pipelines([graph], options, force, create=True) as (pipeline,):
            pipeline.build(edges, chosen)
        return self.info()[graph]["build"]

    def prune(self, graph: str = "follows", force: bool = False, **options: Any) -> Info:
        """Remove light edges, and accounts with few neighbours."""
        chosen = stages.PruneOptions.of(self._runner.options(graph, "prune", options))
        with self._runner.pipelines([graph], options, force) as (pipeline,):
            pipeline.prune(chosen)
        return self.info()[graph]["prune"]

    def embed(self, graph: str = "follows", force: bool = False, **options: Any) -> Info:
        """Give each kept account a node2vec vector, and smooth it."""
        chosen = stages.EmbedOptions.of(self._runner.options(graph, "embed", options))
        with self._runner.pipelines([graph], options, force) as (pipeline,):
            pipeline.embed(chosen)
        return self.info()[graph]["embed"]

    def cluster(
        self, graph: str = "follows", only: bool = False, force: bool = False, **options: Any
    ) -> Info:
        """Find communities at each minimum size. Sizes already there stay, unless `only` is set."""
        given = self._runner.options(graph, "cluster", options)
        with self._runner.pipelines([graph], options, force) as (pipeline,):
            if given.get("method") == "sbm":
                if options.get("sizes") or only:
                    raise InputError("The block model finds its own levels, and takes no sizes.")
                pipeline.blocks(stages.ClusterOptions.of(given).seed)
                return self.info()[graph]["sbm"]
            current = self._runner.store(graph).current()
            if "tree" in current:  # another seed would change every label
                given.setdefault("seed", current["tree"].record.options["seed"])
            pipeline.cluster(
                stages.ClusterOptions.of(given), None if only else current.get("cluster")
            )
        return self.info()[graph]["cluster"]

    def leaning(
        self,
        anchors: Any = None,
        graph: str = "retweets",
        force: bool = False,
        out: Out = None,
        **options: Any,
    ) -> "Report":
        """Place accounts among `anchors`, a mapping from names to accounts, from left to right.

        Without anchors, the last ones stand. The report goes in `out`, or in the study.
        """
        from graphkit.reports.leaning import leaning_report, read_known

        checks = {e.name: options.pop(e.name, None) for e in fields(analyses.ValidationOptions)}
        validation = analyses.ValidationOptions.of(checks)
        known = read_known(self._view(graph), validation)  # first, so that a fault changes nothing
        chosen = self._runner.remembered(graph, "leaning", options | {"anchors": anchors})
        with self._runner.pipelines([graph], options, force) as (pipeline,):
            pipeline.leaning(chosen)
        report = leaning_report(self._view(graph), known, validation)
        return report.write(out or self.path / f"leaning-{graph}")

    def stability(self, graph: str = "follows", force: bool = False, **options: Any) -> "DataFrame":
        """Embed and cluster under other seeds. `communities` then has each one's stability."""
        import pandas

        chosen = stages.StabilityOptions.of(self._runner.options(graph, "stability", options))
        with self._runner.pipelines([graph], options, force) as (pipeline,):
            pipeline.stability(chosen)
        return pandas.DataFrame(self.info()[graph]["stability"]["resolutions"])

    def run(
        self, follows: Any = None, retweets: Any = None, out: Out = None, **options: Any
    ) -> Path:
        """Run every stage that is not up to date, export the labels, and return their path.

        An option that is not given keeps the value that its stage last ran with.
        """
        from graphkit.views.export import format_for, holds

        out = self.default_labels if out is None else Path(out).expanduser()
        format_for(out)
        self._runner.run({"follows": follows, "retweets": retweets}, options)
        return out if holds(out, self.label_table()) else self.export(out)

    def info(self) -> dict[str, dict[str, Info]]:
        """For each graph and stage: its counts, options, time, memory, and whether it is stale."""
        require_study(self.path)
        return {graph: self._runner.store(graph).describe() for graph in self._graphs()}

    def verify(self) -> dict[tuple[str, str], list[str]]:
        """Read every chunk. Returns what is damaged, if anything, by graph and stage."""
        from graphkit.store.verification import find_damage

        require_study(self.path)
        damage = {
            (graph, stage): list(find_damage(self._runner.store(graph), stage))
            for graph in stages.GRAPHS
            for stage in STAGES
        }
        return {key: findings for key, findings in damage.items() if findings}

    def labels(self, graph: str | None = None, vectors: bool = False) -> "DataFrame":
        """One row for each kept account, with the columns of `export`."""
        return self.label_table(graph).frame(vectors)

    def resolutions(self, graph: str | None = None) -> "DataFrame":
        """One row for each minimum size."""
        from graphkit.views.communities import resolution_table

        return resolution_table(self._view(graph))

    def communities(
        self, size: int | None = None, graph: str | None = None, accounts: Any = None
    ) -> "DataFrame":
        """One row for each community of a size, by default the suggested one."""
        from graphkit.views.communities import Profiler

        profiler = Profiler.of(self.label_table(graph), accounts, "utf-8")
        return profiler.summary(profiler.view.size(size))

    def compare(self, table: Any, graph: str | None = None, **options: Any) -> "DataFrame":
        """Score each resolution against a table of labels, or against the block model: "sbm"."""
        from graphkit.views.comparison import compare

        return compare(self._view(graph), table, analyses.CompareOptions.of(options))

    def show(self, account: Any, graph: str | None = None, nearest: int = 10) -> "DataFrame":
        """The account's labels, in the first row, and those of its nearest accounts."""
        from graphkit.views.comparison import neighbourhood

        return neighbourhood(self.label_table(graph), account, nearest)

    def plot(
        self, kind: str = "map", out: Out = None, size: int | None = None, graph: str | None = None
    ) -> "Figure":
        """Draw the `map`, `resolutions`, `flow` or `leaning`; save it if `out` names a file."""
        from graphkit.reports.communities import plot

        source = self.label_table(graph).leaning if kind == "leaning" else None
        return plot(source or self._view(graph), kind, size, out)

    def explore(self, out: Out = None, graph: str | None = None, **options: Any) -> Path:
        """Write the explorer: one page that opens offline."""
        from graphkit.reports.explorer import write_explorer

        path = Path(out).expanduser() if out else self.path / "explorer.html"
        write_explorer(self.label_table(graph), path, analyses.ExploreOptions.of(options))
        return path

    def export(self, out: str | Path, graph: str | None = None, **options: Any) -> Path:
        """Write labels, communities, a graph or vectors, in the format of `out`'s suffix."""
        from graphkit.stages.inputs import check_before_export
        from graphkit.views.export import Export, format_for

        out, chosen = Path(out).expanduser(), analyses.ExportOptions.of(options)
        format_for(out)
        labels = self.label_table(graph)
        for each in self._graphs():
            check_before_export(self._runner.store(each).require("build"), out)
        Export(labels, chosen).write(out)
        return out

    def to_scipy(self, graph: str = "follows") -> "csr_array":
        """The pruned, directed graph. Rows and columns are in the order of `labels(graph)`."""
        from graphkit.views.interchange import adjacency

        return adjacency(self._view(graph).pruned)

    def to_graph_tool(self, graph: str = "follows") -> Any:
        """The pruned, directed graph, with the ids in the vertex property `account`."""
        from graphkit.views.interchange import pruned_graph

        return pruned_graph(self._view(graph))

    def cofollow_rivals(self, a: Any, b: Any, out: Out = None, **options: Any) -> "Report":
        """How well their other friends tell A's followers from B's."""
        from graphkit.reports.cofollow.rivals import rivals_report

        return rivals_report(self._inquiry(options), a, b).write(out)

    def cofollow_pairs(self, pairs: Any, out: Out = None, **options: Any) -> "Report":
        """One summary for a table of rivals, with the columns `a` and `b`."""
        from graphkit.reports.cofollow.rivals import pairs_report

        return pairs_report(self._inquiry(options), pairs).write(out)

    def cofollow_map(self, seeds: Sequence[Any], out: Out = None, **options: Any) -> "Report":
        """A map on which accounts with like audiences are close."""
        from graphkit.reports.cofollow.likeness import map_report

        return map_report(
            self._inquiry(options), [seeds] if isinstance(seeds, str) else list(seeds)
        ).write(out)

    def cofollow_similar(self, account: Any, out: Out = None, **options: Any) -> "Report":
        """All well-followed accounts, by how like this one's their audience is."""
        from graphkit.reports.cofollow.likeness import similar_report

        fewest = analyses.SimilarOptions.of({"min_followers": options.pop("min_followers", None)})
        return similar_report(self._inquiry(options), account, fewest.min_followers).write(out)

    def label_table(self, graph: str | None = None) -> "LabelTable":
        """For graphkit's own commands. `labels` is the one to use."""
        from graphkit.views.labels import LabelTable

        graphs = [graph] if graph else self._graphs() or ["follows"]
        return LabelTable([self._runner.store(each) for each in graphs])

    def _graphs(self) -> list[str]:
        return [g for g in stages.GRAPHS if any(map(self._runner.store(g).find, STAGES))]

    def _view(self, graph: str | None) -> "GraphView":
        from graphkit.views.graph import GraphView

        return GraphView(self._runner.store(graph or [*self._graphs(), "follows"][0]))

    def _inquiry(self, options: dict[str, Any]) -> "Inquiry":
        from graphkit.reports.cofollow.inquiry import Inquiry

        built = self._runner.store(options.pop("graph", None) or "follows").require("build")
        return Inquiry(built, analyses.CofollowOptions.of(options))
