"""The signals. Each gives one number for every candidate, and more is better."""

from itertools import pairwise

import numpy as np
from numba import njit

from senserank.semantics.arrays import Floats, Ints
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
    return _opening(window.occurrences, window.query.weights)


def pairs(window: Window) -> Floats:
    """Score words that follow each other in the query and are close together in the document."""
    query, width = window.query, len(window.query.terms)
    # A pair of query terms is numbered first × width + second.
    wanted = sorted({a * width + b for a, b in pairwise(query.order.tolist()) if a != b})
    if not wanted:
        return np.zeros(window.size)
    tf = _count_pairs(window.occurrences, np.array(wanted))
    weights = (query.weights / query.counts).tolist()
    worth = [min(weights[pair // width], weights[pair % width]) for pair in wanted]
    return _bm25(tf, window.relative_lengths, np.array(worth))


def context(window: Window) -> Floats:
    """Score by BM25, after each document has borrowed the word counts of its neighbours."""
    counts, weights = window.occurrences.counts, window.query.weights
    return _context(counts, window.relative_lengths, window.neighbours, weights)


def topic(window: Window) -> Floats:
    """Score by the cosine of query and document in the corpus's SVD space."""
    return window.derived.directions @ window.query.vector


def senses(window: Window) -> Floats:
    """Score by the cosine of the query's senses and the document's, in WordNet's SVD space."""
    return window.derived.sense_vectors @ window.query.sense_vector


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
    return window.neighbours @ first_pass[:CORE].astype(np.float32)


def feedback(window: Window, first_pass: Floats) -> Floats:
    """Score by similarity to the first pass's best candidates (pseudo-relevance feedback)."""
    return _feedback(window.similarity, first_pass)


FIRST_PASS = (textsim, share, opening, pairs, context, topic, senses, title, gist, focus, head)
SECOND_PASS = (neighbours, feedback)


# These are compiled because, on arrays this small, each call of NumPy costs more than its work.


@njit(cache=True, nogil=True)
def _opening(found: Occurrences, weights: Floats) -> Floats:
    tf = np.zeros(found.counts.shape)
    for at, row in enumerate(found.rows):
        tf[row, found.columns[at]] += np.exp(-found.places[at] / OPENING_WORDS)
    return _bm25(tf, np.ones(len(tf)), weights)


@njit(cache=True, nogil=True, fastmath=True)
def _context(counts: Floats, lengths: Floats, neighbours: Floats, weights: Floats) -> Floats:
    own = np.empty(counts.shape[::-1], np.float32)  # query term × candidate
    for row, length in enumerate(lengths):
        for column in range(len(own)):
            own[column, row] = counts[row, column] / length_norm(length)
    tf = np.empty(counts.shape)
    for row in range(len(tf)):
        for column in range(len(own)):
            borrowed = np.float32(0)
            for other in range(neighbours.shape[1]):
                borrowed += neighbours[row, other] * own[column, other]
            tf[row, column] = own[column, row] + BORROWING * borrowed
    return _bm25(tf, np.ones(len(tf)), weights)


@njit(cache=True, nogil=True, fastmath=True)
def _feedback(similarity: Floats, first_pass: Floats) -> Floats:
    core = first_pass[: similarity.shape[1]]
    scores, total, best = np.zeros(len(similarity)), 0.0, max(core)
    odds = np.empty(len(core))  # of a softmax
    for other, score in enumerate(core):
        odds[other] = np.exp((score - best) / FEEDBACK_TEMPERATURE)
        total += odds[other]
    for row in range(len(scores)):
        for other in range(len(core)):
            scores[row] += similarity[row, other] * odds[other] / total
    return scores


@njit(cache=True, nogil=True)
def _bm25(tf: Floats, relative_lengths: Floats, weights: Floats) -> Floats:
    """Add up each candidate's saturated frequencies, each times the weight of its column."""
    scores = np.zeros(len(tf))
    for row, length in enumerate(relative_lengths):
        for column, weight in enumerate(weights):
            scores[row] += weight * saturated(tf[row, column], length)
    return scores


@njit(cache=True, nogil=True)
def _count_pairs(found: Occurrences, wanted: Ints) -> Floats:
    """Count the `wanted` pairs of query terms, as candidate × pair."""
    size, width = found.counts.shape
    tf = np.zeros((size, len(wanted)))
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
