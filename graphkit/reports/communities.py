"""Static figures of a study's communities."""

from pathlib import Path

import numpy as np
from matplotlib.patheffects import withStroke
from matplotlib.ticker import PercentFormatter

from graphkit.arrays import Array
from graphkit.errors import InputError
from graphkit.options.analyses import LevelOptions
from graphkit.options.base import check_names
from graphkit.reports.colours import inherited_colours
from graphkit.reports.leaning import landscape
from graphkit.reports.style import FAINT, FORMATS, SERIES, Figure, community_palette, panels, styled
from graphkit.store.files import atomically
from graphkit.views.graph import GraphView
from graphkit.views.labelling import Labelling, Level

_POINTS, _NUMBERED, _MOST_BANDS = 200_000, 40, 600


def plot(view: GraphView, kind: str, options: LevelOptions, out: str | Path | None) -> Figure:
    check_names([kind], ["map", "resolutions", "flow", "leaning"], "a figure")
    if options.chosen_level is not None and kind != "map":
        raise InputError(
            "--size and --level are for the map. No other figure shows one resolution."
        )
    path = Path(out or "figure.png").expanduser()
    if path.suffix.lower() not in FORMATS:
        raise InputError(f"{out}: the name must end in one of {', '.join(FORMATS)}.")
    if kind == "leaning":
        figure = landscape(view)
    elif kind == "map":
        labelling = view.labelling(options.method)
        figure = community_map(view.map, labelling, labelling.level(options.chosen_level))
    else:
        draw = resolution_curves if kind == "resolutions" else flow_diagram
        figure = draw(view.labelling(options.method))
    if out:
        path.parent.mkdir(parents=True, exist_ok=True)
        with atomically(path) as draft:
            draft.write_bytes(figure.as_bytes(path.suffix[1:].lower()))
    return figure


@styled
def community_map(places: Array, labelling: Labelling, level: Level) -> Figure:
    labels = labelling.labels(level).clip(0)
    shown = np.random.default_rng(0).permutation(len(labels))[:_POINTS]
    shown = shown[np.argsort(labels[shown] > 0, kind="stable")]
    colours = np.array([*community_palette(), FAINT])[inherited_colours(labelling).get(level, [-1])]
    figure, (panel,) = panels(height=6.6)
    panel.scatter(
        *places[shown].T,
        min(20, 0.6 + 20_000 / len(shown)),
        colours[labels[shown]],
        linewidths=0,
        rasterized=True,
    )
    for community in range(1, min(_NUMBERED, labels.max()) + 1):
        members = places[labels == community]
        panel.annotate(  # beside a community so small that its number would hide it
            str(community),
            np.median(members, axis=0),
            (0, 10 if len(members) < 100 else 0),
            textcoords="offset points",
            ha="center",
            va="center",
            weight="bold",
            path_effects=[withStroke(linewidth=3, foreground="white")],
        )
    method = labelling.method
    which = f"of {level:,} or more" if method.level == "size" else f"at {method.level} {level:,}"
    sample = f"; {len(shown):,} of {len(labels):,} accounts" if len(shown) < len(labels) else ""
    panel.set_title(f"{labels.max():,} communities {which}{sample}")
    panel.set(aspect="equal")
    panel.set_axis_off()
    return figure


@styled
def resolution_curves(labelling: Labelling) -> Figure:
    table, method = labelling.table(), labelling.method
    levels = table[method.level]
    scale = "log" if levels.min() > 0 else "linear"
    titles = {"communities": "Communities", "unassigned": "Unassigned", "modularity": "Modularity"}
    titles |= {"ami": "Agreement across seeds (AMI)"} if "ami" in table else {}
    figure, axes = panels(len(titles), across=len(titles) % 2 + 2, height=2.6)
    for panel, (name, title) in zip(axes, titles.items(), strict=True):
        panel.plot(levels, table[name].astype(float), "o-", markersize=4)
        for level in levels[table["suggested"]]:
            panel.axvline(level, color=SERIES[1], linewidth=0.8, linestyle=":")
        panel.set(title=title, xscale=scale, xlabel=labelling.method.level_title)
        panel.set_ylim(0, 1.1 * np.nanmax([table[name].astype(float).max(), 0.01]))
        ticks = levels[:: -(-len(table) // 4)]
        panel.set_xticks(ticks, [f"{level:,}" for level in ticks])
        panel.minorticks_off()
    if table["suggested"].any():
        figure.supxlabel(f"Dotted lines mark the suggested {method.level}s.", fontsize=9)
    axes[1].yaxis.set_major_formatter(PercentFormatter(1))
    return figure


@styled
def flow_diagram(labelling: Labelling) -> Figure:
    """Each community lies across from its parent, so that few bands cross."""
    levels, palette = labelling.filled_levels[::-1], np.array([*community_palette(), FAINT])
    colours = {level: palette[own] for level, own in inherited_colours(labelling).items()}
    figure, (panel,) = panels(height=5.2)
    curve = np.linspace(0, 1, 24)
    eased, links, tops = curve**2 * (3 - 2 * curve), list(labelling.flows()), np.empty(0)
    for column, level in enumerate(levels):
        members = np.bincount(labelling.labels(level).clip(0))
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
            for link in widest[np.lexsort((leaving[sources[widest]], tops[targets[widest]]))]:
                source, target, count = sources[link], targets[link], counts[link]
                top = leaving[source] + eased * (arriving[target] - leaving[source])
                panel.fill_between(
                    column - 0.94 + 0.88 * curve,
                    top,
                    top + count,
                    color=colours[level][target],
                    alpha=0.4,
                    linewidth=0,
                )
                leaving[source] += count
                arriving[target] += count
        drawn = slice(_MOST_BANDS)
        panel.bar(column, members[drawn], 0.12, tops[drawn], color=colours[level][drawn])
    panel.set_xticks(range(len(levels)), [f"{level:,}" for level in levels])
    panel.set(xlabel=labelling.method.level_title, ylabel="accounts", ylim=(members.sum(), 0))
    panel.set_title("How communities split; grey is unassigned")
    return figure
