"""Tunes the weights for one index, and keeps them only if they win on held-out queries."""

import logging
from dataclasses import dataclass

import numpy as np
from msgspec.structs import replace
from sklearn.model_selection import KFold

from senserank.engine.cluster import Cluster
from senserank.evaluation.collection import Collection
from senserank.evaluation.metrics import NDCG, paired_p_value
from senserank.evaluation.retrieval import Scorer
from senserank.evaluation.weight_fit import JudgedWindow, fit_weights
from senserank.indexer.training import adopt, with_companions
from senserank.mappings.model_store import Store
from senserank.mappings.records import open_index
from senserank.rescorer.searcher import IndexSearcher
from senserank.semantics.arrays import Floats
from senserank.semantics.errors import InputError
from senserank.semantics.ranking.blend import (
    SIGNAL_NAMES,
    all_signals,
    first_signals,
    in_order,
)
from senserank.semantics.ranking.weights import default_weights

log = logging.getLogger(__name__)

FOLDS = 5
MIN_QUERIES = 10
MAX_P_VALUE = 0.2  # two-sided: luck alone gives such a gain one time in ten
# How strongly weights are held near the defaults. It is divided by the number of queries, so that
# more evidence can move them further.
_REGULARISATION = 5.0
_WEIGHT_DECIMALS = 3


@dataclass(frozen=True)
class Tuning:
    """The result of tuning: the fitted weights, and how they compare with the defaults."""

    split: str
    queries: int
    default_ndcg: float
    tuned_ndcg: float  # cross-validated
    p_value: float
    is_better: bool
    weights: dict[str, float]  # fitted to all the queries
    stored: bool
    default_weights: dict[str, float]  # for the index's language


def tune(cluster: Cluster, index: str, collection: Collection, *, store: bool) -> Tuning:
    """Fit weights to a collection, and with `store` save them if they win in cross-validation."""
    searcher = IndexSearcher(cluster, index)
    log.info(f"Running {len(collection.queries):,} queries")
    ids, windows = _judged_windows(searcher, collection)
    queries = np.array(list(windows), object)
    useful = {key for key, window in windows.items() if window.gains.any()}
    if len(useful) < MIN_QUERIES:
        raise InputError(
            f"tuning needs {MIN_QUERIES} queries that find a relevant document; "
            f"this collection has {len(useful)}"
        )
    untuned = default_weights(searcher.target().stored.model)
    defaults = in_order(untuned)
    scorer = Scorer(cluster, index, searcher.target().leading.fields, collection)

    def fit(keys: list[str]) -> Floats:
        return fit_weights([windows[key] for key in keys], defaults, _REGULARISATION / len(keys))

    def ndcg(weights: dict[str, Floats]) -> Floats:
        """Return each query's nDCG@10 when it is ranked with the weights given for it."""
        run = {
            key: [ids[key][row] for row in windows[key].ranking(w)] for key, w in weights.items()
        }
        return scorer(run)[NDCG]

    held_out: dict[str, Floats] = {}
    for training, testing in KFold(FOLDS, shuffle=True, random_state=0).split(queries):
        held_out |= dict.fromkeys(queries[testing], fit(queries[training].tolist()))
    before, after = ndcg(dict.fromkeys(windows, defaults)), ndcg(held_out)
    p_value = paired_p_value(after, before)
    is_better = bool(after.mean() > before.mean() and p_value <= MAX_P_VALUE)
    weights = dict(
        zip(SIGNAL_NAMES, fit(list(windows)).round(_WEIGHT_DECIMALS).tolist(), strict=True)
    )
    if store and is_better:
        store_weights(cluster, index, weights)
    return Tuning(
        split=collection.split,
        queries=len(collection.queries),
        default_ndcg=float(before.mean()),
        tuned_ndcg=float(after.mean()),
        p_value=p_value,
        is_better=is_better,
        weights=weights,
        default_weights=dict(untuned),
        stored=store and is_better,
    )


def _judged_windows(
    searcher: IndexSearcher, collection: Collection
) -> tuple[dict[str, list[str]], dict[str, JudgedWindow]]:
    """Run each query once, and return its candidates' ids, and their signals and grades."""
    ids, windows = {}, {}
    for key, text in collection.queries.items():
        if ranking := searcher.ranking(text):
            window, grades = ranking.window, collection.judgments[key]
            signals = all_signals(window, first_signals(window), default_weights(window.model))
            ids[key] = ranking.ids
            windows[key] = JudgedWindow.of(ranking.ids, signals.points, window, grades)
    return ids, windows


def store_weights(cluster: Cluster, index: str, weights: dict[str, float]) -> None:
    """Save the weights that searches of the index use. An empty mapping means the defaults."""
    opened = open_index(cluster, index)
    chosen = with_companions(opened.states, opened.records)
    adopt(Store(cluster, index), [(state, replace(old, weights=weights)) for state, old in chosen])
