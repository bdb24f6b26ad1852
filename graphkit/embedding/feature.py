"""The output column of the embedding."""

from graphkit.columns import Column

COLUMNS = (
    Column(
        "vector",
        "vector",
        "The account's vector, if you ask for it. In a text file it is a JSON list.",
        under_pseudonyms=True,
    ),
)
