"""Where a report's data is from."""

from dataclasses import dataclass

from graphkit.core.pipeline.chain import Chain
from graphkit.core.store.records import WORK, Stage


@dataclass(frozen=True)
class Origin:
    name: str  # without its folder, since reports are passed around
    simulated: bool
    kind: str = "Study"


def origin_of(*chains: Chain) -> Origin:
    """Return a study's origin, from those of its graphs that a report uses."""
    origins = [origin_of_build(chain["build"]) for chain in chains]
    return Origin(origins[0].name, any(each.simulated for each in origins))


def origin_of_build(built: Stage) -> Origin:
    root = built.path.parents[1]
    if root.name == WORK:  # the stage is being replaced
        root = root.parent
    return Origin(root.resolve().name, bool(built.record.facts.get("simulated")))
