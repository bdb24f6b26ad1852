"""What a user asks for: one call of a command that makes stages, and a study.toml."""

from dataclasses import dataclass, field
from typing import Any

from graphkit.core.compute.options import ComputeOptions


@dataclass(frozen=True)
class Call:
    """What a user asked of a command that makes stages."""

    command: str
    given: dict[str, Any]  # its stages' options, as their dataclasses' `given` returns them
    compute: ComputeOptions
    force: bool = False
    defaults: bool = False


@dataclass(frozen=True)
class Config:
    """What a study.toml holds."""

    edges: dict[str, list[str]] = field(default_factory=dict)  # by graph
    # By graph and command.
    options: dict[tuple[str, str], dict[str, Any]] = field(default_factory=dict)
    compute: dict[str, Any] = field(default_factory=dict)
    cluster: dict[str, Any] = field(default_factory=dict)
    explore: dict[str, Any] | None = None  # with it, `run` ends in an explorer
