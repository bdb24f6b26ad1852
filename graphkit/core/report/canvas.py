"""Where a plot is drawn, and in which colours: the user's axes and palette, or graphkit's own."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.colors import Colormap, LinearSegmentedColormap, is_color_like, to_hex

from graphkit.core.report.style import MUTED, panels
from graphkit.errors import InputError

_MOST_DISTINCT = 20  # colours of a colour map that is a list for groups, and not a gradient


@dataclass(frozen=True)
class Canvas:
    axes: tuple[Any, ...] = ()
    palette: Colormap | Mapping[str, str] | list[str] | None = None

    @classmethod
    def of(cls, ax: Any, palette: Any) -> "Canvas":
        """Check the two arguments as a user gives them."""
        axes = () if ax is None else tuple(np.ravel(np.array(ax, object)))
        if not all(isinstance(each, Axes) for each in axes):
            raise InputError(f"`ax` must be Matplotlib axes, not {type(ax).__name__}.")
        return cls(axes, _checked(palette))

    def panels(self, count: int = 1, **layout: Any) -> tuple[Any, list[Any]]:
        """Return a figure and its axes. Where the user gave fewer, later panels are not drawn."""
        if self.axes:
            return self.axes[0].figure, list(self.axes[:count])
        figure, axes = panels(count, **layout)
        return figure, axes

    def footnote(self, panel: Any, *sentences: str) -> None:
        """Write below the whole figure or, if that is the user's, below the panel."""
        if not self.axes:
            panel.figure.footnote(*sentences)
        elif sentences:
            panel.set_xlabel("\n".join(filter(None, [panel.get_xlabel(), *sentences])))

    def legend(self, panel: Any, handles: list[Any], texts: list[str]) -> None:
        if self.axes:
            panel.legend(handles, texts, loc="center left", bbox_to_anchor=(1, 0.5))
        else:
            panel.figure.legend(handles, texts, loc="outside right center")

    def colours(self, groups: Sequence[Any], usual: Sequence[str]) -> list[str]:
        """Return a colour for each group. A list that is too short starts again."""
        palette = self.palette or usual
        if isinstance(palette, Mapping):
            return [palette.get(str(group), MUTED) for group in groups]
        if isinstance(palette, Colormap):
            count = palette.N if palette.N <= _MOST_DISTINCT else len(groups)
            palette = [to_hex(each) for each in palette(np.linspace(0, 1, count))]
        return [palette[number % len(palette)] for number in range(len(groups))]

    def gradient(self, usual: Colormap) -> Colormap:
        """Return the colours of a scale of numbers, from low to high."""
        palette = self.palette or usual
        if isinstance(palette, Colormap):
            return palette
        if isinstance(palette, Mapping) or len(palette) < 2:
            raise InputError("For numbers, `palette` must be a colour map, or two colours or more.")
        return LinearSegmentedColormap.from_list("palette", palette)


OWN_CANVAS = Canvas()


def _checked(palette: Any) -> Any:
    if palette is None or isinstance(palette, Colormap):
        return palette
    if isinstance(palette, str) and palette in colormaps:
        return colormaps[palette]
    if isinstance(palette, Mapping) and all(map(is_color_like, palette.values())):
        return {str(group): to_hex(colour) for group, colour in palette.items()}
    if isinstance(palette, list | tuple | np.ndarray) and all(map(is_color_like, palette)):
        return [to_hex(colour) for colour in palette]
    raise InputError(
        "`palette` must be a Matplotlib colour map or its name, a list of colours, or a mapping "
        f"from communities or values to colours, not {palette!r:.60}."
    )
