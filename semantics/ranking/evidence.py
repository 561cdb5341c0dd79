"""The engine's score for the user's words, as a signal.

An application's query has been tuned for its data, and it sees what profiles don't: field boosts,
phrases, typos, n-grams and fields that are not enriched.
"""

import numpy as np

from senserank.semantics.arrays import EPSILON, Floats
from senserank.semantics.ranking.window import Window

UNMATCHED_GAIN = 1.0  # in the engine's weight, for a query of which we match no word


def engine(window: Window) -> Floats:
    """Return the engine's scores, raised by the share of words that it missed for their spelling.

    None rises above the highest, since the index's analyzer may have matched them after all.
    """
    scores, respelt, counts = window.engine_scores, window.respelt, window.occurrences.counts
    if scores is None or not len(respelt.rows):
        return np.zeros(window.size) if scores is None else scores
    own = counts.copy()
    np.subtract.at(own, (respelt.rows, respelt.columns), 1)
    matched, seen = (counts > 0) @ window.query.weights, (own > 0) @ window.query.weights
    factors = np.divide(matched, seen, out=np.ones_like(seen), where=seen > 0)
    return np.minimum(scores * factors, scores.max())


def engine_factor(window: Window) -> float:
    """Return what the engine's weight is multiplied by. It grows where only it matches words."""
    weights = window.query.weights
    unmatched = weights @ ~window.comparison.relevance.any(axis=0) / max(weights.sum(), EPSILON)
    return window.engine_trust * (1 + UNMATCHED_GAIN * float(unmatched))
