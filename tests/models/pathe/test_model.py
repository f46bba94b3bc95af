import dataclasses
from itertools import pairwise

import numpy as np
import polars as pl
import pytest
import torch
from torch.nn.functional import softplus

from pathe.errors import PatheError
from pathe.evaluation.ranking import metrics, rank, with_facts
from pathe.graph.graph import Graph, directed
from pathe.graph.hiding import Hiding
from pathe.graph.walks import Mining, mine_walks
from pathe.models.negatives import draw_negatives
from pathe.models.pathe import PathE, PathEConfig
from pathe.models.pathe.losses import link_losses
from pathe.models.pathe.sequences import WalkIndex
from pathe.training.trainer import train_model

RELATIONS = ("a", "b", "c")
SMALL = {"embedding_dim": 8, "dim_feedforward": 12, "count_dropout": 0.0}


def graph_of(triples, entities):
    return Graph(pl.Series([f"e{i}" for i in range(entities)]), RELATIONS, np.unique(np.int32(triples), axis=0))


def random_graph(entities=30, triples=70, isolated=0):
    return graph_of(np.random.default_rng(0).integers([entities, 3, entities], size=(triples, 3)), entities + isolated)


def small_model(**settings):
    torch.manual_seed(0)
    return PathE(PathEConfig(**SMALL | settings), RELATIONS).eval()


def halves(ragged, group):
    """Each view of a group as (triples before the entity, triples after it)."""
    found = []
    for start, stop in pairwise(ragged.starts[ragged.groups[group] : ragged.groups[group + 1] + 1]):
        tokens, centre = ragged.tokens[start:stop].tolist(), ragged.distances[start:stop].argmin()
        assert ragged.distances[start:stop].tolist() == [abs(j - centre) for j in range(len(tokens))]
        steps = tuple((tokens[j] - 3, tokens[j + 1], tokens[j + 2] - 3) for j in range(0, len(tokens) - 1, 2))
        found.append((steps[: centre // 2], steps[centre // 2 :]))
    return found


@pytest.mark.parametrize("hidden", [[], range(0, 60, 4)])
def test_views_join_the_visible_walks_and_fall_back_on_triples(hidden):
    graph, mining = random_graph(isolated=1), Mining(walks=3, steps=3)
    walks, gone = mine_walks(graph, mining), set(map(tuple, graph.triples[list(hidden)].tolist()))
    mined = [tuple(map(tuple, walk.tolist())) for walk in np.split(graph.triples[walks.hops], walks.starts[1:-1])]
    singles = [(tuple(triple),) for triple in graph.triples.tolist()]
    ragged = WalkIndex.of(graph, mining).draw(np.arange(31), 4, 0, np.array(hidden, int))
    for entity in range(31):
        sides = [
            [walk for walk in mined if walk[end][end] == entity and gone.isdisjoint(walk)]
            or [walk for walk in singles if walk[end][end] == entity and gone.isdisjoint(walk)]
            or [()]
            for end in (-1, 0)
        ]
        count = min(4, max(map(len, sides)))
        for side, drawn in zip(sides, zip(*halves(ragged, entity), strict=True), strict=True):
            if len(side) < count:
                assert list(drawn) == (side * 4)[:count]
            else:
                assert len(drawn) == count and all(drawn.count(walk) <= side.count(walk) for walk in drawn)


@pytest.mark.parametrize("layers", [1, 2])
def test_an_entitys_embedding_does_not_depend_on_the_others_in_its_batch(layers):
    graph, model = random_graph(isolated=2), small_model(num_encoder_layers=layers, num_agg_layers=layers)
    index = WalkIndex.of(graph, model.config.mining)
    alone = [model.network(graph.counts, index.draw(np.array([entity]), 4, 0)).vectors for entity in range(32)]
    torch.testing.assert_close(model.scorer(graph).embeddings(), torch.cat(alone), rtol=0, atol=1e-5)


@pytest.mark.parametrize("settings", [{"positions": "left_to_right"}, {"ent_aggregation": "recurrent"}])
def test_inputs_that_differ_only_in_an_order_that_the_network_reads_share_no_embedding(settings):
    # Entities 0 and 1 have two views each, in either order. Entities 2 and 3 lie on paths that mirror each other.
    stars = [(0, 0, 4), (0, 0, 5), (1, 0, 6), (1, 0, 7), (8, 1, 4), (9, 1, 7)]
    paths = [(10, 2, 2), (2, 2, 11), (12, 2, 3), (3, 2, 13)]
    graph, model = graph_of(stars + paths, 14), small_model(**settings)
    for parameter in model.parameters():
        parameter.data += 0.2 * torch.randn_like(parameter)
    for seed in range(4):
        model.config = dataclasses.replace(model.config, walk_seed=seed)
        ragged = WalkIndex.of(graph, model.config.mining).draw(np.arange(14), 4, seed)
        torch.testing.assert_close(model.scorer(graph).embeddings(), model.network(graph.counts, ragged).vectors)


@pytest.mark.parametrize("context_heads", [0, 2])
def test_entities_with_identical_inputs_tie_exactly(context_heads):
    # Many copies of one path, and entities without triples, over more than one block of the scorer.
    firsts = np.arange(0, 2103, 3)
    triples = [(first + step, step, first + step + 1) for first in firsts for step in range(2)]
    scorer = small_model(context_heads=context_heads).scorer(graph_of(triples, 2110))
    scores = scorer.scores(np.array([[0, 0], [4, 1], [2, 5]]))
    kinds = [scores[:, kind] for kind in (firsts, firsts + 1, firsts + 2, np.arange(2103, 2110))]
    assert all((kind == kind[:, :1]).all() for kind in kinds)
    assert len(scores[0].unique()) == 4


@pytest.mark.parametrize("projector", ["dummy", "GCN"])
def test_tokens_that_are_projected_beforehand_give_the_same_embeddings(projector, monkeypatch):
    graph, model = random_graph(isolated=2), small_model(node_projector=projector)
    for parameter in model.parameters():
        parameter.data += 0.3 * torch.randn_like(parameter)
    expected = model.scorer(graph).embeddings()
    monkeypatch.setattr("pathe.models.pathe.scorer.MOST_CONTEXTS", 0)
    monkeypatch.setattr("pathe.models.pathe.scorer._TOKENS_AT_ONCE", 7)
    torch.testing.assert_close(model.scorer(graph).embeddings(), expected)


def test_a_few_tokens_of_a_large_graph_are_embedded_as_in_a_small_one():
    model = small_model()

    def embedded(graph):
        return model.network(graph.counts, WalkIndex.of(graph, Mining()).draw(np.arange(2), 1, 0)).vectors

    assert embedded(random_graph(isolated=6000)).equal(embedded(random_graph()))


def test_a_hubs_views_are_distinct_walks_and_any_can_be_drawn():
    index = WalkIndex.of(graph_of([(spoke, 0, 0) for spoke in range(1, 41)], 41), Mining())
    seen = set()
    for seed in range(50):
        views = halves(index.draw(np.arange(1), 8, seed, np.arange(0, 40, 2)), 0)
        assert len(set(views)) == 8
        seen |= {before[0][0] for before, _ in views}
    assert seen == set(range(2, 41, 2))


def test_renaming_the_entities_changes_no_parameter_shape_and_renames_the_scores():
    # On paths that share no entity, the walks leave nothing to chance.
    triples = np.array([(i, (i * i // 3) % 3, i + 1) for i in range(29) if i % 4 != 3])
    names = np.random.default_rng(0).permutation(40)
    renamed = graph_of(np.stack([names[triples[:, 0]], triples[:, 1], names[triples[:, 2]]], axis=1), 40)
    graph, settings = graph_of(triples, 30), {"model": SMALL, "train": {"steps": 2}}
    models = [train_model(g, triples[:0], model="pathe", settings=settings).model for g in (graph, renamed)]
    assert [p.shape for p in models[0].parameters()] == [p.shape for p in models[1].parameters()]
    queries = np.array([[0, 0], [9, 4]])
    found = models[0].scorer(renamed).scores(np.stack([names[queries[:, 0]], queries[:, 1]], axis=1))
    torch.testing.assert_close(found[:, names[:30]], models[0].scorer(graph).scores(queries))


@pytest.fixture
def fixed_walks(monkeypatch):
    """Training reads the sequences that the scorer reads."""
    draw = WalkIndex.draw
    monkeypatch.setattr(WalkIndex, "draw", lambda self, entities, views, *_, **__: draw(self, entities, views, 0))


PUBLISHED_LOSSES = {
    "ce": lambda own, rivals: -torch.cat([own[None], rivals]).log_softmax(0)[0],
    "bce": lambda own, rivals: (softplus(-own) + softplus(rivals).mean()) / 2,
    "nssa": lambda own, rivals: (softplus(-own - 10) + rivals.detach().softmax(0) @ softplus(rivals + 10)) / 2,
}


@pytest.mark.parametrize(("loss", "context_heads"), [("ce", 0), ("ce", 2), ("bce", 0), ("nssa", 0)])
def test_a_link_loss_is_the_published_one_of_the_scorers_filtered_scores(fixed_walks, loss, context_heads):
    graph, model = random_graph(), small_model(hide_targets=False, loss=loss, context_heads=context_heads)
    edges, losses = directed(graph.triples[::2], 3), []
    scores = model.scorer(graph).scores(edges[:, :2])
    shift = torch.zeros(1, requires_grad=True)  # stands for the bias of the score
    for row, (anchor, kind, answer) in zip(scores + shift, edges, strict=True):
        known = [t for s, k, t in directed(graph.triples, 3) if (s, k) == (anchor, kind)]
        losses.append(PUBLISHED_LOSSES[loss](row[answer], row[np.setdiff1d(range(30), known)]))
    found, expected = (
        model.loss(graph, graph.triples[::2], Hiding(), np.random.default_rng(0)),
        torch.stack(losses).mean(),
    )
    torch.testing.assert_close(found, expected)
    (found + expected).backward()
    torch.testing.assert_close(model.network.link_output.bias.grad, shift.grad)


@pytest.mark.parametrize("loss", PUBLISHED_LOSSES)
def test_a_negatives_weight_counts_as_so_many_copies_of_it(loss):
    own, scores, copies = torch.tensor([-9.0]), torch.tensor([[-11.0, 0.5, -8.0]]), torch.tensor([3, 1, 2])
    expected = PUBLISHED_LOSSES[loss](own[0], scores[0].repeat_interleave(copies))
    torch.testing.assert_close(link_losses(loss, own, np.array([0]), scores, copies.log())[0], expected)


def test_the_relation_loss_is_smoothed_and_weighted_and_takes_its_share_of_a_joint_loss(fixed_walks):
    graph, settings = random_graph(), {"label_smoothing": 0.3, "class_weights": True}
    models = [small_model(hide_targets=False, **more) for more in ({}, {"task": "relation", **settings})]
    models.append(small_model(hide_targets=False, loss_weight=0.25, **settings))
    batch = graph.triples[:20]
    link, relation, joint = (model.loss(graph, batch, Hiding(), np.random.default_rng(0)) for model in models)
    logs = models[1].scorer(graph).relation_scores(batch[:, ::2]).log_softmax(1).numpy()
    weights, targets = len(graph.triples) / (3 * np.bincount(graph.triples[:, 1])), 0.1 + 0.7 * np.eye(3)[batch[:, 1]]
    assert relation.item() == pytest.approx(-(logs * targets * weights).sum() / weights[batch[:, 1]].sum(), abs=1e-5)
    torch.testing.assert_close(joint, 0.25 * link + 0.75 * relation)


def test_a_relation_model_embeds_no_negative():
    graph, model, seen = random_graph(), small_model(task="relation"), []
    model.network.register_forward_pre_hook(lambda _, arguments: seen.extend(arguments))
    model.loss(graph, graph.triples[:3], Hiding(), np.random.default_rng(0))
    assert len(seen[1].groups) - 1 == len(np.unique(graph.triples[:3, ::2]))


def test_sampled_negatives_estimate_a_sum_over_all_entities():
    graph, rng = random_graph(), np.random.default_rng(0)
    sums = np.zeros(30)
    for _ in range(2000):
        negatives, log_weights = draw_negatives(graph, 16, rng)
        sums[negatives] += np.exp(log_weights) / 2000
    np.testing.assert_allclose(sums, 1, atol=0.15)


@pytest.mark.parametrize("hide", [True, False])
def test_a_step_reads_its_own_triples_and_their_mirrors_only_without_hiding(hide):
    base = random_graph().triples
    graph = graph_of([*base, *((t, 1, h) for h, r, t in base if r == 0)], 30)
    batch, model, seen = graph.triples[graph.triples[:, 1] == 0][:8], small_model(hide_targets=hide), []
    for module in (model.network, model.network.projector):
        module.register_forward_pre_hook(lambda _, arguments: seen.append(arguments))
    model.loss(graph, batch, Hiding(mirrors=((0, 1),)), np.random.default_rng(0))
    (_, ragged, _), (counts,) = seen
    facts = {fact for h, _, t in batch.tolist() for fact in ((h, 0, t), (t, 1, h))}
    walked = {step for entity in range(30) for view in halves(ragged, entity) for half in view for step in half}
    assert walked.isdisjoint(facts) == hide
    rest = graph_of([triple for triple in graph.triples.tolist() if not (hide and tuple(triple) in facts)], 30)
    np.testing.assert_array_equal(counts.toarray(), rest.counts.toarray())


@pytest.mark.parametrize("fact", [(0, 0, 1), (2, 1, 2), (4, 1, 3)])
@pytest.mark.parametrize("context_heads", [0, 2])
def test_a_fact_does_not_vouch_for_itself(fact, context_heads):
    # No walk here has two edges without the fact, so mining again would give the two ends the same sequences.
    rest = [(0, 1, 5), (6, 2, 1), (2, 0, 7), (4, 0, 8), (9, 2, 3)]
    model, hiding = small_model(loss_weight=0.5, context_heads=context_heads), Hiding(mirrors=((1, 2),))
    twins = [(fact[2], 2, fact[0])] if fact[1] == 1 else []
    edges = directed(np.array([fact, (5, 0, 6)]), 3)
    scorer = model.scorer(graph_of([*rest, fact, *twins], 10))
    found, whole = scorer.scores_without(edges, hiding), scorer.scores(edges[:, :2])
    bare = model.scorer(graph_of(rest, 10))
    expected = bare.scores(edges[:, :2])
    ends = [fact[0], fact[2]]
    torch.testing.assert_close(found[::2, ends], expected[::2, ends])
    assert not torch.allclose(whole[::2, ends], expected[::2, ends])
    torch.testing.assert_close(found[1::2], whole[1::2])
    torch.testing.assert_close(scorer.scores_without(edges[:1], hiding), found[:1])

    found, whole = scorer.relation_scores_without(edges[:2], hiding), scorer.relation_scores(edges[:2, ::2])
    torch.testing.assert_close(found[0], bare.relation_scores(edges[:1, ::2])[0])
    torch.testing.assert_close(found[1], whole[1])
    assert not torch.allclose(found[0], whole[0])


@pytest.mark.parametrize("name", PUBLISHED_LOSSES)
def test_a_query_with_no_rival_has_only_its_answers_loss_and_finite_gradients(name):
    graph, model = graph_of([(0, 0, 0)], 1), small_model(loss=name, hide_targets=False)
    own = model.scorer(graph).scores(np.array([[0, 0]]))[0, 0]
    loss = model.loss(graph, graph.triples, Hiding(), np.random.default_rng(0))
    loss.backward()
    torch.testing.assert_close(loss, PUBLISHED_LOSSES[name](own, torch.tensor([-torch.inf]).clamp(min=-1e4)))
    assert all(p.grad.isfinite().all() for p in model.parameters() if p.grad is not None)


@pytest.mark.parametrize(
    ("settings", "tasks"),
    [
        ({}, ("link",)),
        ({"task": "relation"}, ("relation",)),
        ({"loss_weight": 0.5}, ("link", "relation")),
        ({"task": "relation", "loss_weight": 0.5}, ("relation", "link")),
    ],
)
def test_a_head_trains_only_with_a_share_of_the_loss(settings, tasks):
    graph, model = random_graph(), small_model(**settings, dropout=0.1, num_encoder_layers=2).train()
    model.loss(graph, graph.triples[:9], Hiding(), np.random.default_rng(0)).backward()
    heads = {"link": model.network.link_hidden, "relation": model.network.relation_head}
    assert model.tasks == tasks and {task for task, head in heads.items() if head.weight.grad is not None} == set(tasks)


def test_an_untrained_relation_head_is_not_read():
    with pytest.raises(PatheError, match="task='relation'"):
        small_model().scorer(random_graph()).relation_scores(np.array([[0, 1]]))


def test_training_learns_a_rule_that_holds_for_entities_it_never_saw():
    def world(seed):
        """An entity's kind shows in its relation to entity 0, and `c` links entities of one kind."""
        rng = np.random.default_rng(seed)
        kinds = rng.integers(2, size=61)
        pairs = rng.integers(1, 61, size=(500, 2))
        links = np.unique([(h, 2, t) for h, t in pairs if kinds[h] == kinds[t]], axis=0).astype(np.int32)
        return graph_of([*((e, kinds[e], 0) for e in range(1, 61)), *links[np.arange(len(links)) % 4 > 0]], 61), links[
            ::4
        ]

    settings = {"model": {"count_dropout": 0}, "train": {"steps": 200, "batch_size": 32, "validations": 0}}
    model = train_model(*world(0), model="pathe", settings=settings).model
    graph, held_out = world(1)
    ranks = rank(model.scorer(graph), directed(held_out, 3), with_facts(graph, held_out))["all"]
    assert metrics(ranks)["queries"] > 100 and ranks.mean() < 20  # chance is 28, and the rule gives 14


@pytest.mark.parametrize(
    "setting",
    [
        {"nhead": 3},
        {"context_heads": 3},
        {"walk_steps": 1},
        {"count_dropout": 1},
        {"loss_weight": 0},
        {"loss_weight": 1.5},
        {"loss_weight": 1, "task": "relation"},
        {"label_smoothing": 0.1},
        {"class_weights": True},
        {"loss": "bce", "task": "relation"},
    ],
)
def test_a_bad_setting_is_named(setting):
    with pytest.raises(PatheError, match=f"model.{next(iter(setting))} is"):
        PathEConfig(**setting)
