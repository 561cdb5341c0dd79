"""Spotting a profile that an edit has outdated, without reading every document."""

import numpy as np

from senserank.semantics.arrays import Floats
from senserank.semantics.ranking.window import Window

MOST_DOUBTED = 10
_GAP = 0.4


def doubtful(word_scores: Floats, window: Window) -> list[int]:
    """The rows in which the engine finds much of the query, and the profile little."""
    theirs, ours = (
        scores / scores.max(initial=1e-9) for scores in (word_scores, window.comparison.scores)
    )
    return np.flatnonzero(theirs - 4 * ours > _GAP)[:MOST_DOUBTED].tolist()
