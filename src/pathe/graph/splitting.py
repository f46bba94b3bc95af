"""Hold triples out of a graph for validation and testing. Twins always move together.

A split gives each triple a place. At random, units are drawn in turn: a group of twins, or by head or tail all the
facts of an entity. By time, the latest facts are held out.
"""

import logging
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl

from pathe.config import check_choice
from pathe.errors import PatheError, option
from pathe.graph.graph import Graph, directed
from pathe.graph.hiding import Hiding, Twins
from pathe.graph.mirrors import find_mirrors, find_twins, twin_groups

log = logging.getLogger(__name__)

TRAIN, VALID, TEST, UNPLACED = range(4)
"""The places of a triple. A split leaves out one that stays unplaced."""
SPLIT_BY = ("random", "time", "head", "tail")
SHARE = 0.1
"""Of the units that may be held out, the share for each held-out split."""
MOST = 50_000
"""Groups of twins in a drawn split. More would slow evaluation and sharpen no metric."""
FEWEST = 10
"""To reach this many groups in a held-out split, entities may lose their last training triple."""


@dataclass(frozen=True, kw_only=True)
class SplitRule:
    seed: int = 0
    by: str = "random"
    keeps_twins: bool = True
    """Whether all twins share a split, and not only mirrors."""

    def __post_init__(self) -> None:
        check_choice(option("split_by"), self.by, SPLIT_BY)
        if not 0 <= self.seed < 2**63:
            raise PatheError(f"{option('split_seed')} is {self.seed}, but must be from 0 to {2**63 - 1}")


def split(
    where: str,
    graph: Graph,
    rule: SplitRule,
    *,
    targets: Sequence[int] = (),
    parts: int = 2,
    times: pl.Series | None = None,
    earlier: np.ndarray | None = None,
) -> np.ndarray:
    """int8 [triples]: the place of each, with `parts` held-out splits.

    targets: the relations to hold out from, if not all. times: of each triple, or null.
    earlier: [triples], the places that an earlier training gave. None of its training triples is held out.
    """
    twins = find_twins(graph) if rule.keeps_twins else ()
    groups = twin_groups(graph, twins, either_way=rule.by == "random")
    targeted = np.isin(graph.triples[:, 1], targets) if len(targets) else np.ones(len(groups), bool)
    earlier = np.full(len(groups), UNPLACED, np.int8) if earlier is None else earlier
    if rule.by == "time":
        places = _cut_by_time(where, times, targeted, parts)
        # Neither may a later fact be trained on, nor a held-out one be known already.
        known = (places != TRAIN) & (_least(groups, np.minimum(places, earlier), len(groups))[groups] < places)
        if known.any():
            log.warning(f"{where}: left out {known.sum():,} late triples that an earlier twin or training gives away")
        places[known] = UNPLACED
    else:
        if rule.by == "random":
            members = np.flatnonzero(np.isin(groups, groups[targeted], kind="table"))
            units = groups[members]
        else:
            units, members = _entity_units(graph, rule.by, targets, groups, twins)
        places = _draw(where, graph, rule, units, members, earlier, parts)
    _note_twins(where, graph, twins)
    return places


def _least(owners: np.ndarray, values: np.ndarray, count: int, default: int = UNPLACED) -> np.ndarray:
    least = np.full(count, default, values.dtype)
    np.minimum.at(least, owners, values)
    return least


def _cut_by_time(where: str, times: pl.Series | None, targeted: np.ndarray, parts: int) -> np.ndarray:
    """Each cut falls between two times, as near to its share of the targeted facts as they allow."""
    if times is None:
        raise PatheError(
            f"{where}: no fact has a time, so {option('split_by', 'time')} cannot cut it; "
            "name the column with `time:` in a graph description"
        )
    moments = times.rank("dense").fill_null(0).to_numpy()
    distinct, counts = np.unique(moments[targeted & (moments > 0)], return_counts=True)
    if len(distinct) <= parts:
        raise PatheError(
            f"{where}: the facts to hold out from have {len(distinct)} different times, and a split by time needs "
            f"{parts + 1}; give finer times, or leave out {option('split_by', 'time')}"
        )
    share_from = counts[::-1].cumsum()[::-1] / counts.sum()
    cuts = [len(distinct)]
    for place in range(parts, TRAIN, -1):
        wanted = SHARE * len(cuts)
        cuts.insert(0, place + int(np.abs(share_from[place : cuts[0]] - wanted).argmin()))
    firsts = distinct[cuts[:-1]]
    starts = (str(times[int((moments == first).argmax())]) for first in firsts)
    log.info(f"{where}: cut by time, at {' and at '.join(starts)}")
    return np.searchsorted(firsts, moments, "right").astype(np.int8)


def _entity_units(
    graph: Graph, end: str, targets: Sequence[int], groups: np.ndarray, twins: Twins
) -> tuple[np.ndarray, np.ndarray]:
    """Every (unit, triple in it). A unit is an entity's facts of the targets, or without any, of one relation."""
    count = graph.num_relations
    asked = np.array(targets if len(targets) else range(count)) + count * (end == "tail")
    entities, types, _ = directed(graph.triples, count).astype(np.int64).T
    own = np.isin(types, asked)
    # The bundles of an asked type's twins go with it.
    edges, taken_by = Hiding(mirrors=find_mirrors(graph), twins=twins).twin_types(count)[:, asked][types].nonzero()
    if len(targets):
        units, real = entities[edges], entities[own]
    else:
        units, real = entities[edges] * count + taken_by, entities[own] * count + types[own] % count
    held = pl.DataFrame({"unit": units, "group": groups[edges % len(groups)]}).filter(np.isin(units, real)).unique()
    held = held.join(pl.DataFrame({"group": groups}).with_row_index("triple"), on="group")
    return np.unique(held["unit"].to_numpy(), return_inverse=True)[1], held["triple"].to_numpy()


def _last_turns(owners: np.ndarray, turns: np.ndarray) -> np.ndarray:
    """For each entity or relation of owners [triples, k], the latest turn among its triples."""
    last = np.full(owners.max() + 1, -1)
    for column in owners.T:
        np.maximum.at(last, column, turns)
    return last[last >= 0]


def _draw(
    where: str, graph: Graph, rule: SplitRule, units: np.ndarray, members: np.ndarray, earlier: np.ndarray, parts: int
) -> np.ndarray:
    """Hold units out in random order, passing over any that is the last one left to a relation or an entity.

    Triple members[i] is in unit units[i]. A unit that was placed earlier keeps its place.
    """
    triples, sizes = graph.triples, np.bincount(units)
    placed = _least(units, earlier[members], len(sizes))
    placed[placed == TEST] = parts
    queue = np.random.default_rng(rule.seed).permutation(np.flatnonzero((sizes > 0) & (placed == UNPLACED)))
    unit_turns = np.where(placed == TRAIN, len(queue), -1)  # all that stays in any case shares the last turn
    unit_turns[queue] = np.arange(len(queue))
    turns = _least(members, unit_turns[units], len(triples), default=len(queue))

    cost = np.zeros(len(queue) + 1, np.int8)
    if rule.by == "random":  # by head or tail, this would pass over every entity with many facts
        cost[_last_turns(triples[:, ::2], turns)] = 1
    cost[_last_turns(triples[:, 1:2], turns)] = 2
    free, uncovering = (queue[cost[:-1] == level] for level in (0, 1))

    num_units = int(np.count_nonzero(sizes))
    most = MOST if rule.by == "random" else MOST * num_units // len(members)
    have = np.bincount(placed, minlength=UNPLACED)[VALID : VALID + parts]
    lacking = np.maximum(max(1, min(most, round(SHARE * num_units))) - have, 0)
    # The place of each unit that is still wanted, in turn. At least half of what is new is left to train on.
    wanted = VALID + np.nonzero(np.arange(lacking.max())[:, None] < lacking)[1]
    wanted = wanted[: max(parts, len(queue) // 2)]
    forced = uncovering[: max(0, min(len(wanted), parts * FEWEST - have.sum()) - len(free))]
    held = np.concatenate([free[: len(wanted)], forced])
    placed[held] = wanted[: len(held)]
    placed[placed == UNPLACED] = TRAIN
    places = np.zeros(len(triples), np.int8)
    np.maximum.at(places, members, placed[units])

    if not np.bincount(places, minlength=parts + 1).all():
        raise _too_few(where, rule, num_units, parts, trained_on=bool((earlier == TRAIN).any()))
    if len(forced):
        log.warning(f"{where}: the graph is so sparse that held-out triples name entities with no training triple")
    elif len(held) < len(wanted):
        log.info(f"{where}: fewer triples than usual are held out, so that every entity and relation stays in training")
    return places


def _too_few(where: str, rule: SplitRule, num_units: int, parts: int, trained_on: bool) -> PatheError:
    noun = "triples" if rule.by == "random" else f"{rule.by}s"
    if trained_on:
        return PatheError(
            f"{where}: too few {noun} are new to the model of {option('start')}, so none can be held out from it; "
            f"add facts, or use {option('start', 'pretrained')}"
        )
    return PatheError(
        f"{where}: too few {noun} to split ({num_units:,} to hold out from); training needs a triple of each relation, "
        f"and {parts} more {noun} must be held out. Add facts"
    )


def _note_twins(where: str, graph: Graph, twins: Twins) -> None:
    pairs = dict.fromkeys([*find_mirrors(graph), *((min(r, s), max(r, s)) for r, s, _ in twins)])
    if names := [" / ".join(dict.fromkeys(repr(graph.relations[r]) for r in pair)) for pair in pairs]:
        more = f" and {len(names) - 5} more" if len(names) > 5 else ""
        log.info(f"{where}: these relations state facts twice, so twins share a split: {', '.join(names[:5])}{more}")
