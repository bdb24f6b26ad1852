"""Maps of accounts, coloured by community, by a political score or by a user's column."""

import textwrap
from typing import Any

import numpy as np
from matplotlib import colormaps
from matplotlib.colors import LinearSegmentedColormap, to_hex

from graphkit.core.arrays import UNASSIGNED, Array
from graphkit.core.report.captions import Caption, Captions
from graphkit.core.report.colouring import ByCategory, ByNumber, ByScore, Colouring
from graphkit.core.report.colours import community_colours, community_palette
from graphkit.core.report.labels import short, short_names
from graphkit.core.report.style import FAINT, MUTED, SERIES, Figure, leaning_colours, panels, styled
from graphkit.core.results.names import Communities
from graphkit.core.results.scores import Score

WEAK_MARK = "*"
WEAK_NOTE = f"{WEAK_MARK} Weak: another run may not find this community."
_POINTS, _NUMBERED, _CAPTION_WIDTH = 200_000, 40, 16
_SMALL_ISLAND = 0.06  # of the map's width; a caption would hide it, and goes above


def caption(communities: Communities, number: int, most: int = 24) -> str:
    """A community's number, its name if it has one, and a mark if it is weak."""
    name = communities.names[number - 1]
    text = f"{number} {short(name, most)}" if name else str(number)
    return _marked(communities, number, text)


def _marked(communities: Communities, number: int, text: str) -> str:
    return text + WEAK_MARK if communities.is_weak(number) else text


def resolution_words(communities: Communities) -> str:
    kind, level = communities.labelling.method.level, communities.level
    return f"of {level:,} or more" if kind == "size" else f"at {kind} {level:,}"


@styled
def community_map(places: Array, communities: Communities, colouring: Colouring | None) -> Figure:
    figure, (panel,) = panels(height=6.6)
    title = f"{len(communities):,} communities {resolution_words(communities)}"
    if colouring:
        drawn, title = _draw(panel, places, colouring), f"{_title(colouring)}; {title}"
    else:
        colours = community_colours(communities.labelling, communities.level)
        drawn = draw_groups(panel, places, communities.labels.clip(0), colours)
    if write_captions(panel, places, communities.labels, communities):
        figure.footnote(WEAK_NOTE)
    sample = f"; {drawn:,} of {len(places):,} accounts" if drawn < len(places) else ""
    panel.set_title(title + sample)
    panel.set(aspect="equal")
    panel.set_axis_off()
    return figure


@styled
def scores_plot(scores: dict[str, Array], colouring: Colouring | None) -> Figure:
    """Draw one score against another, with a point for each account that has both."""
    figure, (panel,) = panels(height=5.6)
    (across, up), places = scores, np.column_stack(list(scores.values()))
    if colouring:
        drawn = _draw(panel, places, colouring)
        panel.set_title(f"Coloured by: {_title(colouring)}")
    else:
        drawn = draw_groups(panel, places, np.zeros(len(places), int), np.array(SERIES[:1]))
    panel.set(xlabel=short(across, 48), ylabel=short(up, 48))
    if lacking := int(np.isnan(places).any(axis=1).sum()):
        figure.footnote(f"{lacking:,} of {len(places):,} accounts lack one of the two scores.")
    if drawn < len(places):
        figure.footnote(f"The points are of {drawn:,} accounts, drawn at random.")
    return figure


def score_colours(score: Score) -> list[str]:
    """Return a scale's colours, from low to high. Only a leaning has a left and a right."""
    if score.anchors:
        return leaning_colours(score.circular)
    return [to_hex(each) for each in colormaps["viridis"](np.linspace(0, 0.95, 9))]


def _draw(panel: Any, places: Array, colouring: Colouring) -> int:
    if isinstance(colouring, ByScore):
        return _draw_score(panel, places, colouring)
    if isinstance(colouring, ByNumber):
        return _draw_numbers(panel, places, colouring)
    return _draw_categories(panel, places, colouring)


def _title(colouring: Colouring) -> str:
    if isinstance(colouring, ByScore) and colouring.column == "leaning":
        return "Leaning, whose ends meet" if colouring.score.circular else "Leaning"
    return short(colouring.column)


def _sample(coloured: Array) -> Array:
    """The accounts to draw, the coloured on top. Up to half are kept for those, if they are few."""
    order = np.random.default_rng(0).permutation(len(coloured))
    front, back = order[coloured[order]], order[~coloured[order]]
    room = max(_POINTS // 2, round(_POINTS * coloured.mean()))
    return np.concatenate([back[: _POINTS - len(front[:room])], front[:room]])


def _scatter(panel: Any, places: Array, colours: Any, **more: Any) -> Any:
    size = min(20, 1.5 + 40_000 / max(len(places), 1))
    return panel.scatter(*places.T, size, colours, linewidths=0, rasterized=True, **more)


def draw_groups(panel: Any, places: Array, groups: Array, colours: Array) -> int:
    """Group 0 lies behind the others. Returns how many accounts were drawn."""
    shown = _sample(groups > 0)
    _scatter(panel, places[shown], colours[groups[shown]])
    return len(shown)


def write_captions(panel: Any, places: Array, labels: Array, communities: Communities) -> bool:
    """Caption the named communities and the largest, and return whether any of them is weak."""
    numbers = sorted(range(1, len(communities) + 1), key=lambda n: not communities.names[n - 1])
    mapped, weak, captions = ~np.isnan(places[:, 0]), False, []
    extent = np.ptp(places[mapped], axis=0).max() if mapped.any() else 0
    for number in numbers[:_NUMBERED]:
        members = places[(labels == number) & mapped]
        if len(members):
            weak |= communities.is_weak(number)
            low, middle, high = np.quantile(members, [0.1, 0.5, 0.9], axis=0)
            hidden = len(members) < 100 or (high - low).min() < _SMALL_ISLAND * extent
            texts = [caption(communities, number), _marked(communities, number, str(number))]
            wordings = [textwrap.fill(text, _CAPTION_WIDTH) for text in dict.fromkeys(texts)]
            place = np.array([middle[0], high[1]]) if hidden else middle
            captions.append(Caption(wordings, place, above=hidden))
    Captions(panel, captions)
    return weak


def _draw_scale(panel: Any, places: Array, values: Array, **scale: Any) -> tuple[int, Any]:
    shown = _sample(~np.isnan(values))
    points = _scatter(panel, places[shown], values[shown], plotnonfinite=True, **scale)
    points.set_cmap(points.get_cmap().with_extremes(bad=FAINT))
    bar = panel.figure.colorbar(points, shrink=0.5)
    if np.isnan(values).any():
        bar.set_label(f"Pale: {np.isnan(values).sum():,} accounts without a value")
    return len(shown), bar


def _draw_score(panel: Any, places: Array, by: ByScore) -> int:
    colours = LinearSegmentedColormap.from_list(by.column, score_colours(by.score))
    low, high = by.score.limits
    drawn, bar = _draw_scale(panel, places, by.values, cmap=colours, vmin=low, vmax=high)
    if anchors := by.score.anchors:
        bar.set_ticks(list(anchors.values()), labels=short_names(anchors, 16))
    return drawn


def _draw_numbers(panel: Any, places: Array, numbers: ByNumber) -> int:
    """The scale leaves out the extremes, of which one would make all others alike."""
    low, high = np.nanquantile(numbers.values, [0.02, 0.98])
    if low == high:
        low, high = np.nanmin(numbers.values), np.nanmax(numbers.values)
    return _draw_scale(panel, places, numbers.values, cmap="viridis", vmin=low, vmax=high)[0]


def _draw_categories(panel: Any, places: Array, categories: ByCategory) -> int:
    colours = np.array([FAINT, *community_palette()[: len(categories.values)], MUTED])
    groups = categories.codes - UNASSIGNED
    counts = np.bincount(groups, minlength=len(colours))
    texts = ["(no value)", *short_names(categories.values), "(other values)"]
    order = [group for group in [*range(1, len(colours)), 0] if counts[group]]
    panel.figure.legend(
        [panel.plot([], [], "o", color=colours[group])[0] for group in order],
        [f" {texts[group]} ({counts[group]:,})" for group in order],  # a leading _ would hide it
        loc="outside right center",
    )
    return draw_groups(panel, places, groups, colours)
