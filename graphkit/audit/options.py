"""The options of the commands that read a study, or stand apart from one."""

from dataclasses import dataclass
from typing import Any

from graphkit.errors import InputError
from graphkit.options.base import (
    Options,
    communities_option,
    ids_option,
    method_option,
    option,
    seed_option,
)
from graphkit.options.choice import Choice, LevelOptions, level_option, names_of
from graphkit.options.naming import NamingOptions
from graphkit.options.reading import AccountReadingOptions, ReadingOptions


def _table(help: str) -> Any:
    """A file's name or, in Python, a data frame."""
    return option(None, str, help, table=True, metavar="TABLE")


def _names() -> Any:
    return _table("your names for communities: the columns community, name and maybe level or size")


def _sizes() -> Any:
    return option(
        None, int, "only these of HDBSCAN's minimum sizes", least=2, many=True, metavar="N,N,..."
    )


def _levels() -> Any:
    help = "only these levels, or those of --method"
    return option(None, float, help, many=True, metavar="N,N,...")


def _key_file() -> Any:
    help = "replace ids by hashes under the secret in this file"
    return option(None, str, help, metavar="KEYFILE")


def _column(help: str) -> Any:
    return option(None, str, help, metavar="COL")


@dataclass(frozen=True)
class OutputOptions(Options):
    force: bool = option(False, bool, "write over a file that is not graphkit's own output")


@dataclass(frozen=True)
class KnownOptions(AccountReadingOptions):
    known: Any = _table("in place of anchors, some accounts' scores, such as an expert survey's")
    columns: list[str] | None = option(
        None,
        str,
        "the columns of --known to extend to every account (default: the only one)",
        many=True,
        ordered=True,
        metavar="A,B,...",
    )


@dataclass(frozen=True)
class ValidationOptions(AccountReadingOptions):
    validate: Any = _table("accounts with a known party or an expert's score, to compare with")
    column: str | None = _column("the column to compare with (default: party or score)")
    order: list[str] | None = option(
        None,
        str,
        "parties from left to right, for a rank correlation; others are left out of it",
        many=True,
        ordered=True,
        metavar="A,B,...",
    )


@dataclass(frozen=True)
class CommunityOptions(Options):
    """For a table with every level, of which one is also the column `community`."""

    communities: int | None = communities_option()
    level: float | None = level_option()

    @property
    def choice(self) -> Choice:
        return Choice(
            levels=() if self.level is None else (self.level,), communities=self.communities
        )


@dataclass(frozen=True)
class ProfileOptions(LevelOptions, NamingOptions):
    accounts: Any = _table("handles, bios and any other columns, such as a party, by account")
    names: Any = _names()


@dataclass(frozen=True)
class PlotOptions(OutputOptions, LevelOptions, AccountReadingOptions):
    colour: str | None = _column("colour by a score such as leaning, or by a column of --accounts")
    x: str | None = _column("of the plot of scores, the one across, such as axis_1 or position_a")
    y: str | None = _column("of the plot of scores, the one upwards")
    accounts: Any = _table("a table with the column to colour by")
    names: Any = _names()


@dataclass(frozen=True)
class ExportOptions(OutputOptions, NamingOptions):
    method: str | None = method_option("only this method's communities")
    vectors: bool = option(False, bool, "add each account's vector")
    centrality: bool = option(False, bool, "add pagerank, participation and within_degree")
    sizes: list[int] | None = _sizes()
    levels: list[float] | None = _levels()
    level: float | None = level_option()
    communities: list[int] | None = option(
        None,
        int,
        "take the level nearest to N communities. Beside --level or --sizes, it lists the "
        "communities whose accounts, or whose subgraph, to write",
        least=1,
        many=True,
        metavar="N,N,...",
    )
    all: bool = option(False, bool, "every account of the build; the pruned ones are placed")
    only: Any = _table("only the accounts of this table, whether kept, pruned or unknown")
    accounts: Any = _table("add this table's columns; in a summary, each community's composition")
    names: Any = _names()
    summary: bool = option(False, bool, "one row for each community, not for each account")
    pseudonymise: str | None = _key_file()

    @property
    def choice(self) -> Choice:
        levels = {*(self.levels or []), *([] if self.level is None else [self.level])}
        sizes, counts = tuple(self.sizes or []), self.communities or []
        if len(counts) > 1 and not (sizes or levels):
            raise InputError(
                "Communities are numbered anew at each level. Beside a list of --communities, "
                "choose one with --level or --sizes."
            )
        count = counts[0] if counts and not (sizes or levels) else None
        return Choice(self.method, sizes, tuple(sorted(levels)), count, names_of(self))

    @property
    def only_communities(self) -> list[int]:
        """The communities to which the export is confined, if it is."""
        return [] if self.choice.communities else self.communities or []


@dataclass(frozen=True)
class PlaceOptions(OutputOptions, AccountReadingOptions):
    method: str | None = method_option("only this method's communities")
    sizes: list[int] | None = _sizes()
    levels: list[float] | None = _levels()
    level: float | None = level_option()
    communities: int | None = communities_option()
    accounts: Any = _table("add this table's columns")
    names: Any = _names()
    pseudonymise: str | None = _key_file()


@dataclass(frozen=True)
class ExploreOptions(OutputOptions, LevelOptions, NamingOptions):
    accounts: Any = _table("handles, bios and columns to colour by, by account")
    names: Any = _names()


@dataclass(frozen=True)
class AgreementOptions(LevelOptions, AccountReadingOptions):
    column: str | None = _column("the column of labels (default: label or party, else all)")
    names: Any = _names()


@dataclass(frozen=True)
class CompareOptions(OutputOptions, AgreementOptions):
    only: Any = _table("of two studies, compare only the accounts of this table")
    other_names: Any = _table("like --names, for the other study")
    name_all: bool = option(False, bool, "of two studies, list the accounts that left and came")


@dataclass(frozen=True)
class AuditOptions(OutputOptions, ReadingOptions):
    by: str | None = _column("run only this grouping: a column of accounts, posts or friends")
    labelling: str | None = method_option(
        "audit every level of this method (default: the column `community` alone)"
    )
    communities: int | None = communities_option()
    level: float | None = level_option()
    names: Any = _names()
    control: str | None = option(
        None,
        str,
        "compare with this feed of impressions.feed, such as a chronological one",
        metavar="FEED",
    )
    feed: str | None = option(None, str, "the feed to audit, among several", metavar="FEED")
    top: int | None = option(
        None, int, "count only the first N places of the feed, by impressions.position", least=1
    )
    repeats: bool = option(False, bool, "count every view of a post, and not only the first")
    from_: str | None = option(None, str, "first day or moment of posts, in ISO", metavar="DATE")
    to: str | None = option(None, str, "last day or moment of posts, in ISO", metavar="DATE")
    windows: str = option(
        "given",
        str,
        "each participant's window: given by observed_from and observed_to, or from "
        "their first to their last impression",
        choices=("given", "seen"),
    )
    split: str | None = option(
        None, str, "where the second of two periods starts (default: halfway)", metavar="DATE"
    )
    method: str = option(
        "jackknife",
        str,
        "paper is the published test, which is uncalibrated",
        choices=("jackknife", "paper"),
    )
    placebo: bool = option(False, bool, "count false positives on neutral feeds of the same data")
    placebo_runs: int = option(50, int, "neutral feeds to draw", least=1, most=100_000)
    toxic_from: float = option(0.5, float, "the least score of a toxic post", metavar="X")
    leaning_range: list[float] | None = option(
        None,
        float,
        "the range whose share is compared, as in --leaning-range=-1,-0.5 (default: each third)",
        least=-1,
        most=1,
        many=True,
        ordered=True,
        metavar="LOW,HIGH",
    )
    drop_unlisted: bool = option(
        False, bool, "go on where more of a friend's posts were seen than `posts` lists"
    )
    trust_supply: bool = option(
        False, bool, "go on where nearly every published post was seen by somebody"
    )
    seed: int = seed_option()
    ids: str | None = ids_option()
    dates: str | None = option(
        None, str, "the order of day and month in dates such as 03/04/2023", choices=("dmy", "mdy")
    )

    @property
    def choice(self) -> Choice:
        levels = () if self.level is None else (self.level,)
        return Choice(self.labelling, (), levels, self.communities, names_of(self))


@dataclass(frozen=True)
class ScoreOptions(OutputOptions, ReadingOptions):
    toxicity_model: str = option(
        "unitary/toxic-bert",
        str,
        "a model's name or folder, or none; the default knows only English",
        metavar="MODEL",
    )
    sentiment_model: str = option(
        "distilbert/distilbert-base-uncased-finetuned-sst-2-english",
        str,
        "a model's name or folder, or none; the default knows only English",
        metavar="MODEL",
    )
    toxic_label: str | None = option(
        None,
        str,
        "the toxicity model's label to report (default: toxic or toxicity)",
        metavar="LABEL",
    )
    mask: str = option(
        "sentiment",
        str,
        "which model reads handles as @user and links as http",
        choices=("sentiment", "toxicity", "both", "none"),
    )
    batch: int = option(32, int, "posts that a model reads at once", least=1, most=4096)
    device: str | None = option(
        None, str, "a PyTorch device (default: cuda if there is one, else cpu)", metavar="NAME"
    )


@dataclass(frozen=True)
class CofollowOptions(OutputOptions, NamingOptions):
    sample: int = option(
        2000, int, "most followers to sample for an account", least=50, most=20_000
    )
    min_friends: int = option(1, int, "fewest friends of a sampled user, beside the seeds", least=1)
    users: Any = _table("sample only the users of this table")
    where: str | None = option(
        None, str, "and only its rows with this value, as in country=FR", metavar="COL=VALUE"
    )
    accounts: Any = _table("handles to show for ids, and a column `group` to colour a map by")
    seed: int = seed_option()


@dataclass(frozen=True)
class SimilarOptions(CofollowOptions):
    min_followers: int | None = option(
        None,
        int,
        "fewest usable followers of a ranked account, and fewest followers of a named one "
        "(default: 100 to be ranked, and 1000 to be named)",
        least=2,
    )


@dataclass(frozen=True)
class WaveOptions(Options):
    second_wave: bool = option(False, bool, "also write a later crawl, in the folder second-wave")
    change: float | None = option(
        None,
        float,
        "the share of communities that split or merge in it; 0 only draws the edges again "
        "(default: 0.3)",
        least=0,
        most=1,
        metavar="SHARE",
    )


@dataclass(frozen=True)
class CrawlOptions(AccountReadingOptions):
    limit: int = option(220_000, int, "stop when so many accounts are crawled", least=1)
    cap: int = option(5000, int, "most followers, followees and reposts of an account", least=1)
    reposts: bool = option(False, bool, "also collect each account's recent reposts, as on Bluesky")
    feed_pages: int = option(
        10, int, "most pages of a feed, of 100 posts each, to search for reposts", least=1
    )
    url: str | None = option(None, str, "another server than Bluesky's public one", metavar="URL")
    rate: float | None = option(
        None, float, "most requests in a second (default: 8 on Bluesky, else no limit)", above=0
    )
    skip_failing: bool = option(
        False, bool, "end without an error even if some accounts keep failing"
    )
