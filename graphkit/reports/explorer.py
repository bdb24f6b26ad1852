"""The explorer: what its page holds, and whom it may name."""

import base64
from importlib.resources import files
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow.compute as pc

from graphkit.arrays import Array
from graphkit.communities.profiles import top_of_each
from graphkit.communities.words import FEWEST_USERS
from graphkit.compute.progress import log, progress
from graphkit.errors import InputError
from graphkit.options.analyses import ExploreOptions
from graphkit.reports.colours import inherited_colours
from graphkit.reports.pages import render
from graphkit.reports.style import community_palette, leaning_colours
from graphkit.store.files import atomically
from graphkit.views.communities import Profile, Profiler, flows, resolution_table
from graphkit.views.graph import GraphView
from graphkit.views.labels import LabelTable

POINTS = 60_000  # drawn evenly; the next two add to them
_MOST_PROMINENT, _FROM_EACH_COMMUNITY = 20_000, 12
_PROMINENT_SHARE, _FEWEST_FOLLOWERS = 0.01, 50
_LONGEST_BIO, _LONGEST_HANDLE = 160, 60
_NO_LEANING = -128


def write_explorer(labels: LabelTable, out: Path, options: ExploreOptions) -> None:
    if out.suffix.lower() not in (".html", ".htm"):
        raise InputError(f"{out}: the explorer's name must end in .html.")
    data = _page_data(labels, options)
    library = (files("plotly") / "package_data" / "plotly.min.js").read_text("utf-8")
    if not options.name_all:
        log.info(f"{data['rule']} That is {len(data['named']['ids']):,}. See --min-followers.")
    out.parent.mkdir(parents=True, exist_ok=True)
    with atomically(out) as draft:
        draft.write_text(render("explorer.html", data=data, library=library), "utf-8")


def _prominent(view: GraphView, options: ExploreOptions) -> tuple[Array, str]:
    """Who may be named, and the rule in words."""
    if options.name_all:
        return np.ones(len(view), bool), "Every account shown is named. Keep this page private."
    usual = max(_FEWEST_FOLLOWERS, int(np.quantile(view.followers, 1 - _PROMINENT_SHARE)) + 1)
    least = options.min_followers or usual
    kind = "followers" if view.name == "follows" else "retweeters"
    rule = f"Only accounts with {least:,} or more {kind} in this graph are named."
    return view.followers >= least, rule


def _sample(view: GraphView, prominent: Array, wanted: list[int]) -> Array:
    """An even sample, some of every community, and the `wanted` and most prominent accounts."""
    across = view.array("tree", "map")[:, 0]
    luck = np.random.default_rng(0).random(len(view))
    chosen = luck < POINTS / len(view)
    for size in view.filled_sizes:
        chosen[top_of_each(view.labels(size), -luck, _FROM_EACH_COMMUNITY)] = True
    candidates = np.flatnonzero(prominent)
    chosen[candidates[np.argsort(-view.followers[candidates])[:_MOST_PROMINENT]]] = True
    chosen[wanted] = True
    places = np.flatnonzero(chosen & ~np.isnan(across))
    return places[np.argsort(across[places])]  # any order that follows the ids could name them


def _packed(values: Array, kind: str) -> dict[str, str]:
    data = values.astype(np.dtype(kind.lower()).newbyteorder("<")).tobytes()
    return {"type": f"{kind}Array", "bytes": base64.b64encode(data).decode()}


def _page_data(labels: LabelTable, options: ExploreOptions) -> dict[str, Any]:
    view = labels.views[0]
    sizes, (prominent, rule) = view.filled_sizes, _prominent(view, options)
    profiler, profiles = Profiler.of(labels, options.accounts, options.encoding, prominent), {}
    with progress("describing communities") as advance:
        for size in sizes:
            profiles[size] = profiler.profile(size)
            advance(len(profiles) / len(sizes))
    typical = [place for each in profiles.values() for own in each.accounts for place in own]
    places = _sample(view, prominent, typical)
    point_of = np.full(len(view), -1)
    point_of[places] = np.arange(len(places))

    positions = view.array("tree", "map")[places]
    positions -= positions.min(axis=0)
    positions *= 65_535 / max(positions.max(), 1e-9)
    colours, curves = inherited_colours(view), resolution_table(view).set_index("size")
    links = dict(zip(sizes[-2::-1], flows(view, sizes[::-1]), strict=True))
    percent = None if profiler.leaning is None else np.round(100 * profiler.leaning[places])
    return {
        "graph": view.name,
        "accounts": len(view),
        "rule": rule,
        "mapped": view.facts("embed")["nodes"],
        "start": sizes.index(view.size(None)),
        "x": _packed(positions[:, 0], "Uint16"),
        "y": _packed(positions[:, 1], "Uint16"),
        "palette": community_palette(),
        "leaning": None
        if percent is None
        else {
            "values": _packed(np.where(np.isnan(percent), _NO_LEANING, percent), "Int8"),
            "anchors": [[each["name"], each["position"]] for each in profiler.anchors],
            "colours": leaning_colours(len(profiler.anchors) > 2),
        },
        "named": _named(profiler, places[prominent[places]], point_of),
        "resolutions": [
            {
                "size": size,
                **_records(curves.loc[[size]])[0],
                "labels": _packed(view.labels(size)[places].clip(0), "Uint32"),
                "rows": _communities(profiles[size], colours[size], point_of),
                "links": np.column_stack(links[size]).tolist() if size in links else [],
            }
            for size in sizes
        ],
    }


def _records(table: pd.DataFrame) -> list[dict[str, Any]]:
    rounded = table.astype(dict.fromkeys(table.select_dtypes("float32"), float)).round(4)
    return list(rounded.astype(object).where(table.notna(), None).to_dict("records"))


def _named(profiler: Profiler, places: Array, point_of: Array) -> dict[str, Any]:
    def cut(text: Any, most: int) -> Any:
        return pc.utf8_slice_codeunits(text, 0, most).to_pylist()

    followers = profiler.view.followers[places]
    bios = None if profiler.bios is None else profiler.bios.take(places)
    if bios is not None and len(places) > _MOST_PROMINENT:  # to keep the page small
        bios = pc.if_else(np.argsort(np.argsort(-followers)) < _MOST_PROMINENT, bios, None)
    return {
        "points": point_of[places].tolist(),
        "ids": profiler.view.ids(places).to_pylist(),
        "names": cut(profiler.names(places), _LONGEST_HANDLE),
        "bios": None if bios is None else cut(bios, _LONGEST_BIO),
        "followers": followers.tolist(),
    }


def _communities(profile: Profile, colours: Array, point_of: Array) -> list[dict[str, Any]]:
    rows = _records(profile.table)
    for number, row in enumerate(rows):
        row |= {
            "colour": int(colours[number + 1]),
            "typical": point_of[profile.accounts[number]].tolist(),
            "words": profile.words[number],
            "closest": profile.neighbours[number],
        }
        if profile.leanings is not None and row["with_leaning"] >= FEWEST_USERS:
            row["leanings"] = profile.leanings[number].tolist()
        elif profile.leanings is not None:
            row["leaning"] = None
    return rows
