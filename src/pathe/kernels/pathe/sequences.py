"""From walks to token sequences. Relation r is token r, and entity e is token R + e."""

import numpy as np

from pathe.kernels.chance import below, stream
from pathe.kernels.threads import kernel

NO_WALK = -1


@kernel
def _span(starts: np.ndarray, walk: int) -> tuple[int, int]:
    """Where a walk's hops begin and end. After the mined walks come the triples, as walks of one hop."""
    mined = len(starts) - 1
    if walk < mined:
        return starts[walk], starts[walk + 1]
    return starts[mined] + walk - mined, starts[mined] + walk - mined + 1


@kernel
def _triple(hops: np.ndarray, hop: int) -> int:
    return hops[hop] if hop < len(hops) else hop - len(hops)


@kernel
def _shuffled(members: np.ndarray, first: int, place: int, swaps: np.ndarray, drawn: int) -> int:
    """The walk at a place of the list that begins at `first`, after `drawn` steps of a Fisher-Yates shuffle.

    A hub's list is too long to copy, so swap k is noted in swaps[k, :2] as (place, walk), and swaps[place, 2] = k. The
    notes are never cleared: one counts only if it is recent, and points back.
    """
    k = swaps[place, 2]
    return swaps[k, 1] if 0 <= k < drawn and swaps[k, 0] == place else members[first + place]


@kernel
def sample_walks(
    entities: np.ndarray,
    seed: int,
    bounds: np.ndarray,
    members: np.ndarray,
    starts: np.ndarray,
    hops: np.ndarray,
    hidden: np.ndarray,
    maybe_hidden: np.ndarray,
    own_starts: np.ndarray,
    own: np.ndarray,
    picks: np.ndarray,
) -> None:
    """Fill picks [entities, views, 2] with each view's walk in and walk out, where they are NO_WALK.

    List 4e + 2·side of (bounds, members) holds an entity's mined walks, and the next list its triples. A walk is passed
    over if it takes a triple that is in the sorted `hidden`, or in the entity's span of `own`. `maybe_hidden`, a power
    of two long, is True at every hidden triple modulo that length.
    """
    most = picks.shape[1]
    swaps, found = np.empty((0, 3), np.int32), np.zeros(2, np.int64)
    for i in range(len(entities)):
        # The complement keeps this stream apart from the one that mined the walks.
        state = stream(~seed, entities[i])
        for side in range(2):
            count = 0
            for slot in range(4 * entities[i] + 2 * side, 4 * entities[i] + 2 * side + 2):
                first, size, drawn = bounds[slot], bounds[slot + 1] - bounds[slot], 0
                if size > len(swaps):
                    swaps = np.empty((2 * size, 3), np.int32)
                while drawn < size and count < most:
                    state, choice = below(state, size - drawn)
                    walk = _shuffled(members, first, choice, swaps, drawn)
                    last = _shuffled(members, first, size - drawn - 1, swaps, drawn)
                    swaps[drawn, 0], swaps[drawn, 1], swaps[choice, 2] = choice, last, drawn
                    drawn += 1
                    visible = True
                    for hop in range(*_span(starts, walk)):
                        triple = _triple(hops, hop)
                        if maybe_hidden[triple & (len(maybe_hidden) - 1)]:
                            visible &= hidden[np.searchsorted(hidden, triple, "right") - 1] != triple
                        for k in range(own_starts[i], own_starts[i + 1]):
                            visible &= own[k] != triple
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
def write_tokens(
    anchors: np.ndarray,
    pairs: np.ndarray,
    starts: np.ndarray,
    hops: np.ndarray,
    triples: np.ndarray,
    num_relations: int,
    tokens: np.ndarray,
    distances: np.ndarray,
) -> None:
    """Write the sequences `e r … anchor … r e` of the [S, 2] pairs of walks one after another."""
    at = 0
    for s in range(len(pairs)):
        inward, outward = pairs[s, 0], pairs[s, 1]
        first = at
        if inward != NO_WALK:
            for hop in range(*_span(starts, inward)):
                triple = _triple(hops, hop)
                tokens[at], tokens[at + 1] = num_relations + triples[triple, 0], triples[triple, 1]
                at += 2
        centre = at
        tokens[at] = num_relations + anchors[s]
        at += 1
        if outward != NO_WALK:
            for hop in range(*_span(starts, outward)):
                triple = _triple(hops, hop)
                tokens[at], tokens[at + 1] = triples[triple, 1], num_relations + triples[triple, 2]
                at += 2
        for j in range(first, at):
            distances[j] = abs(j - centre)
