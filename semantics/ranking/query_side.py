"""TextSim from the query's side: wf × Σ weight × max(relevance² × saturated tf)."""

import numpy as np
from numba import njit
from numba.extending import register_jitable

from senserank.semantics.arrays import EPSILON, Floats, Ints, join, pack, rows_at, unpack
from senserank.semantics.parameters import SIGMA
from senserank.semantics.profiles import Profiles
from senserank.semantics.ranking.expansions import ExpansionMatches, Via
from senserank.semantics.ranking.occurrences import Respelt, Words
from senserank.semantics.ranking.queries import Query
from senserank.semantics.similarity.comparison import Comparison, pwf

K1 = 1.5  # BM25's saturation of term frequency
B = 0.75  # BM25's normalisation by length
SYNONYM_RELEVANCE = 0.9  # another word in the sense that the query most likely means
OTHER_SENSE_RELEVANCE = 0.9  # the same word in a sense that the query can't mean


@register_jitable
def length_norm(relative_lengths: Floats | float) -> Floats | float:
    """Return BM25's divisor for documents of these lengths, where 1 is the mean length."""
    return 1 - B + B * relative_lengths


@register_jitable
def saturated(tf: Floats, relative_lengths: Floats | float) -> Floats:
    """Return BM25's saturated term frequency (Robertson and others, 1994)."""
    return tf * (K1 + 1) / (tf + K1 * length_norm(relative_lengths))


def query_side(
    query: Query,
    documents: Profiles,
    matches: ExpansionMatches,
    respelt: Respelt,
    words: Words,
    relative_lengths: Floats,
) -> Comparison:
    """Score each document by each query term's best match in it."""
    if len(query.barred.terms):
        matches = _without_barred(matches, query, documents)
    if len(respelt.rows):
        others = _respelt_matches(respelt, words)
        matches = ExpansionMatches._make(map(np.concatenate, zip(others, matches, strict=True)))
    return Comparison(query.terms, *_best_matches(matches, words, relative_lengths, query.weights))


def _without_barred(
    matches: ExpansionMatches, query: Query, documents: Profiles
) -> ExpansionMatches:
    """Drop the matches by sense in documents that have a word which must never match."""
    cells, used = join(documents.table.features, query.barred.terms)
    has_barred = np.zeros((len(documents), len(query.terms)), np.bool_)
    has_barred[rows_at(documents.table.offsets, cells), query.barred.rows[used]] = True
    is_kept = ~has_barred[matches.documents, matches.terms] | (matches.via != Via.SENSE)
    return ExpansionMatches._make(column[is_kept] for column in matches)


def _respelt_matches(respelt: Respelt, words: Words) -> ExpansionMatches:
    """Count the uses of each other spelling as those of one feature, its first word."""
    uses = pack(words.cells[respelt.words], respelt.columns)
    distinct, first, counts = np.unique(uses, return_index=True, return_counts=True)
    cells, terms = unpack(distinct)
    via = np.full(len(cells), Via.WORD.value)
    return ExpansionMatches(respelt.rows[first], cells, counts, terms, via, np.ones(len(cells)))


@njit(cache=True, nogil=True)
def _best_matches(
    matches: ExpansionMatches, words: Words, relative_lengths: Floats, weights: Floats
) -> tuple[Ints, Floats, Floats, Floats]:
    """Keep the best match for each document and query term.

    Returns its feature, its relevance and its part of the score, and each document's wf.
    """
    shape = len(relative_lengths), len(weights)
    features, parts = np.full(shape, -1), np.zeros(shape)
    best_relevance, is_matched = np.zeros(shape), np.zeros(shape, np.bool_)
    for at, relevance in enumerate(_relevance(matches, shape)):
        row, column, count = matches.documents[at], matches.terms[at], matches.counts[at]
        prominent = min(count, words.prominent_counts[matches.cells[at]])
        tf = count * pwf(prominent) if prominent else count
        score = relevance * relevance * saturated(tf, relative_lengths[row])
        is_matched[row, column] |= relevance >= SIGMA
        if score >= parts[row, column]:
            parts[row, column], best_relevance[row, column] = score, relevance
            features[row, column] = words.features[matches.cells[at]]

    # The weighting factor wf, from 1 to 1.5, rewards a document that matches more of the query.
    wf = np.empty(len(parts))
    for row in range(len(parts)):
        matched = total = 0.0
        for column, weight in enumerate(weights):
            matched, total = matched + weight * is_matched[row, column], total + weight
        wf[row] = 1 + matched / max(total, EPSILON) / 2
        for column, weight in enumerate(weights):
            parts[row, column] *= wf[row] * weight
    return features, best_relevance, parts, wf


@njit(cache=True, nogil=True)
def _relevance(matches: ExpansionMatches, shape: tuple[int, int]) -> Floats:
    """Rate each match. `shape` is the number of documents, and that of query terms."""
    # The odds that the query means a sense that the document has; -1 if it has none of them.
    agreement = np.full(shape, -1.0)
    for at, strength in enumerate(matches.strengths):
        if matches.via[at] == Via.SENSE:
            cell = matches.documents[at], matches.terms[at]
            agreement[cell] = max(agreement[cell], strength)

    relevance = matches.strengths.copy()
    for at, via in enumerate(matches.via):
        odds = agreement[matches.documents[at], matches.terms[at]]
        if via == Via.SENSE:
            relevance[at] *= SYNONYM_RELEVANCE
        elif via == Via.WORD and odds >= 0:
            # A word is discounted only if its profile kept a sense to disagree with.
            relevance[at] *= 1 - (1 - OTHER_SENSE_RELEVANCE) * (1 - odds)
    return relevance
