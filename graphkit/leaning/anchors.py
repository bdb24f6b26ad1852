"""Whether anchors can be told apart, and how much rests on each of their accounts."""

from collections.abc import Iterator, Sequence
from itertools import permutations
from typing import Any

import numpy as np

from graphkit.arrays import Array, Vectors
from graphkit.errors import InputError
from graphkit.leaning.circle import distance
from graphkit.leaning.placement import anchor_centres, angular_similarity, place
from graphkit.leaning.scale import is_circular

_MOST_ALIKE = 0.92  # in angular similarity: about 14 degrees


class AnchorsTooClose(InputError):
    """Two anchors cannot be told apart."""


def refuse_close_anchors(names: Sequence[str], anchors: Sequence[Vectors]) -> None:
    centres = anchor_centres(anchors)
    among = angular_similarity(centres, centres)
    for own, other in permutations(range(len(anchors)), 2):
        spread = angular_similarity(anchors[own], centres[[own]]).mean()
        if among[own, other] > min(_MOST_ALIKE, spread):
            mixed = ""
            if among[own, other] <= _MOST_ALIKE:
                mixed = f", less than the accounts of {names[own]!r} are from their mean"
            raise AnchorsTooClose(
                f"The anchors {names[own]!r} and {names[other]!r} are too close to tell apart: "
                f"{180 * (1 - among[own, other]):.0f} degrees{mixed}. Choose accounts whose "
                "audiences differ more, or merge the two."
            )


def shifts_without_each(
    vectors: Vectors, anchors: Sequence[Vectors], support: Array, threshold: float
) -> Iterator[dict[str, Any]]:
    """For each anchor account in turn: how far the placed `vectors` move without it."""
    usual = place(vectors, anchor_centres(anchors), support)
    placed = usual.confidence >= threshold
    for number, own in enumerate(anchors):
        for account in range(len(own)):
            figures: Sequence[float | None] = [None] * 3
            if len(own) > 1 and placed.any():
                others = [*anchors[:number], np.delete(own, account, 0), *anchors[number + 1 :]]
                moved = place(vectors[placed], anchor_centres(others), support[placed])
                shifts = distance(moved.leaning, usual.leaning[placed], is_circular(len(anchors)))
                lost = float(np.mean(moved.confidence < threshold))
                figures = [*np.quantile(shifts, [0.5, 0.95]).tolist(), lost]
            yield dict(zip(("median_shift", "shift_95", "share_unplaced"), figures, strict=True))
