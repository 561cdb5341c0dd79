"""TextSim from the query's side: wf × Σ weight × max(relevance² × saturated tf)."""

import numpy as np
from numba import njit

from senserank.semantics.arrays import Floats, Ints, join, rows_at
from senserank.semantics.model import Model
from senserank.semantics.parameters import SIGMA
from senserank.semantics.profiles import Profiles
from senserank.semantics.ranking.queries import Query, Via
from senserank.semantics.similarity.comparison import Comparison, pwf

K1 = 1.5
B = 0.75
SYNONYM_RELEVANCE = 0.9  # another word in the sense that the query most likely means
OTHER_SENSE_RELEVANCE = 0.9  # the same word in a sense that the query can't mean


def saturated(tf: Floats, relative_lengths: Floats | float) -> Floats:
    """BM25's term frequency (Robertson and others, 1994)."""
    return tf * (K1 + 1) / (tf + K1 * (1 - B + B * relative_lengths))


def query_side(query: Query, documents: Profiles, model: Model) -> Comparison:
    table, expansions = documents.table, query.expansions
    positions, used = join(table.features, expansions.features)
    tf = table.counts[positions] * pwf(table.prominent_counts[positions])
    rows = rows_at(table.offsets, positions)
    strongest, best_relevance, matched, matched_relevance = _best_meetings(
        (rows, expansions.rows[used], expansions.via[used], expansions.strengths[used]),
        table.features[positions],
        saturated(tf, documents.lengths[rows] / model.mean_length),
        (len(documents), len(query.terms)),
    )
    share = (best_relevance >= SIGMA) @ query.weights / max(query.weights.sum(), 1e-12)
    wf = 1 + share / 2
    return Comparison(
        query.terms, matched, matched_relevance, wf[:, None] * query.weights * strongest, wf
    )


@njit(cache=True, nogil=True)
def _best_meetings(
    meetings: tuple[Ints, Ints, Ints, Floats], features: Ints, tf: Floats, shape: tuple[int, int]
) -> tuple[Floats, Floats, Ints, Floats]:
    """Document × query term: the top strength and relevance; the strongest feature and its own."""
    rows, columns, via, strengths = meetings
    agreement = np.full(shape, -1.0)
    for at in range(len(rows)):
        if via[at] == Via.SENSE:
            agreement[rows[at], columns[at]] = max(agreement[rows[at], columns[at]], strengths[at])
    strongest, best_relevance, matched_relevance = np.zeros(shape), np.zeros(shape), np.zeros(shape)
    matched = np.full(shape, -1)
    for at in range(len(rows)):
        cell, discount = (rows[at], columns[at]), 1.0
        if via[at] == Via.SENSE:
            discount = SYNONYM_RELEVANCE
        elif via[at] == Via.WORD and agreement[cell] >= 0:
            # A word whose sense the document didn't keep gets the benefit of the doubt.
            discount = 1 - (1 - OTHER_SENSE_RELEVANCE) * (1 - agreement[cell])
        relevance = discount * strengths[at]
        best_relevance[cell] = max(best_relevance[cell], relevance)
        strength = relevance * relevance * tf[at]
        if strength >= strongest[cell]:
            strongest[cell], matched[cell], matched_relevance[cell] = (
                strength,
                features[at],
                relevance,
            )
    return strongest, best_relevance, matched, matched_relevance
