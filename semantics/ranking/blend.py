"""The signals, put on one scale and added up."""

from collections.abc import Mapping

import numpy as np
from numba import njit

from senserank.semantics.analysis.languages import Language
from senserank.semantics.arrays import Floats
from senserank.semantics.ranking.evidence import engine_weight
from senserank.semantics.ranking.exact import exactness
from senserank.semantics.ranking.signals import FIRST_PASS, SECOND_PASS
from senserank.semantics.ranking.window import CORE, Window

Weights = Mapping[str, float]

SIGNAL_NAMES = tuple(signal.__name__ for signal in (*FIRST_PASS, *SECOND_PASS))
PART_NAMES = (*SIGNAL_NAMES, "wording", "exact")

_MIN_DEVIATION = 1e-4  # a signal that varies less holds only rounding errors

# From `benchmarks/weights.py`. The optimum is flat: shifts of 0.02 change nothing.
DEFAULT_WEIGHTS: Weights = {
    "textsim": 0.11,
    "share": 0.11,
    "opening": 0.11,
    "pairs": 0.06,
    "context": 0.11,
    "topic": 0.1,
    "senses": 0.09,
    "neighbours": 0.13,
    "feedback": 0.18,
}
# Outside English there are no senses, and the match of each word is the surest guide. These are set
# by eye from `benchmarks/languages.py`.
WEIGHTS_WITHOUT_SENSES: Weights = {
    "textsim": 0.25,
    "share": 0.25,
    "opening": 0.1,
    "pairs": 0.06,
    "context": 0.1,
    "topic": 0.08,
    "senses": 0.0,
    "neighbours": 0.05,
    "feedback": 0.11,
}


def default_weights(language: Language) -> Weights:
    """Return the weights for an index that has not been tuned."""
    return DEFAULT_WEIGHTS if language.is_english else WEIGHTS_WITHOUT_SENSES


def in_order(weights: Weights) -> Floats:
    """Return the weights as an array in the order of `SIGNAL_NAMES`. A missing one is 0."""
    return np.array([weights.get(name, 0.0) for name in SIGNAL_NAMES])


@njit(cache=True, nogil=True)
def scaled(values: Floats) -> Floats:
    """Express each column in standard deviations above its lowest value.

    A short window is filled up with zeros, which stand for the documents that matched nothing.
    Otherwise the slightest difference between two candidates would be blown up.
    """
    # Compiled, this saves 7% of scoring a window against NumPy.
    parts = np.empty(values.shape)
    for column in range(values.shape[1]):
        filled = np.zeros(max(len(values), CORE))
        filled[: len(values)] = values[:, column]
        deviation = max(filled[:CORE].std(), _MIN_DEVIATION)
        parts[:, column] = (values[:, column] - filled.min()) / deviation
    return parts


def first_signals(window: Window) -> Floats:
    """Compute the signals of the first pass, as candidate × signal."""
    return np.column_stack([signal(window) for signal in FIRST_PASS])


def all_signals(window: Window, first: Floats, weights: Weights = DEFAULT_WEIGHTS) -> Floats:
    """Append the signals of the second pass to `first`, those of the first pass.

    The second pass reads the first pass's scores under `weights`. A search leaves these at their
    defaults even on a tuned index, so that tuning is a linear problem.
    """
    first_weights = in_order(weights)[: len(FIRST_PASS), None]
    first_pass = scaled(scaled(first) @ first_weights)[:, 0]
    return np.column_stack([first, *(signal(window, first_pass) for signal in SECOND_PASS)])


def engine_part(window: Window) -> Floats:
    """Return what the engine's score adds to each candidate's, which is 0 if there is none."""
    if window.engine_scores is None:
        return np.zeros(window.size)
    by_engine = scaled(_with_respelt(window.engine_scores, window)[:, None])[:, 0]
    return by_engine * engine_weight(window) * window.engine_trust


def _with_respelt(engine_scores: Floats, window: Window) -> Floats:
    """Raise the engine's scores by the share of the words that it missed for their spelling.

    None rises above the highest, since the index's analyzer may have matched them after all.
    """
    respelt, counts = window.respelt, window.occurrences.counts
    if not len(respelt.rows):
        return engine_scores
    own = counts.copy()
    np.subtract.at(own, (respelt.rows, respelt.columns), 1)
    matched, seen = (counts > 0) @ window.query.weights, (own > 0) @ window.query.weights
    factors = np.divide(matched, seen, out=np.ones_like(seen), where=seen > 0)
    return np.minimum(engine_scores * factors, engine_scores.max())


def part_names(window: Window) -> tuple[str, ...]:
    """Name the parts of a score. Where a window has the engine's scores, they are one."""
    return (
        PART_NAMES
        if window.engine_scores is None
        else (*SIGNAL_NAMES, "engine", "wording", "exact")
    )


def blend(window: Window, weights: Weights) -> tuple[Floats, Floats]:
    """Score a window: return each signal's value, and its part of the score.

    Both matrices are candidate × `part_names`. A candidate's score is the sum of its parts.
    """
    if not window.size:
        return np.zeros((0, len(PART_NAMES))), np.zeros((0, len(PART_NAMES)))
    values = all_signals(window, first_signals(window))
    parts = scaled(values) * in_order(weights)
    if not values[:, : len(FIRST_PASS)].any():  # we make nothing of it: the engine's order stands
        parts[:] = 0
    if window.engine_scores is not None:
        values = np.column_stack([values, window.engine_scores])
        parts = np.column_stack([parts, engine_part(window)])
    loss = window.wording_loss
    parts = np.column_stack([parts, 0 - loss * parts.sum(axis=1)])
    exact = exactness(window)
    lead = np.ceil(np.ptp(parts.sum(axis=1))) + 1  # more than the other signals can make up
    return np.column_stack([values, loss, exact]), np.column_stack([parts, lead * exact])
