"""Labels and communities, as tables, figures and the explorer."""

from pathlib import Path
from typing import TYPE_CHECKING

from graphkit.api import public
from graphkit.options.analyses import (
    ExploreOptions,
    ExportOptions,
    LevelOptions,
    PlotOptions,
    ProfileOptions,
)
from graphkit.reader.records import Account, Out, StudyRecords, Table

if TYPE_CHECKING:
    from pandas import DataFrame

    from graphkit.reports.style import Figure


class Results(StudyRecords):
    @property
    def default_explorer(self) -> Path:
        """Where `explore` writes, unless told otherwise."""
        return self.path / "explorer.html"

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

    def _with_profiles(self, table: "DataFrame", graph: str | None) -> "DataFrame":
        import pyarrow

        from graphkit.store.crawled import profiles_of
        from graphkit.views.labels import as_frame

        profiles = profiles_of(self._view(graph).built, pyarrow.array(table["account"]))
        return table.join(as_frame(pyarrow.table(profiles))) if profiles else table
