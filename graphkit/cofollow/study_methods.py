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
        """How well their other friends tell the followers of `a` from those of `b`.

        `out` is a folder for the report.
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
        """One summary for `pairs`, a table of rivals with the columns a and b.

        `out` is a folder for the report.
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
        """A map of `seeds`, on which accounts with like audiences are close.

        `out` is a folder for the report.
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
        """All well-followed accounts, by how like that of `account` their audience is.

        `out` is a folder for the report.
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
