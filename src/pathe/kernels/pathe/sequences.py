"""From walks to token sequences. Relation r is token r, and entity e is token R + e."""

import numpy as np

from pathe.kernels.pathe.chance import below, scramble, stream
from pathe.kernels.threads import kernel

NO_WALK = -1


@kernel
def pick(
    entities: np.ndarray,
    seed: int,
    bounds: np.ndarray,
    members: np.ndarray,
    starts: np.ndarray,
    hops: np.ndarray,
    hidden: np.ndarray,
    own_starts: np.ndarray,
    own: np.ndarray,
    picks: np.ndarray,
) -> None:
    """Fill picks [entities, views, 2] with each view's walk in and walk out, where they are NO_WALK.

    List 4e + 2·side of (bounds, members) holds an entity's mined walks, and the next list its triples. A walk is passed
    over if it takes a triple that is `hidden` (bool), or is in the entity's span of `own`.
    """
    most = picks.shape[1]
    deck, found = np.empty(0, members.dtype), np.zeros(2, np.int64)
    for i in range(len(entities)):
        # The complement keeps this stream apart from the one that mined the walks.
        state = stream(~seed, entities[i])
        for side in range(2):
            count = 0
            for slot in range(4 * entities[i] + 2 * side, 4 * entities[i] + 2 * side + 2):
                size = bounds[slot + 1] - bounds[slot]
                if size > len(deck):
                    deck = np.empty(2 * size, members.dtype)
                for k in range(size):
                    deck[k] = members[bounds[slot] + k]
                while size and count < most:
                    state, choice = below(state, size)
                    size -= 1
                    walk, deck[choice] = deck[choice], deck[size]
                    visible = True
                    for hop in range(starts[walk], starts[walk + 1]):
                        visible &= not hidden[hops[hop]]
                        for k in range(own_starts[i], own_starts[i + 1]):
                            visible &= own[k] != hops[hop]
                    if visible:
                        picks[i, count, side] = walk
                        count += 1
                if count:
                    break
            found[side] = count
        shorter = 0 if found[0] < found[1] else 1
        count = found[shorter]
        if 0 < count < found[1 - shorter]:
            for k in range(1, count):  # the shorter side is cycled in stored order
                while k and picks[i, k - 1, shorter] > picks[i, k, shorter]:
                    picks[i, k - 1, shorter], picks[i, k, shorter] = picks[i, k, shorter], picks[i, k - 1, shorter]
                    k -= 1
            for k in range(count, found[1 - shorter]):
                picks[i, k, shorter] = picks[i, k - count, shorter]


@kernel
def spell(
    focus: np.ndarray,
    pairs: np.ndarray,
    starts: np.ndarray,
    hops: np.ndarray,
    triples: np.ndarray,
    num_relations: int,
    tokens: np.ndarray,
    distances: np.ndarray,
) -> None:
    """Write the sequences `e r … focus … r e` of the [S, 2] pairs of walks one after another."""
    at = 0
    for s in range(len(pairs)):
        inward, outward = pairs[s, 0], pairs[s, 1]
        first = at
        if inward != NO_WALK:
            for hop in range(starts[inward], starts[inward + 1]):
                tokens[at], tokens[at + 1] = num_relations + triples[hops[hop], 0], triples[hops[hop], 1]
                at += 2
        centre = at
        tokens[at] = num_relations + focus[s]
        at += 1
        if outward != NO_WALK:
            for hop in range(starts[outward], starts[outward + 1]):
                tokens[at], tokens[at + 1] = triples[hops[hop], 1], num_relations + triples[hops[hop], 2]
                at += 2
        for j in range(first, at):
            distances[j] = abs(j - centre)


@kernel
def digests(starts: np.ndarray, values: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """uint64: for each span, a hash of its pairs (value, label) that does not depend on their order."""
    out = np.zeros(len(starts) - 1, np.uint64)
    for i in range(len(out)):
        for j in range(starts[i], starts[i + 1]):
            out[i] += scramble(scramble(np.uint64(values[j])) ^ np.uint64(labels[j]))
    return out
