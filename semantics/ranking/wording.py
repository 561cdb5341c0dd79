"""What a candidate loses for having a query's words only in another meaning.

Terms are stems, so they match too much. The words' marks tell "résumé" from "resume", "log out"
from "log in", and a cake without eggs from one with them.
"""

from typing import NamedTuple

import numpy as np
from numba import njit

from senserank.semantics.analysis import marks as m
from senserank.semantics.arrays import EPSILON, Floats, Ints
from senserank.semantics.ranking.occurrences import Occurrences, Words
from senserank.semantics.ranking.queries import Query
from senserank.semantics.ranking.query_wording import Wording

SHORT_QUERY = 3  # words; in a longer one the others show what a word means


class Losses(NamedTuple):
    """The share of a word's worth that a use of it loses for each kind of difference."""

    other_word: float = 0.6  # with the same stem
    no_accents: float = 0.6
    other_accents: float = 0.1  # people leave accents out when they type
    no_capitals: float = 0.5
    other_acronym: float = 0.7  # AIDS for "aid", or LP for "LPS"
    not_negated: float = 0.9
    negated: float = 0.2
    no_particle: float = 0.5
    opposite: float = 0.7
    no_noun: float = 0.3  # the "us" of "us tax"
    apart: float = 0.4  # from its neighbour in the query, in separate values or paragraphs


LOSSES = Losses()


def wording_loss(
    query: Query, words: Words, found: Occurrences, relevance: Floats, *, each_alone: bool = False
) -> Floats:
    """Return the share of its score that each candidate loses, from 0 to below 1.

    `relevance` is that of each candidate's best match for each query term. Unless they are
    rated `each_alone`, what all candidates would lose is forgiven.
    """
    if not len(query.wording.asked) or not len(found.rows):
        return np.zeros(len(relevance))
    by_word = _word_losses(query.wording, query.order, found, words, LOSSES)
    _add_losses_for_distance(by_word, query.order, found, words, LOSSES.apart)
    weights = (query.weights / query.counts)[query.order]
    return _lost_shares(by_word, query.order, found.counts, relevance, weights, each_alone)


@njit(cache=True, nogil=True)
def _lost_shares(
    by_word: Floats,
    order: Ints,
    counts: Floats,
    relevance: Floats,
    weights: Floats,
    each_alone: bool,
) -> Floats:
    """Add up each candidate's losses `by_word`, as a share of all that it matches."""
    lost, matched = np.zeros(len(by_word)), np.zeros(len(by_word))
    for word, column in enumerate(order):
        forgiven = 0.0 if each_alone else 1.0  # the corpus may have no other way to write a word
        for row in range(len(lost)):
            if counts[row, column] > 0:
                forgiven = min(forgiven, by_word[row, word])
        for row in range(len(lost)):
            has_word = counts[row, column] > 0
            lost[row] += weights[word] * (by_word[row, word] - forgiven) * has_word
            matched[row] += weights[word] * max(relevance[row, column], has_word)
    fading = min(SHORT_QUERY / len(order), 1)
    for row in range(len(lost)):
        lost[row] *= fading / max(matched[row], EPSILON)
    return lost


@njit(cache=True, nogil=True)
def _word_losses(
    wording: Wording, order: Ints, found: Occurrences, words: Words, losses: Losses
) -> Floats:
    """Return the loss of each candidate's best use of each query word, as candidate × word."""
    best, unseen = np.ones((len(found.counts), len(order))), found.counts.copy()
    for at, row in enumerate(found.rows):
        unseen[row, found.columns[at]] -= 1
        term, marks = words.features[words.cells[found.words[at]]], words.marks[found.words[at]]
        for word, column in enumerate(order):
            if column == found.columns[at] and best[row, word]:
                is_own = term == wording.terms[word]  # else a synonym or another spelling
                loss = _loss(wording, word, marks, is_own, losses)
                best[row, word] = min(best[row, word], loss)
    for row in range(len(best)):
        for word, column in enumerate(order):
            if unseen[row, column] > 0:  # beyond the words that have marks
                best[row, word] = 0
    return best


@njit(cache=True, nogil=True)
def _loss(wording: Wording, word: int, marks: int, is_own: bool, losses: Losses) -> float:
    """Compare the marks of one use with those of a query word."""
    asked = wording.asked[word]
    lacks, adds = asked & ~marks, marks & ~asked
    loss = losses.not_negated if lacks & m.NEGATED else losses.negated if adds & m.NEGATED else 0.0
    if not is_own:
        return loss
    if (marks & m.LEMMA) in wording.strangers[word]:
        loss = max(loss, losses.other_word)
    if (asked ^ marks) & m.ACCENTS and wording.minds_accents[word]:
        loss = max(loss, losses.no_accents if asked & m.ACCENTS else losses.other_accents)
    if lacks & m.CAPITALS:
        loss = max(loss, losses.no_capitals)
    if adds & m.ACRONYM_S or (asked & m.CAPITALS and lacks & m.ACRONYM_S):
        loss = max(loss, losses.other_acronym)
    if lacks & (m.TELLING | m.IN_OR_ON):
        loss = max(loss, losses.no_particle)
    if marks & wording.opposed[word]:
        loss = max(loss, losses.opposite)
    if lacks & m.MAY_BE_NOUNS:
        loss = max(loss, losses.no_noun)
    return loss


@njit(cache=True, nogil=True)
def _add_losses_for_distance(
    by_word: Floats, order: Ints, found: Occurrences, words: Words, loss: float
) -> None:
    """Add a `loss` to those `by_word`, where neighbours in the query share no paragraph.

    A word of the title goes with every paragraph.
    """
    is_together = np.zeros(by_word.shape, np.bool_)  # with the word before
    latest = np.full(found.counts.shape, -1)  # the last paragraph with each term
    for at, row in enumerate(found.rows):
        latest[row, found.columns[at]] = found.paragraphs[at]
        is_prominent = words.prominent_counts[words.cells[found.words[at]]] > 0
        for word in range(1, len(order)):
            first, second = order[word - 1], order[word]
            if found.columns[at] in (first, second):
                is_together[row, word] |= is_prominent or latest[row, first] == latest[row, second]
    for row in range(len(by_word)):
        is_apart_before = False
        for word in range(len(order)):
            is_apart_after = (
                word + 1 < len(order)
                and min(latest[row, order[word]], latest[row, order[word + 1]]) >= 0
                and not is_together[row, word + 1]
            )
            if is_apart_before or is_apart_after:
                by_word[row, word] = 1 - (1 - by_word[row, word]) * (1 - loss)
            is_apart_before = is_apart_after
