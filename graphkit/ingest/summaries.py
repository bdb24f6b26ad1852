"""What `build` and `prune` did, in lines of text, from their entries in `info`."""

from graphkit.core.pipeline.kinds import Info
from graphkit.core.wording import listed_counts
from graphkit.ingest.options import PruneOptions
from graphkit.spelling import Spelling, as_flag


def _counts(info: Info, labels: dict[str, str]) -> str:
    return listed_counts({label: info.get(name, 0) for name, label in labels.items()})


def build(info: Info) -> list[str]:
    left_out = _counts(
        info,
        {
            "repeats": "repeated rows",
            "self_loops": "self-loops",
            "blank_rows": "rows with a blank end",
            "other_lines": "titles, comments or blank lines",
            "other_posts": "rows of another kind or repeated tweets",
            "outside_period": "rows outside the period",
            "without_time": "rows without a time",
            "unlinked": "vertices without an edge",
        },
    )
    lines = [f"{info['nodes']:,} accounts and {info['edges']:,} edges, from {info['rows']:,} rows"]
    source, target, *weight = map(repr, info["columns"])
    lines.append(f"from {source} to {target}" + "".join(f", weighted by {each}" for each in weight))
    if left_out:
        lines.append(f"merged or left out: {left_out}")
    return lines


def prune(info: Info) -> list[str]:
    options = PruneOptions.from_record(info["options"])
    removed = _counts(
        info,
        {
            "edges_too_light": f"edges of weight below {options.min_weight:g}",
            "nodes_removed": f"accounts outside the {options.min_degree}-core"
            if options.k_core
            else f"accounts of degree below {options.min_degree}",
            "edges_of_removed_nodes": "edges of theirs",
        },
    )
    lines = [f"{info['nodes']:,} accounts and {info['edges']:,} edges kept"]
    if removed:
        lines.append(f"removed: {removed}")
    if loss := heavy_pruning(info, options):
        lines.append(loss)
    if info["nodes_without_edges"]:
        lines.append(f"left with no edge, and so with no label: {info['nodes_without_edges']:,}")
    if info["parts"] > 1:
        lines.append(f"in {info['parts']:,} separate parts")
    return lines


def heavy_pruning(facts: Info, options: PruneOptions, spelling: Spelling = as_flag) -> str | None:
    """Say so if pruning drops most accounts or most edges, and which option keeps more."""
    light, others = facts["edges_too_light"], facts["edges_of_removed_nodes"]
    accounts = facts["nodes_removed"] / (facts["nodes_removed"] + facts["nodes"])
    edges = (light + others) / (light + others + facts["edges"])
    if max(accounts, edges) <= 0.5:
        return None
    if light > others:
        weight = 1 if (options.min_weight or 0) > 1 else 0
        advice = f"{spelling('min_weight', weight)} keeps lighter edges"
    else:
        advice = f"a {spelling('min_degree')} below {options.min_degree} keeps more"
    return (
        f"pruning drops most of the graph: {accounts:.0%} of its accounts and {edges:.0%} of its "
        f"edges; {advice}"
    )
