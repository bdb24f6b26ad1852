"""What the stages of communities did, in lines of text, from their entries in `info`."""

from graphkit.core.pipeline.kinds import Info
from graphkit.core.wording import counted, table_lines
from graphkit.embedding.summaries import DEAD_WALKS

_MEASURES = ("communities", "weak", "unassigned", "largest", "median", "modularity")


def tree(info: Info) -> list[str]:
    fitted = f"UMAP and HDBSCAN fitted on {info['sampled']:,} of {info['nodes']:,} accounts"
    return [f"{fitted}, in {info['trials']} trials" if "trials" in info else fitted]


def cluster(info: Info) -> list[str]:
    """A study that an earlier release clustered has sizes, and no levels."""
    lines = _levels(info) if info["levels"] else []
    if info.get("dead_walks"):  # which may be why nothing was found, so nothing else is blamed
        lines = [*lines, DEAD_WALKS] if info["suggested_levels"] else [DEAD_WALKS]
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
