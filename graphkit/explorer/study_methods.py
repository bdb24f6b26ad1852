"""The method of a `Study` that writes the explorer."""

from pathlib import Path
from typing import TYPE_CHECKING

from graphkit.core.public import public
from graphkit.core.results.study_records import Out, StudyRecords, Table
from graphkit.explorer.options import ExploreOptions

if TYPE_CHECKING:
    pass


class ExplorerMethods(StudyRecords):
    @property
    def default_explorer(self) -> Path:
        """The file that `explore` writes, unless it is told otherwise."""
        return self.path / "explorer.html"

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
        """Write the explorer, which is one page that opens offline.

        Args:
            out: The HTML file. By default it is `explorer.html` in the study.

        Returns:
            The path of the page.

        Example:
            >>> study.explore("explorer.html").exists()
            True
        """
        from graphkit.explorer.page import write_explorer

        path = Path(out).expanduser() if out else self.default_explorer
        options = ExploreOptions.of(
            method=method,
            communities=communities,
            level=level,
            size=size,
            accounts=accounts,
            names=names,
            name_all=name_all,
            min_followers=min_followers,
            force=force,
            encoding=encoding,
            separator=separator,
            decimal=decimal,
            account_column=account_column,
        )
        write_explorer(self.label_table(graph), path, options)
        return path
