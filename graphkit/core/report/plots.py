"""`plot`: drawing one of the figures that the features declare."""

from pathlib import Path
from typing import Any, cast

from matplotlib.axes import Axes

from graphkit.core.options import check_names
from graphkit.core.pipeline.chain import Chain
from graphkit.core.pipeline.registry import PLOTS
from graphkit.core.report.canvas import Canvas
from graphkit.core.report.options import PlotOptions
from graphkit.core.report.style import FORMATS, figure_bytes
from graphkit.core.store.outputs import replacing
from graphkit.errors import InputError
from graphkit.spelling import mention


def plot(
    chains: list[Chain], kind: str, options: PlotOptions, out: str | Path | None, canvas: Canvas
) -> Axes:
    """Draw a plot of these graphs, write its figure to any `out`, and return its first axes."""
    _check(kind, options, out)
    figure = PLOTS[kind].draw(chains, options, canvas).figure  # the whole, if it is a subfigure
    if out:
        path = Path(out).expanduser()
        with replacing(path, options.force, options.files) as draft:
            draft.write_bytes(figure_bytes(figure, path.suffix[1:].lower()))
    panel: Any = (canvas.axes or figure.axes)[0]
    if not canvas.axes:  # pyplot does not know this figure, so the axes must show and save it
        panel.savefig, panel._repr_png_ = figure.savefig, figure._repr_png_
    return cast(Axes, panel)


def _check(kind: str, options: PlotOptions, out: str | Path | None) -> None:
    check_names([kind], PLOTS, "a figure")
    for choice, given, flags in (
        (
            "level",
            options.choice.says_a_level,
            f"{mention('communities')}, {mention('level')} and {mention('size')}",
        ),
        (
            "colour",
            options.colour or options.accounts is not None,
            f"{mention('colour')} and {mention('accounts')}",
        ),
        ("names", options.names is not None, mention("names")),
        ("axes", options.x or options.y, f"{mention('x')} and {mention('y')}"),
    ):
        if given and choice not in PLOTS[kind].takes:
            figures = ", and ".join(each.title for each in PLOTS.values() if choice in each.takes)
            raise InputError(f"{flags} are for {figures}.")
    if out and Path(out).suffix.lower() not in FORMATS:
        raise InputError(f"{out}: the name must end in one of {', '.join(FORMATS)}.")
