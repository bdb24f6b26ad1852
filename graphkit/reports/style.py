"""The look of every figure."""

import io
import warnings
from collections.abc import Callable
from typing import Any, TypeVar, cast

import matplotlib
import matplotlib.figure
from matplotlib.colors import LinearSegmentedColormap

Function = TypeVar("Function", bound=Callable[..., Any])

INK, MUTED, FAINT = "#1d2430", "#667085", "#d5d9e0"
SERIES = ["#2563c9", "#d9622b", "#1a9470", "#9052c9", "#c99a06", "#d1477a", "#3aa3c4", "#7a6652"]
_AXIS = ["#b5263a", "#e58a7a", "#a9a39b", "#7ea6dd", "#1f4fa8"]
_CIRCLE = ["#7b3294", "#d1344b", "#ee8a2f", "#c9b81c", "#2fa87a", "#2b6fd0", "#7b3294"]
FORMATS = (".svg", ".pdf", ".png")

_SETTINGS: Any = {
    "text.parse_math": False,  # a $ in a handle is a $
    "svg.fonttype": "none",
    "svg.hashsalt": "graphkit",
    "pdf.fonttype": 42,
    "font.size": 9,
    "text.color": INK,
    "axes.titlesize": 10,
    "axes.titlelocation": "left",
    "axes.titleweight": "bold",
    "axes.edgecolor": MUTED,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.prop_cycle": f"cycler(color={SERIES})",
    "axes.axisbelow": True,
    "grid.color": "#e8eaee",
    "legend.frameon": False,
    "savefig.dpi": 160,
}


def styled(function: Function) -> Function:
    """Draw with graphkit's settings, and leave the user's own as they are."""
    return cast(Function, matplotlib.rc_context(_SETTINGS)(function))


class Figure(matplotlib.figure.Figure):
    @styled
    def savefig(self, *arguments: Any, **options: Any) -> None:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", UserWarning)  # of glyphs that the font lacks
            super().savefig(*arguments, **options)

    def as_bytes(self, kind: str) -> bytes:
        buffer = io.BytesIO()
        self.savefig(buffer, format=kind)
        return buffer.getvalue()

    def in_every_format(self) -> dict[str, bytes]:
        """Laying a figure out costs more than drawing it, so that is done once."""
        engine, files = self.get_layout_engine(), {}
        for suffix in FORMATS:
            files[suffix] = self.as_bytes(suffix[1:])
            self.set_layout_engine(None)
        self.set_layout_engine(engine)
        return files

    def _repr_png_(self) -> bytes:
        return self.as_bytes("png")


def panels(count: int = 1, across: int = 2, height: float = 3.1, **shared: Any) -> Any:
    """A figure as wide as a page, and its axes in reading order."""
    across = min(across, count)
    down = -(-count // across)
    figure = Figure((8.6, height * down), layout="constrained")
    axes = figure.subplots(down, across, squeeze=False, **shared).ravel()
    for spare in axes[count:]:
        spare.remove()
    return figure, list(axes[:count])


def leaning_colours(circular: bool) -> list[str]:
    """From -1 to +1. On a circle the ends meet."""
    return _CIRCLE if circular else _AXIS


def leaning_map(circular: bool) -> LinearSegmentedColormap:
    return LinearSegmentedColormap.from_list("leaning", leaning_colours(circular))


def short(text: object, most: int = 28) -> str:
    """For a label: one line, without the characters that SVG cannot hold."""
    line = "".join(each if each.isprintable() else " " for each in str(text))
    return line if len(line) <= most else line[: most - 1] + "…"
