"""What the stages of political scores did, in lines of text, from their entries in `info`."""

from graphkit.core.pipeline.kinds import Info
from graphkit.leaning.options import LeaningOptions
from graphkit.leaning.scale import is_circular


def blend(info: Info) -> list[str]:
    return ["vectors smoothed for leaning"]


def positions(info: Info) -> list[str]:
    return [
        f"position_{fit['name']} for {fit['placed']:,} accounts, from {fit['known']:,} known "
        f"scores; the typical error is {fit['rmse']:.3g}"
        for fit in info["scales"]
    ]


def axes(info: Info) -> list[str]:
    shares = ", ".join(f"{share:.0%}" for share in info["shares"])
    return [f"{info['placed']:,} accounts on axes with {shares} of the variation"]


def leaning(info: Info) -> list[str]:
    anchors, threshold = info["anchors"], LeaningOptions.from_record(info["options"]).min_confidence
    places = ", ".join(f"{each['name']} {each['position']:+.2f}" for each in anchors)
    lines = [
        f"{info['placed']:,} of {info['nodes']:,} accounts placed",
        f"on {'a circle' if is_circular(len(anchors)) else 'an axis'}: {places}",
        f"no leaning: {info['unsure']:,} with a confidence below {threshold:g}",
    ]
    if info.get("unconnected"):
        lines[-1] += f" ({info['unconnected']:,} of them have no path to an anchor)"
    if info["without_vectors"]:
        lines[-1] += f", {info['without_vectors']:,} without a vector"
    if info.get("median_se"):
        lines.append(f"median standard error: {info['median_se']:.3f}")
    tested = [a for each in anchors for a in each["accounts"] if a["median_shift"] is not None]
    if not tested:
        return [*lines, "each anchor is one account, so none can be left out to test it"]
    worst = max(tested, key=lambda each: each["shift_95"])
    return [
        *lines,
        f"leaving one anchor account out moves the median account by up to "
        f"{max(each['median_shift'] for each in tested):.3f}; at worst, without "
        f"{worst['account']!r}, 5% move by over {worst['shift_95']:.3f}",
    ]
