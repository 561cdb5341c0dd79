"""A vector for each sense, from an SVD of WordNet's own text. It knows what no corpus says."""

import numpy as np
from scipy import sparse
from sklearn.preprocessing import normalize
from sklearn.utils.extmath import randomized_svd

from senserank.semantics.arrays import Floats, Ints, unit_rows
from senserank.semantics.wsd.discourse import VECTOR_SCALE

DIMENSIONS = 128
_DEFINITION_WEIGHT = 2
_MIN_SHARE = 0.012  # drops the long tail that a sense with hundreds of neighbours would get


def sense_vectors(
    lemmas: sparse.csr_array, definitions: sparse.csr_array, links: sparse.csr_array
) -> Ints:
    """`lemmas` and `definitions` count terms by sense; `links` joins each to its neighbours."""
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
    return np.rint(VECTOR_SCALE * centred).clip(-127, 127).astype(np.int8)


def _idfs(counts: sparse.csr_array) -> Floats:
    return np.log(counts.shape[0] / (np.bincount(counts.indices, minlength=counts.shape[1]) + 1))
