"""TextSim from the query's side: wf × Σ weight × max(relevance² × saturated tf)."""

import numpy as np

from senserank.semantics.arrays import Floats, Ints, join, rows_at
from senserank.semantics.measures.comparison import Comparison, pwf
from senserank.semantics.measures.parameters import SIGMA
from senserank.semantics.model import Model
from senserank.semantics.profiles import Profiles
from senserank.semantics.queries import Query, Via

K1 = 1.5
B = 0.75
SYNONYM_RELEVANCE = 0.9  # another word in the sense that the query most likely means
OTHER_SENSE_RELEVANCE = 0.9  # the same word in a sense that the query can't mean


def saturated(tf: Floats, relative_lengths: Floats | float) -> Floats:
    """BM25's term frequency (Robertson and others, 1994)."""
    return tf * (K1 + 1) / (tf + K1 * (1 - B + B * relative_lengths))


def query_side(query: Query, documents: Profiles, model: Model) -> Comparison:
    table, links = documents.table, query.links
    shape = (len(documents), len(query.terms))
    positions, used = join(table.features, links.features)
    rows = rows_at(table.offsets, positions)
    cells = rows * shape[1] + links.rows[used]
    relevance = _relevance(cells, links.via[used], links.strengths[used], shape[0] * shape[1])
    tf = table.counts[positions] * pwf(table.prominent_counts[positions])
    strengths = relevance**2 * saturated(tf, documents.lengths[rows] / model.mean_length)

    strongest, best_relevance = np.zeros((2, *shape))
    np.maximum.at(strongest.ravel(), cells, strengths)
    np.maximum.at(best_relevance.ravel(), cells, relevance)
    winners = strengths == strongest.ravel()[cells]
    winner = np.full(shape, -1)
    winner.ravel()[cells[winners]] = np.flatnonzero(winners)
    met = np.append(table.features[positions], -1)[winner]
    met_relevance = np.append(relevance, 0)[winner]

    share = (best_relevance >= SIGMA) @ query.weights / max(query.weights.sum(), 1e-12)
    wf = 1 + share / 2
    return Comparison(query.terms, met, met_relevance, wf[:, None] * query.weights * strongest, wf)


def _relevance(cells: Ints, via: Ints, strengths: Floats, cell_count: int) -> Floats:
    by_sense = via == Via.SENSE
    agreement = np.full(cell_count, -1.0)
    np.maximum.at(agreement, cells[by_sense], strengths[by_sense])
    # A word whose sense the document didn't keep gets the benefit of the doubt.
    disagreement = np.where(agreement[cells] < 0, 0, 1 - agreement[cells])
    same_word = 1 - (1 - OTHER_SENSE_RELEVANCE) * disagreement
    return via.choose((same_word, SYNONYM_RELEVANCE * strengths, strengths))
