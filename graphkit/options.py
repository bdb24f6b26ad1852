"""Each stage's options. The defaults and help here serve Python, the command line and study.toml.

The command line imports this module before it parses, so it imports nothing slow.
"""

import difflib
import math
import numbers
import re
from collections.abc import Iterable, Mapping
from dataclasses import Field, dataclass, field, fields
from typing import Any, Self

from graphkit.errors import InputError

GRAPHS = ("follows", "retweets")
_UNITS = {"k": 1, "m": 2, "g": 3, "t": 4}


def option(default: Any, kind: type, help: str, **rules: Any) -> Any:
    """`rules` may give `least`, `above`, `most`, `choices`, `many` and the `metavar` for help."""
    return field(default=default, metadata={"kind": kind, "help": help, **rules})


def flag(name: str) -> str:
    return "--" + name.replace("_", "-")


def check_names(given: Iterable[str], known: Iterable[str], what: str) -> None:
    known = list(known)
    for name in given:
        if name not in known:
            near = difflib.get_close_matches(name, known, 1)
            hint = f"Did you mean {near[0]!r}?" if near else f"Choose from: {', '.join(known)}."
            raise InputError(f"{name!r} is not {what}. {hint}")


@dataclass(frozen=True)
class Options:
    @classmethod
    def of(cls, given: Mapping[str, Any]) -> Self:
        """From values by name, where None stands for the default."""
        check_names(given, (entry.name for entry in fields(cls)), "an option here")
        return cls(**{name: value for name, value in given.items() if value is not None})

    def __post_init__(self) -> None:
        for entry in fields(self):
            value = getattr(self, entry.name)
            if value is None:
                continue
            if entry.metadata.get("many"):
                many = isinstance(value, Iterable) and not isinstance(value, str)
                value = sorted({_checked(entry, item) for item in (value if many else [value])})
            else:
                value = _checked(entry, value)
            object.__setattr__(self, entry.name, value)


def _checked(entry: Field[Any], value: Any) -> Any:
    rules, kind = entry.metadata, entry.metadata["kind"]
    accepted: dict[type, tuple[Any, str]] = {
        int: (numbers.Integral, "a whole number"),
        float: (numbers.Real, "a number"),
        str: ((str, int), "text"),
        bool: (bool, "true or false"),
    }
    types, wanted = accepted[kind]
    if not isinstance(value, types) or (isinstance(value, bool) and kind is not bool):
        problem = wanted
    elif kind is float and not math.isfinite(value):
        problem = "finite"
    elif "least" in rules and value < rules["least"]:
        problem = f"at least {rules['least']}"
    elif "above" in rules and value <= rules["above"]:
        problem = f"above {rules['above']}"
    elif "most" in rules and value > rules["most"]:
        problem = f"at most {rules['most']}"
    elif "choices" in rules and value not in rules["choices"]:
        problem = " or ".join(rules["choices"])
    else:
        return kind(value)
    raise InputError(f"{flag(entry.name)} must be {problem}, not {value!r}.")


def parse_bytes(text: str, name: str) -> int:
    """16GiB and 16G are powers of 1024, as schedulers count; 16GB is a power of 1000."""
    match = re.fullmatch(r"(\d+(?:\.\d+)?) *([kmgt])(ib|b)?|(\d{7,})", text.strip().lower())
    if not match:
        raise InputError(f"{name} must be a size with a unit, such as 16GiB, not {text!r}.")
    if match[4]:
        return int(match[4])
    return int(float(match[1]) * (1000 if match[3] == "b" else 1024) ** _UNITS[match[2]])


def format_bytes(size: int) -> str:
    """Rounded up, so that a need given back as --memory is enough."""
    if size > 1 << 30:
        return f"{math.ceil(size / (1 << 30) * 10) / 10:.1f} GiB"
    return f"{math.ceil(size / (1 << 20))} MiB"


def _seed() -> Any:
    return option(0, int, "seed of the random numbers", least=0, most=2**31 - 1)


@dataclass(frozen=True)
class BuildOptions(Options):
    source: str | None = option(
        None, str, "column of the account that follows or retweets: a name, or a number from 1",
        metavar="COL",
    )  # fmt: skip
    target: str | None = option(
        None, str, "column of the account that is followed or retweeted", metavar="COL"
    )
    weight: str | None = option(
        None, str, "column of weights (default: one named weight or count, if any)", metavar="COL"
    )
    ids: str | None = option(
        None, str, "whether ids that differ in case or @ are one account, or several",
        choices=("handles", "exact"),
    )  # fmt: skip
    encoding: str = option("utf-8", str, "encoding of text files", metavar="NAME")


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
        return PruneOptions(
            degree if self.min_degree is None else self.min_degree,
            weight if self.min_weight is None else self.min_weight,
            self.k_core,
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
    seed: int = _seed()


@dataclass(frozen=True)
class ClusterOptions(Options):
    sizes: list[int] | None = option(
        None, int, "minimum community sizes, in accounts (default: by the size of the graph)",
        least=2, most=2**31 - 1, many=True, metavar="N,N,...",
    )  # fmt: skip
    method: str = option("hdbscan", str, "how communities are found", choices=("hdbscan",))
    seed: int = _seed()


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


STAGE_OPTIONS: dict[str, type[Options]] = {
    "build": BuildOptions,
    "prune": PruneOptions,
    "embed": EmbedOptions,
    "cluster": ClusterOptions,
}
