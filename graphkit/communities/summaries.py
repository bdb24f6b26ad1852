"""What each stage did, in lines of text, from its entry in `info`."""

from typing import Any

from graphkit.leaning.scale import is_circular
from graphkit.options.stages import EmbedOptions, LeaningOptions, PruneOptions
from graphkit.wording import counted, table_lines

Info = dict[str, Any]

_MEASURES = ("communities", "weak", "unassigned", "largest", "median", "modularity")
_DEAD_WALKS = (
    "Most directed walks die at once, at accounts that follow nobody in the graph, so the vectors "
    "say little. Embed with --no-directed."
)


def _counts(info: Info, labels: dict[str, str]) -> str:
    return ", ".join(f"{info[name]:,} {label}" for name, label in labels.items() if info.get(name))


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
        lines.append(f"{info['nodes_without_edges']:,} are left with no edge, and get no label")
    if info["parts"] > 1:
        lines.append(f"in {info['parts']:,} separate parts")
    return lines


def heavy_pruning(facts: Info, options: PruneOptions) -> str | None:
    """If most accounts or most edges are dropped: how many, and which option drops them."""
    light, others = facts["edges_too_light"], facts["edges_of_removed_nodes"]
    accounts = facts["nodes_removed"] / (facts["nodes_removed"] + facts["nodes"])
    edges = (light + others) / (light + others + facts["edges"])
    if max(accounts, edges) <= 0.5:
        return None
    if light > others:
        weight = 1 if (options.min_weight or 0) > 1 else 0
        advice = f"--min-weight {weight} keeps lighter edges"
    else:
        advice = f"a --min-degree below {options.min_degree} keeps more"
    return (
        f"pruning drops most of the graph: {accounts:.0%} of its accounts and {edges:.0%} of its "
        f"edges; {advice}"
    )


def embed(info: Info) -> list[str]:
    options = EmbedOptions.from_record(info["options"])
    vectors = "smoothed vectors" if options.smooth else "vectors"
    lines = [
        f"{info['nodes']:,} {vectors} of {info['dim']} dimensions, "
        f"from {info['walks']} {options.walker} walks of {options.length} each"
    ]
    if info.get("trained", info["nodes"]) < info["nodes"]:
        lines.append(f"the {info['trained']:,} hubs were trained, and the others follow from them")
    if info.get("dead_walks"):
        lines.append(_DEAD_WALKS)
    return lines


def tree(info: Info) -> list[str]:
    fitted = f"UMAP and HDBSCAN fitted on {info['sampled']:,} of {info['nodes']:,} accounts"
    return [f"{fitted}, in {info['trials']} trials" if "trials" in info else fitted]


def cluster(info: Info) -> list[str]:
    """A study that an earlier release clustered has sizes, and no levels."""
    lines = _levels(info) if info["levels"] else []
    if info.get("dead_walks"):  # which may be why nothing was found, so nothing else is blamed
        lines = [*lines, _DEAD_WALKS] if info["suggested_levels"] else [_DEAD_WALKS]
    return lines + _sizes(info["resolutions"])


def _communities(rows: list[Info], level: str) -> list[str]:
    names = [level, *(name for name in _MEASURES if name in rows[0])]
    return table_lines([{name: row[name] for name in names} for row in rows])


def _levels(info: Info) -> list[str]:
    rows = info["levels"]
    if not info["suggested_levels"]:
        return [
            "No communities: the best groups hold no more edges than the best groups of a random",
            "graph with these degrees would. It has no structure, or is one dense group.",
        ]
    (suggested,) = info["suggested_levels"]
    count = rows[suggested - 1]["communities"]
    return [
        f"{count:,} communities in `community`, which is level {suggested} of {len(rows)}",
        *_communities(rows, "level"),
        *(["--communities N chooses the level nearest to N communities"] if len(rows) > 1 else []),
    ]


def _sizes(rows: list[Info]) -> list[str]:
    lines = [f"HDBSCAN at {counted(len(rows), 'minimum size')}", *_communities(rows, "size")]
    if empty := " or ".join(f"{row['size']:,}" for row in rows if not row["communities"]):
        lines.append(f"The graph does not divide into groups of {empty} accounts, beyond chance.")
    return lines


def stability(info: Info) -> list[str]:
    return [
        f"agreement with {counted(info['runs'], 'other seed')}",
        *table_lines(info.get("levels", [])),
        *table_lines(info["resolutions"]),
        "fewest, most: their communities. stable: the share of communities that they find again",
        *(_leaning_stability(info["leaning"]) if "leaning" in info else []),
    ]


def _leaning_stability(found: Info) -> list[str]:
    return [
        f"leaning, with the anchors {', '.join(found['anchors'])}, against each seed",
        *table_lines(found["runs"]),
        "A seed under which the anchors do not separate places nobody."
        if any(run["placed"] == 0 for run in found["runs"])
        else "side: the nearest anchor. missing_in_one: with a leaning in only one of the two",
    ]


def blend(info: Info) -> list[str]:
    return ["vectors smoothed for leaning"]


def positions(info: Info) -> list[str]:
    return [
        f"position_{fit['name']} for {fit['placed']:,} accounts, from {fit['known']:,} known "
        f"scores; the typical error is {fit['rmse']:.3g}"
        for fit in info["scales"]
    ]


def axes(info: Info) -> list[str]:
    shares = ", ".join(f"{share:.0%}" for share in info["shares"])
    return [f"{info['placed']:,} accounts on axes with {shares} of the variation"]


def leaning(info: Info) -> list[str]:
    anchors, threshold = info["anchors"], LeaningOptions.from_record(info["options"]).min_confidence
    places = ", ".join(f"{each['name']} {each['position']:+.2f}" for each in anchors)
    lines = [
        f"{info['placed']:,} of {info['nodes']:,} accounts placed",
        f"on {'a circle' if is_circular(len(anchors)) else 'an axis'}: {places}",
        f"no leaning: {info['unsure']:,} with a confidence below {threshold:g}",
    ]
    if info.get("unconnected"):
        lines[-1] += f" ({info['unconnected']:,} of them have no path to an anchor)"
    if info["without_vectors"]:
        lines[-1] += f", {info['without_vectors']:,} without a vector"
    if info.get("median_se"):
        lines.append(f"median standard error: {info['median_se']:.3f}")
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
