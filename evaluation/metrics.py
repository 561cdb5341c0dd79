"""trec_eval's measures, and whether two rankers differ in them."""

from collections.abc import Iterable, Mapping

import numpy as np
import pytrec_eval
from scipy import stats

from senserank.evaluation.judgments import Judgments
from senserank.semantics.arrays import Floats

Run = Mapping[str, Iterable[str]]  # query id → document ids, best first

NDCG = "nDCG@10"
DEPTH = 100
_TREC_NAMES = {NDCG: "ndcg_cut_10", "MAP": "map", "recall@100": "recall_100"}


def per_query(run: Run, judgments: Judgments) -> dict[str, Floats]:
    """Each measure, in the order of the judgments. A query with no hits scores 0."""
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


def paired_p_value(first: Floats, second: Floats) -> float:
    """Two-sided randomisation test: how often swapping each pair at random differs as much."""
    differences = first - second
    if len(differences) < 2 or not differences.any():
        return 1.0
    result = stats.permutation_test(
        (differences,),
        np.mean,
        permutation_type="samples",
        batch=max(1_000_000 // len(differences), 1),
        random_state=0,
    )
    return float(result.pvalue)
