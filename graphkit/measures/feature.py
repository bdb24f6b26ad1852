"""The columns of `export --centrality`."""

from graphkit.core.pipeline.feature import Column, Feature

_COLUMNS = (
    Column(
        "pagerank",
        "number",
        "Its PageRank along the kept edges, with a damping of 0.85. The kept accounts' sum to 1.",
    ),
    Column(
        "participation",
        "number",
        "0 if its neighbours are all in one community, and near 1 if they are spread over many.",
    ),
    Column(
        "within_degree",
        "number",
        "Its neighbours inside its community, in standard deviations from that community's mean.",
    ),
)

FEATURE = Feature(columns=_COLUMNS)
