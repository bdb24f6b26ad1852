"""The exact minimum spanning tree under mutual reachability, by Borůvka's method.

In each round every component finds its nearest point outside it, through a tree of bounding
boxes. The hdbscan package does the same on one core, without a pause for progress or a signal.
"""

from functools import partial
from typing import Any, NamedTuple

import numpy as np
from scipy.spatial import KDTree

from graphkit.core.arrays import Advance, Array, Vectors
from graphkit.core.compute.jit import inline, kernel
from graphkit.core.compute.simd import LANES, aligned_zeros
from graphkit.core.compute.threads import in_threads, spans
from graphkit.core.graph.structure import root_of

_LEAF = 24
_BLOCK = 1 << 14  # points; fixed, so that ties fall the same way on any number of threads
_MIXED = -1


class _Boxes(NamedTuple):
    """Node n has the children 2n and 2n + 1. The root is 1, and the upper half are leaves."""

    low: Vectors
    high: Vectors
    starts: Array  # of each leaf's points


def spanning_tree(
    points: Vectors, min_samples: int, threads: int, advance: Advance
) -> tuple[Array, Array]:
    """The two ends and the length of each edge, for points of at most eight dimensions."""
    count = len(points)
    finder = KDTree(points, _LEAF)
    order = finder.indices  # which keeps near points together
    padded = aligned_zeros(count, LANES)
    padded[:, : points.shape[1]] = points[order]
    cores = np.empty(count, np.float32)  # squared, as all distances here
    for span in spans(count, 8 * _BLOCK):
        found = finder.query(points[order[span]], [min(min_samples + 1, count)], workers=threads)
        cores[span] = found[0][:, 0] ** 2
        advance(span.stop / count / 2)

    boxes, floors = _enclose(padded), cores.copy()
    components, parents = np.arange(count, dtype=np.int32), np.arange(count, dtype=np.int32)
    ends, lengths = np.empty((count - 1, 2), np.int32), np.empty(count - 1, np.float32)
    nearest = np.empty(count, np.int32)
    left = count
    while left > 1:
        owners = _owners(boxes, components)
        search = partial(_search, boxes, owners, padded, cores, components, left, floors, nearest)
        in_threads(search, [(span.start, span.stop) for span in spans(count, _BLOCK)], threads)
        left = _join(components, left, floors, nearest, parents, ends, lengths)
        advance(1 - np.log(left) / np.log(count) / 2)
    return order[ends], np.sqrt(lengths)


def _enclose(points: Vectors) -> _Boxes:
    starts = np.array([0, len(points)])
    while len(points) > _LEAF * (len(starts) - 1):  # halved as the k-d tree was
        starts = np.sort(np.concatenate([starts, starts[:-1] + np.diff(starts) // 2]))
    corners = []
    for extreme in (np.minimum, np.maximum):
        levels = [extreme.reduceat(points, starts[:-1])]
        while len(levels[0]) > 1:
            levels.insert(0, extreme(levels[0][::2], levels[0][1::2]))
        corners.append(np.concatenate([levels[0], *levels]))
    return _Boxes(corners[0], corners[1], starts)


def _owners(boxes: _Boxes, components: Array) -> Array:
    """The component that holds all of a node's points, or _MIXED."""
    lowest, highest = (f.reduceat(components, boxes.starts[:-1]) for f in (np.minimum, np.maximum))
    levels = [np.where(lowest == highest, lowest, _MIXED)]
    while len(levels[0]) > 1:
        first, second = levels[0][::2], levels[0][1::2]
        levels.insert(0, np.where(first == second, first, _MIXED))
    return np.concatenate([levels[0], *levels])


@inline
def _gap(points: Vectors, point: Any, low: Vectors, high: Vectors, box: Any) -> Any:
    total = np.float32(0)
    for k in range(LANES):
        outside = max(
            low[box, k] - points[point, k], points[point, k] - high[box, k], np.float32(0)
        )
        total += outside * outside
    return total


@kernel
def _search(
    boxes: _Boxes,
    owners: Array,
    points: Vectors,
    cores: Array,
    components: Array,
    count: int,
    floors: Array,
    nearest: Array,
    span: Any,
) -> None:
    """Find the nearest outsider of each point that has a nearer one than its component so far.

    `floors` rises to the least that this distance can be, which spares searches in later rounds.
    """
    low, high, starts = boxes
    leaves = len(starts) - 1
    bests = np.full(count, np.inf, np.float32)
    nodes, gaps = np.empty(64, np.uint64), np.empty(64, np.float32)
    for point in range(np.uint64(span[0]), np.uint64(span[1])):
        own, floor = components[point], floors[point]
        best, nearest[point] = bests[own], -1
        nodes[0], gaps[0], depth = 1, 0, 1
        while depth and best > floor:
            depth -= 1
            node = nodes[depth]
            if gaps[depth] >= best or owners[node] == own:
                continue
            if node >= leaves:
                leaf = np.int64(node) - leaves
                for other in range(np.uint64(starts[leaf]), np.uint64(starts[leaf + 1])):
                    if components[other] != own and cores[other] < best:
                        reach = max(_gap(points, point, points, points, other), cores[other], floor)
                        if reach < best:
                            best, nearest[point] = reach, other
                continue
            near, far = node + node, node + node + np.uint64(1)
            near_gap, far_gap = (
                _gap(points, point, low, high, near),
                _gap(points, point, low, high, far),
            )
            if far_gap < near_gap:
                near, far, near_gap, far_gap = far, near, far_gap, near_gap
            nodes[depth], gaps[depth] = far, far_gap
            nodes[depth + 1], gaps[depth + 1] = near, near_gap
            depth += 2
        bests[own], floors[point] = best, max(floor, best)


@kernel
def _join(
    components: Array,
    count: int,
    floors: Array,
    nearest: Array,
    parents: Array,
    ends: Array,
    lengths: Array,
) -> int:
    """Add each component's shortest edge, number the components anew, and return their count."""
    chosen = np.full(count, -1, np.int32)
    for point, own in enumerate(components):
        if nearest[point] >= 0 and (chosen[own] < 0 or floors[point] < floors[chosen[own]]):
            chosen[own] = point
    edges = len(components) - count
    for end in chosen:
        mine, theirs = root_of(parents, end), root_of(parents, nearest[end])
        if mine != theirs:
            parents[max(mine, theirs)] = min(mine, theirs)
            ends[edges, 0], ends[edges, 1], lengths[edges] = end, nearest[end], floors[end]
            edges += 1
    count = 0
    for point in range(len(components)):
        root = root_of(parents, point)
        components[point] = count if root == point else components[root]
        count += root == point
    return count
