"""Static figures of a study's communities."""

from typing import Any

import numpy as np
from matplotlib.collections import PatchCollection, PolyCollection
from matplotlib.patches import Rectangle
from matplotlib.ticker import PercentFormatter

from graphkit.core.arrays import Array
from graphkit.core.report.canvas import OWN_CANVAS, Canvas
from graphkit.core.report.colours import community_palette, inherited_colours
from graphkit.core.report.maps import caption
from graphkit.core.report.style import (
    FAINT,
    INK,
    SERIES,
    count_axis,
    is_narrow,
    styled,
)
from graphkit.core.results.labelling import Labelling, Level
from graphkit.core.results.names import Communities, Names, communities_at

_MOST_BANDS = 600
_LINE = 0.028  # the height of a caption, as a share of a column


@styled
def resolution_curves(labelling: Labelling, canvas: Canvas = OWN_CANVAS) -> Any:
    table, method = labelling.table(), labelling.method
    levels = table[method.level]
    scale = "log" if levels.min() > 0 and method.level != "level" else "linear"
    titles = {"communities": "Communities", "unassigned": "Unassigned", "modularity": "Modularity"}
    titles |= {"ami": "Agreement across seeds (AMI)"} if "ami" in table else {}
    figure, axes = canvas.panels(len(titles), across=len(titles) % 2 + 2, height=2.6)
    line, mark = canvas.colours([1, 2], SERIES)
    for panel, (name, title) in zip(axes, titles.items(), strict=False):
        panel.plot(levels, table[name].astype(float), "o-", color=line, markersize=4)
        for level in levels[table["suggested"]]:
            panel.axvline(level, color=mark, linewidth=0.8, linestyle=":")
        panel.set(title=title, xscale=scale, xlabel=labelling.method.level_title)
        panel.set_ylim(0, 1.1 * np.nanmax([table[name].astype(float).max(), 0.01]))
        ticks = levels[:: -(-len(table) // 4)]
        panel.set_xticks(ticks, [f"{level:,}" for level in ticks])
        panel.minorticks_off()
        if name == "unassigned":
            panel.yaxis.set_major_formatter(PercentFormatter(1))
    if table["suggested"].any():
        canvas.footnote(axes[0], f"Dotted lines mark the suggested {method.level}s.")
    count_axis(axes[0].yaxis)
    return figure


@styled
def flow_diagram(
    labelling: Labelling,
    shown: list[Level] | None = None,
    names: Names | None = None,
    canvas: Canvas = OWN_CANVAS,
) -> Any:
    """Each community lies across from its parent, so that few bands cross.

    Given the levels to be `shown`, which should be few, it also captions the larger communities.
    """
    levels = (shown or labelling.filled_levels)[::-1]
    usual = community_palette()
    palette = np.array([*canvas.colours(range(1, len(usual) + 1), usual), FAINT])
    colours = {level: palette[own] for level, own in inherited_colours(labelling).items()}
    figure, (panel,) = canvas.panels(height=5.2)
    curve = np.linspace(0, 1, 24)
    eased, links, tops = curve**2 * (3 - 2 * curve), list(labelling.flows(shown)), np.empty(0)
    any_weak, bands_left_out = False, 0
    for column, level in enumerate(levels):
        communities = communities_at(labelling, level, names or {})
        members = np.bincount(communities.labels.clip(0))
        weak = np.array(
            [number > 0 and communities.is_weak(number) for number in range(len(members))]
        )
        any_weak |= bool(weak.any())
        pull = np.arange(len(members), dtype=float)
        if column:
            sources, targets, counts = links[column - 1]
            pull = np.bincount(targets, counts * tops[sources] * (sources > 0), len(members))
            pull = pull / np.bincount(targets, counts * (sources > 0), len(members)).clip(1)
        pull[0] = np.inf
        order, leaving = np.argsort(pull, kind="stable"), tops.copy()
        tops = np.empty(len(members))
        tops[order] = np.cumsum(members[order]) - members[order]
        if column:
            arriving, widest = tops.copy(), np.argsort(-counts)[:_MOST_BANDS]
            bands_left_out += len(counts) - len(widest)
            across, bands, tints = column - 0.94 + 0.88 * curve, [], []
            for link in widest[np.lexsort((leaving[sources[widest]], tops[targets[widest]]))]:
                source, target, count = sources[link], targets[link], counts[link]
                top = leaving[source] + eased * (arriving[target] - leaving[source])
                bands.append([*np.c_[across, top], *np.c_[across, top + count][::-1]])
                tints.append((colours[level][target], 0.15 if weak[target] else 0.4))
                leaving[source] += count
                arriving[target] += count
            panel.add_collection(PolyCollection(bands, facecolors=tints, linewidths=0))
        _draw_bars(panel, column, tops, members, colours[level], weak)
        if shown:
            _write_captions(panel, column, tops, members, communities)
        else:  # a thin bar shows no hatching, so it has a star too
            middles = (tops + members / 2)[weak]
            stars = np.full(len(middles), column + 0.1)
            panel.plot(stars, middles, "*", color=INK, markersize=5, mew=0)
    panel.set_xticks(range(len(levels)), [f"{level:,}" for level in levels])
    panel.set(xlabel=labelling.method.level_title, ylabel="accounts", ylim=(members.sum(), 0))
    panel.set_xlim(-0.1, len(levels) - 0.8)
    panel.set_title("How communities split; grey is unassigned")
    count_axis(panel.yaxis)
    footnotes = ["Hatched and starred: weak. Another run may not find these."] if any_weak else []
    if bands_left_out:
        footnotes.append(f"The {bands_left_out:,} thinnest bands are not drawn.")
    canvas.footnote(panel, *footnotes)
    return figure


def _write_captions(
    panel: Any, column: int, tops: Array, members: Array, communities: Communities
) -> None:
    """The largest communities come first, and one that finds no room goes without."""
    middles, taken = (tops + members / 2) / members.sum(), list[float]()
    for number in 1 + np.flatnonzero(members[1:] > members.sum() * _LINE / 2):
        if all(abs(middles[number] - other) > _LINE for other in taken):
            taken.append(middles[number])
            text = caption(communities, int(number), 10 if is_narrow() else 22)
            place = column + 0.08, middles[number] * members.sum()
            panel.text(*place, text, va="center", size=8)


def _draw_bars(
    panel: Any, column: int, tops: Array, members: Array, colours: Array, weak: Array
) -> None:
    """One collection for many bars, which is quick however many communities there are."""
    for chosen, hatch in ((~weak, None), (weak, "//////")):
        bars = [
            Rectangle((column - 0.06, top), 0.12, height)
            for top, height in zip(tops[chosen], members[chosen], strict=True)
        ]
        if bars:
            panel.add_collection(
                PatchCollection(
                    bars, hatch=hatch, facecolors=colours[chosen], edgecolors="white", linewidths=0
                )
            )
