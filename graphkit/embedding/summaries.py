"""What `embed` did, in lines of text, from its entry in `info`."""

from graphkit.core.pipeline.kinds import Info
from graphkit.core.wording import counted
from graphkit.embedding.options import EmbedOptions

DEAD_WALKS = (
    "Most directed walks die at once, at accounts that follow nobody in the graph, so the vectors "
    "say little. Embed with --no-directed."
)


def embed(info: Info) -> list[str]:
    options = EmbedOptions.from_record(info["options"])
    vectors = "smoothed vectors" if options.smooth else "vectors"
    lines = [
        f"{info['nodes']:,} {vectors} of {info['dim']} dimensions, "
        f"from {counted(info['walks'], options.walker + ' walk')} of {options.length} each"
    ]
    if info.get("trained", info["nodes"]) < info["nodes"]:
        lines.append(f"the {info['trained']:,} hubs were trained, and the others follow from them")
    if info.get("dead_walks"):
        lines.append(DEAD_WALKS)
    return lines
