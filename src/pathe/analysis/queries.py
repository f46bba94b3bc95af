"""Which queries of one graph the models rank well: by the answer's degree, by its context class, and by one another.

Queries share triples and entities, so they are no independent sample, and nothing here has a standard error.
"""

from collections.abc import Mapping, Sequence
from itertools import combinations
from typing import Any

import numpy as np
import polars as pl
from scipy.stats import rankdata

from pathe.analysis.ceiling import ceilings
from pathe.analysis.covariates import aligned, query_table
from pathe.analysis.pooling import COVARIATES, DIGITS, moments, standardised_ols
from pathe.evaluation.breakdown import DEGREE_BINS, binned
from pathe.evaluation.ranking import metrics
from pathe.graph.dataset import Dataset

COARSE_DEGREES = (5, 20, 100)
COARSE_CLASSES = (1, 10, 100)
CLASS_BINS = (1, 2, 5, 20, 100)
PARTIALS = {
    "k_given_degree": ("k", "answer_degree"),
    "types_given_degree": ("answer_types", "answer_degree"),
    "degree_given_k_types": ("answer_degree", "k", "answer_types"),
}
"""A covariate, and then those that are held fixed."""

Groups = dict[str, np.ndarray]
"""For each group's name, bool [Q]: its queries."""


def spearman(first: np.ndarray, second: np.ndarray, *controls: np.ndarray) -> float | None:
    """The correlation of two variables' ranks, less what the controls' ranks explain; None if that leaves nothing."""
    ranks = rankdata(np.column_stack([first, second, *controls]), axis=0)
    ranks -= ranks.mean(0)
    pair, fixed = ranks[:, :2], ranks[:, 2:]
    rest = pair - fixed @ np.linalg.lstsq(fixed, pair)[0]
    lengths = np.linalg.norm(rest, axis=0)
    if (lengths <= 1e-9 * np.linalg.norm(pair, axis=0)).any():
        return None
    return round(float(rest[:, 0] @ rest[:, 1] / lengths.prod()), DIGITS)


def bins(values: np.ndarray, ends: Sequence[int]) -> Groups:
    places, names = binned(values, ends)
    return {name: places == place for place, name in enumerate(names)}


def quantiles(values: np.ndarray, count: int) -> Groups:
    """Right-closed quantile groups, named by their least and greatest value. Repeated edges are merged."""
    edges = np.unique(np.quantile(values, np.linspace(0, 1, count + 1)))
    places = np.searchsorted(edges[1:-1], values)
    groups = (places == place for place in np.unique(places))
    return {"-".join(map(str, sorted({values[group].min(), values[group].max()}))): group for group in groups}


def study_queries(dataset: Dataset, rank_files: Mapping[str, pl.DataFrame]) -> dict[str, Any]:
    """Every analysis of one graph, for each model's rank file. The models `complex` and `popularity` are references."""
    queries = query_table(dataset)
    ranks = {model: aligned(queries, file, f"the rank file of {model}") for model, file in rank_files.items()}
    models = {model: _by_groups(own, queries) | _associations(own, queries) for model, own in ranks.items()}
    for model, study in models.items():
        if "complex" in ranks and model != "complex":
            study["retained_share"] = _retained(study, models["complex"])
        if "popularity" in ranks and model != "popularity":
            study["against_popularity"] = _against(ranks[model], ranks["popularity"])
    return {
        "entities": dataset.train.num_entities,
        "queries": len(queries),
        "ceiling": ceilings(dataset),
        "agreement": [
            {"models": [first, second], "spearman": spearman(ranks[first], ranks[second])}
            for first, second in combinations(ranks, 2)
        ],
        "models": models,
    }


def _by_groups(ranks: np.ndarray, queries: pl.DataFrame) -> dict[str, Any]:
    degrees, k, sides = (queries[name].to_numpy() for name in ("answer_degree", "k", "side"))

    def described(group: np.ndarray) -> dict[str, Any]:
        scores = metrics(ranks[group])
        return {name: scores[name] for name in ("queries", "mrr", "hits1", "hits10")} | {
            "median_degree": float(np.median(degrees[group])) if group.any() else None,
            "share_k_is_1": float((k[group] == 1).mean()) if group.any() else None,
        }

    def each(groups: Groups) -> dict[str, Any]:
        return {name: described(group) for name, group in groups.items()}

    def crossed(rows: Groups, columns: Groups) -> dict[str, Any]:
        return {
            outer: {
                inner: {"queries": int((row & column).sum()), "mrr": metrics(ranks[row & column])["mrr"]}
                for inner, column in columns.items()
            }
            for outer, row in rows.items()
        }

    return {
        "overall": described(np.ones(len(ranks), bool)),
        "by_side": each({side: sides == side for side in ("tail", "head")}),
        "by_degree": each(bins(degrees, DEGREE_BINS)),
        "by_coarse_degree": each(bins(degrees, COARSE_DEGREES)),
        "by_degree_quintile": each(quantiles(degrees, 5)),
        "by_k": each(bins(k, CLASS_BINS)),
        "by_degree_and_k": crossed(bins(degrees, COARSE_DEGREES), bins(k, COARSE_CLASSES)),
        "by_degree_decile_and_k": crossed(quantiles(degrees, 10), bins(k, [1])),
    }


def _associations(ranks: np.ndarray, queries: pl.DataFrame) -> dict[str, Any]:
    variables = {name: (name,) for name in COVARIATES} | PARTIALS
    own = moments(queries.select(COVARIATES).to_numpy(), ranks)
    return {
        "spearman_with_rank": {
            name: spearman(ranks, *queries.select(columns).to_numpy().T) for name, columns in variables.items()
        },
        "standardised_ols": standardised_ols(own),
        "moments": own,
    }


def _retained(own: dict[str, Any], reference: dict[str, Any]) -> dict[str, float | None]:
    """A model's MRR over the reference's: for all queries, and in each degree bin."""
    ours, theirs = ({"overall": study["overall"]} | study["by_degree"] for study in (own, reference))
    return {name: group["mrr"] / theirs[name]["mrr"] if group["queries"] else None for name, group in ours.items()}


def _against(ranks: np.ndarray, baseline: np.ndarray) -> dict[str, float]:
    return {
        "better": float((ranks < baseline).mean()),
        "worse": float((ranks > baseline).mean()),
        "mrr_of_the_better": float((1 / np.minimum(ranks, baseline)).mean()),
    }
