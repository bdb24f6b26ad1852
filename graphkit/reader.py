"""The half of a `Study` that only reads it: tables, figures, exports and co-following.

Each method takes the study's records once, so it sees one run or is refused. Methods import what
they need when called, so that opening a study and `info` stay instant.
"""

from collections.abc import Sequence
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

from graphkit.api import public
from graphkit.errors import InputError
from graphkit.options.analyses import (
    AgreementOptions,
    CofollowOptions,
    CompareOptions,
    ExploreOptions,
    ExportOptions,
    LevelOptions,
    PlaceOptions,
    PlotOptions,
    ProfileOptions,
    SimilarOptions,
)
from graphkit.options.base import check_names
from graphkit.options.stages import GRAPHS, BuildOptions
from graphkit.stages.chain import Chain
from graphkit.store.records import GraphStore, is_study, require_study

if TYPE_CHECKING:
    from pandas import DataFrame
    from scipy.sparse import csr_array

    from graphkit.reports.report import Report
    from graphkit.reports.style import Figure
    from graphkit.views.cofollow.population import Population
    from graphkit.views.comparison import Agreement
    from graphkit.views.graph import GraphView
    from graphkit.views.labels import LabelTable

Info = dict[str, Any]
Out = str | Path | None
Table = Any  # a file's name, or a data frame
Account = str | int


def names_a_study(source: Any) -> bool:
    """And not a table."""
    if isinstance(source, str | PathLike):
        return is_study(Path(source).expanduser())
    return isinstance(source, StudyReader)


class StudyReader:
    path: Path

    @property
    def default_explorer(self) -> Path:
        """Where `explore` writes, unless told otherwise."""
        return self.path / "explorer.html"

    @public()
    def info(self) -> dict[str, dict[str, Info]]:
        """For each graph and stage: its counts, options, time, memory, and whether it is stale."""
        return {
            chain.graph: {stage: chain.describe(stage) for stage in chain.stored}
            for chain in self._chains()
        }

    @public()
    def verify(self) -> dict[tuple[str, str], list[str]]:
        """Read every chunk. Returns what is damaged, if anything, by graph and stage."""
        from graphkit.stages.verify import damage_by_stage

        return {
            (chain.graph, stage): findings
            for chain in self._chains()
            for stage, findings in damage_by_stage(chain).items()
        }

    @public(ExportOptions)
    def labels(self, graph: str | None = None, vectors: bool = False) -> "DataFrame":
        """One row for each kept account, with the columns of `export`."""
        return self._with_profiles(self.label_table(graph).frame(vectors), graph)

    @public(LevelOptions)
    def resolutions(self, graph: str | None = None, *, method: str | None = None) -> "DataFrame":
        """One row for each minimum size, or for each level of another method."""
        return self._view(graph).labelling(method).table()

    @public(ProfileOptions)
    def communities(
        self,
        size: int | None = None,
        graph: str | None = None,
        accounts: Table = None,
        *,
        method: str | None = None,
        level: float | None = None,
        names: Table = None,
        encoding: str = "utf-8",
        separator: str | None = None,
        decimal: str | None = None,
        account_column: str | None = None,
    ) -> "DataFrame":
        """One row for each community of one resolution, by default the suggested one."""
        from graphkit.views.communities import Profiler
        from graphkit.views.names import read_names

        options, labels = ProfileOptions.among(locals()), self.label_table(graph)
        labelling = labels.views[0].labelling(options.method)
        chosen = labelling.level(options.chosen_level)
        own_names = read_names(options.table(options.names), labelling, [chosen])
        profiler = Profiler(labels, labelling, options.table(options.accounts), composed=True)
        return profiler.summary(chosen, own_names)

    @public(AgreementOptions)
    def agreement(
        self,
        table: Table,
        graph: str | None = None,
        *,
        method: str | None = None,
        size: int | None = None,
        level: float | None = None,
        column: str | None = None,
        names: Table = None,
        encoding: str = "utf-8",
        separator: str | None = None,
        decimal: str | None = None,
        account_column: str | None = None,
    ) -> "Agreement":
        """The scores of `compare` against `table`, and the communities against its labels.

        Those are of one resolution, by default the one that agrees best.
        """
        from graphkit.views.comparison import compare

        return compare(self._view(graph), table, AgreementOptions.among(locals()))

    @public(CompareOptions)
    def compare(
        self,
        table: "Table | StudyReader",
        graph: str | None = None,
        out: Out = None,
        *,
        method: str | None = None,
        size: int | None = None,
        level: float | None = None,
        column: str | None = None,
        only: Table = None,
        names: Table = None,
        other_names: Table = None,
        encoding: str = "utf-8",
        separator: str | None = None,
        decimal: str | None = None,
        account_column: str | None = None,
    ) -> "DataFrame | Report":
        """Score each resolution against `table`: accounts and their labels, or a method's name.

        Given a later study or its folder instead, report what changed; `out` is a folder for that.
        """
        options = CompareOptions.among(locals())
        if names_a_study(table):
            return self._compare_study(table, graph, options).write(out)
        if any(each is not None for each in (out, only, other_names)):
            what = table if isinstance(table, str | PathLike) else "a table"
            raise InputError(
                f"--out, --only and --other-names are for two studies, and {what} is not a study."
            )
        from graphkit.views.comparison import compare

        found = compare(self._view(graph), table, options).scores
        chosen = options.chosen_level
        return found if chosen is None else found[found.iloc[:, 1] == chosen]

    @public()
    def show(self, account: Account, graph: str | None = None, nearest: int = 10) -> "DataFrame":
        """The labels of `account`, in the first row, and those of the `nearest` accounts."""
        from graphkit.views.comparison import neighbourhood

        return self._with_profiles(neighbourhood(self.label_table(graph), account, nearest), graph)

    @public(PlotOptions)
    def plot(
        self,
        kind: str = "map",
        out: Out = None,
        size: int | None = None,
        graph: str | None = None,
        *,
        method: str | None = None,
        level: float | None = None,
        colour: str | None = None,
        accounts: Table = None,
        names: Table = None,
        encoding: str = "utf-8",
        separator: str | None = None,
        decimal: str | None = None,
        account_column: str | None = None,
    ) -> "Figure":
        """Draw a `kind` of figure: map, resolutions, flow or leaning. `out` is a file for it."""
        from graphkit.reports.plots import check_plot, plot
        from graphkit.store.crawled import PROFILE_COLUMNS, profiles_file
        from graphkit.views.maps import Colouring, by_column, by_leaning

        options = PlotOptions.among(locals())
        check_plot(kind, options, out)
        source = self.label_table(graph).leaning if kind == "leaning" else None
        view = source or self._view(graph)
        colouring: Colouring | None = None
        if colour == "leaning" and accounts is None:
            colouring = by_leaning(self.label_table(graph))
        elif accounts is None and colour in PROFILE_COLUMNS and profiles_file(view.built).exists():
            colouring = by_column(view, options.updated({"accounts": profiles_file(view.built)}))
        elif colour or accounts is not None:
            colouring = by_column(view, options)
        return plot(view, kind, colouring, options, out)

    @public(ExploreOptions)
    def explore(
        self,
        out: Out = None,
        graph: str | None = None,
        *,
        method: str | None = None,
        accounts: Table = None,
        names: Table = None,
        name_all: bool = False,
        min_followers: int | None = None,
        encoding: str = "utf-8",
        separator: str | None = None,
        decimal: str | None = None,
        account_column: str | None = None,
    ) -> Path:
        """Write the explorer, one page that opens offline, to `out` or else in the study."""
        from graphkit.reports.explorer import write_explorer

        path = Path(out).expanduser() if out else self.default_explorer
        write_explorer(self.label_table(graph), path, ExploreOptions.among(locals()))
        return path

    @public(ExportOptions)
    def export(
        self,
        out: str | Path,
        graph: str | None = None,
        *,
        method: str | None = None,
        vectors: bool = False,
        sizes: int | Sequence[int] | None = None,
        levels: float | Sequence[float] | None = None,
        communities: int | Sequence[int] | None = None,
        all: bool = False,
        only: Table = None,
        accounts: Table = None,
        names: Table = None,
        summary: bool = False,
        pseudonymise: str | Path | None = None,
        encoding: str = "utf-8",
        separator: str | None = None,
        decimal: str | None = None,
        account_column: str | None = None,
    ) -> Path:
        """Write labels, communities, a graph or vectors, in the format of `out`'s suffix."""
        from graphkit.views.export import format_for

        out, options = Path(out).expanduser(), ExportOptions.among(locals())
        format_for(out)
        return self._export(self.label_table(graph), out, options)

    @public(BuildOptions, PlaceOptions)
    def place(
        self,
        edges: Any,
        out: Out = None,
        graph: str | None = None,
        *,
        source: str | int | None = None,
        target: str | int | None = None,
        weight: str | int | None = None,
        ids: str | None = None,
        where: str | None = None,
        missing: str | Sequence[str] | None = None,
        method: str | None = None,
        sizes: int | Sequence[int] | None = None,
        levels: float | Sequence[float] | None = None,
        accounts: Table = None,
        names: Table = None,
        pseudonymise: str | Path | None = None,
        encoding: str = "utf-8",
        separator: str | None = None,
        decimal: str | None = None,
        account_column: str | None = None,
    ) -> "DataFrame":
        """Label the accounts of `edges` that the study has never seen, without changing it.

        The edges are as for `build`. `out` is a file for the table.
        """
        from graphkit.stages.inputs import EdgeFiles, as_edges
        from graphkit.store.files import refuse_to_replace
        from graphkit.views.export import Export, companions, require_table
        from graphkit.views.labels import as_frame
        from graphkit.views.newcomers import newcomers

        reading = BuildOptions.among(locals())
        options = ExportOptions.among(PlaceOptions.checked(locals()))
        labels, edges = self.label_table(graph), as_edges(edges)
        if out is not None:
            require_table(out := Path(out).expanduser())
            self._check_output(out)
            if isinstance(edges, EdgeFiles):
                refuse_to_replace([*map(str, edges.paths)], [out, *companions(out)])
        roster = newcomers(labels, edges, reading)
        return as_frame(Export(labels, options).write_new(roster, out))

    @public()
    def to_scipy(self, graph: str = "follows") -> "csr_array":
        """The pruned, directed graph. Rows and columns are in the order of `labels(graph)`."""
        from graphkit.views.interchange import adjacency

        return adjacency(self._view(graph).pruned)

    @public()
    def to_graph_tool(self, graph: str = "follows") -> Any:
        """The pruned, directed graph, with the ids in the vertex property `account`."""
        from graphkit.views.interchange import pruned_graph

        return pruned_graph(self._view(graph))

    @public(CofollowOptions)
    def cofollow_rivals(
        self,
        a: Account,
        b: Account,
        out: Out = None,
        *,
        graph: str = "follows",
        sample: int = 2000,
        min_friends: int = 1,
        users: Table = None,
        where: str | None = None,
        accounts: Table = None,
        seed: int = 0,
        encoding: str = "utf-8",
        separator: str | None = None,
        decimal: str | None = None,
        account_column: str | None = None,
    ) -> "Report":
        """How well their other friends tell the followers of `a` from those of `b`.

        `out` is a folder for the report.
        """
        from graphkit.reports.cofollow.rivals import rivals_report
        from graphkit.views.cofollow.rivals import compare_rivals

        population = self._population(graph, CofollowOptions.among(locals()))
        return rivals_report(compare_rivals(population, a, b)).write(out)

    @public(CofollowOptions)
    def cofollow_pairs(
        self,
        pairs: Table,
        out: Out = None,
        *,
        graph: str = "follows",
        sample: int = 2000,
        min_friends: int = 1,
        users: Table = None,
        where: str | None = None,
        accounts: Table = None,
        seed: int = 0,
        encoding: str = "utf-8",
        separator: str | None = None,
        decimal: str | None = None,
        account_column: str | None = None,
    ) -> "Report":
        """One summary for `pairs`, a table of rivals with the columns a and b.

        `out` is a folder for the report.
        """
        from graphkit.reports.cofollow.rivals import pairs_report
        from graphkit.views.cofollow.rivals import compare_pairs

        population = self._population(graph, CofollowOptions.among(locals()))
        return pairs_report(compare_pairs(population, pairs)).write(out)

    @public(CofollowOptions)
    def cofollow_map(
        self,
        seeds: Sequence[Account],
        out: Out = None,
        *,
        graph: str = "follows",
        sample: int = 2000,
        min_friends: int = 1,
        users: Table = None,
        where: str | None = None,
        accounts: Table = None,
        seed: int = 0,
        encoding: str = "utf-8",
        separator: str | None = None,
        decimal: str | None = None,
        account_column: str | None = None,
    ) -> "Report":
        """A map of `seeds`, on which accounts with like audiences are close.

        `out` is a folder for the report.
        """
        from graphkit.reports.cofollow.likeness import map_report
        from graphkit.views.cofollow.likeness import map_audiences

        population = self._population(graph, CofollowOptions.among(locals()))
        mapped = [seeds] if isinstance(seeds, str) else list(seeds)
        return map_report(map_audiences(population, mapped)).write(out)

    @public(SimilarOptions)
    def cofollow_similar(
        self,
        account: Account,
        out: Out = None,
        *,
        graph: str = "follows",
        sample: int = 2000,
        min_friends: int = 1,
        users: Table = None,
        where: str | None = None,
        accounts: Table = None,
        seed: int = 0,
        encoding: str = "utf-8",
        separator: str | None = None,
        decimal: str | None = None,
        account_column: str | None = None,
        min_followers: int = 100,
    ) -> "Report":
        """All well-followed accounts, by how like that of `account` their audience is.

        `out` is a folder for the report.
        """
        from graphkit.reports.cofollow.likeness import similar_report
        from graphkit.views.cofollow.likeness import rank_audiences

        fewest = SimilarOptions.among(locals()).min_followers
        population = self._population(graph, CofollowOptions.among(locals()))
        return similar_report(rank_audiences(population, account, fewest)).write(out)

    def label_table(self, graph: str | None = None) -> "LabelTable":
        """For graphkit's own commands. `labels` is the one to use."""
        from graphkit.views.labels import LabelTable

        return LabelTable(self._chosen_chains(graph))

    def _with_profiles(self, table: "DataFrame", graph: str | None) -> "DataFrame":
        import pyarrow

        from graphkit.store.crawled import profiles_of
        from graphkit.views.labels import as_frame

        profiles = profiles_of(self._view(graph).built, pyarrow.array(table["account"]))
        return table.join(as_frame(pyarrow.table(profiles))) if profiles else table

    def _export(self, labels: "LabelTable", out: Path, options: ExportOptions) -> Path:
        from graphkit.views.export import Export

        self._check_output(out)
        Export(labels, options).write(out)
        return out

    def _check_output(self, out: Path) -> None:
        from graphkit.stages.inputs import check_before_export
        from graphkit.views.export import companions

        for chain in self._chains():  # either graph's files, whichever is exported
            check_before_export(chain, [out, *companions(out)])

    def _compare_study(self, other: Any, graph: str | None, options: CompareOptions) -> "Report":
        from graphkit.reports.waves.report import waves_report
        from graphkit.views.waves.comparison import compare_studies

        if not isinstance(other, StudyReader):
            other, path = StudyReader(), other
            other.path = Path(path).expanduser()
        ours, theirs = ([chain.graph for chain in each._chains()] for each in (self, other))
        if graph is None and ours[:1] != theirs[:1]:
            graph = next((name for name in ours if name in theirs), GRAPHS[0])
        found = compare_studies(self.label_table(graph), other.label_table(graph), options)
        return waves_report(found, options)

    def _chain(self, graph: str) -> Chain:
        check_names([graph], GRAPHS, "a graph")
        return Chain(GraphStore(self.path, graph))

    def _chains(self) -> list[Chain]:
        """Of the graphs that the study has."""
        require_study(self.path)
        return [chain for chain in map(self._chain, GRAPHS) if chain.stored]

    def _chosen_chains(self, graph: str | None) -> list[Chain]:
        return [self._chain(graph)] if graph else self._chains() or [self._chain(GRAPHS[0])]

    def _view(self, graph: str | None) -> "GraphView":
        from graphkit.views.graph import GraphView

        return GraphView(self._chosen_chains(graph)[0])

    def _population(self, graph: str, options: CofollowOptions) -> "Population":
        from graphkit.views.disclosure import SharedPopulation

        return SharedPopulation(self._chain(graph), options)
