"""What each stage did, in words."""

from typing import Any

from graphkit.options import format_bytes

Info = dict[str, Any]

_WEAK_MODULARITY = 0.05


def _counts(info: Info, labels: dict[str, str]) -> str:
    return ", ".join(f"{info[name]:,} {label}" for name, label in labels.items() if info[name])


def _build(info: Info) -> list[str]:
    left_out = _counts(info, {
        "repeats": "repeated rows",
        "self_loops": "self-loops",
        "blank_rows": "rows with a blank end",
        "other_lines": "titles, comments or blank lines",
    })  # fmt: skip
    lines = [f"{info['nodes']:,} accounts and {info['edges']:,} edges, from {info['rows']:,} rows"]
    source, target, *weight = map(repr, info["columns"])
    lines.append(f"from {source} to {target}" + "".join(f", weighted by {each}" for each in weight))
    return lines + [f"merged or left out: {left_out}"] * bool(left_out)


def _prune(info: Info) -> list[str]:
    options = info["options"]
    removed = _counts(info, {
        "edges_too_light": f"edges of weight below {options['min_weight']:g}",
        "nodes_removed": f"accounts outside the {options['min_degree']}-core" if options["k_core"]
        else f"accounts of degree below {options['min_degree']}",
        "edges_of_removed_nodes": "edges of theirs",
    })  # fmt: skip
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
    layout = {
        "size": ",", "communities": ",", "unassigned": ".1%", "largest": ",", "median": ",.0f",
        "modularity": ".3f",
    }  # fmt: skip
    cells = [list(layout)] + [
        ["-" if row[name] is None else format(row[name], spec) for name, spec in layout.items()]
        for row in rows
    ]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    lines = [f"{len(rows)} resolution{'s' * (len(rows) > 1)}"]
    lines += ["  ".join(map(str.rjust, row, widths)) for row in cells]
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


_REPORTS = {"build": _build, "prune": _prune, "embed": _embed, "tree": _tree, "cluster": _cluster}


def stage_report(stage: str, info: Info) -> str:
    first, *rest = _REPORTS[stage](info)
    if info["stale"]:
        first, rest = "stale: what it was made from has changed", []
    else:
        first += f" ({info['seconds']:.1f} s, {format_bytes(info['peak_memory_bytes'])})"
    return "\n".join([f"{stage:<8} {first}", *(f"{'':<8} {line}" for line in rest)])


def study_report(info: dict[str, dict[str, Info]]) -> str:
    lines = []
    for graph, stages in info.items():
        lines += [f"{graph}:", *(stage_report(stage, each) for stage, each in stages.items())]
    return "\n".join(lines) or "The study has no finished stage."
