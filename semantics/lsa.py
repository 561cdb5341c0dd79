"""Paper B's semantic space: a truncated SVD of the term × document matrix."""

import numpy as np
from scipy import sparse

from senserank.semantics.arrays import (
    Floats,
    Ints,
    SparseRows,
    offsets_of_rows,
    ranks_within,
    unit_rows,
    weighted_sums,
)
from senserank.semantics.model import VECTOR_DIMENSIONS, Space
from senserank.semantics.parameters import MAX_RANK, Parameters

MIN_RELEVANCE = 0.4  # of a related term
MAX_RELATED = 30  # for each term

_BLOCK_ROWS = 256  # terms compared with all others at once, which bounds the memory
_OVERSAMPLES, _POWER_ROUNDS = 10, 3
_NOISE = 1e-6  # a direction this much weaker than the first is a rounding error


def smoothed(matrix: sparse.csr_array, alpha: float) -> sparse.csr_array:
    """Apply paper B's equation 2. The identity is rectangular, so the result stays sparse."""
    return alpha / matrix.shape[1] * sparse.eye_array(*matrix.shape) + (1 - alpha) * matrix


def truncated_svd(matrix: sparse.csr_array, rank: int) -> tuple[Floats, Floats]:
    """Return U·E and E of the SVD U·E·Vᵀ, truncated to `rank` dimensions.

    This is the randomized method of Halko, Martinsson and Tropp (2011).
    """
    # On 5,000 abstracts this takes 0.4 s. scikit-learn's takes 0.6 s, and 0.8 s more to import.
    is_wide = matrix.shape[0] < matrix.shape[1]
    tall = (matrix.T if is_wide else matrix).tocsr()
    wide = (matrix if is_wide else matrix.T).tocsr()
    shape = tall.shape[1], rank + _OVERSAMPLES
    basis = np.random.RandomState(0).normal(size=shape).astype(np.float32)
    for _ in range(_POWER_ROUNDS):
        basis = _orthonormal(_times(wide, _times(tall, basis)))
    basis = _orthonormal(_times(tall, basis))
    rotated, values, rotation = _principal_axes(_times(wide, basis))
    vectors = rotated if is_wide else basis @ rotation * values
    return vectors[:, :rank], values[:rank]


def _times(matrix: sparse.csr_array, dense: Floats) -> Floats:
    """Multiply a sparse matrix by a dense one."""
    return weighted_sums(SparseRows.of(matrix), dense, dense.shape[1])


def _orthonormal(columns: Floats) -> Floats:
    """Return an orthonormal basis of the columns' span. Columns that add nothing become 0."""
    rotated, lengths, _ = _principal_axes(columns)
    return rotated / np.where(lengths > _NOISE * lengths[0], lengths, np.inf)


def _principal_axes(columns: Floats) -> tuple[Floats, Floats, Floats]:
    """Rotate the columns to be orthogonal, the longest first.

    Returns the rotated columns, their lengths and the rotation.
    """
    precise = columns.astype(np.float64)
    squares, axes = np.linalg.eigh(precise.T @ precise)
    rotation = axes[:, ::-1].astype(np.float32)
    return columns @ rotation, np.sqrt(squares[::-1].clip(0)).astype(np.float32), rotation


def turning_point(singular_values: Floats) -> int:
    """Return the rank at the elbow of the singular values, which paper B calls the turning point.

    That is where they lie farthest below the line from the first value to the last.
    """
    line = np.linspace(singular_values[0], singular_values[-1], len(singular_values))
    return int(np.argmax(line - singular_values)) + 1


def related_terms(word_vectors: Floats, reliability: Floats) -> tuple[Ints, Ints, Floats]:
    """Build paper B's inverted relevance index: each term's nearest terms, the nearest first.

    Relevance is the cosine of two terms times the reliability of each. Returns a ragged table with
    a row for each term: offsets, related terms and their relevance.
    """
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
    """Fit the SVD space and its related terms to a term × document matrix of tf-idf weights."""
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
