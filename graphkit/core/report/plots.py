"""`plot`: one figure of a study."""

from pathlib import Path

from graphkit.errors import InputError
from graphkit.options.analyses import PlotOptions
from graphkit.options.base import check_names
from graphkit.reports.communities import flow_diagram, resolution_curves
from graphkit.reports.leaning_figures import landscape
from graphkit.reports.maps import community_map
from graphkit.reports.style import FORMATS, Figure
from graphkit.store.outputs import replacing
from graphkit.views.graph import GraphView
from graphkit.views.maps import Colouring
from graphkit.views.names import communities_at, read_names


def check_plot(kind: str, options: PlotOptions, out: str | Path | None) -> None:
    check_names([kind], ["map", "resolutions", "flow", "leaning", "scores"], "a figure")
    if options.choice.says_a_level and kind != "map":
        raise InputError(
            "--communities, --level and --size are for the map. No other figure shows one level."
        )
    coloured = kind in ("map", "scores")
    if not coloured and (options.colour or options.accounts is not None):
        raise InputError("--colour and --accounts are for the map, and the plot of scores.")
    if kind != "map" and options.names is not None:
        raise InputError("--names are for the map.")
    if kind != "scores" and (options.x or options.y):
        raise InputError("--x and --y are for the plot of scores.")
    if out and Path(out).suffix.lower() not in FORMATS:
        raise InputError(f"{out}: the name must end in one of {', '.join(FORMATS)}.")


def plot(
    view: GraphView,
    kind: str,
    colouring: Colouring | None,
    options: PlotOptions,
    out: str | Path | None,
) -> Figure:
    if kind == "leaning":
        figure = landscape(view)
    elif kind == "map":
        chosen = view.choose(options.choice)
        labelling, level = chosen.labelling, chosen.level
        names = read_names(options.table(options.names), labelling, [level])
        figure = community_map(view.map, communities_at(labelling, level, names), colouring)
    else:
        draw = resolution_curves if kind == "resolutions" else flow_diagram
        figure = draw(view.labelling(options.method))
    return saved(figure, options, out)


def saved(figure: Figure, options: PlotOptions, out: str | Path | None) -> Figure:
    if out:
        path = Path(out).expanduser()
        with replacing(path, options.force, options.files) as draft:
            draft.write_bytes(figure.as_bytes(path.suffix[1:].lower()))
    return figure
