"""Computes trec_eval's metrics, and tests whether two rankers differ in them."""

from collections.abc import Iterable, Mapping

import numpy as np
import pytrec_eval
from scipy import stats

from senserank.evaluation.judgments import Judgments
from senserank.semantics.arrays import Floats

Run = Mapping[str, Iterable[str]]  # query id → document ids, best first

NDCG = "nDCG@10"
PAGE_SIZE = 10  # the 10 of nDCG@10
DEPTH = 100  # hits for each query
_MAX_CELLS = 1_000_000  # permutations × queries in memory at a time
_TREC_NAMES = {NDCG: "ndcg_cut_10", "MAP": "map", "recall@100": "recall_100"}


def per_query(run: Run, judgments: Judgments) -> dict[str, Floats]:
    """Compute each metric for each query, in the order of the judgments. No hits score 0."""
    grades, ranks = {}, {}
    for row, (query, judged) in enumerate(judgments.items()):
        # trec_eval takes C strings and reorders ties, so it gets numbers for ids and for scores.
        ranked = list(run.get(query, ()))[:DEPTH]
        numbers = {key: str(n) for n, key in enumerate(dict.fromkeys([*ranked, *judged]))}
        grades[str(row)] = {numbers[key]: grade for key, grade in judged.items()}
        if ranked:
            ranks[str(row)] = {numbers[key]: -float(rank) for rank, key in enumerate(ranked)}
    found = pytrec_eval.RelevanceEvaluator(grades, set(_TREC_NAMES.values())).evaluate(ranks)
    return {
        name: np.array([found[row][trec_name] if row in found else 0.0 for row in grades])
        for name, trec_name in _TREC_NAMES.items()
    }


def judged_share(run: Run, judgments: Judgments) -> float:
    """Return the share of all top 10s' hits that have a grade. The others count as not relevant."""
    flags = [
        key in judged
        for query, judged in judgments.items()
        for key in list(run.get(query, ()))[:PAGE_SIZE]
    ]
    return sum(flags) / max(len(flags), 1)


def paired_p_value(first: Floats, second: Floats) -> float:
    """Return how often swapping each pair at random gives a difference of means this large.

    This is the two-sided paired randomisation test.
    """
    differences = first - second
    if len(differences) < 2 or not differences.any():
        return 1.0
    result = stats.permutation_test(
        (differences,),
        np.mean,
        permutation_type="samples",
        batch=max(_MAX_CELLS // len(differences), 1),
        random_state=0,
    )
    return float(result.pvalue)
