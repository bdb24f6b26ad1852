"""What accounts' followers have in common."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from graphkit.api import public
from graphkit.options.analyses import (
    CofollowOptions,
    SimilarOptions,
)
from graphkit.reader.records import Account, Out, StudyRecords, Table

if TYPE_CHECKING:
    from graphkit.reports.report import Report
    from graphkit.views.cofollow.population import Population


class Cofollowing(StudyRecords):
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

    def _population(self, graph: str, options: CofollowOptions) -> "Population":
        from graphkit.views.disclosure import SharedPopulation

        return SharedPopulation(self._chain(graph), options)
