"""Labels and communities, as tables, figures and the explorer."""

from pathlib import Path
from typing import TYPE_CHECKING

from graphkit.api import public
from graphkit.options.analyses import (
    CommunityOptions,
    ExploreOptions,
    ExportOptions,
    PlotOptions,
    ProfileOptions,
)
from graphkit.reader.records import Account, Out, StudyRecords, Table
from graphkit.stages.levels import HDBSCAN, LEVELS

if TYPE_CHECKING:
    from pandas import DataFrame

    from graphkit.reports.style import Figure


class Results(StudyRecords):
    @property
    def default_explorer(self) -> Path:
        """Where `explore` writes, unless told otherwise."""
        return self.path / "explorer.html"

    @public(CommunityOptions, ExportOptions)
    def labels(
        self,
        graph: str | None = None,
        vectors: bool = False,
        *,
        all: bool = False,
        communities: int | None = None,
        level: float | None = None,
    ) -> "DataFrame":
        """Return the accounts' communities, leaning and other labels.

        Returns:
            A row for each kept account, with the columns of `export`. With `all`, the pruned
            accounts have rows too, and `status` says whether each is kept, placed or unreached.

        Example:
            >>> everyone = study.labels(all=True)
            >>> int((everyone["status"] == "kept").sum()) == len(study.labels())
            True
        """
        labels = self.label_table(graph, CommunityOptions.among(locals()).choice)
        if all:
            from graphkit.views.export.selection import table_of_everyone

            return table_of_everyone(labels, vectors)
        return self._with_profiles(labels.frame(vectors), graph)

    @public()
    def levels(self, graph: str | None = None) -> "DataFrame":
        """One row for each level, from coarse to fine."""
        return self._view(graph).labelling(LEVELS.name).table()

    @public()
    def resolutions(self, graph: str | None = None, *, method: str | None = None) -> "DataFrame":
        """One row for each of HDBSCAN's minimum sizes, or for each level of another `method`."""
        view = self._view(graph)
        return view.labelling(method or (HDBSCAN.name if view.community else None)).table()

    @public(ProfileOptions)
    def communities(
        self,
        size: int | None = None,
        graph: str | None = None,
        accounts: Table = None,
        *,
        method: str | None = None,
        communities: int | None = None,
        level: float | None = None,
        names: Table = None,
        name_all: bool = False,
        min_followers: int | None = None,
        encoding: str = "utf-8",
        separator: str | None = None,
        decimal: str | None = None,
        account_column: str | None = None,
    ) -> "DataFrame":
        """One row for each community of one level, by default that of `community`."""
        from graphkit.views.communities import Profiler
        from graphkit.views.names import read_names

        options, labels = ProfileOptions.among(locals()), self.label_table(graph)
        chosen = labels.views[0].choose(options.choice)
        labelling, level = chosen.labelling, chosen.level
        own_names = read_names(options.table(options.names), labelling, [level])
        profiler = Profiler(labels, labelling, options, composed=True)
        return profiler.summary(level, own_names)

    @public(CommunityOptions)
    def show(
        self,
        account: Account,
        graph: str | None = None,
        nearest: int = 10,
        *,
        communities: int | None = None,
        level: float | None = None,
    ) -> "DataFrame":
        """The labels of `account`, in the first row, and those of the `nearest` accounts."""
        from graphkit.views.comparison import neighbourhood

        labels = self.label_table(graph, CommunityOptions.among(locals()).choice)
        return self._with_profiles(neighbourhood(labels, account, nearest), graph)

    @public(PlotOptions)
    def plot(
        self,
        kind: str = "map",
        out: Out = None,
        size: int | None = None,
        graph: str | None = None,
        *,
        method: str | None = None,
        communities: int | None = None,
        level: float | None = None,
        colour: str | None = None,
        x: str | None = None,
        y: str | None = None,
        accounts: Table = None,
        names: Table = None,
        force: bool = False,
        encoding: str = "utf-8",
        separator: str | None = None,
        decimal: str | None = None,
        account_column: str | None = None,
    ) -> "Figure":
        """Draw a `kind` of figure: map, resolutions, flow, leaning or scores, in the file `out`."""
        from graphkit.reports.maps import scores_plot
        from graphkit.reports.plots import check_plot, plot, saved
        from graphkit.store.crawled import PROFILE_COLUMNS, profiles_file
        from graphkit.views.maps import Colouring, by_column, by_score, two_scores
        from graphkit.views.scores import stage_of_score

        options = PlotOptions.among(locals())
        check_plot(kind, options, out)
        source = self.label_table(graph).leaning if kind == "leaning" else None
        view = source or self._view(graph)
        table = self.label_table(graph) if kind == "scores" else None
        drawn = view if table is None else table
        colouring: Colouring | None = None
        if colour and stage_of_score(colour) and accounts is None:
            colouring = by_score(self.label_table(graph), colour, len(drawn))
        elif accounts is None and colour in PROFILE_COLUMNS and profiles_file(view.built).exists():
            colouring = by_column(drawn, options.updated({"accounts": profiles_file(view.built)}))
        elif colour or accounts is not None:
            colouring = by_column(drawn, options)
        if table is not None:
            return saved(scores_plot(two_scores(table, options), colouring), options, out)
        return plot(view, kind, colouring, options, out)

    @public(ExploreOptions)
    def explore(
        self,
        out: Out = None,
        graph: str | None = None,
        *,
        method: str | None = None,
        communities: int | None = None,
        level: float | None = None,
        size: int | None = None,
        accounts: Table = None,
        names: Table = None,
        name_all: bool = False,
        min_followers: int | None = None,
        force: bool = False,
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

    def _with_profiles(self, table: "DataFrame", graph: str | None) -> "DataFrame":
        import pyarrow

        from graphkit.store.crawled import profiles_of
        from graphkit.views.labels import as_frame

        profiles = profiles_of(self._view(graph).built, pyarrow.array(table["account"]))
        return table.join(as_frame(pyarrow.table(profiles))) if profiles else table
