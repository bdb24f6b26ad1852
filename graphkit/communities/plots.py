"""The figures of communities that `plot` draws."""

from typing import Any

from graphkit.communities.figures import flow_diagram, resolution_curves
from graphkit.core.pipeline.chain import Chain
from graphkit.core.report.canvas import Canvas
from graphkit.core.report.colouring import chosen_colouring
from graphkit.core.report.maps import community_map
from graphkit.core.report.options import PlotOptions
from graphkit.core.results.graph_view import GraphView
from graphkit.core.results.names import communities_at, read_names


def plot_map(chains: list[Chain], options: PlotOptions, canvas: Canvas) -> Any:
    view = GraphView(chains[0])
    colouring = chosen_colouring(chains, view, options)
    chosen = view.choose(options.choice)
    labelling, level = chosen.labelling, chosen.level
    names = read_names(options.table(options.names), labelling, [level])
    return community_map(view.map, communities_at(labelling, level, names), colouring, canvas)


def plot_resolutions(chains: list[Chain], options: PlotOptions, canvas: Canvas) -> Any:
    return resolution_curves(GraphView(chains[0]).labelling(options.method), canvas)


def plot_flow(chains: list[Chain], options: PlotOptions, canvas: Canvas) -> Any:
    return flow_diagram(GraphView(chains[0]).labelling(options.method), canvas=canvas)
