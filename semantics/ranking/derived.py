"""What scoring derives from each profile without the query, so that a cache can keep it."""

from typing import NamedTuple

import numpy as np
from numba import njit

from senserank.semantics.arrays import EPSILON, Floats, Ints, SparseRows, spans, unit_rows
from senserank.semantics.model import Model
from senserank.semantics.profiles import Profiles, log_tf_idf, sense_vectors

MAX_TITLE_WORDS = 40
FIRST_WORDS = 20  # stand for the title of a document that has none


class Derived(NamedTuple):
    """One row for each profile, except in `term_weights`."""

    term_weights: Floats  # per cell of the table: tf-idf, scaled to length 1; 0 for a sense
    title_sizes: Ints  # in words; they come first in a profile's order
    title_gists: Floats  # the direction of the title's words together
    directions: Floats  # in the corpus's SVD space
    sense_vectors: Floats  # and in WordNet's


def derive(profiles: Profiles, model: Model) -> Derived:
    """Work out all that scoring needs of some profiles, whatever the query."""
    table, vocabulary = profiles.table, model.vocabulary
    is_term = ~vocabulary.is_sense(table.features)
    term_weights = _unit_cells(table.offsets, log_tf_idf(table, model.idfs) * is_term)
    sizes = _title_sizes(table.offsets, table.prominent_counts * is_term, profiles.order_offsets)

    starts = profiles.order_offsets[:-1]
    words, offsets = spans(starts, starts + sizes)
    terms = table.features[profiles.order[words]]
    vectors, rows = model.word_vectors.terms, model.word_vectors.rows_of(terms)
    weights = np.sqrt(vectors.lengths[rows] * model.idf(terms))
    return Derived(
        term_weights,
        sizes,
        vectors.sums(SparseRows(offsets, rows, weights)),
        unit_rows(profiles.vectors.astype(np.float32)),
        sense_vectors(table, model),
    )


@njit(cache=True, nogil=True)
def _unit_cells(offsets: Ints, weights: Floats) -> Floats:
    """Scale each row of a ragged table to length 1, in place, and return its cells."""
    for row in range(len(offsets) - 1):
        squares = EPSILON
        for cell in range(offsets[row], offsets[row + 1]):
            squares += weights[cell] ** 2
        scale = 1 / np.sqrt(squares)
        for cell in range(offsets[row], offsets[row + 1]):
            weights[cell] *= scale
    return weights


@njit(cache=True, nogil=True)
def _title_sizes(offsets: Ints, prominent_counts: Ints, order_offsets: Ints) -> Ints:
    """Count the words of each document's pwf fields."""
    sizes = np.empty(len(offsets) - 1, np.int64)
    for row in range(len(sizes)):
        words = 0
        for cell in range(offsets[row], offsets[row + 1]):
            words += prominent_counts[cell]
        size = min(words, MAX_TITLE_WORDS) if words else FIRST_WORDS
        sizes[row] = min(size, order_offsets[row + 1] - order_offsets[row])
    return sizes
