"""How alike a window's candidates are. Each is compared with the first few, the *core*."""

import numpy as np
from numba import njit

from senserank.semantics.arrays import Floats, Ints, SparseRows
from senserank.semantics.counts import Counts
from senserank.semantics.ranking.derived import Derived

SVD_SHARE = 0.3  # of the similarity; the rest is the tf-idf cosine
NEIGHBOUR_POWER = 5
LONELINESS = 0.2  # a candidate with no neighbour this similar gets little from its neighbours

# The kernels index by unsigned integers, which Numba needn't check for a negative value. That
# saves 8% of scoring a window.
_ONE = np.uint32(1)
_NO_TERM = 0
_SPARE_SLOT_BITS = 2  # so that the hash table is at most half full


def candidate_similarity(table: Counts, derived: Derived, core: int) -> Floats:
    """Mix the candidates' tf-idf cosines with their SVD cosines, as candidate × core candidate."""
    tf_idf = SparseRows(table.offsets, table.features, derived.term_weights)
    return _mix_in_svd_cosines(_tf_idf_cosines(tf_idf, core), derived.directions)


@njit(cache=True, nogil=True, fastmath=True)
def neighbour_weights(similarity: Floats) -> Floats:
    """Weigh each candidate's neighbours, the most similar by far the most.

    A candidate's weights add up to less than 1, and it is not its own neighbour.
    """
    # Compiled, this saves 7% of scoring a window against NumPy.
    weights = np.empty_like(similarity)
    for row in range(len(weights)):
        for other in range(weights.shape[1]):
            weights[row, other] = similarity[row, other] ** NEIGHBOUR_POWER if other != row else 0
        scale = np.float32(1 / (weights[row].sum() + LONELINESS**NEIGHBOUR_POWER))
        for other in range(weights.shape[1]):
            weights[row, other] *= scale
    return weights


@njit(cache=True, nogil=True)
def _without_zeros(table: SparseRows) -> SparseRows:
    """Drop a table's cells that are 0, which those of the senses are."""
    offsets = np.zeros_like(table.offsets)
    terms, weights = np.empty_like(table.columns), np.empty_like(table.values)
    size = np.uint64(0)
    for row in range(len(offsets) - 1):
        for cell in range(np.uint64(table.offsets[row]), np.uint64(table.offsets[row + 1])):
            if table.values[cell]:
                terms[size], weights[size] = table.columns[cell], table.values[cell]
                size += _ONE
        offsets[row + 1] = size
    return SparseRows(offsets, terms[:size], weights[:size])


@njit(cache=True, nogil=True)
def _renumber(terms: Ints, core_cells: int) -> tuple[Ints, Ints]:
    """Number the distinct terms of the first `core_cells` cells from 1, and the rest `_NO_TERM`.

    Returns each cell's new number, and how many core cells have each number.
    """
    # A hash table with linear probing. With Numba's dict, scoring a window takes 40% longer.
    slots = np.zeros(1 << (int(np.log2(core_cells + 1)) + _SPARE_SLOT_BITS), np.uint32)
    mask, count = np.uint64(len(slots) - 1), 0
    term_of, frequencies = np.empty(core_cells + 1, np.int64), np.zeros(core_cells + 1, np.uint32)
    numbers = np.empty(len(terms), np.uint32)
    for cell, term in enumerate(terms):
        slot = np.uint64(term) & mask
        while slots[slot] != _NO_TERM and term_of[slots[slot]] != term:
            slot = (slot + _ONE) & mask
        if cell < core_cells:
            if slots[slot] == _NO_TERM:
                count += 1
                slots[slot], term_of[count] = count, term
            frequencies[slots[slot]] += 1
        numbers[cell] = slots[slot]
    return numbers, frequencies[: count + 1]


@njit(cache=True, nogil=True, fastmath=True)
def _tf_idf_cosines(tf_idf: SparseRows, core: int) -> Floats:
    """Return the cosine of each row's terms with those of the first `core` rows, up to its own."""
    offsets, terms, weights = _without_zeros(tf_idf)
    numbers, frequencies = _renumber(terms, offsets[core])

    # An inverted index of the core, filled row by row: a term's postings are at `starts:ends`.
    # With SciPy's sparse product in its place, scoring a window takes twice as long.
    starts = (frequencies.cumsum() - frequencies).astype(np.uint32)
    ends = starts.copy()
    posted_rows = np.empty(offsets[core], np.uint32)
    posted_weights = np.empty(offsets[core], np.float32)

    cosines = np.zeros((len(offsets) - 1, core), np.float32)
    for row in range(len(cosines)):
        own = cosines[row]
        for cell in range(np.uint64(offsets[row]), np.uint64(offsets[row + 1])):
            term, weight = numbers[cell], weights[cell]
            end = ends[term]
            for posting in range(starts[term], end):
                own[posted_rows[posting]] += weight * posted_weights[posting]
            if row < core:
                posted_rows[end], posted_weights[end], ends[term] = row, weight, end + _ONE
        if row < core:
            own[row] = 1
    return cosines


@njit(cache=True, nogil=True, fastmath=True)
def _mix_in_svd_cosines(by_words: Floats, vectors: Floats) -> Floats:
    """Mix the positive cosines of the unit `vectors` into `by_words`, in place, and return it.

    Of two core candidates, `by_words` need have only the later one's cosine with the earlier.
    """
    # BLAS's threads cost more than they save and then spin: it adds 8% to scoring a window.
    core = by_words.shape[1]
    for row in range(len(by_words)):
        for other in range(min(row + 1, core)):
            cosine = np.float32(0)
            for dimension in range(vectors.shape[1]):
                cosine += vectors[row, dimension] * vectors[other, dimension]
            by_words[row, other] *= np.float32(1 - SVD_SHARE)
            by_words[row, other] += np.float32(SVD_SHARE) * max(cosine, np.float32(0))
            if row < core:
                by_words[other, row] = by_words[row, other]
    return by_words
