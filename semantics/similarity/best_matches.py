"""Each term's best match in each text: the step that TextSim and the blend are built on."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np
from numba import njit
from scipy import sparse

from senserank.semantics.arrays import Flags, Floats, Ints, find, rows_of

Relevance = Callable[[Ints, Ints], Floats]  # of two ascending lists of columns, as a matrix

_BLOCK_CELLS = 4_000_000  # bounds the memory, whatever the vocabulary
_TWIN = 2  # above any relevance, so that a term that is there is its own best match


@dataclass(frozen=True)
class Matches:
    """Matrices are column × text."""

    columns: Ints
    relevance: Floats
    matched: Ints  # the match's column, or -1
    weight: Floats  # the match's

    def add_to(self, totals: Floats, weights: sparse.csc_array, values: Floats | Flags) -> None:
        """`totals += weights[:, columns] @ values`, with no temporary of that size."""
        cells = weights.indptr, weights.indices, weights.data
        _add(totals, cells, self.columns, np.ascontiguousarray(values, np.float32))


def best_matches(
    left: sparse.sparray, right: sparse.csr_array, relevance: Relevance
) -> Iterator[Matches]:
    """For a block of the left's terms at a time. Of equal matches the weightiest wins."""
    wanted = np.unique(left.tocsr().indices)
    offered, slots = np.unique(right.indices, return_inverse=True)
    order = np.lexsort((-right.data, rows_of(right.indptr)))
    columns, weights = np.append(right.indices[order], -1), np.append(right.data[order], 0)
    step = max(_BLOCK_CELLS // max(len(offered), right.shape[0], 1), 16)
    for start in range(0, len(wanted), step):
        block = wanted[start : start + step]
        table = np.ascontiguousarray(relevance(offered, block), np.float32)
        twins = find(offered, block)
        table[twins[twins >= 0], np.flatnonzero(twins >= 0)] = _TWIN
        best, cells = _best(table, right.indptr.astype(np.int64), slots[order])
        yield Matches(block, np.minimum(best.T, 1), columns[cells.T], weights[cells.T])


@njit(cache=True, nogil=True)
def _best(table: Floats, offsets: Ints, slots: Ints) -> tuple[Floats, Ints]:
    best = np.zeros((len(offsets) - 1, table.shape[1]), np.float32)
    cells = np.full(best.shape, -1, np.int32)
    for row in range(len(best)):
        row_best, row_cells = best[row], cells[row]
        for cell in range(offsets[row], offsets[row + 1]):
            values, number = table[slots[cell]], np.int32(cell)
            for column in range(len(values)):
                is_better = values[column] > row_best[column]
                row_cells[column] = number if is_better else row_cells[column]
                row_best[column] = values[column] if is_better else row_best[column]
    return best, cells


@njit(cache=True, nogil=True, fastmath=True)
def _add(totals: Floats, cells: tuple[Ints, Ints, Floats], columns: Ints, values: Floats) -> None:
    offsets, rows, weights = cells
    for at, column in enumerate(columns):
        for cell in range(offsets[column], offsets[column + 1]):
            total, weight, value = totals[rows[cell]], weights[cell], values[at]
            for text in range(len(total)):
                total[text] += weight * value[text]
