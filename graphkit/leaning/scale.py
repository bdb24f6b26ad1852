"""The scale of leaning. `info` reads this, so it imports nothing."""


def is_circular(anchors: int) -> bool:
    """Three anchors or more lie on a circle, where -1 meets +1. Two lie on an axis."""
    return anchors > 2
