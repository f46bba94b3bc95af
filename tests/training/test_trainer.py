import copy
import logging
import time

import numpy as np
import pytest
import torch

import pathe
from pathe import PatheError
from pathe.graph.hiding import Hiding
from pathe.training.loop import Learner
from pathe.training.schedule import TrainState
from pathe.training.settings import TrainConfig, derive_schedule
from pathe.training.validation import verdict

SHORT = {"train.steps": 3, "train.batch_size": 16, "train.validation_triples": 8}


def same_weights(first, second):
    return all(map(torch.equal, first.model.state_dict().values(), second.model.state_dict().values()))


def test_a_learnable_graph_beats_popularity_on_the_queries_that_evaluate_would_rank(toy, towns_folder):
    (towns_folder / "test.tsv").unlink()
    trained = pathe.train(towns_folder, model="toy")
    result = pathe.evaluate(trained, towns_folder, split="valid")
    assert trained.outcome["beats_popularity"] and "no better" not in verdict(trained)
    assert trained.outcome["validation"]["mrr"] == pytest.approx(result["seen"]["mrr"])
    assert trained.outcome["popularity"] == pytest.approx(result["popularity"]["seen"])


def test_a_model_that_learnt_nothing_is_called_no_better(toy, towns, caplog):
    trained = pathe.train(towns, model="toy", config={"train.learning_rate": 0, "train.steps": 2})
    assert "no better than ranking by popularity" in verdict(trained)
    assert "do not rely on this model" in caplog.text


def test_a_run_that_stops_improving_ends_early_with_its_best_weights(toy, towns_folder):
    (towns_folder / "test.tsv").unlink()
    config = {"train.steps": 400, "train.validations": 80, "train.patience": 2, "model.width": 64}
    trained = pathe.train(towns_folder, model="toy", config=config)
    best = max(reversed(trained.curve), key=lambda row: row["mrr"])
    assert trained.outcome["ended_by"] == "patience"
    assert best["step"] == trained.outcome["kept_step"] < trained.curve[-1]["step"] == len(toy.batches) < 400
    assert pathe.evaluate(trained, towns_folder, split="valid")["seen"]["mrr"] == pytest.approx(best["mrr"])


@pytest.mark.parametrize("model", ["bridge", "pathe"])
def test_changing_the_test_file_changes_no_weight(model, towns_folder, write_triples):
    first = pathe.train(towns_folder, model=model, config=SHORT)
    write_triples(towns_folder / "test.tsv", [("aardvark", "knows", "person1"), ("person1", "admires", "person2")])
    second = pathe.train(towns_folder, model=model, config=SHORT)
    assert same_weights(first, second) and first.curve == second.curve
    assert not same_weights(first, pathe.train(towns_folder, model=model, config=SHORT, seed=1))


def test_training_leaves_the_callers_random_state_alone(toy, towns):
    before = torch.get_rng_state()
    pathe.train(towns, model="toy", config=SHORT)
    assert torch.equal(before, torch.get_rng_state())


def test_derived_settings_are_printed_and_stored_and_repeat_the_run(toy, towns, caplog):
    with caplog.at_level(logging.INFO, "pathe"):
        trained = pathe.train(towns, model="toy")
    assert all(f"train.{key}={value}" in caplog.text for key, value in trained.train_config.items())
    assert None not in trained.train_config.values()
    assert same_weights(trained, pathe.train(towns, model="toy", config={"train": trained.train_config}))


def test_an_epoch_takes_each_triple_at_most_once_and_the_next_is_shuffled_afresh(toy, towns_folder):
    pathe.train(towns_folder, model="toy", config={"train.steps": 8, "train.batch_size": 90})
    first, second = np.concatenate(toy.batches[:4]), np.concatenate(toy.batches[4:])
    assert len(np.unique(first, axis=0)) == len(np.unique(second, axis=0)) == 360
    assert (first != second).any()


def test_a_target_relation_takes_the_batches_the_held_out_triples_and_validation(toy, towns, towns_folder):
    trained = pathe.train(towns, model="toy", relation="works at", config=SHORT)
    target = trained.model.relations.index("works at")
    assert {(batch[:, 1] == target).mean() for batch in toy.batches} == {0.75}
    assert pathe.evaluate(trained, towns) == pathe.evaluate(trained, towns, relation="works at")
    given = pathe.train(towns_folder, model="toy", relation="works at")
    assert given.outcome["validation"]["queries"] == 2 * (towns_folder / "valid.tsv").read_text().count("works at")


@pytest.mark.parametrize("loading", [0, 30])
def test_a_time_limit_bounds_the_call_and_the_rate_still_decays(toy, towns, monkeypatch, loading):
    """The clock is simulated: a step takes a second."""
    ticks = iter(range(10**9))
    monkeypatch.setattr(time, "monotonic", lambda: loading + len(toy.batches) + 1e-6 * next(ticks))
    trained = pathe.train(towns, model="toy", max_minutes=1.5, started=0, config={"train.patience": 0})
    assert 85 <= time.monotonic() <= 90
    assert trained.outcome["ended_by"] == "clock"
    assert trained.curve[-1]["learning_rate"] < 0.1 * trained.train_config["learning_rate"]


def test_a_time_limit_that_set_up_has_used_is_refused(toy, towns):
    with pytest.raises(PatheError, match="leaves no time"):
        pathe.train(towns, model="toy", max_minutes=1e-6)


def test_a_diverged_run_says_so_and_leaves_nothing(toy, towns, tmp_path):
    with pytest.raises(PatheError, match=r"diverged at step.*train\.learning_rate"):
        pathe.train(towns, model="toy", out=tmp_path / "model", config={"train.learning_rate": 1e30})
    assert not list(tmp_path.iterdir())


def test_steps_equal_torchs_adamw_with_clipping_and_the_stated_schedule(toy, towns):
    graph = pathe.load_graph(towns).whole()
    model = toy(toy.config_type(), graph.relations)
    model.loss = lambda *_: (model.entities.sin().sum() * model.types.cos().sum()) ** 2
    twin = copy.deepcopy(model)
    config = TrainConfig(steps=9, warmup_steps=2, clip_norm=0.5, weight_decay=0.1)
    everything = np.ones(len(graph.triples), bool)
    schedule = derive_schedule(config, model, graph, everything, timed=False)
    learner, state = Learner(model, graph, everything, Hiding(), schedule, torch.device("cpu")), TrainState()
    optimiser = torch.optim.AdamW(twin.parameters(), weight_decay=0.1)
    for step, share in enumerate([1 / 2, 1, 1, 1, 5 / 6, 4 / 6, 3 / 6, 2 / 6, 1 / 6]):
        state.advance(learner.step(step, state.rate(schedule)), (step + 1) / 9, 1)
        optimiser.param_groups[0]["lr"] = 0.1 * share
        optimiser.zero_grad()
        ((twin.entities.sin().sum() * twin.types.cos().sum()) ** 2).backward()
        torch.nn.utils.clip_grad_norm_(twin.parameters(), 0.5)
        optimiser.step()
    torch.testing.assert_close(model.state_dict(), twin.state_dict(), atol=1e-4, rtol=1e-4)


def test_accumulated_batches_take_the_step_of_one_joined_batch(toy, towns, monkeypatch):
    def plain_loss(self, graph, triples, hiding, rng):
        return torch.nn.functional.cross_entropy(self.eval().scores(graph, triples), torch.tensor(triples[:, 2]).long())

    monkeypatch.setattr(toy, "loss", plain_loss)
    config = {"train.steps": 3, "train.validations": 0, "train.clip_norm": 0.01}
    joined, parts, short = (
        pathe.train(towns, model="toy", config=config | {"train.batch_size": size, "train.accumulate_gradient": count})
        for size, count in ((64, 1), (16, 4), (16, 1))
    )
    torch.testing.assert_close(parts.model.state_dict(), joined.model.state_dict(), atol=1e-3, rtol=0)
    assert parts.curve[-1]["loss"] == pytest.approx(joined.curve[-1]["loss"], rel=1e-4)
    assert not torch.allclose(short.model.entities, joined.model.entities, atol=1e-3)
