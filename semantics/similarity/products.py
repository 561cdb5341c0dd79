"""Dot products of rows, in ways that suit the small matrices of one search too."""

import numpy as np
from numba import njit
from scipy import sparse

from senserank.semantics.arrays import Floats, Ints, SparseRows, rows_of, select_rows

_BUCKETS_PER_CELL = 8  # so that most look-ups find an empty one
_MAX_UNTHREADED = 500_000  # multiplications, which OpenBLAS does on one thread
_MAX_STRIPS = 500


def dense_products(left: Floats, right: Floats) -> Floats:
    """Return `left @ right.T`, on one thread unless it is large.

    On a busy machine, BLAS's threads take ten times as long, most of it waiting for each other.
    """
    height = _MAX_UNTHREADED // max(right.size, 1)  # of a strip of the left rows
    if len(left) >= _MAX_STRIPS * height:
        return left @ right.T
    count, across = len(left) // height, np.ascontiguousarray(right.T)
    found, end = np.empty((len(left), len(right)), left.dtype), count * height
    strips = left[:end].reshape(count, height, len(across))
    np.matmul(strips, across, out=found[:end].reshape(count, height, len(right)))
    found[end:] = left[end:] @ across
    return found


def products(
    left: sparse.csr_array,
    right: sparse.csr_array,
    rows: Ints | None = None,
    columns: Ints | None = None,
) -> Floats:
    """Return `left[rows] @ right[columns].T` as a dense matrix. None stands for all rows.

    SciPy would spend most of the time on copies and checks.
    """
    rows = np.arange(left.shape[0]) if rows is None else rows
    columns = np.arange(right.shape[0]) if columns is None else columns
    cells, offsets = select_rows(right.indptr, columns)
    # The right cells go into a hash table, since the matrices may be far wider than they are full.
    size = 1 << (min(_BUCKETS_PER_CELL * len(cells), right.shape[1])).bit_length()
    found = np.zeros((len(rows), len(columns)), np.float32)
    chosen = right.indices[cells], right.data[cells], rows_of(offsets)
    _add_products(found, SparseRows.of(left), rows, size, *chosen)
    return found


@njit(cache=True, nogil=True)
def _add_products(
    found: Floats, left: SparseRows, rows: Ints, size: int, keys: Ints, values: Floats, owners: Ints
) -> None:
    """Multiply each left cell by the right cells whose key is its column, and add to `found`."""
    starts = np.zeros(size + 1, np.int32)
    for key in keys:
        starts[key & (size - 1)] += 1
    for bucket in range(size):
        starts[bucket + 1] += starts[bucket]
    order = np.empty(len(keys), np.int32)
    for cell, key in enumerate(keys):  # this moves each bucket's end back to its start
        starts[key & (size - 1)] -= 1
        order[starts[key & (size - 1)]] = cell
    keys, values, owners = keys[order], values[order], owners[order]
    for at, row in enumerate(rows):
        totals = found[at]
        for cell in range(left.offsets[row], left.offsets[row + 1]):
            key, value = left.columns[cell], left.values[cell]
            bucket = key & (size - 1)
            for other in range(starts[bucket], starts[bucket + 1]):
                if keys[other] == key:
                    totals[owners[other]] += value * values[other]
