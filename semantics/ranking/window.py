"""One query and its candidates, with the tables that several signals share."""

from functools import cached_property
from typing import NamedTuple

import numpy as np
from numba import njit

from senserank.semantics.arrays import Floats, Ints, join, unit_rows
from senserank.semantics.model import Model
from senserank.semantics.profiles import Profiles, log_tf_idf, sense_vectors
from senserank.semantics.ranking.queries import Query
from senserank.semantics.ranking.query_side import query_side
from senserank.semantics.similarity.comparison import Comparison

CORE = 100  # the first candidates set the scales and act as neighbours, however wide the window
SVD_SHARE = 0.3
NEIGHBOUR_POWER = 5
LONELINESS = 0.2  # a candidate with no neighbour this similar gets little from its neighbours


class Occurrences(NamedTuple):
    """Each use of a query term among the words whose order the profiles keep."""

    rows: Ints
    columns: Ints  # index into the query's terms
    places: Ints  # counted from the start of the document
    counts: Floats  # candidate × query term, in the whole document


class Window:
    """`quoting` is 1 where a candidate has the query as a name or code; 2 if in a pwf field."""

    def __init__(
        self, query: Query, documents: Profiles, model: Model, exact_matches: Ints | None = None
    ) -> None:
        self.exact_matches = (
            np.zeros(len(documents), np.int64) if exact_matches is None else exact_matches
        )
        self.query, self.documents, self.model = query, documents, model
        self.size = len(documents)
        self.relative_lengths = documents.lengths / model.mean_length

    @cached_property
    def comparison(self) -> Comparison:
        return query_side(self.query, self.documents, self.model)

    @cached_property
    def occurrences(self) -> Occurrences:
        documents, table = self.documents, self.documents.table
        cells, words = (
            (table.offsets, table.features, table.counts),
            (documents.order_offsets, documents.order),
        )
        return Occurrences(*_occurrences(cells, words, self.query.terms))

    @cached_property
    def tf_idf(self) -> Floats:
        return log_tf_idf(self.documents.table, self.model.idfs)

    @cached_property
    def vectors(self) -> Floats:
        return unit_rows(self.documents.vectors.astype(np.float32))

    @cached_property
    def sense_vectors(self) -> Floats:
        """A caller that has them already may set them."""
        return sense_vectors(self.documents.table, self.model)

    @cached_property
    def similarity(self) -> Floats:
        """Candidate × core candidate: their tf-idf cosine mixed with their SVD cosine."""
        table, vocabulary = self.documents.table, self.model.vocabulary
        by_words = _tf_idf_cosines(
            (table.offsets, table.features, self.tf_idf),
            (vocabulary.first_sense, vocabulary.first_unseen),
            min(self.size, CORE),
        )
        return _mixed(by_words, self.vectors)

    @cached_property
    def neighbours(self) -> Floats:
        """Candidate × core candidate: weights that add up to at most 1, most for the closest."""
        return _closeness(self.similarity)


@njit(cache=True, nogil=True)
def _occurrences(
    table: tuple[Ints, Ints, Ints], words: tuple[Ints, Ints], terms: Ints
) -> tuple[Ints, Ints, Ints, Floats]:
    (offsets, features, table_counts), (order_offsets, order) = table, words
    counts = np.zeros((len(offsets) - 1, len(terms)), np.float32)
    column_at = np.zeros(len(features), np.int32)  # 1 + the column
    positions, columns = join(features, terms)
    row = 0
    for at in range(len(positions)):
        while positions[at] >= offsets[row + 1]:
            row += 1
        counts[row, columns[at]], column_at[positions[at]] = (
            table_counts[positions[at]],
            columns[at] + 1,
        )
    found, size = np.empty((3, len(order) + 1), np.int32), np.uint64(0)
    for row in range(len(counts)):
        for place, cell in enumerate(order[order_offsets[row] : order_offsets[row + 1]]):
            found[0, size], found[1, size], found[2, size] = row, column_at[cell] - 1, place
            size += np.uint64(column_at[cell] > 0)
    return found[0, :size], found[1, :size], found[2, :size], counts


@njit(cache=True, nogil=True, fastmath=True)
def _mixed(by_words: Floats, vectors: Floats) -> Floats:
    """Not by BLAS, whose threads would cost more than they save and then spin."""
    core = by_words.shape[1]
    columns, by_topic = vectors[:core].T.copy(), np.empty(core, np.float32)
    for row in range(len(vectors)):
        by_topic[:] = 0
        for dimension in range(vectors.shape[1]):
            own = vectors[row, dimension]
            for other in range(core):
                by_topic[other] += own * columns[dimension, other]
        for other in range(core):
            by_words[row, other] *= np.float32(1 - SVD_SHARE)
            by_words[row, other] += np.float32(SVD_SHARE) * max(by_topic[other], np.float32(0))
    return by_words


@njit(cache=True, nogil=True, fastmath=True)
def _closeness(similarity: Floats) -> Floats:
    weights = np.empty_like(similarity)
    for row in range(len(weights)):
        for other in range(weights.shape[1]):
            weights[row, other] = similarity[row, other] ** NEIGHBOUR_POWER * (other != row)
        share = np.float32(1 / (weights[row].sum() + LONELINESS**NEIGHBOUR_POWER))
        for other in range(weights.shape[1]):
            weights[row, other] *= share
    return weights


@njit(cache=True, nogil=True, fastmath=True)
def _tf_idf_cosines(table: tuple[Ints, Ints, Floats], senses: tuple[int, int], core: int) -> Floats:
    """Through a small inverted index of the core's terms. Indexes are unsigned, for speed."""
    offsets, features, weights = table
    size, one = len(offsets) - 1, np.uint32(1)
    mask = np.uint64((1 << int(np.log2(offsets[core] + 1)) + 2) - 1)
    slots = np.zeros(mask + one, np.uint32)  # open addressing: 1 + the first cell with a term
    terms = np.zeros(len(features), np.uint32)  # the same for each cell; 0 if it is to be skipped
    uses, norms = np.zeros(offsets[core] + 1, np.uint32), np.full(size, 1e-12, np.float32)
    for row in range(size):
        for cell in range(np.uint64(offsets[row]), np.uint64(offsets[row + 1])):
            feature = features[cell]
            if not senses[0] <= feature < senses[1]:
                norms[row] += weights[cell] * weights[cell]
                slot = np.uint64(feature) & mask
                while slots[slot] and features[slots[slot] - one] != feature:
                    slot = (slot + one) & mask
                if row < core and not slots[slot]:
                    slots[slot] = cell + one
                terms[cell] = slots[slot]
                uses[slots[slot]] += row < core
        norms[row] = 1 / np.sqrt(norms[row])

    starts = (uses.cumsum() - uses).astype(np.uint32)
    ends = starts.copy()
    owners, values = np.empty(len(uses), np.uint32), np.empty(len(uses), np.float32)
    cosines = np.zeros((size, core), np.float32)
    for row in range(size):
        own = cosines[row]
        for cell in range(np.uint64(offsets[row]), np.uint64(offsets[row + 1])):
            term = terms[cell]
            if term:
                weight, end = weights[cell] * norms[row], ends[term]
                for use in range(starts[term], end):
                    own[owners[use]] += weight * values[use]
                if row < core:
                    owners[end], values[end], ends[term] = row, weight, end + one
        if row < core:
            cosines[row, row] = 1
            for other in range(row):
                cosines[other, row] = own[other]
    return cosines
