"""The signals. Each gives one number for every candidate, and more is better."""

from itertools import pairwise

import numpy as np
from numba import njit

from senserank.semantics.arrays import Floats, Ints
from senserank.semantics.profiles import sense_vectors
from senserank.semantics.ranking.occurrences import Occurrences
from senserank.semantics.ranking.query_side import length_norm, saturated
from senserank.semantics.ranking.window import CORE, Window

OPENING_WORDS = 20  # a word this far in counts 1/e of the first
PAIR_REACH = 4  # the greatest distance, in words, at which two words are a pair
LOOSE_PAIR = 0.15  # the worth of two words that are near each other, but not as the query has them
BORROWING = 2.0  # the weight of the neighbours' counts against the document's own
PARTIAL_HEAD = 0.4
FEEDBACK_TEMPERATURE = 0.6  # the lower, the more the very best candidates dominate


def textsim(window: Window) -> Floats:
    """Score the best match of each query word, be it the word, a synonym or a related word."""
    return window.comparison.scores


def share(window: Window) -> Floats:
    """Score how much of the query the document matches at all, however rarely."""
    return window.comparison.relevance @ window.query.weights


def opening(window: Window) -> Floats:
    """Score the query's words by how early in the document they come."""
    found, weights = window.occurrences, window.query.weights
    cells = found.rows * len(weights) + found.columns
    tf = np.bincount(cells, np.exp(-found.places / OPENING_WORDS), window.size * len(weights))
    return saturated(tf.astype(float).reshape(window.size, len(weights)), 1.0) @ weights


def pairs(window: Window) -> Floats:
    """Score words that follow each other in the query and are close together in the document."""
    query, found = window.query, window.occurrences
    width = len(query.terms)
    order = query.order.tolist()
    # A pair of query terms is numbered first × width + second.
    wanted = np.array(sorted({a * width + b for a, b in pairwise(order) if a != b}), np.int64)
    tf = _count_pairs(found, wanted, width, window.size)
    weights = query.weights / query.counts
    worth = np.minimum(weights[wanted // max(width, 1)], weights[wanted % max(width, 1)])
    return saturated(tf, window.relative_lengths[:, None]) @ worth


def context(window: Window) -> Floats:
    """Score by BM25, after each document has borrowed the word counts of its neighbours."""
    own = window.occurrences.counts / length_norm(window.relative_lengths[:, None])
    return saturated(own + BORROWING * (window.neighbours @ own[:CORE]), 1.0) @ window.query.weights


def topic(window: Window) -> Floats:
    """Score by the cosine of query and document in the corpus's SVD space."""
    return window.vectors @ window.query.vector


def senses(window: Window) -> Floats:
    """Score by the cosine of the query's senses and the document's, in WordNet's SVD space."""
    return window.sense_vectors @ sense_vectors(window.query.profile.table, window.model)[0]


def title(window: Window) -> Floats:
    """Score each query word's best match in the title, by general knowledge of words."""
    return window.titles.by_word


def gist(window: Window) -> Floats:
    """Score by the cosine of the query's words together and the title's."""
    return window.titles.gist


def focus(window: Window) -> Floats:
    """Score how much of the title is about the query, and so about nothing else."""
    return window.titles.focus


def head(window: Window) -> Floats:
    """Score whether the title's head, the word that says what the thing is, is asked for.

    It counts fully only in a title that has all of the query.
    """
    return window.titles.head * np.where(window.titles.has_all, 1, PARTIAL_HEAD)


def neighbours(window: Window, first_pass: Floats) -> Floats:
    """Score by how well the most similar candidates did in the first pass."""
    return window.neighbours @ first_pass[:CORE]


def feedback(window: Window, first_pass: Floats) -> Floats:
    """Score by similarity to the first pass's best candidates (pseudo-relevance feedback)."""
    softmax = np.exp((first_pass[:CORE] - first_pass[:CORE].max()) / FEEDBACK_TEMPERATURE)
    return window.similarity @ (softmax / softmax.sum())


FIRST_PASS = (textsim, share, opening, pairs, context, topic, senses, title, gist, focus, head)
SECOND_PASS = (neighbours, feedback)


@njit(cache=True, nogil=True)
def _count_pairs(found: Occurrences, wanted: Ints, width: int, size: int) -> Floats:
    """Count the `wanted` pairs of query terms in `size` candidates, as candidate × pair."""
    tf = np.zeros((size, len(wanted)), np.float32)
    for first, row in enumerate(found.rows):
        for second in range(first + 1, len(found.rows)):
            distance = found.places[second] - found.places[first]
            is_beyond = found.paragraphs[second] != found.paragraphs[first] or distance > PAIR_REACH
            if found.rows[second] != row or is_beyond:
                break
            for left, right in ((first, second), (second, first)):
                pair = found.columns[left] * width + found.columns[right]
                at = np.searchsorted(wanted, pair)
                if at < len(wanted) and wanted[at] == pair:
                    is_as_in_query = distance <= 1 and left == first
                    tf[row, at] += 1 if is_as_in_query else LOOSE_PAIR
    return tf
