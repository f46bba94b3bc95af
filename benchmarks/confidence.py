"""Measure a model's confidence on a graph. Each figure of docs/confidence.md has a command here.

MODEL is a folder or `pretrained`. A bridge model that was stored without a calibrator gets one as in training.
The context is always the training graph. With --split valid no test triple is scored, but the calibrator has seen the
validation triples, so those figures serve only to choose between designs.
"""

import time
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import polars as pl
import typer
from audit import plant
from matplotlib.figure import Figure
from scipy.stats import mannwhitneyu

import pathe
from pathe.evaluation.calibration import calibration, stated_queries, suggestions
from pathe.evaluation.ranking import with_facts
from pathe.graph.dataset import Dataset
from pathe.graph.graph import Graph
from pathe.graph.numbering import TRIPLE, labelled
from pathe.graph.relabel import entity_ids, relation_ids, with_relations
from pathe.prediction.discovery import discover
from pathe.prediction.scoring import Scoring
from pathe.report.style import FAINT, MARKERS, render, styled
from pathe.training.calibrating import calibrate

app = typer.Typer(help=__doc__, add_completion=False)
SAMPLE = 2000


@dataclass(frozen=True)
class Case:
    dataset: Dataset
    scoring: Scoring
    facts: Graph
    """The triples of every split."""

    @staticmethod
    def of(model, graph):
        trained = pathe.load_model(model)
        whole = pathe.load_graph(graph).dataset(trained.split_seed, trained.targets)
        whole = with_relations(whole, trained.model.relations_for(whole.train))
        if trained.calibrator is None:
            valid = whole.valid[(whole.valid[:, ::2] < whole.train.num_entities).all(axis=1)]
            work = trained.outcome["steps"] * trained.train_config["batch_size"]
            trained = replace(trained, calibrator=calibrate(trained.model, whole.train, valid, trained_on=work))
        dataset = whole.inference or whole
        return Case(
            dataset, Scoring(trained, dataset.context), with_facts(dataset.context, dataset.valid, dataset.test)
        )


def area(high, low):
    """The ROC AUC of telling two sets of values apart."""
    return mannwhitneyu(high, low).statistic / (len(high) * len(low))


@app.command()
def reliability(pairs: list[str], split: str = "test", figure: Path | None = None, label: list[str] | None = None):
    """The calibration error of each MODEL GRAPH pair, as `evaluate --breakdown` gives it.

    --figure draws their bins. --label, once for each pair, names them there.
    """
    reports = {}
    for model, graph, name in zip(pairs[::2], pairs[1::2], label or pairs[1::2], strict=True):
        case = Case.of(model, graph)
        report = calibration(case.scoring.confidence, case.scoring.scorer, getattr(case.dataset, split), case.facts)
        reports[name] = list(report["bins"].values())
        bins = " ".join(f"{b['confidence']:.2f}:{b['weighted_share']:.2f}({b['held_out']})" for b in reports[name])
        print(f"{name}: error {report['error']:.3f}; confidence:share(held-out facts) {bins}", flush=True)
    if figure:
        figure.write_bytes(draw(reports, figure.suffix[1:]))


def draw(reports, kind):
    with styled():
        figure = Figure(figsize=(6, 4))
        axes = figure.subplots()
        axes.plot([0, 1], [0, 1], color=FAINT)
        for number, (name, bins) in enumerate(reports.items()):
            points = ([row[key] for row in bins] for key in ("confidence", "weighted_share"))
            laps, place = divmod(number, len(MARKERS))
            axes.plot(*points, marker=MARKERS[place], linestyle="--" if laps else "-", label=name)
        axes.set(xlabel="mean confidence of the bin", ylabel="weighted share of held-out facts", aspect="equal")
        figure.legend(loc="outside right center")
        return render(figure, kind)


@app.command()
def wrong_types(model: str, graph: str, types: Path):
    """The best answer's confidence for anchors with no answer, by whether their type has any.

    TYPES is a tab-separated file with an entity first and a type last. An entity may have several.
    """
    case = Case.of(model, graph)
    context, rng = case.scoring.graph, np.random.default_rng(0)
    listed = pl.read_csv(types, separator="\t", has_header=False, quote_char=None, infer_schema=False)
    listed = listed.select(label=pl.first(), kind=pl.last())
    typed = context.entities.to_frame("label").with_row_index("anchor").join(listed, on="label")
    stated = pl.DataFrame(
        stated_queries(case.facts, np.arange(context.num_relations)), ["anchor", "type"], orient="row"
    )
    fitting = stated.join(typed, on="anchor").select("kind", "type").unique()
    right = typed.join(fitting, on="kind").select("anchor", "type").unique()
    anchors, asked = np.unique(typed["anchor"].to_numpy()), np.unique(fitting["type"].to_numpy())
    pool = np.column_stack([rng.choice(anchors, 50 * SAMPLE), rng.choice(asked, 50 * SAMPLE)]).astype(np.int32)
    is_right = np.zeros((context.num_entities, 2 * context.num_relations), bool)
    is_right[right["anchor"], right["type"]] = True
    pool = pool[(context.counts[pool[:, 0], pool[:, 1]] == 0) & (context.degrees[pool[:, 0]] > 0)]
    wrong, unanswered = (
        suggestions(case.scoring.confidence, case.scoring.scorer, pool[is_right[*pool.T] == fits][:SAMPLE], 1)[1]
        for fits in (False, True)
    )
    print(f"wrong type: {np.mean(wrong < 0.05):.1%} of {len(wrong):,} under 0.05, median {np.median(wrong):.1e}")
    print(f"right type: median {np.median(unanswered):.1e}, ROC AUC against the wrong {area(unanswered, wrong):.3f}")


def best_threshold(values, true):
    """The cut of the highest accuracy, midway between two values."""
    order = np.argsort(values)
    gains = np.append(0, np.cumsum(np.where(true[order], -1, 1)))
    bounds = np.concatenate([[-np.inf], values[order], [np.inf]])
    gains[1:-1][np.diff(values[order]) == 0] = gains.min()  # equal values cannot be parted
    return bounds[gains.argmax() : gains.argmax() + 2].mean()


def correct(values, true, relations, chooses):
    """Which triples that are not `chooses` are classified rightly, by one threshold for each relation."""
    thresholds = np.full(relations.max() + 1, best_threshold(values[chooses], true[chooses]))
    for relation in np.unique(relations[chooses]):
        own = chooses & (relations == relation)
        thresholds[relation] = best_threshold(values[own], true[own])
    return ((values > thresholds[relations]) == true)[~chooses]


@app.command()
def negatives(model: str, graph: str, folder: Path, split: str = "test", quick: bool = False):
    """Accuracy on CoDEx's hard negatives, which FOLDER holds. With --split valid it is cross-validated in five folds.

    --quick scores only each query's shortlist in full, as an evaluation does.
    """
    case = Case.of(model, graph)
    if quick:
        case.scoring.scorer.full_scores = case.scoring.scorer.scores
    context, parts = case.scoring.graph, []
    for name in dict.fromkeys(["valid", split]):
        listed = pl.read_csv(folder / f"{name}_negatives.txt.gz", separator="\t", has_header=False, new_columns=TRIPLE)
        heads, tails = (entity_ids(context, listed[end]) for end in ("head", "tail"))
        parts += [
            getattr(case.dataset, name),
            np.column_stack([heads, relation_ids(context, listed["relation"]), tails]),
        ]
    triples = np.concatenate(parts).astype(np.int32)
    part = np.repeat(np.arange(len(parts)), [len(each) for each in parts])
    folds = np.random.default_rng(0).integers(5, size=len(triples))
    choosers = [folds != fold for fold in range(5)] if split == "valid" else [part < 2]
    rows = case.scoring.triple_scores(triples)
    for column in ("confidence", "score"):
        right = np.concatenate([correct(rows[column], part % 2 == 0, triples[:, 1], chooses) for chooses in choosers])
        print(f"{column}: accuracy {right.mean():.4f} ± {right.std() / np.sqrt(len(right)):.4f} on {len(right):,}")


@app.command()
def audit(graph: str, model: str | None = None, steps: int | None = None, seed: int = 0):
    """ROC AUC for 2% planted facts with frequency-weighted tails. Without --model, it trains on the damaged graph."""
    dataset, rng = pathe.load_graph(graph).dataset(), np.random.default_rng(seed)
    damaged, false = plant(dataset.train, with_facts(dataset.context, dataset.valid, dataset.test), True, rng)
    config = {"train.steps": steps} if steps else None
    trained = (
        pathe.load_model(model)
        if model
        else pathe.train(replace(dataset, train=damaged), config=config, progress=False)
    )
    true = rng.permutation(damaged.triples[dataset.train.contains(damaged.triples)])[: 2 * SAMPLE]
    rows = pathe.Predictor(trained, damaged).score(labelled(damaged, np.concatenate([true, false])))
    for column in ("confidence", "score"):
        print(f"{column}: ROC AUC {area(rows[column][: len(true)], rows[column][len(true) :]):.4f}")


@app.command()
def discovery(model: str, graph: str, split: str = "test", relations: int = 6):
    """Precision at 100 of the largest relations' 500 pairs of highest priority, in that order and by confidence."""
    case = Case.of(model, graph)
    context = case.scoring.graph
    wanted, found = Graph(context.entities, context.relations, getattr(case.dataset, split)), []
    for relation in np.argsort(-np.bincount(wanted.triples[:, 1]), kind="stable")[:relations].tolist():
        triples, _ = discover(case.scoring, relation, 500)
        triples = triples[wanted.contains(triples) | ~case.facts.contains(triples)]
        hits = wanted.contains(triples)
        order = np.argsort(-case.scoring.triple_scores(triples)["confidence"], kind="stable")
        found.append((hits[:100].mean(), hits[order[:100]].mean()))
        print(f"{context.relations[relation]}: priority {found[-1][0]:.2f}, confidence {found[-1][1]:.2f}", flush=True)
    print("mean: priority {:.3f}, confidence {:.3f}".format(*np.mean(found, axis=0)))


@app.command()
def cost(model: str, graph: str):
    """What confidence adds to the CPU time of a warm predictor: the least of several runs, with it and without."""
    case = Case.of(model, graph)
    context, trained = case.scoring.graph, case.scoring.trained
    facts = labelled(context, np.random.default_rng(0).permutation(context.triples)[:256])
    queries = facts.with_columns(tail=pl.lit(None, pl.String))
    calls = {
        "one query": lambda p: [p.predict(head=head, relation=relation) for head, relation, _ in facts[:32].rows()],
        "256 queries": lambda p: p.predict(queries=queries),
        "256 facts": lambda p: p.score(facts),
    }
    predictors = [pathe.Predictor(each, context) for each in (replace(trained, calibrator=None), trained)]

    def seconds(call, predictor):
        start = time.process_time()
        call(predictor)
        return time.process_time() - start

    for name, call in calls.items():
        without, with_it = np.min([[seconds(call, each) for each in predictors] for _ in range(5)], axis=0)
        print(f"{name}: {with_it / without - 1:+.0%}")


if __name__ == "__main__":
    app()
