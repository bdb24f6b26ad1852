"""Random numbers inside kernels: SplitMix64, with one word of state per stream.

A stream belongs to a walk or an account, not to a thread, so results do not depend on how
the work is divided.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from graphkit.core.compute.jit import inline

_GOLDEN = np.uint64(0x9E3779B97F4A7C15)


@inline
def scramble(word: Any) -> Any:
    word = np.uint64(word)
    word = (word ^ (word >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    word = (word ^ (word >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return word ^ (word >> np.uint64(31))


@inline
def stream(seed: int, number: Any) -> Any:
    """The starting state of the stream with this number."""
    return scramble(scramble(np.uint64(seed) + _GOLDEN) + np.uint64(number) * _GOLDEN)


@inline
def uniform(states: NDArray[np.uint64], which: Any) -> Any:
    """Advance one stream, and return a float in [0, 1)."""
    states[which] += _GOLDEN
    return np.int64(scramble(states[which]) >> np.uint64(11)) * 2.0**-53


@inline
def below(states: NDArray[np.uint64], which: Any, limit: Any) -> Any:
    """Advance one stream, and return an integer in [0, limit)."""
    return np.int64(uniform(states, which) * limit)
