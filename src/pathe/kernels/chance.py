"""Random streams inside kernels (SplitMix64). Each entity has its own, so no draw depends on threads or batches."""

import numpy as np

from pathe.kernels.threads import kernel

_STRIDE = np.uint64(0x9E3779B97F4A7C15)


@kernel
def scramble(value: np.uint64) -> np.uint64:
    """A one-to-one map of 64 bits in which every input bit decides every output bit."""
    value = np.uint64(value) + _STRIDE
    value = (value ^ (value >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    value = (value ^ (value >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return value ^ (value >> np.uint64(31))


@kernel
def stream(seed: int, entity: int) -> np.uint64:
    """The first state of an entity's stream."""
    return scramble(scramble(np.uint64(seed)) ^ np.uint64(entity))


@kernel
def below(state: np.uint64, count: int) -> tuple[np.uint64, np.int64]:
    """The next state, and a uniform number in [0, count)."""
    return state + _STRIDE, np.int64(((scramble(state) >> np.uint64(32)) * np.uint64(count)) >> np.uint64(32))
