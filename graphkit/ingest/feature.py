"""The output columns that describe an account itself and its edges."""

from graphkit.columns import Column

COLUMNS = (
    Column("account", "text", "The account's id, or its pseudonym.", under_pseudonyms=True),
    Column(
        "status",
        "text",
        "Whether the account is kept, placed, unreached or unknown. Tables that go beyond the kept "
        "accounts have it.",
        under_pseudonyms=True,
    ),
    Column(
        "degree",
        "integer",
        "Its distinct neighbours in either direction, before accounts were pruned.",
    ),
    Column(
        "followers, followees",
        "integer",
        "Its edges in and out, before any pruning. For retweets, they are its retweeters and those "
        "that it retweeted.",
    ),
    Column("handle, bio", "text", "From its crawled profile, unless you give a table of accounts."),
    Column("followers_count", "integer", "Its followers on the whole platform, by that profile."),
)
