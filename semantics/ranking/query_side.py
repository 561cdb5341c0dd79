"""TextSim from the query's side: wf × Σ weight × max(relevance² × saturated tf)."""

from typing import NamedTuple

import numpy as np
from numba import njit

from senserank.semantics.arrays import EPSILON, Floats, Ints, join, pack, rows_at
from senserank.semantics.model import Model
from senserank.semantics.parameters import SIGMA
from senserank.semantics.profiles import Profiles
from senserank.semantics.ranking.occurrences import Respelt
from senserank.semantics.ranking.queries import Query, Via
from senserank.semantics.similarity.comparison import Comparison, pwf

K1 = 1.5  # BM25's saturation of term frequency
B = 0.75  # BM25's normalisation by length
SYNONYM_RELEVANCE = 0.9  # another word in the sense that the query most likely means
OTHER_SENSE_RELEVANCE = 0.9  # the same word in a sense that the query can't mean


class _Matches(NamedTuple):
    """Every match between a query expansion and a feature of a document."""

    documents: Ints
    terms: Ints  # index into the query's terms
    via: Ints
    strengths: Floats  # of the expansion
    features: Ints
    tf: Floats  # saturated


class _BestMatches(NamedTuple):
    """Each query term's best match in each document. Matrices are document × query term."""

    scores: Floats  # relevance² × tf
    features: Ints  # -1 for no match
    relevance: Floats
    max_relevance: Floats  # of any match, which need not be the one that scores best


def length_norm(relative_lengths: Floats | float) -> Floats | float:
    """Return BM25's divisor for documents of these lengths, where 1 is the mean length."""
    return 1 - B + B * relative_lengths


def saturated(tf: Floats, relative_lengths: Floats | float) -> Floats:
    """Return BM25's saturated term frequency (Robertson and others, 1994)."""
    return tf * (K1 + 1) / (tf + K1 * length_norm(relative_lengths))


def query_side(query: Query, documents: Profiles, model: Model, respelt: Respelt) -> Comparison:
    """Score each document by each query term's best match in it.

    The weighting factor wf, from 1 to 1.5, rewards a document that matches more of the query.
    """
    table, expansions = documents.table, query.expansions
    cells, used = join(table.features, expansions.features)
    rows = rows_at(table.offsets, cells)
    tf = table.counts[cells] * pwf(table.prominent_counts[cells])
    matches = _Matches(
        documents=rows,
        terms=expansions.rows[used],
        via=expansions.via[used],
        strengths=expansions.strengths[used],
        features=table.features[cells],
        tf=saturated(tf, documents.lengths[rows] / model.mean_length),
    )
    if len(query.barred.terms):
        matches = _without_barred(matches, query, documents)
    if len(respelt.rows):
        others = _respelt_matches(respelt, documents, model)
        matches = _Matches._make(map(np.append, others, matches))
    best = _best_matches(matches, len(documents), len(query.terms))
    share = (best.max_relevance >= SIGMA) @ query.weights / max(query.weights.sum(), EPSILON)
    wf = 1 + share / 2
    parts = wf[:, None] * query.weights * best.scores
    return Comparison(query.terms, best.features, best.relevance, parts, wf)


def _without_barred(matches: _Matches, query: Query, documents: Profiles) -> _Matches:
    """Drop the matches by sense in documents that have a word which must never match."""
    cells, used = join(documents.table.features, query.barred.terms)
    has_barred = np.zeros((len(documents), len(query.terms)), np.bool_)
    has_barred[rows_at(documents.table.offsets, cells), query.barred.rows[used]] = True
    is_kept = ~has_barred[matches.documents, matches.terms] | (matches.via != Via.SENSE)
    return _Matches._make(column[is_kept] for column in matches)


def _respelt_matches(respelt: Respelt, documents: Profiles, model: Model) -> _Matches:
    """Count the uses of each other spelling as those of one feature, its first word."""
    uses = pack(documents.order[respelt.words], respelt.columns)
    _, first, counts = np.unique(uses, return_index=True, return_counts=True)
    rows, cells = respelt.rows[first], documents.order[respelt.words[first]]
    tf = counts * pwf(np.minimum(counts, documents.table.prominent_counts[cells]))
    return _Matches(
        documents=rows,
        terms=respelt.columns[first],
        via=np.full(len(rows), Via.WORD),
        strengths=np.ones(len(rows)),
        features=documents.table.features[cells],
        tf=saturated(tf, documents.lengths[rows] / model.mean_length),
    )


@njit(cache=True, nogil=True)
def _best_matches(matches: _Matches, document_count: int, term_count: int) -> _BestMatches:
    """Rate the relevance of each match, and keep the best for each document and query term."""
    shape = document_count, term_count
    # The odds that the query means a sense that the document has; -1 if it has none of them.
    agreement = np.full(shape, -1.0)
    for at, strength in enumerate(matches.strengths):
        if matches.via[at] == Via.SENSE:
            cell = matches.documents[at], matches.terms[at]
            agreement[cell] = max(agreement[cell], strength)

    best = _BestMatches(np.zeros(shape), np.full(shape, -1), np.zeros(shape), np.zeros(shape))
    for at, strength in enumerate(matches.strengths):
        cell, discount = (matches.documents[at], matches.terms[at]), 1.0
        if matches.via[at] == Via.SENSE:
            discount = SYNONYM_RELEVANCE
        elif matches.via[at] == Via.WORD and agreement[cell] >= 0:
            # A word is discounted only if its profile kept a sense to disagree with.
            discount = 1 - (1 - OTHER_SENSE_RELEVANCE) * (1 - agreement[cell])
        relevance = discount * strength
        best.max_relevance[cell] = max(best.max_relevance[cell], relevance)
        score = relevance * relevance * matches.tf[at]
        if score >= best.scores[cell]:
            best.scores[cell] = score
            best.features[cell] = matches.features[at]
            best.relevance[cell] = relevance
    return best
