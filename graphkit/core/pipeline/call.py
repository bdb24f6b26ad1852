"""One call of a command that makes stages."""

from dataclasses import dataclass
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
