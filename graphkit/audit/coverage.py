"""How much of the participants' feeds the data covers."""

from typing import Any

import numpy as np
import pandas as pd

from graphkit.arrays import Array
from graphkit.audit.sample import Sample


def coverage(sample: Sample, traits: dict[str, Array]) -> pd.DataFrame:
    """`traits` are of authors; fetched and unfetched friends are compared on them."""
    feed, (followers, friends), fetched = sample.feed, sample.friends, sample.friend_fetched
    each = np.bincount(followers)
    in_network, outside = sample.in_network.sum(), len(sample.out_of_network[0])
    rows: dict[str, Any] = {
        "participants with a friend list": np.count_nonzero(each),
        "participants with a counted impression": np.count_nonzero(feed.by_participant(feed.seen)),
        "median friends of a participant": np.median(each[each > 0]),
        "distinct friends": len(np.unique(friends)),
        "distinct friends fetched": len(np.unique(feed.author)),
        "mean share of a participant's friends fetched": np.mean(
            np.bincount(followers, fetched)[each > 0] / each[each > 0]
        ),
        "impressions counted": len(feed.seen_pair),
        "share of in-network impressions counted": len(feed.seen_pair) / in_network,
        "share of impressions that are retweets": sample.retweets_seen
        / len(sample.tables["impressions"]),
        "share of distinct original impressions out of network": outside / (outside + in_network),
    }
    if "participants" in sample.tables:
        unlisted = sample.column("participants", "text", "participant").is_null()
        rows["participants with friends and no row in participants"] = np.sum(
            np.asarray(unlisted)[np.unique(followers)]
        )
    if len(sample.ages):
        rows["median age of a post when seen, in hours"] = np.median(sample.ages)
        rows["share of posts seen within 12 hours"] = np.mean(sample.ages < 12)
        rows["share of posts seen before their date, as when zones differ"] = np.mean(
            sample.ages < 0
        )
    for name, values in traits.items():
        for label, chosen in (("fetched", fetched), ("unfetched", ~fetched)):
            known = values[np.unique(friends[chosen])]
            known = known[~np.isnan(known)]
            if len(known):
                rows[f"median {name} of {label} friends"] = np.median(known)
    return pd.DataFrame({"measure": list(rows), "value": np.array(list(rows.values()), float)})
