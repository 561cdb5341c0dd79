"""Paper B's semantic space: a truncated SVD of the term × document matrix."""

import numpy as np
from scipy import sparse

from senserank.semantics.arrays import (
    Floats,
    Ints,
    offsets_of_rows,
    ranks_within,
    unit_rows,
    weighted_sums,
)
from senserank.semantics.model import VECTOR_DIMENSIONS, Space
from senserank.semantics.parameters import MAX_RANK, Parameters

MIN_RELEVANCE = 0.4
MAX_RELATED = 30

_BLOCK_ROWS = 256
_OVERSAMPLES, _POWER_ROUNDS = 10, 3
_NOISE = 1e-6  # a direction this much weaker than the first is a rounding error


def smoothed(matrix: sparse.csr_array, alpha: float) -> sparse.csr_array:
    """Equation 2. The identity is rectangular, so the result stays sparse."""
    return alpha / matrix.shape[1] * sparse.eye_array(*matrix.shape) + (1 - alpha) * matrix


def truncated_svd(matrix: sparse.csr_array, rank: int) -> tuple[Floats, Floats]:
    """U·E and E, by the randomized method of Halko, Martinsson and Tropp (2011).

    scikit-learn's takes longer to import than this takes to run.
    """
    is_wide = matrix.shape[0] < matrix.shape[1]
    tall, wide = (matrix.T.tocsr(), matrix.tocsr())[:: 1 if is_wide else -1]
    shape = tall.shape[1], rank + _OVERSAMPLES
    basis = np.random.RandomState(0).normal(size=shape).astype(np.float32)
    for _ in range(_POWER_ROUNDS):
        basis = _orthonormal(_times(wide, _times(tall, basis)))
    basis = _orthonormal(_times(tall, basis))
    stretched, values, rotation = _principal(_times(wide, basis))
    return (stretched if is_wide else basis @ rotation * values)[:, :rank], values[:rank]


def _times(matrix: sparse.csr_array, dense: Floats) -> Floats:
    return weighted_sums((matrix.indptr, matrix.indices, matrix.data), 0, dense, dense.shape[1])


def _orthonormal(columns: Floats) -> Floats:
    turned, lengths, _ = _principal(columns)
    return turned / np.where(lengths > _NOISE * lengths[0], lengths, np.inf)


def _principal(columns: Floats) -> tuple[Floats, Floats, Floats]:
    """The columns turned to be orthogonal, the longest first; their lengths; and the turn."""
    precise = columns.astype(np.float64)
    squares, rotation = np.linalg.eigh(precise.T @ precise)
    turn = rotation[:, ::-1].astype(np.float32)
    return columns @ turn, np.sqrt(squares[::-1].clip(0)).astype(np.float32), turn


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
        kept = np.flatnonzero(ranks < MAX_RELATED)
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
    word_vectors, singular_values = truncated_svd(matrix, min(MAX_RANK, *matrix.shape))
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
