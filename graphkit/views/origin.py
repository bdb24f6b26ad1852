"""Where a report's data is from."""

from dataclasses import dataclass

from graphkit.stages.chain import Chain


@dataclass(frozen=True)
class Origin:
    name: str  # without its folder, since reports are passed around
    simulated: bool
    kind: str = "Study"


def origin_of(*chains: Chain) -> Origin:
    """Of one study, from those of its graphs that a report uses."""
    simulated = any(chain.facts("build").get("simulated") for chain in chains)
    return Origin(chains[0].store.root.resolve().name, simulated)
