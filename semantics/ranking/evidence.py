"""The engine's score for the user's words, as a signal.

An application's query has been tuned for its data, and it sees what profiles don't: field boosts,
phrases, typos, n-grams and fields that are not enriched.
"""

import numpy as np
from numba import njit

from senserank.semantics.arrays import EPSILON, Floats
from senserank.semantics.ranking.occurrences import Respelt
from senserank.semantics.ranking.window import Window

UNMATCHED_GAIN = 1.0  # in the engine's weight, for a query of which we match no word


def engine(window: Window) -> Floats:
    """Return the engine's scores, raised by the share of words that it missed for their spelling.

    None rises above the highest, since the index's analyzer may have matched them after all.
    """
    scores, respelt, counts = window.engine_scores, window.respelt, window.occurrences.counts
    if scores is None or not len(respelt.rows):
        return np.zeros(window.size) if scores is None else scores
    return _raised(scores, counts, respelt, window.query.weights)


def engine_factor(window: Window) -> float:
    """Return what the engine's weight is multiplied by. It grows where only it matches words."""
    unmatched = _unmatched_share(window.comparison.relevance, window.query.weights)
    return window.engine_trust * (1 + UNMATCHED_GAIN * unmatched)


@njit(cache=True, nogil=True)
def _raised(scores: Floats, counts: Floats, respelt: Respelt, weights: Floats) -> Floats:
    own, raised, highest = counts.copy(), scores.copy(), max(scores)
    for at, row in enumerate(respelt.rows):
        own[row, respelt.columns[at]] -= 1
    for row, score in enumerate(scores):
        matched = seen = 0.0
        for column, weight in enumerate(weights):
            matched += weight * (counts[row, column] > 0)
            seen += weight * (own[row, column] > 0)
        if seen > 0:
            raised[row] = min(score * (matched / seen), highest)
    return raised


@njit(cache=True, nogil=True)
def _unmatched_share(relevance: Floats, weights: Floats) -> float:
    """Return the share of the query's weight that no candidate matches at all."""
    unmatched = 0.0
    for column, weight in enumerate(weights):
        unmatched += 0 if max(relevance[:, column]) else weight
    return unmatched / max(sum(weights), EPSILON)
