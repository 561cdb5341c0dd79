"""Paper B's semantic space: a truncated SVD of the term × document matrix."""

import numpy as np
from scipy import sparse
from sklearn.utils.extmath import randomized_svd

from senserank.semantics.arrays import Floats, Ints, offsets_of_rows, ranks_within, unit_rows
from senserank.semantics.measures.parameters import MOST_RANK, Parameters
from senserank.semantics.model import VECTOR_DIMENSIONS, Space

MIN_RELEVANCE = 0.4
MOST_RELATED = 30

_BLOCK_ROWS = 1024


def smoothed(matrix: sparse.csr_array, alpha: float) -> sparse.csr_array:
    """Equation 2. The identity is rectangular, so the result stays sparse."""
    return alpha / matrix.shape[1] * sparse.eye_array(*matrix.shape) + (1 - alpha) * matrix


def turning_point(singular_values: Floats) -> int:
    """The rank at which the curve lies farthest below the line from its first to its last value."""
    line = np.linspace(singular_values[0], singular_values[-1], len(singular_values))
    return int(np.argmax(line - singular_values)) + 1


def related_terms(word_vectors: Floats, reliability: Floats) -> tuple[Ints, Ints, Floats]:
    """The inverted relevance index as offsets, terms and relevance; the closest first."""
    vectors = unit_rows(word_vectors) * reliability[:, None].astype(np.float32)
    found = []
    for start in range(0, len(vectors), _BLOCK_ROWS):
        relevance = vectors[start : start + _BLOCK_ROWS] @ vectors.T
        np.fill_diagonal(relevance[:, start:], 0)
        rows, terms = np.divmod(np.flatnonzero(relevance > MIN_RELEVANCE), len(vectors))
        values = np.minimum(relevance[rows, terms], 1)
        ranks = ranks_within(rows, values)
        kept = np.flatnonzero(ranks < MOST_RELATED)
        kept = kept[np.lexsort((ranks[kept], rows[kept]))]
        found.append((rows[kept] + start, terms[kept], values[kept]))
    rows, terms, values = map(np.concatenate, zip(*found, strict=True))
    return offsets_of_rows(rows, len(vectors)).astype(np.int32), terms.astype(np.int32), values


def fit_space(weights: sparse.csr_array, parameters: Parameters) -> Space:
    """Decompose a term × document matrix of tf-idf weights."""
    if not min(weights.shape):
        nothing = np.zeros(0, np.float32)
        no_terms = np.zeros(0, np.int32)
        return Space(nothing.reshape(0, 0), nothing, 0, np.zeros(1, np.int32), no_terms, nothing)
    matrix = smoothed(weights, parameters.smoothing).astype(np.float32)
    left, singular_values, _ = randomized_svd(
        matrix, min(MOST_RANK, *matrix.shape), n_iter=3, random_state=0
    )
    word_vectors = left * singular_values
    rank = turning_point(singular_values)
    # Few documents are weak evidence: two terms of the same three documents get 3/4, not 1.
    document_counts = np.diff(weights.indptr)
    reliability = np.sqrt(document_counts / (document_counts + 1))
    return Space(
        np.ascontiguousarray(word_vectors[:, : max(rank, parameters.rank or 0, VECTOR_DIMENSIONS)]),
        singular_values,
        rank,
        *related_terms(word_vectors, reliability),
    )
