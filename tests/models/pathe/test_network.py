import json
import re

import numpy as np
import polars as pl
import pytest
import torch
import yaml
from torch.nn.functional import leaky_relu, pad

from pathe.graph.graph import Graph
from pathe.kernels.pathe.attention import Ragged
from pathe.models.pathe import PathE, PathEConfig
from pathe.models.pathe.heads import Heads
from pathe.models.pathe.network import Network
from pathe.models.pathe.sequences import WalkIndex

RENAMED = {
    "aggregator.aggregator.agg_cls": "aggregator.token",
    "aggregator.aggregator.sa_encoder": "aggregator",
    "aggregator.aggregator.mha_layer": "aggregator.attention",
    "aggregator.aggregator.recurrent_net": "aggregator.lstm",
    "aggregator.h2tails_contextualiser": "context.0",
    "aggregator.t2heads_contextualiser": "context.1",
    "rel_embeddings.weight": "path_relations",
    "pred_link_embeddings.weight": "link_relations",
    "pos_embeddings.weight": "encoder.positions",
    r"rcontext_projector.(\w+)_gcn.model.1": r"projector.\1",
    "rcontext_projector": "projector",
    "relpredict_head_avg": "relation_head",
    "link_predict_head1": "link_hidden",
    "link_predict_head2": "link_output",
}
SIZES = "embedding_dim", "num_encoder_layers", "dim_feedforward", "node_projector", "ent_aggregation", "num_agg_layers"


def graph_of(triples, entities, relations):
    labels = pl.Series([f"e{i}" for i in range(entities)])
    return Graph(labels, tuple(f"r{i}" for i in range(relations)), np.unique(np.array(triples, np.int32), axis=0))


def our_weights(published):
    """Under our names, and without the rows for the padding and mask tokens."""
    weights = {}
    for name, values in published.items():
        for theirs, ours in RENAMED.items():
            name = re.sub(f"^{theirs}", ours, name)
        weights[name] = torch.tensor(values)
    for name in ("projector.incoming.weight", "projector.outgoing.weight"):
        weights[name] = weights[name][:, 2:]
    return weights | {
        "path_relations": weights["path_relations"][2:],
        "encoder.positions": weights["encoder.positions"][1:],
    }


@pytest.mark.parametrize(
    "name", ["avg", "transformer_1_layer", "transformer_2_layers", "single_query", "recurrent_context_heads"]
)
def test_both_heads_give_the_authors_numbers(shared, name):
    case = json.loads((shared / "reference" / "forward" / f"{name}.json").read_text())
    graph = graph_of(case["graph"], case["num_entities"], case["num_relations"])
    config = PathEConfig(**case["config"], log_counts=False, walk_steps=5)
    network = PathE(config, graph.relations).eval().network
    network.load_state_dict(our_weights(case["weights"]))
    sequences = [sequence for views in case["sequences"] for sequence in views]
    tokens = np.empty((len(sequences), 7), np.int32)
    tokens[:, ::2] = graph.num_relations + np.array([sequence["entities"] for sequence in sequences])
    tokens[:, 1::2] = [sequence["relations"] for sequence in sequences]
    distances = np.array([abs(np.arange(7) - 2 * sequence["focus"]) for sequence in sequences], np.int32)
    bounds = np.arange(0, len(sequences) + 1, 2), np.arange(0, tokens.size + 1, 7)

    bound = Heads(network, network(graph.counts, Ragged(*bounds, tokens.ravel(), distances.ravel())))
    heads, relations, tails = np.array(case["triples"]).T
    for scores in (
        bound.link_scores(heads, relations, tails),
        bound.against(0, heads, relations, bound, tails).diagonal(),
        bound.against(1, tails, relations, bound)[np.arange(len(heads)), heads],
    ):
        np.testing.assert_allclose(scores.detach(), np.ravel(case["link_scores"]), rtol=0, atol=1e-4)
    np.testing.assert_allclose(bound.relation_logits(heads, tails).detach(), case["relation_logits"], rtol=0, atol=1e-4)


def test_the_parameters_of_every_published_model_are_ours_and_those_that_nothing_reads(shared):
    published = yaml.safe_load((shared / "reference" / "published_models.yaml").read_text())
    sizes = {"FB15k-237": 237, "WN18RR": 11, "CoDEx-Large": 69, "YAGO3-10": 37}
    groups = ("link_prediction", "relation_prediction", "inductive", "ablations")
    runs = [run for group in groups for run in published[group].values() if "parameters_by_formula" in run]
    assert len(runs) == 24
    for run in runs:
        theirs, relations = run["hyperparameters"], sizes.get(run["dataset"]) or run["split"]["relations"]
        steps, width = int(theirs["path_setup"].split("_")[1]), theirs["embedding_dim"]
        config = PathEConfig(**{key: theirs[key] for key in SIZES if key in theirs}, walk_steps=steps)
        integer_index, unused_positions, padding_rows = relations, (99 - 2 * steps) * width, 2 * width
        in_projectors = 4 * width + (12 * (relations + 2) if theirs["node_projector"] == "GCN" else 0)
        unread = integer_index + unused_positions + padding_rows + in_projectors
        ours = sum(parameter.numel() for parameter in Network(config, relations).parameters())
        assert ours + unread == run["parameters_by_formula"], run["dataset"]


def plain_projection(direction, counts):
    if isinstance(direction, torch.nn.Linear):
        return direction(counts)
    shares = direction.attention2(direction.attention(counts).tanh()).softmax(1)
    return shares @ pad(direction.features, (0, 0, 1, 0)) @ direction.weights


def plain_aggregate(name, aggregator, views):
    if name == "avg":
        return views.mean(0)
    if name == "single_query":
        return aggregator.attention(aggregator.token[None], views, views)[0][0]
    if name == "recurrent":
        return sum(aggregator.lstm(views)[0][-1].chunk(2))
    if name == "laf":
        x = views.clamp(1e-7, 1 - 1e-7)[..., None]
        rows = zip((x, 1 - x, x, 1 - x), aggregator.inner, aggregator.outer, aggregator.weights, strict=True)
        t = [w * (z ** a.relu()).sum(0).clamp(min=1e-7) ** b.relu() for z, a, b, w in rows]
        below = (t[2] + t[3]).where((t[2] + t[3]).abs() > 1e-7, 1e-7 * (t[2] + t[3]).sign())
        return aggregator.output(((t[0] + t[1]) / below).flatten())
    states = torch.cat([views, aggregator.token[None]])
    barred = torch.zeros(len(states), len(states), dtype=torch.bool)
    barred[:-1, -1] = True
    for layer in aggregator.layers:
        states = layer(states, barred)
    return states[-1]


def plain_embeddings(network, config, graph, ragged):
    """The published computation with torch's own layers, one whole sequence at a time: (embeddings, their views)."""
    projector, encoder = network.projector, network.encoder
    outgoing, incoming = torch.tensor(graph.counts.toarray()).float().log1p().chunk(2, dim=1)
    halves = plain_projection(projector.incoming, incoming), plain_projection(projector.outgoing, outgoing)
    tokens = leaky_relu(projector.mlp2(leaky_relu(projector.mlp1(torch.cat(halves, dim=1)))))
    table, views = torch.cat([network.path_relations, tokens]), []
    for tokens, distances in zip(*(np.split(a, ragged.starts[1:-1]) for a in ragged[2:]), strict=True):
        states = table[tokens]
        if config.positions != "none":
            states = states + encoder.positions[distances if config.positions == "relative" else np.arange(len(tokens))]
        for layer in encoder.layers:
            states = layer(states)
        views.append(encoder.norm(states)[distances.argmin()])
    groups = torch.stack(views).tensor_split(ragged.groups[1:-1].tolist())
    return torch.stack([plain_aggregate(config.ent_aggregation, network.aggregator, group) for group in groups]), groups


def noisy_case(**settings):
    torch.manual_seed(0)
    graph = graph_of(np.random.default_rng(0).integers([16, 3, 16], size=(20, 3)), 18, 3)
    config = PathEConfig(embedding_dim=8, dim_feedforward=12, count_dropout=0, num_agg_heads=2, **settings)
    network = Network(config, 3)
    for parameter in network.parameters():
        parameter.data += 0.2 * torch.randn_like(parameter)
    ragged = WalkIndex.of(graph, config.mining).draw(np.arange(18), 4, 0)
    assert len(set(np.diff(ragged.groups))) > 2 and len(set(np.diff(ragged.starts))) > 3
    return network, config, graph, ragged


def assert_same(network, found, expected):
    """In values and in every gradient."""
    torch.testing.assert_close(found, expected, rtol=1e-3, atol=1e-4)
    pull, parameters = torch.randn_like(found), list(network.parameters())
    grads = [
        torch.autograd.grad(out, parameters, pull, materialize_grads=True, retain_graph=True)
        for out in (found, expected)
    ]
    torch.testing.assert_close(*grads, rtol=1e-3, atol=1e-3)


@pytest.mark.parametrize(
    ("aggregation", "layers", "projector", "positions"),
    [
        ("avg", 1, "dummy", "relative"),
        ("transformer", 1, "GCN", "left_to_right"),
        ("transformer", 3, "dummy", "relative"),
        ("single_query", 2, "dummy", "left_to_right"),
        ("recurrent", 2, "GCN", "none"),
        ("laf", 1, "dummy", "none"),
    ],
)
def test_unequal_lengths_and_view_counts_equal_torchs_layers(aggregation, layers, projector, positions, monkeypatch):
    monkeypatch.setattr("pathe.models.pathe.layers._TOKENS_AT_ONCE", 12)
    depth = {"num_encoder_layers": layers, "num_agg_layers": layers}
    case = noisy_case(ent_aggregation=aggregation, node_projector=projector, positions=positions, **depth)
    network, _, graph, ragged = case
    if aggregation == "laf":  # a denominator near zero would magnify rounding
        network.aggregator.weights.data[2:] = torch.tensor([1.0, -0.5, 2.0, -1.0])
    expected = plain_embeddings(*case)[0]
    assert_same(network, network(graph.counts, ragged).vectors, expected)
    with torch.no_grad():
        torch.testing.assert_close(network.eval()(graph.counts, ragged).vectors, expected, rtol=1e-3, atol=1e-4)


def test_context_heads_score_every_pair_as_torchs_attention_does(monkeypatch):
    monkeypatch.setattr("pathe.models.pathe.heads._CELLS_AT_ONCE", 8 * 5 * 5)
    case = noisy_case(context_heads=2)
    network, _, graph, ragged = case
    vectors, views = plain_embeddings(*case)
    entities = np.array([17, 3, 9, 0, 5, 12, 3])
    heads, tails = entities.repeat(7), np.tile(entities, 7)
    ends = [
        torch.cat(
            [vectors[a] + attention(vectors[a][None], views[b], views[b])[0] for a, b in zip(*pairs, strict=True)]
        )
        for attention, pairs in zip(network.context, [(heads, tails), (tails, heads)], strict=True)
    ]
    hidden = network.link_hidden(torch.cat([ends[0], network.link_relations[2].expand(49, -1), ends[1]], dim=1))
    expected, asked = network.link_output(hidden.relu()).view(7, 7), np.full(7, 2)

    bound = Heads(network, network(graph.counts, ragged))
    assert_same(network, bound.link_scores(heads, asked.repeat(7), tails).view(7, 7), expected)
    assert_same(network, bound.against(0, entities, asked, bound, entities), expected)
    assert_same(network, bound.against(1, entities, asked, bound)[:, entities].T, expected)
    assert_same(network, bound.relation_logits(heads, tails), network.relation_head(torch.cat(ends, dim=1)))
