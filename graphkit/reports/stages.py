"""What each stage did, in words."""

from typing import Any

from graphkit.options.base import format_bytes
from graphkit.reports.plain import table_lines

Info = dict[str, Any]

_WEAK_MODULARITY = 0.05


def _counts(info: Info, labels: dict[str, str]) -> str:
    return ", ".join(f"{info[name]:,} {label}" for name, label in labels.items() if info.get(name))


def _build(info: Info) -> list[str]:
    left_out = _counts(
        info,
        {
            "repeats": "repeated rows",
            "self_loops": "self-loops",
            "blank_rows": "rows with a blank end",
            "other_lines": "titles, comments or blank lines",
            "other_posts": "tweets that are repeats or not retweets",
            "unlinked": "vertices without an edge",
        },
    )
    lines = [f"{info['nodes']:,} accounts and {info['edges']:,} edges, from {info['rows']:,} rows"]
    source, target, *weight = map(repr, info["columns"])
    lines.append(f"from {source} to {target}" + "".join(f", weighted by {each}" for each in weight))
    return lines + [f"merged or left out: {left_out}"] * bool(left_out)


def _prune(info: Info) -> list[str]:
    options = info["options"]
    removed = _counts(
        info,
        {
            "edges_too_light": f"edges of weight below {options['min_weight']:g}",
            "nodes_removed": f"accounts outside the {options['min_degree']}-core"
            if options["k_core"]
            else f"accounts of degree below {options['min_degree']}",
            "edges_of_removed_nodes": "edges of theirs",
        },
    )
    lines = [f"{info['nodes']:,} accounts and {info['edges']:,} edges kept"]
    lines += [f"removed: {removed}"] * bool(removed)
    if info["nodes_without_edges"]:
        lines.append(f"{info['nodes_without_edges']:,} are left with no edge, and get no label")
    return lines + [f"in {info['parts']:,} separate parts"] * (info["parts"] > 1)


def _embed(info: Info) -> list[str]:
    options = info["options"]
    return [
        f"{info['nodes']:,} {'smoothed ' * options['smooth']}vectors of {info['dim']} dimensions, "
        f"from {info['walks']} {options['walker']} walks of {options['length']} each"
    ]


def _tree(info: Info) -> list[str]:
    return [f"UMAP and HDBSCAN fitted on {info['sampled']:,} of {info['nodes']:,} accounts"]


def _cluster(info: Info) -> list[str]:
    rows = info["resolutions"]
    lines = [f"{len(rows)} resolution{'s' * (len(rows) > 1)}", *table_lines(rows)]
    empty = [f"{row['size']:,}" for row in rows if not row["communities"]]
    if len(empty) == len(rows):
        lines.append("No communities: the graph does not divide into groups this large. It may be")
        lines.append("one dense group, have no structure, or need smaller --sizes.")
    elif all((row["modularity"] or 0) < _WEAK_MODULARITY for row in rows):
        lines.append("Modularity is near zero: these groups hold hardly more edges than chance")
        lines.append("would give them, so the graph may have no communities.")
    elif empty:
        lines.append(f"The graph does not divide into groups of {' or '.join(empty)} accounts.")
    return lines


def _sbm(info: Info) -> list[str]:
    length = f"description length {info['description_length']:,.0f} nats"
    return [f"a nested block model; {length}", *table_lines(info["levels"])]


def _stability(info: Info) -> list[str]:
    return [
        f"agreement with {info['runs']} other seed{'s' * (info['runs'] > 1)}",
        *table_lines(info["resolutions"]),
        "fewest, most: their communities. stable: the share of communities that they find again",
    ]


def _blend(info: Info) -> list[str]:
    return ["vectors smoothed for leaning"]


def _leaning(info: Info) -> list[str]:
    anchors, threshold = info["anchors"], info["options"]["min_confidence"]
    places = ", ".join(f"{each['name']} {each['position']:+.2f}" for each in anchors)
    lines = [
        f"{info['placed']:,} of {info['nodes']:,} accounts placed",
        f"on {'a circle' if len(anchors) > 2 else 'an axis'}: {places}",
        f"no leaning: {info['unsure']:,} with a confidence below {threshold:g}"
        + f", {info['without_vectors']:,} without a vector" * bool(info["without_vectors"]),
    ]
    tested = [a for each in anchors for a in each["accounts"] if a["median_shift"] is not None]
    if not tested:
        return [*lines, "each anchor is one account, so none can be left out to test it"]
    worst = max(tested, key=lambda each: each["shift_95"])
    return [
        *lines,
        f"leaving one anchor account out moves the median account by up to "
        f"{max(each['median_shift'] for each in tested):.3f}; at worst, without "
        f"{worst['account']!r}, 5% move by over {worst['shift_95']:.3f}",
    ]


_REPORTS = {
    "build": _build,
    "prune": _prune,
    "embed": _embed,
    "tree": _tree,
    "cluster": _cluster,
    "stability": _stability,
    "sbm": _sbm,
    "blend": _blend,
    "leaning": _leaning,
}


def stage_report(stage: str, stages: dict[str, Info]) -> str:
    info = stages[stage]
    first, *rest = _REPORTS[stage](info)
    if info["stale"]:
        first, rest = "stale: what it was made from has changed", []
    else:
        first += f" ({info['seconds']:.1f} s, {format_bytes(info['peak_memory_bytes'])})"
        if stage == "cluster" and (suggested := stages["tree"]["suggested"]):
            rest.append(f"suggested sizes, the clearest first: {', '.join(map(str, suggested))}")
    return "\n".join([f"{stage:<9} {first}", *(f"{'':<9} {line}" for line in rest)])


def study_report(info: dict[str, dict[str, Info]]) -> str:
    lines = []
    for graph, stages in info.items():
        lines += [f"{graph}:", *(stage_report(stage, stages) for stage in stages)]
    return "\n".join(lines) or "The study has no finished stage."
