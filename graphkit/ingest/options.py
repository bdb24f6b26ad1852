"""The options of a study's stages."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Self

from graphkit.errors import InputError
from graphkit.options.base import (
    Options,
    communities_option,
    ids_option,
    method_option,
    option,
    parse_bytes,
    seed_option,
)
from graphkit.options.reading import ReadingOptions

GRAPHS = ("follows", "retweets")


@dataclass(frozen=True)
class BuildOptions(ReadingOptions):
    source: str | None = option(
        None,
        str,
        "column of the account that follows or retweets: a name, or a number from 1",
        metavar="COL",
    )
    target: str | None = option(
        None, str, "column of the account that is followed or retweeted", metavar="COL"
    )
    weight: str | None = option(
        None, str, "column of weights (default: one named weight or count, if any)", metavar="COL"
    )
    ids: str | None = ids_option()
    where: str | None = option(
        None, str, "only the rows with one of these values", metavar="COL=VALUE[,VALUE...]"
    )
    missing: list[str] | None = option(
        None, str, "words that stand for a missing id, such as NA", many=True, metavar="WORD,..."
    )
    from_: str | None = option(None, str, "only edges from this day or moment on", metavar="DATE")
    to: str | None = option(
        None, str, "only edges up to this day or moment, which is included", metavar="DATE"
    )
    time: str | None = option(
        None, str, "column of times, for a period (default: one named time or date)", metavar="COL"
    )
    dates: str | None = option(
        None, str, "the order of day and month in dates such as 03/04/2023", choices=("dmy", "mdy")
    )


@dataclass(frozen=True)
class PruneOptions(Options):
    min_degree: int | None = option(
        None, int, "fewest distinct neighbours to keep (default: 5; for retweets, 1)", least=0
    )
    min_weight: float | None = option(
        None, float, "lightest edge to keep (default: 0; for retweets, 2)", least=0, metavar="W"
    )
    k_core: bool = option(False, bool, "repeat until every kept account has that degree")

    def for_graph(self, graph: str) -> "PruneOptions":
        degree, weight = (1, 2) if graph == "retweets" else (5, 0)
        return replace(
            self,
            min_degree=degree if self.min_degree is None else self.min_degree,
            min_weight=weight if self.min_weight is None else self.min_weight,
        )


@dataclass(frozen=True)
class EmbedOptions(Options):
    walker: str = option("native", str, "what makes the walks", choices=("native", "pecanpy"))
    p: float = option(1.0, float, "return parameter: low values step back", least=1e-6, most=1e6)
    q: float = option(1.0, float, "in-out parameter: high values stay near", least=1e-6, most=1e6)
    dim: int = option(128, int, "dimensions of a vector", least=2, most=4096)
    walks: int | None = option(
        None, int, "walks from each account (default: by the size of the graph)", least=1
    )
    length: int = option(80, int, "accounts in a walk", least=2, most=10_000)
    window: int = option(10, int, "farthest context, in steps", least=1, most=1000)
    weighted: bool = option(False, bool, "step in proportion to edge weights")
    directed: bool = option(False, bool, "step only from source to target")
    smooth: bool = option(True, bool, "smoothing of vectors over neighbours")
    hubs_first: bool = option(
        True, bool, "training of the crawled accounts alone, in a large crawl"
    )
    seed: int = seed_option()


def sizes_option() -> Any:
    return option(
        None,
        int,
        "HDBSCAN's minimum community sizes, in accounts (default: by the size of the graph)",
        least=2,
        most=2**31 - 1,
        many=True,
        metavar="N,N,...",
    )


@dataclass(frozen=True)
class ClusterOptions(Options):
    communities: int | None = communities_option(
        "make `community` the level nearest to N communities (default: the clearest level)"
    )
    sizes: list[int] | None = sizes_option()
    only: bool = option(False, bool, "drop the sizes that were cut before", unrecorded=True)
    seed: int = seed_option()
    default_sizes: bool = option(False, bool, "whether the default sizes are cut", internal=True)
    method: str = option("hdbscan", str, "what made the labels", internal=True)

    def updated(self, given: Mapping[str, Any]) -> Self:
        """New sizes join the earlier ones, unless they are to be the only ones."""
        new = replace(replace(self, sizes=[]), **given)
        earlier = ClusterOptions() if new.only else self
        sizes = [*(earlier.sizes or []), *(new.sizes or [])]
        return replace(
            new, sizes=sizes, default_sizes=earlier.default_sizes or not sizes, only=False
        )


@dataclass(frozen=True)
class MethodOptions(Options):
    """Which labelling `cluster` and `run` make."""

    method: str | None = method_option(
        "how communities are found; each method's are stored beside the others' "
        "(default: levels and hdbscan, which are made together)"
    )


@dataclass(frozen=True)
class TreeOptions(Options):
    sample: int = option(0, int, "accounts that the tree is fitted on", internal=True)
    seed: int = seed_option()


@dataclass(frozen=True)
class BlendOptions(Options):
    """Smoothing for leaning has no options."""


def _anchors(given: Any) -> list[list[Any]]:
    """From a mapping or from NAME=ACCOUNT,... to pairs, whose order JSON keeps."""
    anchors: list[list[Any]] = []
    entries = [given] if isinstance(given, str) else given
    for entry in entries.items() if isinstance(entries, Mapping) else entries:
        name, accounts = entry.partition("=")[::2] if isinstance(entry, str) else entry
        if not isinstance(accounts, list | tuple):
            accounts = accounts.split(",") if isinstance(accounts, str) else [accounts]
        if any(isinstance(account, float) for account in accounts):
            raise InputError(f"The accounts of the anchor {name!r} must be text, not floats.")
        accounts = list(dict.fromkeys(filter(None, (str(each).strip() for each in accounts))))
        name = str(name).strip()
        if not name or not accounts:
            raise InputError(f"An anchor is NAME=ACCOUNT[,ACCOUNT...], not {entry!r}.")
        if name in (earlier for earlier, _ in anchors):
            raise InputError(f"Two anchors are named {name!r}. List its accounts with commas.")
        anchors.append([name, accounts])
    if len(anchors) < 2:
        raise InputError(
            "Leaning needs two anchors or more: give --anchor for each, from the left."
        )
    return anchors


@dataclass(frozen=True)
class LeaningOptions(Options):
    anchors: Any = option(
        None,
        str,
        "a named pole and its accounts; give two or more, from left to right",
        parse=_anchors,
        input=True,
        flag="--anchor",
        metavar="NAME=ACCOUNT[,ACCOUNT...]",
    )
    min_confidence: float = option(
        0.35,
        float,
        "the confidence below which an account gets no leaning",
        least=0,
        most=1,
        metavar="C",
    )


@dataclass(frozen=True)
class PositionOptions(Options):
    """`leaning --known` fills these in from its table. The record holds no account's score."""

    columns: Any = option(None, str, "the names of the scales", many=True, ordered=True)
    digest: str | None = option(None, str, "fingerprint of the known accounts and their scores")
    scores: Any = field(default=None, compare=False, metadata={"table": True, "unrecorded": True})


@dataclass(frozen=True)
class AxesOptions(Options):
    count: int = option(3, int, "how many axes to find", least=1, most=20)


@dataclass(frozen=True)
class StabilityOptions(Options):
    runs: int = option(5, int, "how many other seeds to try", least=1, most=1000)
    leaning: str | None = option(None, str, "fingerprint of the leaning to test", internal=True)

    def as_record(self) -> dict[str, Any]:
        return {name: value for name, value in super().as_record().items() if value is not None}


@dataclass(frozen=True)
class ComputeOptions(Options):
    threads: int | None = option(
        None, int, "threads to use (default: the CPUs this job was given)", least=1, most=4096
    )
    memory: str | None = option(
        None, str, "memory budget, such as 16GiB (default: what this job was given)", metavar="SIZE"
    )
    scheduler: str | None = option(
        None, str, "address of a dask scheduler whose workers do the work", metavar="ADDRESS"
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.memory is not None:
            parse_bytes(self.memory, "--memory")
