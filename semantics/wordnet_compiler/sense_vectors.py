"""A vector for each sense, from an SVD of WordNet's own text and so the same for every corpus."""

import numpy as np
from scipy import sparse
from sklearn.preprocessing import normalize
from sklearn.utils.extmath import randomized_svd

from senserank.semantics.arrays import Floats, Ints, unit_rows
from senserank.semantics.wsd.discourse import VECTOR_SCALE

DIMENSIONS = 128
_DEFINITION_WEIGHT = 2  # against that of the lemmas
_MAX_PART = np.iinfo(np.int8).max
_MIN_SHARE = 0.012  # drops the long tail that a sense with hundreds of neighbours would get


def sense_vectors(
    lemmas: sparse.csr_array, definitions: sparse.csr_array, links: sparse.csr_array
) -> Ints:
    """Return an int8 vector for each sense: the weighted sum of the vectors of its terms.

    `lemmas` and `definitions` count terms by sense, and `links` joins each sense to its neighbours.
    Terms get similar vectors when they describe the same or neighbouring senses.
    """
    lemmas, definitions = normalize(lemmas, "l1"), normalize(definitions, "l1")
    own = lemmas + _DEFINITION_WEIGHT * definitions
    contexts = own + normalize(links, "l1") @ own
    contexts.data[contexts.data < _MIN_SHARE] = 0
    contexts.eliminate_zeros()
    weights = normalize(contexts.sqrt() @ sparse.diags_array(_idfs(contexts))).astype(np.float32)
    terms, singular_values, _ = randomized_svd(weights.T, DIMENSIONS, n_iter=3, random_state=0)
    term_vectors = unit_rows(terms * np.sqrt(singular_values))
    vectors = unit_rows((lemmas + definitions) @ (_idfs(own)[:, None] * term_vectors))
    centred = unit_rows(vectors - vectors.mean(axis=0))
    return np.rint(VECTOR_SCALE * centred).clip(-_MAX_PART, _MAX_PART).astype(np.int8)


def _idfs(counts: sparse.csr_array) -> Floats:
    """Return the idf of each column, with the rows as documents."""
    return np.log(counts.shape[0] / (np.bincount(counts.indices, minlength=counts.shape[1]) + 1))
