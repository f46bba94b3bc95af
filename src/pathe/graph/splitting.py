"""Hold triples out of a graph for validation and testing.

Twins (a triple and its mirror) move as one group. Groups are drawn in random order, passing over any that is the last
one left to an entity or a relation.
"""

import logging
from collections.abc import Sequence

import numpy as np

from pathe.errors import PatheError
from pathe.graph.graph import Graph
from pathe.graph.mirrors import find_mirrors, twin_groups

log = logging.getLogger(__name__)

SHARE = 0.1
"""Of the triples that may be held out, the share for each held-out split."""
MOST = 50_000
"""Groups in a held-out split. More would slow evaluation and sharpen no metric."""
FEWEST = 10
"""To reach this many groups in a held-out split, entities may lose their last training triple."""


def _last_turns(owners: np.ndarray, turns: np.ndarray) -> np.ndarray:
    """For each entity or relation of owners [triples, k], the latest turn among its triples."""
    last = np.full(owners.max() + 1, -1)
    for column in owners.T:
        np.maximum.at(last, column, turns)
    return last[last >= 0]


def split(where: str, graph: Graph, seed: int, targets: Sequence[int] = (), parts: int = 2) -> list[np.ndarray]:
    """The training triples and then `parts` held-out sets, each sorted.

    targets: the relations to hold out from, if not all. The twin of a held-out triple goes with it in any case.
    """
    if not 0 <= seed < 2**63:
        raise PatheError(f"--split-seed is {seed}, but must be from 0 to {2**63 - 1}")
    triples, count = graph.triples, len(graph.triples)
    groups = twin_groups(graph, ())
    eligible = np.zeros(count, bool)
    eligible[groups[np.isin(triples[:, 1], targets)] if len(targets) else groups] = True
    queue = np.random.default_rng(seed).permutation(np.flatnonzero(eligible))
    turns = np.full(count, len(queue))  # the groups that stay in any case share the last turn
    turns[queue] = np.arange(len(queue))
    turns = turns[groups]

    cost = np.zeros(len(queue) + 1, np.int8)
    cost[_last_turns(triples[:, ::2], turns)] = 1
    cost[_last_turns(triples[:, 1:2], turns)] = 2
    free, uncovering = (np.flatnonzero(cost[:-1] == level) for level in (0, 1))
    if len(free) + len(uncovering) < parts:
        raise PatheError(
            f"{where}: too few triples to split ({np.count_nonzero(turns < len(queue)):,}"
            f"{' of the target relations' if len(targets) else ''}); training needs one of each relation, and "
            f"{parts} more must be held out. Add facts"
        )
    wanted = parts * min(MOST, max(1, round(SHARE * len(queue))))
    forced = uncovering[: max(0, min(wanted, parts * FEWEST) - len(free))]
    held = np.concatenate([free[:wanted], forced])
    places = np.zeros(len(queue) + 1, np.int8)
    places[held] = 1 + np.arange(len(held)) % parts
    places = places[turns]

    if mirrors := find_mirrors(graph):
        names = [" / ".join(dict.fromkeys(repr(graph.relations[r]) for r in pair)) for pair in mirrors]
        more = f" and {len(names) - 5} more" if len(names) > 5 else ""
        log.info("%s: listed in both directions, so twins share a split: %s%s", where, ", ".join(names[:5]), more)
    if len(forced):
        log.warning("%s: the graph is so sparse that held-out triples name entities with no training triple", where)
    elif len(held) < wanted:
        log.info("%s: fewer triples than usual are held out, so that every entity stays in training", where)
    return [triples[places == place] for place in range(parts + 1)]
