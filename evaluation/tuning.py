"""Tunes the weights for one index, and keeps them only if they win on held-out queries."""

import logging
from dataclasses import dataclass

import numpy as np
from sklearn.model_selection import KFold

from senserank.engine.cluster import Cluster
from senserank.evaluation.collection import Collection
from senserank.evaluation.metrics import NDCG, Run, paired_p_value
from senserank.evaluation.own_query import OwnQuery, answers_of
from senserank.evaluation.retrieval import Scorer
from senserank.evaluation.stored_weights import store_weights
from senserank.evaluation.weight_fit import JudgedWindow, fit_weights
from senserank.rescorer import score_merge
from senserank.rescorer.pipeline import Ranking
from senserank.rescorer.searcher import IndexSearcher
from senserank.semantics.arrays import Floats
from senserank.semantics.errors import InputError
from senserank.semantics.ranking.blend import (
    SIGNAL_NAMES,
    all_signals,
    exact_lead,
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


class _Candidates:
    """One query's window, with just enough to rank it again under any weights."""

    def __init__(self, ranking: Ranking, grades: dict[str, int]) -> None:
        window = ranking.window
        signals = all_signals(window, first_signals(window), default_weights(window.model))
        self.judged = JudgedWindow.of(ranking.ids, signals.points, window, grades)
        self._found, self._rows, self._by_engine = ranking.found, ranking.rows, ranking.by_engine

    def ids(self, weights: Floats) -> list[str]:
        """Return the hits' ids, best first, with any business rules applied."""
        scores: Floats = self.judged.signals @ weights
        scores = scores + exact_lead(scores) * self.judged.exactness
        if self._by_engine:
            scores = score_merge.combine(self._by_engine, scores).scores
        order, _ = score_merge.in_order(self._found, self._rows, scores)
        return [self._found[row].id for row in order]


def tune(
    cluster: Cluster, index: str, collection: Collection, own: OwnQuery | None, *, store: bool
) -> Tuning:
    """Fit weights to a collection, and with `store` save them if they win in cross-validation."""
    searcher = IndexSearcher(cluster, index)
    candidates, fixed = _run_once(searcher, cluster, index, collection, own)
    windows = {key: item.judged for key, item in candidates.items()}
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
        return scorer({**fixed, **{k: candidates[k].ids(w) for k, w in weights.items()}})[NDCG]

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
        if earlier := searcher.target().leading.weights:
            listed = ",".join(f"{name}={weight:g}" for name, weight in earlier.items())
            log.warning(f"These replace the index's own weights; to go back: --set {listed}")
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


def _run_once(
    searcher: IndexSearcher,
    cluster: Cluster,
    index: str,
    collection: Collection,
    own: OwnQuery | None,
) -> tuple[dict[str, _Candidates], Run]:
    """Return each query's candidates, and the hits of those queries that no weights can change."""
    found: dict[str, _Candidates] = {}

    def keep(key: str, ranking: Ranking) -> None:
        found[key] = _Candidates(ranking, collection.judgments[key])

    fixed: Run = {}
    if own:
        answers = answers_of(cluster, index, own, collection.queries, keep)
        fixed = {key: item.senserank for key, item in answers.items() if key not in found}
    else:
        log.info(f"Running {len(collection.queries):,} queries")
        for key, text in collection.queries.items():
            if ranking := searcher.ranking(text):
                keep(key, ranking)
    return {key: found[key] for key in collection.queries if key in found}, fixed
