"""The options of `simulate`."""

from dataclasses import dataclass

from graphkit.core.options import Options, option


@dataclass(frozen=True)
class SecondWaveOptions(Options):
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
