"""Paper B's space: the smoothed matrix, its SVD, the turning point and related terms."""

import numpy as np
import pytest
from scipy import sparse

from senserank.semantics import lsa
from senserank.semantics.arrays import unit_rows
from senserank.semantics.lsa import truncated_svd
from senserank.semantics.parameters import DEFAULTS


def test_smoothing_adds_a_rectangular_identity_and_stays_sparse():
    result = lsa.smoothed(sparse.csr_array([[1.0, 0], [2, 0], [0, 4]]), 0.2)
    assert result.toarray() == pytest.approx(np.array([[0.1 + 0.8, 0], [1.6, 0.1], [0, 3.2]]))
    assert result.nnz == 4


@pytest.mark.parametrize(
    ("values", "rank"),
    [([10, 6, 2, 1.8, 1.6, 1.4], 3), ([9, 1, 0.9, 0.8], 2), ([5, 5, 5], 1), ([5], 1)],
)
def test_the_turning_point_is_the_elbow_of_the_singular_values(values, rank):
    assert lsa.turning_point(np.array(values, float)) == rank


@pytest.mark.parametrize("size", [1, 40, 1100])  # the last takes two blocks
def test_related_terms_are_the_nearest_above_the_threshold(size):
    rng = np.random.default_rng(size)
    vectors, reliability = rng.normal(size=(size, 8)), rng.uniform(0.8, 1, size)
    offsets, terms, relevance = lsa.related_terms(vectors, reliability)
    cosines = unit_rows(vectors) @ unit_rows(vectors).T * np.outer(reliability, reliability)
    for term, row in enumerate(cosines):
        others = np.delete(row, term)
        nearest = sorted(others[others > lsa.MIN_RELEVANCE], reverse=True)[: lsa.MAX_RELATED]
        cells = slice(offsets[term], offsets[term + 1])
        assert relevance[cells] == pytest.approx(nearest, abs=1e-5)
        assert row[terms[cells]] == pytest.approx(nearest, abs=1e-5)


@pytest.mark.parametrize("shape", [(30, 12), (12, 30), (1, 3)])
def test_word_vectors_equal_those_of_an_exact_svd(shape):
    weights = sparse.random_array(shape, density=0.7, format="csr", random_state=1)
    fitted = lsa.fit_space(weights, DEFAULTS)
    matrix = lsa.smoothed(weights, DEFAULTS.smoothing).toarray()
    assert fitted.singular_values == pytest.approx(np.linalg.svd(matrix)[1], abs=1e-4)
    # Signs are arbitrary, but the products of the rows of U·E are those of the matrix's rows.
    vectors = fitted.word_vectors
    assert vectors @ vectors.T == pytest.approx(matrix @ matrix.T, abs=1e-3)


def test_words_of_the_same_documents_are_related(model):
    spellings, fitted = model.vocabulary.spellings.tolist(), model.space
    start, end = fitted.related_offsets[spellings.index("flour") :][:2]
    related = {spellings[term].lower() for term in fitted.related_terms[start:end]}
    assert related == {"butter", "bake", "oven"}


@pytest.mark.parametrize("shape", [(60, 25), (25, 60), (1, 4), (4, 1)])
def test_the_truncated_svd_is_numpys_where_the_rank_is_full(shape):
    matrix = sparse.random_array(shape, density=0.5, rng=1, dtype=np.float32).tocsr()
    vectors, values = truncated_svd(matrix, min(shape))
    assert values == pytest.approx(np.linalg.svd(matrix.toarray(), compute_uv=False), abs=1e-3)
    assert vectors @ vectors.T == pytest.approx((matrix @ matrix.T).toarray(), abs=1e-3)
