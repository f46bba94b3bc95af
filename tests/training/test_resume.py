import signal

import pytest

import pathe
from pathe import PatheError
from pathe.training import run
from pathe.training.loop import Learner

CONFIG = {"train.steps": 8, "train.batch_size": 16, "train.validations": 2, "train.averaging": 0.9}


class Killed(BaseException):
    """Stands for a kill: nothing in the trainer handles it."""


def kill():
    raise Killed


def ctrl_c():
    signal.raise_signal(signal.SIGINT)


@pytest.fixture
def stopped(towns, tmp_path, monkeypatch):
    """Train into tmp_path/model, and stop the run inside its sixth step."""

    def train(model, stop, **options):
        step = Learner.step

        def stopping(learner, number, rate):
            loss = step(learner, number, rate)
            if number == 5:
                stop()
            return loss

        usual = signal.signal(signal.SIGINT, signal.default_int_handler)
        with monkeypatch.context() as patch, pytest.raises((Killed, KeyboardInterrupt)):
            patch.setattr(Learner, "step", stopping)
            patch.setattr(run, "SAVE_EVERY", 0 if stop is kill else 1000)
            pathe.train(towns, model=model, config=CONFIG, out=tmp_path / "model", **options)
        signal.signal(signal.SIGINT, usual)
        return tmp_path / "model"

    return train


@pytest.mark.parametrize(("model", "stop"), [("toy", kill), ("toy", ctrl_c), ("bridge", kill), ("pathe", ctrl_c)])
def test_a_resumed_run_writes_the_same_model_as_an_unbroken_one(toy, towns, tmp_path, stopped, model, stop):
    out = stopped(model, stop)
    toy.batches.clear()
    pathe.train(towns, model=model, config=CONFIG, out=out, resume=True)
    if model == "toy":
        assert len(toy.batches) == (3 if stop is kill else 2)
    pathe.train(towns, model=model, config=CONFIG, out=tmp_path / "unbroken")
    # The description names the weights by their checksum.
    assert (out / "model.json").read_text() == (tmp_path / "unbroken" / "model.json").read_text()
    assert not list(tmp_path.glob("*.resume"))


def test_an_unfinished_run_is_not_used_or_replaced_or_changed_unasked(toy, towns, stopped):
    out = stopped("toy", ctrl_c)
    with pytest.raises(PatheError, match="has not finished"):
        pathe.load_model(out)
    with pytest.raises(PatheError, match=r"resume=True.*overwrite=True"):
        pathe.train(towns, model="toy", config=CONFIG, out=out)
    with pytest.raises(PatheError, match=r"train\.seed was 0 and is now 1"):
        pathe.train(towns, model="toy", config=CONFIG, out=out, resume=True, seed=1)
    with pytest.raises(PatheError, match="the graph has changed"):
        pathe.train(towns[1:], model="toy", config=CONFIG, out=out, resume=True)


def test_a_truncated_state_is_named_and_can_be_overwritten(toy, towns, stopped):
    out = stopped("toy", ctrl_c)
    state = out.with_suffix(".resume")
    state.write_bytes(state.read_bytes()[:-9])
    with pytest.raises(PatheError, match=r"model\.resume is truncated"):
        pathe.train(towns, model="toy", config=CONFIG, out=out, resume=True)
    assert pathe.train(towns, model="toy", config=CONFIG, out=out, overwrite=True).outcome["steps"] == 8


def test_the_old_model_serves_until_its_replacement_is_finished(toy, towns, tmp_path, stopped):
    pathe.train(towns, model="popularity", out=tmp_path / "model")
    out = stopped("toy", kill, overwrite=True)
    assert pathe.load_model(out).model.name == "popularity"
    pathe.train(towns, model="toy", config=CONFIG, out=out, resume=True)
    assert pathe.load_model(out).model.name == "toy"
