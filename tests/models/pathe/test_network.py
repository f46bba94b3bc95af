import json
import re

import numpy as np
import polars as pl
import pytest
import torch
from torch.nn.functional import leaky_relu

from pathe.graph.graph import Graph
from pathe.kernels.pathe.attention import Ragged
from pathe.models.pathe import PathE, PathEConfig
from pathe.models.pathe.sequences import WalkIndex

RENAMED = {
    "aggregator.aggregator.agg_cls": "aggregator.token",
    "aggregator.aggregator.sa_encoder": "aggregator",
    "rel_embeddings.weight": "path_relations",
    "pred_link_embeddings.weight": "link_relations",
    "pos_embeddings.weight": "encoder.positions",
    r"rcontext_projector.(\w+)_gcn.model.1": r"projector.\1",
    "rcontext_projector": "projector",
    "relpredict_head_avg": "relation_head",
    "link_predict_head1": "link_hidden",
    "link_predict_head2": "link_output",
}
SIZES = "embedding_dim nhead num_encoder_layers dim_feedforward ent_aggregation num_agg_layers num_agg_heads"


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


@pytest.mark.parametrize("name", ["avg", "transformer_1_layer", "transformer_2_layers"])
def test_both_heads_give_the_authors_numbers(shared, name):
    case = json.loads((shared / "reference" / "forward" / f"{name}.json").read_text())
    graph = graph_of(case["graph"], case["num_entities"], case["num_relations"])
    config = PathEConfig(**{key: case["config"][key] for key in SIZES.split()}, log_counts=False, walk_steps=5)
    network = PathE(config, graph.relations).eval().network
    network.load_state_dict(our_weights(case["weights"]))
    sequences = [sequence for views in case["sequences"] for sequence in views]
    tokens = np.empty((len(sequences), 7), np.int32)
    tokens[:, ::2] = graph.num_relations + np.array([sequence["entities"] for sequence in sequences])
    tokens[:, 1::2] = [sequence["relations"] for sequence in sequences]
    distances = np.array([abs(np.arange(7) - 2 * sequence["focus"]) for sequence in sequences], np.int32)
    bounds = np.arange(0, len(sequences) + 1, 2), np.arange(0, tokens.size + 1, 7)

    vectors = network(graph.counts, Ragged(*bounds, tokens.ravel(), distances.ravel()))
    heads, relations, tails = np.array(case["triples"]).T
    as_head, by_relation, as_tail = network.link_terms(vectors)
    for scores in (
        network.link_scores(as_head[heads] + by_relation[relations] + as_tail[tails]),
        network.all_link_scores(as_head[heads] + by_relation[relations], as_tail[tails]).diagonal(),
        network.all_link_scores(as_tail[tails] + by_relation[relations], as_head[heads]).diagonal(),
    ):
        np.testing.assert_allclose(scores.detach(), np.ravel(case["link_scores"]), rtol=0, atol=1e-4)
    logits = network.relation_logits(vectors[heads], vectors[tails])
    np.testing.assert_allclose(logits.detach(), case["relation_logits"], rtol=0, atol=1e-4)


@pytest.mark.parametrize(("aggregation", "published"), [("transformer", 210_971), ("avg", 185_691)])
def test_the_parameters_are_the_published_ones_less_those_that_nothing_reads(aggregation, published):
    model = PathE(PathEConfig(ent_aggregation=aggregation), tuple(map(str, range(237))))
    integer_index, unused_positions, padding_rows, padding_columns = 237, 79 * 64, 2 * 64, 4 * 64
    unread = integer_index + unused_positions + padding_rows + padding_columns
    assert sum(parameter.numel() for parameter in model.parameters()) == published - unread


def plain_embeddings(network, graph, ragged):
    """The published computation with torch's own layers, one whole sequence at a time."""
    projector, encoder, aggregator = network.projector, network.encoder, network.aggregator
    outgoing, incoming = torch.tensor(graph.counts.toarray()).float().log1p().chunk(2, dim=1)
    fused = projector.mlp1(torch.cat([projector.incoming(incoming), projector.outgoing(outgoing)], dim=1))
    table = torch.cat([network.path_relations, leaky_relu(projector.mlp2(leaky_relu(fused)))])
    views = []
    for tokens, distances in zip(*(np.split(a, ragged.starts[1:-1]) for a in ragged[2:]), strict=True):
        states = table[tokens] + encoder.positions[distances]
        for layer in encoder.layers:
            states = layer(states)
        views.append(encoder.norm(states)[distances.argmin()])
    embeddings = []
    for states in torch.stack(views).tensor_split(ragged.groups[1:-1].tolist()):
        if not hasattr(aggregator, "token"):
            embeddings.append(states.mean(0))
            continue
        states = torch.cat([states, aggregator.token[None]])
        barred = torch.zeros(len(states), len(states), dtype=torch.bool)
        barred[:-1, -1] = True
        for layer in aggregator.layers:
            states = layer(states, barred)
        embeddings.append(states[-1])
    return torch.stack(embeddings)


@pytest.mark.parametrize(("aggregation", "layers"), [("avg", 1), ("transformer", 1), ("transformer", 3)])
def test_unequal_lengths_and_view_counts_equal_torchs_layers_in_values_and_gradients(aggregation, layers):
    torch.manual_seed(0)
    graph = graph_of(np.random.default_rng(0).integers([16, 3, 16], size=(20, 3)), 18, 3)
    depth = {"num_encoder_layers": layers, "num_agg_layers": layers, "num_agg_heads": 2}
    config = PathEConfig(embedding_dim=8, dim_feedforward=12, ent_aggregation=aggregation, count_dropout=0, **depth)
    network = PathE(config, graph.relations).network
    for parameter in network.parameters():
        parameter.data += 0.2 * torch.randn_like(parameter)
    ragged = WalkIndex.of(graph, config.mining).draw(np.arange(18), 4, 0)
    assert len(set(np.diff(ragged.groups))) > 2 and len(set(np.diff(ragged.starts))) > 3

    found, expected, pull = network(graph.counts, ragged), plain_embeddings(network, graph, ragged), torch.randn(18, 8)
    torch.testing.assert_close(found, expected, rtol=0, atol=1e-4)
    grads = [torch.autograd.grad(out, network.parameters(), pull, materialize_grads=True) for out in (found, expected)]
    torch.testing.assert_close(*grads, rtol=1e-3, atol=1e-4)
    with torch.no_grad():
        torch.testing.assert_close(network.eval()(graph.counts, ragged), expected, rtol=0, atol=1e-4)
