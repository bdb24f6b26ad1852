"""What a feature declares, in its file `feature.py`: its stages, its columns and its figures.

`--help` and `info` read every declaration. So a declaration imports nothing slow, and names a
function that needs NumPy with `lazy`.
"""

import re
from collections.abc import Callable
from dataclasses import dataclass
from pkgutil import resolve_name
from typing import Any, Literal

from graphkit.core.pipeline.kinds import StageKind

Rows = Literal["account", "community"]
_TEXT_PLACEHOLDERS = ("<name>", "<anchor>")  # any other placeholder stands for a number
_SECOND_GRAPH = "(?:follows_|retweets_)?"


def lazy(name: str) -> Callable[..., Any]:
    """Return a stand-in for the function `module:name`, which imports it when it is called."""
    return lambda *arguments: resolve_name(f"graphkit.{name}")(*arguments)


@dataclass(frozen=True)
class Column:
    """A column of graphkit's tables, or a family of columns with one meaning.

    Args:
        names: Its name. Commas part several, and a placeholder makes a pattern: `level_<n>`.
        type: What its values are. Any of them may be missing.
        meaning: Whole sentences of plain text, for the manual, the explorer and Parquet files.
        under_pseudonyms: Whether `--pseudonymise` lets it out. Say so only of a column that cannot
            be matched with a public profile or a shared page.
        of: What a row of its table is about.
        read: A function of a `GraphView` and one of `names`, which returns a value for each kept
            account. With it, the table of labels has the column, and so has every export.
        stage: The stage that must be current for `read` to be called.
    """

    names: str
    type: Literal["text", "integer", "number", "boolean", "vector"]
    meaning: str
    under_pseudonyms: bool = False
    of: Rows = "account"
    read: Callable[..., Any] | None = None
    stage: str = "prune"

    def matches(self, name: str) -> bool:
        def expression(placeholder: re.Match[str]) -> str:
            return ".+" if placeholder[0] in _TEXT_PLACEHOLDERS else r"\d[\d.e+-]*"

        patterns = re.sub(r"<\w+>", expression, self.names).replace(", ", "|")
        return re.fullmatch(f"{_SECOND_GRAPH}(?:{patterns})", name, re.DOTALL) is not None


@dataclass(frozen=True)
class Plot:
    """A figure that `plot` can draw.

    Args:
        name: What users call it.
        title: What a sentence calls it.
        draw: A function of the chains, the `PlotOptions` and a `Canvas`. It returns a figure.
        takes: Those of "level", "colour", "names" and "axes" that its options may choose.
    """

    name: str
    title: str
    draw: Callable[..., Any]
    takes: tuple[str, ...] = ()


@dataclass(frozen=True)
class Feature:
    stages: tuple[StageKind, ...] = ()  # each after the one that it reads
    columns: tuple[Column, ...] = ()
    plots: tuple[Plot, ...] = ()
