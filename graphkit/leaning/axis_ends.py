"""The accounts at each end of a graph's axes, by which a reader tells what an axis stands for."""

import numpy as np
import pandas as pd

from graphkit.core.arrays import Array
from graphkit.core.results.account_tables import match_table
from graphkit.core.results.disclosure import nameable_kept
from graphkit.core.results.graph_view import GraphView
from graphkit.core.results.options import NamingOptions
from graphkit.core.results.scores import scores_of
from graphkit.core.store.crawled import profiles_of

_AT_EACH_END = 10


def axis_ends(view: GraphView, options: NamingOptions) -> pd.DataFrame:
    """Return the farthest accounts on each side of each axis, of those that may be named."""
    nameable, rows = np.flatnonzero(nameable_kept(view, options)), []
    for score in (each for each in scores_of(view) if each.stage == "axes"):
        for end, sign in (("low", -1), ("high", 1)):
            own = nameable[sign * score.values[nameable] > 0]
            farthest = own[np.argsort(-sign * score.values[own], kind="stable")[:_AT_EACH_END]]
            rows += [(score.name, end, place, score.values[place]) for place in farthest]
    table = pd.DataFrame(rows, columns=["axis", "end", "name", "score"])
    return table.assign(name=_names(view, table["name"].to_numpy(), options) if rows else [])


def _names(view: GraphView, places: Array, options: NamingOptions) -> list[str]:
    """Return handles from the user's table or else the crawl's, and ids where there is none."""
    ids = view.ids(places)
    handles = profiles_of(view.built, ids, ["handle"]).get("handle", ids)
    if options.accounts is not None:
        listed = match_table(view, options.table(options.accounts), others=lambda name: False)
        if "handle" in listed.table:
            handles = listed.column("text", "handle").take(places)
    return list(handles.fill_null(ids).to_pylist())
