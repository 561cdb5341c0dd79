"""One query and its candidates, with the tables that several signals share."""

from functools import cached_property
from typing import NamedTuple

import numpy as np
from numba import njit

from senserank.semantics.arrays import Floats, Ints, join, rows_at, unit_rows
from senserank.semantics.model import Model
from senserank.semantics.profiles import Profiles, sense_vectors
from senserank.semantics.ranking.neighbours import candidate_similarity, neighbour_weights
from senserank.semantics.ranking.queries import Query
from senserank.semantics.ranking.query_side import query_side
from senserank.semantics.similarity.comparison import Comparison

CORE = 100  # the first candidates set the scales and act as neighbours, however wide the window


class Occurrences(NamedTuple):
    """Each use of a query term among the words whose order the profiles keep."""

    rows: Ints  # the candidate
    columns: Ints  # index into the query's terms
    places: Ints  # counted from the start of the document
    counts: Floats  # candidate × query term, in the whole document


class Window:
    """A query and the candidates to be ranked for it. Each table is computed on first use.

    `exact_matches` is 1 for a candidate that has the query as a name or code, 2 if it has it in a
    prominent (pwf) field, and otherwise 0.
    """

    def __init__(
        self, query: Query, documents: Profiles, model: Model, exact_matches: Ints | None = None
    ) -> None:
        if exact_matches is None:
            exact_matches = np.zeros(len(documents), np.int64)
        self.exact_matches = exact_matches
        self.query, self.documents, self.model = query, documents, model
        self.engine_scores: Floats | None = None  # for the user's words, by an application's query
        self.size = len(documents)
        self.relative_lengths = documents.lengths / model.mean_length

    @cached_property
    def comparison(self) -> Comparison:
        """Each query term's best match in each candidate, and its part of TextSim."""
        return query_side(self.query, self.documents, self.model)

    @cached_property
    def occurrences(self) -> Occurrences:
        """Where and how often the candidates have the query's own terms."""
        documents, table, terms = self.documents, self.documents.table, self.query.terms
        features, feature_columns = self.query.own_words
        cells, used = join(table.features, features)
        columns = feature_columns[used]
        places = rows_at(table.offsets, cells) * len(terms) + columns
        sums = np.bincount(places, table.counts[cells], self.size * len(terms))
        counts = sums.astype(np.float32).reshape(self.size, len(terms))
        cell_columns = np.full(len(table.features), -1, np.int32)
        cell_columns[cells] = columns
        return Occurrences(
            *_find_words(cell_columns, documents.order_offsets, documents.order), counts
        )

    @cached_property
    def vectors(self) -> Floats:
        """Each candidate's direction in the corpus's SVD space."""
        return unit_rows(self.documents.vectors.astype(np.float32))

    @cached_property
    def sense_vectors(self) -> Floats:
        """Each candidate's direction in WordNet's SVD space. A caller may set them instead."""
        return sense_vectors(self.documents.table, self.model)

    @cached_property
    def similarity(self) -> Floats:
        """How alike the candidates are, as candidate × core candidate."""
        core = min(self.size, CORE)
        return candidate_similarity(self.documents.table, self.vectors, core, self.model)

    @cached_property
    def neighbours(self) -> Floats:
        """The weight of each candidate's neighbours, as candidate × core candidate."""
        return neighbour_weights(self.similarity)


@njit(cache=True, nogil=True)
def _find_words(cell_columns: Ints, order_offsets: Ints, order: Ints) -> tuple[Ints, Ints, Ints]:
    """Return the candidate, query term and place of each word that is a query term.

    `cell_columns` has the query term of each cell of the candidates' table, or -1.
    """
    rows, columns, places = np.empty_like(order), np.empty_like(order), np.empty_like(order)
    size = 0
    for row in range(len(order_offsets) - 1):
        for place, cell in enumerate(order[order_offsets[row] : order_offsets[row + 1]]):
            if cell_columns[cell] >= 0:
                rows[size], columns[size], places[size] = row, cell_columns[cell], place
                size += 1
    return rows[:size], columns[:size], places[:size]
