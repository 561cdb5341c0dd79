"""One query and its candidates, with the tables that several signals share."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numba import njit

from senserank.semantics.arrays import Floats, Ints, join, rows_at, unit_rows
from senserank.semantics.measures.comparison import Comparison
from senserank.semantics.measures.query_side import query_side
from senserank.semantics.model import Model
from senserank.semantics.profiles import Profiles, log_tf_idf
from senserank.semantics.queries import Query

CORE = 100  # the first candidates set the scales and act as neighbours, however wide the window
SVD_SHARE = 0.3
NEIGHBOUR_POWER = 5
LONELINESS = 0.2  # a candidate with no neighbour this similar gets little from its neighbours

_HASH_SLOTS = 1 << 15


@dataclass(frozen=True)
class Occurrences:
    """Each use of a query term among the words whose order the profiles keep."""

    rows: Ints
    columns: Ints  # index into the query's terms
    places: Ints  # counted from the start of the document


class Window:
    """`quoting` is 1 where a candidate has the query as a name or code; 2 if in a pwf field."""

    def __init__(
        self, query: Query, documents: Profiles, model: Model, quoting: Ints | None = None
    ) -> None:
        self.quoting = np.zeros(len(documents), np.int64) if quoting is None else quoting
        self.query, self.documents, self.model = query, documents, model
        self.size = len(documents)
        self.relative_lengths = documents.lengths / model.mean_length

    @cached_property
    def comparison(self) -> Comparison:
        return query_side(self.query, self.documents, self.model)

    @cached_property
    def _shared_terms(self) -> tuple[Ints, Ints]:
        return join(self.documents.table.features, self.query.terms)

    @cached_property
    def counts(self) -> Floats:
        """Candidate × query term."""
        table, (positions, columns) = self.documents.table, self._shared_terms
        counts = np.zeros((self.size, len(self.query.terms)), np.float32)
        counts[rows_at(table.offsets, positions), columns] = table.counts[positions]
        return counts

    @cached_property
    def occurrences(self) -> Occurrences:
        documents, (positions, columns) = self.documents, self._shared_terms
        column_at = np.full(len(documents.table.features), -1, np.int32)
        column_at[positions] = columns
        in_order = column_at.take(documents.order)
        words = np.flatnonzero(in_order >= 0)
        rows = rows_at(documents.order_offsets, words)
        return Occurrences(rows, in_order[words], words - documents.order_offsets[rows])

    @cached_property
    def tf_idf(self) -> Floats:
        return log_tf_idf(self.documents.table, self.model.idfs)

    @cached_property
    def vectors(self) -> Floats:
        return unit_rows(self.documents.vectors.astype(np.float32))

    @cached_property
    def similarity(self) -> Floats:
        """Candidate × core candidate: their tf-idf cosine mixed with their SVD cosine."""
        table, vocabulary = self.documents.table, self.model.vocabulary
        by_words = _tf_idf_cosines(
            (table.offsets, table.features, self.tf_idf),
            (vocabulary.first_sense, vocabulary.first_unseen),
            min(self.size, CORE),
        )
        by_topic = np.maximum(self.vectors @ self.vectors[:CORE].T, 0)
        return (1 - SVD_SHARE) * by_words + SVD_SHARE * by_topic

    @cached_property
    def neighbours(self) -> Floats:
        """Candidate × core candidate: weights that add up to at most 1, most for the closest."""
        weights = self.similarity**NEIGHBOUR_POWER
        np.fill_diagonal(weights, 0)
        return weights / (weights.sum(axis=1, keepdims=True) + LONELINESS**NEIGHBOUR_POWER)


@njit(cache=True, nogil=True, fastmath=True)
def _tf_idf_cosines(table: tuple[Ints, Ints, Floats], senses: tuple[int, int], core: int) -> Floats:
    """Each term is multiplied with its earlier uses, which hang in a chain from its hash."""
    offsets, features, weights = table
    cosines = np.zeros((len(offsets) - 1, core), np.float32)
    norms = np.full(len(cosines), 1e-12, np.float32)
    last_use = np.full(_HASH_SLOTS, -1, np.int32)
    earlier, owners = np.empty(offsets[core], np.int32), np.empty(offsets[core], np.int32)
    for row in range(len(cosines)):
        for cell in range(offsets[row], offsets[row + 1]):
            feature = features[cell]
            if senses[0] <= feature < senses[1]:
                continue
            weight = weights[cell]
            norms[row] += weight * weight
            slot = feature & (_HASH_SLOTS - 1)
            use = last_use[slot]
            if row < core:
                earlier[cell], owners[cell], last_use[slot] = use, row, cell
            while use >= 0:
                if features[use] == feature:
                    cosines[row, owners[use]] += weight * weights[use]
                use = earlier[use]
        norms[row] = np.sqrt(norms[row])
        for other in range(min(row, core)):
            cosines[row, other] /= norms[row] * norms[other]
            if row < core:
                cosines[other, row] = cosines[row, other]
        if row < core:
            cosines[row, row] = 1
    return cosines
