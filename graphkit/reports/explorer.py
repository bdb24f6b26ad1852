"""The explorer: what its page holds."""

import base64
from importlib.resources import files
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from graphkit.arrays import Array
from graphkit.communities.words import FEWEST_USERS
from graphkit.compute.progress import log, progress
from graphkit.errors import InputError
from graphkit.options.analyses import ExploreOptions
from graphkit.reports.pages import render
from graphkit.reports.style import leaning_colours
from graphkit.store.files import atomically
from graphkit.views.colours import community_palette, inherited_colours
from graphkit.views.communities import Profile, Profiler
from graphkit.views.disclosure import MOST_PROMINENT, prominent_accounts, shown_accounts
from graphkit.views.labels import LabelTable
from graphkit.views.names import read_names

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


def _packed(values: Array, kind: str) -> dict[str, str]:
    data = values.astype(np.dtype(kind.lower()).newbyteorder("<")).tobytes()
    return {"type": f"{kind}Array", "bytes": base64.b64encode(data).decode()}


def _page_data(labels: LabelTable, options: ExploreOptions) -> dict[str, Any]:
    view = labels.views[0]
    labelling, whole_map = view.labelling(options.method), view.map
    levels, (prominent, rule) = labelling.filled_levels, prominent_accounts(view, options)
    profiler = Profiler(labels, labelling, options.table(options.accounts), prominent)
    names = read_names(options.table(options.names), labelling, levels)
    profiles = {}
    with progress("describing communities") as advance:
        for level in levels:
            profiles[level] = profiler.profile(level)
            advance(len(profiles) / len(levels))
    typical = [place for each in profiles.values() for own in each.accounts for place in own]
    places = shown_accounts(view, labelling, prominent, typical)
    point_of = np.full(len(view), -1)
    point_of[places] = np.arange(len(places))

    positions = whole_map[places]
    positions -= positions.min(axis=0)
    positions *= 65_535 / max(positions.max(), 1e-9)
    colours, curves = (
        inherited_colours(labelling),
        labelling.table().set_index(labelling.method.level),
    )
    links = dict(zip(levels[-2::-1], labelling.flows(), strict=True))
    percent = None if profiler.leaning is None else np.round(100 * profiler.leaning[places])
    return {
        "graph": view.name,
        "accounts": len(view),
        "rule": rule,
        "mapped": view.facts("embed")["nodes"],
        "level": labelling.method.level,
        "level_title": labelling.method.level_title,
        "start": levels.index(labelling.level()),
        "x": _packed(positions[:, 0], "Uint16"),
        "y": _packed(positions[:, 1], "Uint16"),
        "palette": community_palette(),
        "leaning": None
        if percent is None
        else {
            "values": _packed(np.where(np.isnan(percent), _NO_LEANING, percent), "Int8"),
            "anchors": [[each["name"], each["position"]] for each in profiler.anchors],
            "colours": leaning_colours(profiler.circular),
        },
        "named": _named(profiler, places[prominent[places]], point_of),
        "resolutions": [
            {
                "size": level,
                **_records(curves.loc[[level]])[0],
                "labels": _packed(labelling.labels(level)[places].clip(0), "Uint32"),
                "rows": _communities(profiles[level], colours[level], names.get(level), point_of),
                "links": np.column_stack(links[level]).tolist() if level in links else [],
            }
            for level in levels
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
    if bios is not None and len(places) > MOST_PROMINENT:  # to keep the page small
        bios = pc.if_else(np.argsort(np.argsort(-followers)) < MOST_PROMINENT, bios, None)
    return {
        "points": point_of[places].tolist(),
        "ids": profiler.view.ids(places).to_pylist(),
        "names": cut(profiler.names(places), _LONGEST_HANDLE),
        "bios": None if bios is None else cut(bios, _LONGEST_BIO),
        "followers": followers.tolist(),
    }


def _communities(
    profile: Profile, colours: Array, names: pa.Array | None, point_of: Array
) -> list[dict[str, Any]]:
    rows = _records(profile.table)
    for number, row in enumerate(rows):
        row |= {
            "colour": int(colours[number + 1]),
            "typical": point_of[profile.accounts[number]].tolist(),
            "words": profile.words[number],
            "closest": profile.neighbours[number],
        }
        if names is not None:
            row["name"] = names[number].as_py()
        if profile.leanings is not None and row["with_leaning"] >= FEWEST_USERS:
            row["leanings"] = profile.leanings[number].tolist()
        elif profile.leanings is not None:
            row["leaning"] = None
    return rows
