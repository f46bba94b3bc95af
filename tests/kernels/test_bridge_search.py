import itertools

import numpy as np
import polars as pl
import pytest
import torch
from scipy.sparse import vstack

from pathe.graph.graph import Graph, directed
from pathe.graph.hiding import Hiding
from pathe.kernels.bridge import driver, frontier
from pathe.kernels.bridge.layout import ABSENT, Limits, Search, Weights
from pathe.kernels.vectors import rows
from pathe.models.bridge import Bridge, BridgeConfig
from pathe.models.bridge.contexts import Contexts, hidden_types, sample_entities
from pathe.models.bridge.propagation import propagate
from pathe.models.bridge.statistics import Statistics


def skewed_graph(rng, entities=40, relations=3, triples=150):
    ends = (entities * rng.random((triples, 2)) ** 2).astype(np.int32)
    facts = np.unique(np.insert(ends, 1, rng.integers(relations, size=triples), axis=1), axis=0)
    return Graph(pl.Series(np.arange(entities)).cast(pl.String), tuple(map(str, range(relations))), facts)


def random_task(seed, *, training=True, pooled=False, cold=False, hops=3, senders=6, fanout=4, places=9, hub_edges=12):
    rng = np.random.default_rng(seed)
    torch.manual_seed(seed)
    graph = skewed_graph(rng)
    network = Bridge(BridgeConfig(hops=hops, statistics=True), graph.relations).network
    for parameter in network.parameters():
        parameter.data += 0.1 * torch.randn_like(parameter)
    edges = directed(graph.triples[rng.choice(len(graph.triples), 6)], graph.num_relations)
    contexts, statistics = Contexts.of(graph), Statistics.of(graph)
    if training:
        sample, log_weight = sample_entities(graph, 25, rng)
        if pooled:
            contexts = contexts.restricted(graph, np.concatenate([sample, edges[:, 0], rng.choice(40, 5)]))
        hiding = Hiding(every_link=bool(seed % 2), cold_types=(0, 4) if cold else ())
        hidden, bundles = hidden_types(graph, edges, hiding), hiding.bundles(graph, edges, rng)
        queries, own = contexts.answered_queries(graph, edges, hidden, bundles)
        noise = rng.standard_exponential(64, dtype=np.float32)
        pool = contexts.pool(sample, rng.integers(64, size=12), log_weight=log_weight, sharpness=0.8, noise=noise)
        counts = vstack([contexts.counts, own], format="csr")
    else:
        queries, counts, own = contexts.open_queries(edges[:, :2]), contexts.counts, None
        pool = contexts.pool(np.arange(0, 40, 2), np.zeros(12), closed=True)
    types = network.relation_encoder.embed_types(graph.relations, statistics.type_features())
    entities = network.entity_encoder(counts, types)
    asked = network.embed_queries(types, entities, queries, statistics.of_queries(edges, queries, own))
    limits = Limits(hops, senders, fanout * senders // 2, hub_edges, -1.0, fanout, 99, places)
    task = Search(contexts.edges, asked.queries, limits, pool, network.head.coarse(entities, asked, True), True)
    weights = network.propagation.weights(types, entities, asked)
    return graph, task, Weights(*(tensor.detach().clone().requires_grad_() for tensor in weights))


def by_entity(found):
    """The two forms may order a shortlist differently."""
    order = torch.arange(len(found.entity))[:, None], found.entity.argsort(dim=1, stable=True)
    return [values[order] for values in found[:-1]] + [found.coarse]


def assert_forms_agree(task, weights):
    compiled, plain = by_entity(driver.find_shortlist(task, weights)), by_entity(propagate(task, weights))
    torch.testing.assert_close(compiled, plain, atol=2e-4, rtol=1e-4)
    pulls = [torch.randn_like(states) for states in plain[4:6]]
    grads = [torch.autograd.grad(form[4:6], weights, pulls) for form in (compiled, plain)]
    for name, ours, theirs in zip(Weights._fields, *grads, strict=True):
        assert theirs.abs().max() > 0, name
        torch.testing.assert_close(ours, theirs, atol=1e-4 * theirs.abs().max().item(), rtol=1e-3, msg=name)


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize(
    "settings",
    [
        {},
        {"training": False},
        {"pooled": True},
        {"cold": True},
        {"fanout": 1, "hub_edges": 7},
        {"hops": 1},
        {"hops": 5, "senders": 99, "fanout": 99, "places": 60},
    ],
    ids=str,
)
def test_search_equals_its_torch_form_in_values_and_gradients(seed, settings):
    assert_forms_agree(*random_task(seed, **settings)[1:])


@pytest.mark.parametrize("seed", range(4))
def test_a_part_of_the_graph_keeps_its_edges_and_the_sizes_and_contexts_of_the_whole(seed):
    rng = np.random.default_rng(seed)
    graph, entities = skewed_graph(rng), np.append(rng.choice(40, 1 + 8 * seed), 40)
    whole = Contexts.of(graph)
    part = whole.restricted(graph, entities)

    def listed(edges, ids):
        return [
            (ids[source], edges.bundle_type[bundle], ids[target], edges.bundle_size[bundle])
            for source in range(len(ids))
            for bundle in range(*edges.first_bundle[source : source + 2])
            for target in edges.target[slice(*edges.bundle_start[bundle : bundle + 2])]
        ]

    inside = [edge for edge in listed(whole.edges, range(41)) if edge[0] in entities and edge[2] in entities]
    assert listed(part.edges, part.entities) == inside
    assert (part.counts[part.edges.row] != whole.counts[whole.edges.row[part.entities]]).nnz == 0


def test_search_grows_its_buffers(monkeypatch):
    monkeypatch.setattr(driver, "FIRST_ROOM", 2)
    monkeypatch.setattr(driver._Workspace, "idle", [])
    monkeypatch.setattr(driver, "_TRACE_FACTOR", 1)
    assert_forms_agree(*random_task(0, senders=99, fanout=99)[1:])
    assert max(space.room for space in driver._Workspace.idle) > 2


@pytest.mark.parametrize("hops", [1, 2, 3, 4])
def test_unit_weights_count_paths(hops):
    graph, task, weights = random_task(hops, training=False, hops=hops, senders=99, fanout=99, places=40)
    weights = Weights(*map(torch.zeros_like, weights))
    for ones in (weights.boundary, weights.relation_bias, weights.gate):
        ones += 1
    # A huge bias in channel 1 fixes the norm, so that channel 0 passes its sum on unchanged.
    weights.linear[:, 0, 0], weights.bias[:, 1], weights.norm_weight[:, 0] = 1, 1e8, 1e8 / 32**0.5
    found = driver.find_shortlist(task, weights)

    edges = directed(graph.triples, graph.num_relations)
    for query, anchor in enumerate(task.queries.anchor[:4]):
        walks, ends = np.zeros(graph.num_entities), [anchor]
        for length in range(hops + 1):
            # A state is kept between hops, so a walk counts once for each choice of the hops in which it moves.
            np.add.at(walks, ends, len(list(itertools.combinations(range(hops), length))))
            ends = [target for end in ends for target in edges[edges[:, 0] == end, 2]] if length < hops else []
        listed = found.entity[query] != ABSENT
        assert listed.sum() > 10
        np.testing.assert_allclose(found.final_state[query, listed, 0], walks[found.entity[query, listed]], rtol=1e-5)


@pytest.mark.parametrize("seed", range(20))
def test_threshold_is_the_first_key_left_out(seed):
    rng = np.random.default_rng(seed)
    keys = (rng.normal(size=50) ** 3).round(seed % 3).astype(np.float32)
    keys[: seed % 2] = np.nextafter(keys[-1], np.float32(np.inf))
    for most in range(52):
        assert frontier.threshold(keys, 50, most) == (np.sort(keys)[::-1][most] if most < 50 else -np.inf)


def test_weighted_negatives_estimate_the_full_softmax():
    _, task, weights = random_task(0, places=60)
    task = task._replace(pool=task.pool._replace(allowed=np.ones(41, bool)))

    def mass(task):
        with torch.no_grad():
            found = driver.find_shortlist(task, weights)
        entity = found.entity[:, 1:].long()
        return (
            (found.coarse.double().gather(1, entity.clamp(min=0)) + found.log_weight[:, 1:]).exp() * (entity != ABSENT)
        ).sum(1)

    rng, few = np.random.default_rng(0), task._replace(limits=task.limits._replace(places=8))
    noises = rng.standard_exponential((400, 64), dtype=np.float32)
    estimates = torch.stack([mass(few._replace(pool=few.pool._replace(noise=noise))) for noise in noises])
    torch.testing.assert_close(estimates.mean(0), mass(task), rtol=0.06, atol=0)


def test_rows_share_memory_with_their_tensor():
    tensor = torch.zeros(3, 4)
    rows(tensor).view(np.float32)[5] = 1
    assert tensor[1, 1] == 1
