"""Each term's best match in each text: the step that TextSim and the blend are built on."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np
from numba import njit
from scipy import sparse

from senserank.semantics.arrays import Flags, Floats, Ints, SparseRows, find, rows_of

Relevance = Callable[[Ints, Ints], Floats]  # of two ascending lists of columns, as a matrix

_BLOCK_CELLS = 4_000_000  # bounds the memory, whatever the vocabulary
_MIN_BLOCK_TERMS = 16
_SAME_TERM = 2  # above any relevance, so that a term that is there is its own best match


@dataclass(frozen=True)
class Matches:
    """The best matches of a block of terms. Matrices are term × text."""

    columns: Ints  # the terms of the block
    relevance: Floats
    matched: Ints  # the match's column, or -1
    weight: Floats  # the match's

    def add_to(self, totals: Floats, weights: sparse.csc_array, values: Floats | Flags) -> None:
        """Do `totals += weights[:, columns] @ values`, with no temporary array of that size."""
        _add(totals, SparseRows.of(weights), self.columns, np.ascontiguousarray(values, np.float32))


def best_matches(
    left: sparse.sparray, right: sparse.csr_array, relevance: Relevance
) -> Iterator[Matches]:
    """Yield the best match of each left term in each right text, a block of terms at a time.

    Of equally relevant matches, the weightiest wins.
    """
    wanted = np.unique(left.tocsr().indices)
    offered, slots = np.unique(right.indices, return_inverse=True)
    # The weightiest cells of each text come first. The appended cell, at -1, means no match.
    order = np.lexsort((-right.data, rows_of(right.indptr)))
    columns, weights = np.append(right.indices[order], -1), np.append(right.data[order], 0)
    for block, table in _tables(offered, wanted, relevance, right.shape[0]):
        best, cells = _best(table, right.indptr.astype(np.int64), slots[order])
        yield Matches(block, np.minimum(best.T, 1), columns[cells.T], weights[cells.T])


def mutual_matches(
    one: sparse.csr_array, many: sparse.csr_array, relevance: Relevance
) -> tuple[Floats, Floats]:
    """Return how much of `one` text's weight each of `many` matches, and the other way round.

    A term counts by its best relevance. That must be symmetric, since one table serves both ways.
    """
    forth, best_in_one = np.zeros(many.shape[0], np.float32), np.zeros(many.shape[1], np.float32)
    weights = one.toarray()[0]
    for block, table in _tables(np.arange(many.shape[1]), one.indices, relevance, many.shape[0]):
        forth += np.minimum(_highest(table, many.indptr, many.indices), 1) @ weights[block]
        np.maximum(best_in_one, table.max(axis=1), out=best_in_one)
    return forth, many @ np.minimum(best_in_one, 1)


def _tables(
    offered: Ints, wanted: Ints, relevance: Relevance, text_count: int
) -> Iterator[tuple[Ints, Floats]]:
    """Yield each block of the wanted terms, with the relevance of offered term × its terms."""
    step = max(_BLOCK_CELLS // max(len(offered), text_count, 1), _MIN_BLOCK_TERMS)
    for start in range(0, len(wanted), step):
        block = wanted[start : start + step]
        table = np.ascontiguousarray(relevance(offered, block), np.float32)
        same = find(offered, block)
        table[same[same >= 0], np.flatnonzero(same >= 0)] = _SAME_TERM
        yield block, table


@njit(cache=True, nogil=True)
def _best(relevance: Floats, offsets: Ints, terms: Ints) -> tuple[Floats, Ints]:
    """Return the highest relevance and the cell that has it, as text × wanted term.

    `relevance` is offered term × wanted term. `offsets` and `terms` list each text's offered terms.
    """
    best = np.zeros((len(offsets) - 1, relevance.shape[1]), np.float32)
    cells = np.full(best.shape, -1, np.int32)
    for row in range(len(best)):
        row_best, row_cells = best[row], cells[row]
        for cell in range(offsets[row], offsets[row + 1]):
            values = relevance[terms[cell]]
            for column in range(len(values)):
                if values[column] > row_best[column]:
                    row_best[column], row_cells[column] = values[column], cell
    return best, cells


@njit(cache=True, nogil=True, fastmath=True)
def _highest(relevance: Floats, offsets: Ints, terms: Ints) -> Floats:
    """Return the first result of `_best`, which alone takes a fraction of the time."""
    best = np.zeros((len(offsets) - 1, relevance.shape[1]), np.float32)
    for row in range(len(best)):
        row_best = best[row]
        for cell in range(offsets[row], offsets[row + 1]):
            values = relevance[terms[cell]]
            for column in range(len(values)):
                row_best[column] = max(row_best[column], values[column])
    return best


@njit(cache=True, nogil=True, fastmath=True)
def _add(totals: Floats, by_term: SparseRows, terms: Ints, values: Floats) -> None:
    """Add each term's row of `values`, times its weight in a text, to that text's totals."""
    for at, term in enumerate(terms):
        for cell in range(by_term.offsets[term], by_term.offsets[term + 1]):
            total, weight, value = totals[by_term.columns[cell]], by_term.values[cell], values[at]
            for other in range(len(total)):
                total[other] += weight * value[other]
