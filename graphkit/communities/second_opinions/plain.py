"""A second opinion: the umap-learn and hdbscan packages, as they are published."""

import warnings
from pathlib import Path

import numpy as np

from graphkit.communities.labels import number_by_size
from graphkit.core.arrays import UNASSIGNED, Labels, Vectors, has_vector
from graphkit.errors import InputError
from graphkit.spelling import mention

_NEIGHBOURS, _DIMENSIONS, _MIN_SAMPLES = 15, 5, 10


def lay_out(vectors: Vectors, seed: int) -> Vectors:
    """UMAP's points, with NaN for an account without a vector."""
    present = has_vector(vectors)
    if present.sum() <= _NEIGHBOURS:
        raise InputError(
            f"UMAP needs more than {_NEIGHBOURS} accounts with a vector, and this graph has "
            f"{present.sum()}. Use {mention('method', 'leiden')}."
        )
    from umap import UMAP  # which takes many seconds

    model = UMAP(
        n_neighbors=_NEIGHBOURS,
        n_components=_DIMENSIONS,
        min_dist=0,
        metric="cosine",
        random_state=seed,
        n_jobs=1,  # so that a seed repeats
    )
    points = np.full((len(vectors), _DIMENSIONS), np.nan, np.float32)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", FutureWarning)  # of parameters that our users cannot set
        points[present] = model.fit_transform(vectors[present])
    return points


def cut(points: Vectors, size: int, cache: Path) -> Labels:
    """HDBSCAN's clusters, numbered from 1 by size. It keeps its tree in `cache` for other sizes."""
    from hdbscan import HDBSCAN

    model = HDBSCAN(size, min_samples=_MIN_SAMPLES, memory=str(cache), core_dist_n_jobs=1)
    labels, placed = np.full(len(points), UNASSIGNED, np.int32), has_vector(points)
    labels[placed] = model.fit_predict(points[placed])  # its noise is -1 too
    return number_by_size(labels, np.zeros_like(labels), 1)
