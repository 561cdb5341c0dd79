"""The engine's score for the user's words, as a signal.

An application's query has been tuned for its data, and it sees what profiles don't: field boosts,
phrases, typos, n-grams and fields that are not enriched.
"""

from senserank.semantics.ranking.window import Window

# From `benchmarks/own_query.py`. The other signals' weights add up to 1.
ENGINE_WEIGHT = 0.5
UNMATCHED_WEIGHT = 1.0  # added for a query of which we match no word


def engine_weight(window: Window) -> float:
    """Return the weight of the engine's score, which grows where only the engine matches words."""
    weights = window.query.weights
    unmatched = weights @ ~window.comparison.relevance.any(axis=0) / max(weights.sum(), 1e-9)
    return ENGINE_WEIGHT + UNMATCHED_WEIGHT * float(unmatched)
