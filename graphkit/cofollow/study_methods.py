"""The methods of a `Study` that compare accounts by their followers' other friends."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from graphkit.cofollow.options import CofollowOptions, SimilarOptions
from graphkit.core.public import public
from graphkit.core.results.study_records import Account, Out, StudyRecords, Table

if TYPE_CHECKING:
    from graphkit.cofollow.population import Population
    from graphkit.core.report.report import Report


class CofollowMethods(StudyRecords):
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
        name_all: bool = False,
        min_followers: int | None = None,
        force: bool = False,
        encoding: str = "utf-8",
        separator: str | None = None,
        decimal: str | None = None,
        account_column: str | None = None,
    ) -> "Report":
        """Measure how well their other friends tell the followers of two accounts apart.

        Args:
            a: An account.
            b: Its rival.
            out: A folder for the report's page, tables and figures. Without it, nothing is written.

        Returns:
            The report, whose `tables` and `figures` are dictionaries.

        Example:
            >>> "user_scores" in study.cofollow_rivals(0, 40).tables
            True
        """
        from graphkit.cofollow.report.rivals import rivals_report
        from graphkit.cofollow.rival_tables import compare_rivals

        options = CofollowOptions.of(
            sample=sample,
            min_friends=min_friends,
            users=users,
            where=where,
            accounts=accounts,
            seed=seed,
            name_all=name_all,
            min_followers=min_followers,
            force=force,
            encoding=encoding,
            separator=separator,
            decimal=decimal,
            account_column=account_column,
        )
        population = self._population(graph, options)
        return rivals_report(compare_rivals(population, a, b)).write(out, force)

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
        name_all: bool = False,
        min_followers: int | None = None,
        force: bool = False,
        encoding: str = "utf-8",
        separator: str | None = None,
        decimal: str | None = None,
        account_column: str | None = None,
    ) -> "Report":
        """Compare several pairs of rivals as `cofollow_rivals` does, in one summary.

        Args:
            pairs: A file or a data frame with the columns a and b.
            out: A folder for the report's page, tables and figures. Without it, nothing is written.

        Returns:
            The report, whose `tables` and `figures` are dictionaries.

        Example:
            >>> report = study.cofollow_pairs(pd.DataFrame({"a": [0], "b": [40]}))
            >>> "summary" in report.tables
            True
        """
        from graphkit.cofollow.report.rivals import pairs_report
        from graphkit.cofollow.rival_tables import compare_pairs

        options = CofollowOptions.of(
            sample=sample,
            min_friends=min_friends,
            users=users,
            where=where,
            accounts=accounts,
            seed=seed,
            name_all=name_all,
            min_followers=min_followers,
            force=force,
            encoding=encoding,
            separator=separator,
            decimal=decimal,
            account_column=account_column,
        )
        population = self._population(graph, options)
        return pairs_report(compare_pairs(population, pairs)).write(out, force)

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
        name_all: bool = False,
        min_followers: int | None = None,
        force: bool = False,
        encoding: str = "utf-8",
        separator: str | None = None,
        decimal: str | None = None,
        account_column: str | None = None,
    ) -> "Report":
        """Draw a map of some accounts, on which those with like audiences are close.

        Args:
            seeds: The accounts to map.
            out: A folder for the report's page, tables and figures. Without it, nothing is written.

        Returns:
            The report, whose `tables` and `figures` are dictionaries.

        Example:
            >>> study.cofollow_map([0, 40, 80]).tables["map"]["name"].tolist()
            ['0', '40', '80']
        """
        from graphkit.cofollow.likeness import map_audiences
        from graphkit.cofollow.report.likeness import map_report

        options = CofollowOptions.of(
            sample=sample,
            min_friends=min_friends,
            users=users,
            where=where,
            accounts=accounts,
            seed=seed,
            name_all=name_all,
            min_followers=min_followers,
            force=force,
            encoding=encoding,
            separator=separator,
            decimal=decimal,
            account_column=account_column,
        )
        population = self._population(graph, options)
        mapped = [seeds] if isinstance(seeds, str) else list(seeds)
        return map_report(map_audiences(population, mapped)).write(out, force)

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
        name_all: bool = False,
        min_followers: int | None = None,
        force: bool = False,
        encoding: str = "utf-8",
        separator: str | None = None,
        decimal: str | None = None,
        account_column: str | None = None,
    ) -> "Report":
        """Rank all well-followed accounts by how like one account's audience their own is.

        Args:
            account: The account to compare them with.
            out: A folder for the report's page, tables and figures. Without it, nothing is written.

        Returns:
            The report, whose `tables` and `figures` are dictionaries.

        Example:
            >>> "similar" in study.cofollow_similar(0, min_followers=30).tables
            True
        """
        from graphkit.cofollow.likeness import rank_audiences
        from graphkit.cofollow.report.likeness import similar_report

        options = SimilarOptions.of(
            sample=sample,
            min_friends=min_friends,
            users=users,
            where=where,
            accounts=accounts,
            seed=seed,
            name_all=name_all,
            min_followers=min_followers,
            force=force,
            encoding=encoding,
            separator=separator,
            decimal=decimal,
            account_column=account_column,
        )
        population = self._population(graph, options)
        return similar_report(rank_audiences(population, account)).write(out, force)

    def _population(self, graph: str, options: CofollowOptions) -> "Population":
        from graphkit.cofollow.population import Population

        return Population(self._chain(graph), options)
