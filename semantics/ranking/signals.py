"""The signals. Each gives one number for every candidate, and more is better."""

from itertools import pairwise

import numpy as np
from numba import njit

from senserank.semantics.arrays import Floats, Ints
from senserank.semantics.profiles import sense_vectors
from senserank.semantics.ranking.query_side import saturated
from senserank.semantics.ranking.window import CORE, Window

OPENING_WORDS = 20  # a word this far in counts 1/e of the first
PAIR_REACH = 4
LOOSE_PAIR = 0.15  # the worth of two words that are near each other, but not as the query has them
BORROWING = 2.0
FEEDBACK_TEMPERATURE = 0.6


def textsim(window: Window) -> Floats:
    """The query-side form, with wf."""
    return window.comparison.scores


def share(window: Window) -> Floats:
    """How much of the query the document meets at all: wf's share, with no threshold."""
    return window.comparison.relevance @ window.query.weights


def opening(window: Window) -> Floats:
    """The query's words early in the document."""
    found, weights = window.occurrences, window.query.weights
    cells = found.rows * len(weights) + found.columns
    tf = np.bincount(cells, np.exp(-found.places / OPENING_WORDS), window.size * len(weights))
    return saturated(tf.astype(float).reshape(window.size, len(weights)), 1.0) @ weights


def pairs(window: Window) -> Floats:
    """Words that follow each other in the query, close together in the document."""
    query, found = window.query, window.occurrences
    width = len(query.terms)
    order = query.order.tolist()
    wanted = np.array(sorted({a * width + b for a, b in pairwise(order) if a != b}), np.int64)
    tf = _count_pairs((found.rows, found.columns, found.places), wanted, width, window.size)
    weights = query.weights / query.counts
    worth = np.minimum(weights[wanted // max(width, 1)], weights[wanted % max(width, 1)])
    return saturated(tf, window.relative_lengths[:, None]) @ worth


def context(window: Window) -> Floats:
    """The query's words in the document or, where it lacks them, in its neighbours."""
    own = window.occurrences.counts / (0.25 + 0.75 * window.relative_lengths[:, None])
    return saturated(own + BORROWING * (window.neighbours @ own[:CORE]), 1.0) @ window.query.weights


def topic(window: Window) -> Floats:
    """The cosine of query and document in the corpus's SVD space."""
    return window.vectors @ window.query.vector


def senses(window: Window) -> Floats:
    """The cosine of the query's senses and the document's, in WordNet's SVD space."""
    return window.sense_vectors @ sense_vectors(window.query.profile.table, window.model)[0]


def neighbours(window: Window, first_pass: Floats) -> Floats:
    """How well the most similar candidates scored."""
    return window.neighbours @ first_pass[:CORE]


def feedback(window: Window, first_pass: Floats) -> Floats:
    """Similarity to the candidates that scored best."""
    trust = np.exp((first_pass[:CORE] - first_pass[:CORE].max()) / FEEDBACK_TEMPERATURE)
    return window.similarity @ (trust / trust.sum())


FIRST_PASS = (textsim, share, opening, pairs, context, topic, senses)
SECOND_PASS = (neighbours, feedback)


@njit(cache=True, nogil=True)
def _count_pairs(
    occurrences: tuple[Ints, Ints, Ints], wanted: Ints, width: int, size: int
) -> Floats:
    rows, columns, places = occurrences
    tf = np.zeros((size, len(wanted)), np.float32)
    for first in range(len(rows)):
        for second in range(first + 1, len(rows)):
            distance = places[second] - places[first]
            if rows[second] != rows[first] or distance > PAIR_REACH:
                break
            for left, right in ((first, second), (second, first)):
                pair = columns[left] * width + columns[right]
                at = np.searchsorted(wanted, pair)
                if at < len(wanted) and wanted[at] == pair:
                    tf[rows[first], at] += 1 if distance == 1 and left == first else LOOSE_PAIR
    return tf
