"""The methods of a `Study` that report on its communities and their segregation."""

from typing import TYPE_CHECKING

from graphkit.core.public import public
from graphkit.core.results.study_records import Out, StudyRecords, Table
from graphkit.measures.options import ReportOptions

if TYPE_CHECKING:
    from graphkit.core.report.report import Report


class MeasureMethods(StudyRecords):
    @public(ReportOptions)
    def report(
        self,
        out: Out = None,
        graph: str | None = None,
        *,
        accounts: Table = None,
        by: str | None = None,
        method: str | None = None,
        communities: int | None = None,
        level: float | None = None,
        size: int | None = None,
        names: Table = None,
        name_all: bool = False,
        min_followers: int | None = None,
        seed: int = 0,
        force: bool = False,
        encoding: str = "utf-8",
        separator: str | None = None,
        decimal: str | None = None,
        account_column: str | None = None,
    ) -> "Report":
        """Describe the graph and its communities, and measure segregation against chance.

        Args:
            out: A folder for the report's page, tables and figures. Without it, nothing is written.

        Returns:
            The report, whose `tables` and `figures` are dictionaries.

        Example:
            >>> "segregation" in study.report().tables
            True
        """
        from graphkit.core.report.report import check_folder
        from graphkit.measures.page import measures_report

        options = ReportOptions.of(
            accounts=accounts,
            by=by,
            method=method,
            communities=communities,
            level=level,
            size=size,
            names=names,
            name_all=name_all,
            min_followers=min_followers,
            seed=seed,
            force=force,
            encoding=encoding,
            separator=separator,
            decimal=decimal,
            account_column=account_column,
        )
        if out is not None:
            check_folder(out, force)
        return measures_report(self.label_table(graph, options.choice), options).write(out, force)
