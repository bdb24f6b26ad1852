"""Invented handles and bios, whose words give an account's community away."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from graphkit.core.arrays import UNASSIGNED, Array

_TOPICS = """astronomy baking beekeeping birding chess climbing comics cricket cycling esports
farming fencing folklore football gardening geology jazz knitting linguistics nursing opera pottery
poetry railways robotics rowing rugby sailing skating surfing teaching theatre trams typography
vinyl weaving whisky"""
_PLACES = "harbour uplands marsh valley island delta forest plateau coast lakes moors dunes fens"
_COMMON = "coffee parent news music books travel films food writer student dogs cats opinions"


def profiles(ids: Array, accounts: Array, community: Array, seed: int) -> pa.Table:
    random = np.random.default_rng([seed, 3, int(accounts[0])])
    topics, places, common = (pa.array(each.split()) for each in (_TOPICS, _PLACES, _COMMON))

    def word(words: pa.Array, own_share: float) -> pa.Array:
        own = (random.random(len(ids)) < own_share) & (community != UNASSIGNED)
        return words.take(
            np.where(own, community, random.integers(10**6, size=len(ids))) % len(words)
        )

    topic = word(topics, 0.7)
    return pa.table(
        {
            "account": pa.array(ids).cast(pa.string()),
            "handle": pc.binary_join_element_wise(topic, pa.array(accounts).cast(pa.string()), "_"),
            "bio": pc.binary_join_element_wise(topic, word(common, 0), word(places, 0.4), ", "),
        }
    )
