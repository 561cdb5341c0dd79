"""What a candidate loses for having a query's words only in another meaning.

Terms are stems, so they match too much. The words' marks tell "résumé" from "resume", "log out"
from "log in", and a cake without eggs from one with them.
"""

from typing import NamedTuple

import numpy as np
from numba import njit

from senserank.semantics.analysis import marks as m
from senserank.semantics.arrays import EPSILON, Flags, Floats, Ints
from senserank.semantics.profiles import Profiles
from senserank.semantics.ranking.occurrences import Occurrences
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
    query: Query,
    documents: Profiles,
    found: Occurrences,
    relevance: Floats,
    *,
    each_alone: bool = False,
) -> Floats:
    """Return the share of its score that each candidate loses, from 0 to below 1.

    `relevance` is that of each candidate's best match for each query term. Unless they are
    rated `each_alone`, what all candidates would lose is forgiven.
    """
    if not len(query.wording.asked) or not len(found.rows):
        return np.zeros(len(documents))
    terms = documents.table.features[documents.order[found.words]]
    by_word = _word_losses(
        query.wording, query.order, found, terms, documents.marks[found.words], LOSSES
    )
    is_prominent = documents.table.prominent_counts[documents.order[found.words]] > 0
    apart = _are_apart(query.order, found, is_prominent)
    by_word = 1 - (1 - by_word) * (1 - LOSSES.apart * apart)
    has_word = found.counts[:, query.order] > 0
    if not each_alone:  # the corpus may have no other way to write a word
        by_word = by_word - by_word.min(axis=0, where=has_word, initial=1)
    by_word = by_word * has_word
    weights = (query.weights / query.counts)[query.order]
    matched = np.maximum(relevance[:, query.order], has_word) @ weights
    fading = min(SHORT_QUERY / len(weights), 1)
    return fading * (by_word @ weights) / np.maximum(matched, EPSILON)


@njit(cache=True, nogil=True)
def _word_losses(
    wording: Wording, order: Ints, found: Occurrences, terms: Ints, marks: Ints, losses: Losses
) -> Floats:
    """Return the loss of each candidate's best use of each query word, as candidate × word."""
    best, unseen = np.ones((len(found.counts), len(order))), found.counts.copy()
    for at, row in enumerate(found.rows):
        unseen[row, found.columns[at]] -= 1
        for word, column in enumerate(order):
            if column == found.columns[at]:
                is_own = terms[at] == wording.terms[word]  # else a synonym or another spelling
                loss = _loss(wording, word, marks[at], is_own, losses)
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
def _are_apart(order: Ints, found: Occurrences, is_prominent: Flags) -> Floats:
    """Tell where neighbours in the query share no paragraph, as candidate × word.

    A word of the title goes with every paragraph.
    """
    shape = len(found.counts), len(order)
    is_together = np.zeros(shape, np.bool_)  # with the word before
    latest = np.full(found.counts.shape, -1)  # the last paragraph with each term
    for at, row in enumerate(found.rows):
        latest[row, found.columns[at]] = found.paragraphs[at]
        for word in range(1, len(order)):
            first, second = order[word - 1], order[word]
            if found.columns[at] in (first, second):
                is_together[row, word] |= (
                    is_prominent[at] or latest[row, first] == latest[row, second]
                )
    apart = np.zeros(shape)
    for row in range(len(apart)):
        for word in range(1, len(order)):
            has_both = min(latest[row, order[word - 1]], latest[row, order[word]]) >= 0
            if has_both and not is_together[row, word]:
                apart[row, word - 1 : word + 1] = 1
    return apart
