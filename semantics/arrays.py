"""Array building blocks.

A *ragged table* has rows of different lengths. It is kept as flat arrays of *cells* plus `offsets`:
the cells of row `i` are at `offsets[i]:offsets[i + 1]`.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, Self

import numpy as np
from numba import njit
from numpy.typing import ArrayLike, NDArray
from xxhash import xxh3_64_intdigest

Ints = NDArray[np.integer[Any]]
Floats = NDArray[np.floating[Any]]
Flags = NDArray[np.bool_]
Keys = NDArray[np.uint64]

EPSILON = 1e-12  # the smallest divisor, so that 0 / 0 gives 0
LOW_BITS = 33  # of a packed pair: enough for any feature, which may be a 32-bit hash plus an offset
LOW_MASK = (1 << LOW_BITS) - 1

_GUESSES = 3  # by interpolation, before `locate` walks the rest of the way
_JOIN_SLOTS = 1 << 13


class SparseRows(NamedTuple):
    """A sparse matrix in compressed row format, which a Numba kernel can take as an argument."""

    offsets: Ints
    columns: Ints
    values: Floats

    @classmethod
    def of(cls, matrix: Any) -> Self:
        """Share the arrays of a SciPy CSR matrix. A CSC matrix gives its transpose."""
        return cls(matrix.indptr, matrix.indices, matrix.data)


def offsets_of(lengths: ArrayLike) -> Ints:
    """Return the offsets of a ragged table whose rows have these lengths."""
    return _running_totals(np.ascontiguousarray(lengths, np.int64))


# These three are compiled because a query's arrays are small, and each call of NumPy then costs
# more than its work.
@njit(cache=True, nogil=True)
def _running_totals(sizes: Ints) -> Ints:
    totals = np.zeros(len(sizes) + 1, np.int64)
    for row, size in enumerate(sizes):
        totals[row + 1] = totals[row] + size
    return totals


@njit(cache=True, nogil=True)
def rows_of(offsets: Ints) -> Ints:
    """Return the row of each cell of a ragged table."""
    rows = np.empty(offsets[-1] - offsets[0], np.int64)
    for row in range(len(offsets) - 1):
        for cell in range(offsets[row], offsets[row + 1]):
            rows[cell - offsets[0]] = row
    return rows


@njit(cache=True, nogil=True)
def spans(starts: Ints, ends: Ints) -> tuple[Ints, Ints]:
    """Return every position of every range `start:end`, and the ranges' offsets among them."""
    offsets = np.zeros(len(starts) + 1, np.int64)
    for row, start in enumerate(starts):
        offsets[row + 1] = offsets[row] + max(ends[row] - start, 0)
    positions = np.empty(offsets[-1], np.int64)
    for row, start in enumerate(starts):
        for step in range(ends[row] - start):
            positions[offsets[row] + step] = start + step
    return positions, offsets


def offsets_of_rows(sorted_rows: Ints, row_count: int) -> Ints:
    """Return the offsets of a ragged table, given the row of each of its cells."""
    return sorted_rows.searchsorted(np.arange(row_count + 1))


def rows_at(offsets: Ints, sorted_positions: Ints) -> Ints:
    """Return the rows of the cells at the given positions."""
    return rows_of(sorted_positions.searchsorted(offsets))


def select_rows(offsets: Ints, rows: Ints) -> tuple[Ints, Ints]:
    """Return the positions of the cells of some rows, and the offsets of those rows among them."""
    return spans(offsets[rows], offsets[rows + 1])


def pack(high: Ints, low: Ints) -> Ints:
    """Pack pairs of non-negative integers into single integers that sort like the pairs."""
    return high.astype(np.int64, copy=False) << LOW_BITS | low


def unpack(pairs: Ints) -> tuple[Ints, Ints]:
    """Return the high and the low halves of pairs made by `pack`."""
    return pairs >> LOW_BITS, pairs & LOW_MASK


def ranks_within(sorted_rows: Ints, scores: Floats) -> Ints:
    """Rank the non-negative scores of each row, from 0 for the highest. The earlier wins a tie."""
    # The bits of a non-negative float sort like the float, so one integer sort does both keys.
    # Against np.lexsort, this saves 3% of profiling.
    descending = ~scores.astype(np.float32).view(np.uint32)
    order = pack(sorted_rows, descending).argsort(kind="stable")
    ranks = np.empty(len(order), np.int64)
    ranks[order] = np.arange(len(order)) - sorted_rows.searchsorted(sorted_rows)
    return ranks


def find(sorted_keys: Ints, wanted: Ints) -> Ints:
    """Return the position of each wanted key, or -1 if it is absent."""
    if not len(sorted_keys):
        return np.full(len(wanted), -1)
    if sorted_keys.dtype == np.uint64:
        return _find_hashes(sorted_keys, wanted)
    positions = sorted_keys.searchsorted(wanted)
    positions[sorted_keys.take(positions, mode="clip") != wanted] = -1
    return positions


@njit(cache=True, nogil=True, inline="always")
def locate(hashes: Ints, wanted: Any) -> int:
    """Return the position of a hash among sorted hashes, or -1 if it is absent.

    Hashes are spread evenly, so a hash's value tells about where it is. Against a binary search,
    this interpolation search saves 4% of profiling.
    """
    last = len(hashes) - 1
    step = len(hashes) / 2.0**64
    at = min(int(wanted * step), last)
    for _ in range(_GUESSES):
        at = max(min(at + int((float(wanted) - float(hashes[at])) * step), last), 0)
    while at < last and hashes[at] < wanted:
        at += 1
    while at > 0 and hashes[at] > wanted:
        at -= 1
    return at if hashes[at] == wanted else -1


@njit(cache=True, nogil=True)
def _find_hashes(hashes: Ints, wanted: Ints) -> Ints:
    positions = np.empty(len(wanted), np.int64)
    for row in range(len(wanted)):
        positions[row] = locate(hashes, wanted[row])
    return positions


@njit(cache=True, nogil=True)
def join(many: Ints, few: Ints) -> tuple[Ints, Ints]:
    """Return all pairs of positions, in `many` and in `few`, that hold the same value.

    The pairs are in the order of `many`.
    """
    # A hash table of `few`, in which values with the same low bits form a chain. Against a binary
    # search, it saves 20% of scoring a window.
    first = np.full(_JOIN_SLOTS, -1, np.int32)
    following = np.empty(len(few), np.int32)
    for right in range(len(few) - 1, -1, -1):
        slot = few[right] & (_JOIN_SLOTS - 1)
        following[right], first[slot] = first[slot], right
    lefts, rights = [], []
    for left in range(len(many)):
        right = first[many[left] & (_JOIN_SLOTS - 1)]
        while right >= 0:
            if few[right] == many[left]:
                lefts.append(left)
                rights.append(right)
            right = following[right]
    return np.array(lefts, np.int64), np.array(rights, np.int64)


def unit_rows(vectors: Floats) -> Floats:
    """Scale each row to length 1. A row of zeros stays as it is."""
    return vectors / np.maximum(np.sqrt(np.vecdot(vectors, vectors)), EPSILON)[:, None]


def quantised(vectors: Floats) -> Ints:
    """Return each row as int8, scaled so that its largest magnitude is 127."""
    largest = np.abs(vectors).max(axis=1, keepdims=True, initial=EPSILON)
    return np.rint(127 * vectors / largest).astype(np.int8)


@njit(cache=True, nogil=True, fastmath=True)
def weighted_sums(weights: SparseRows, vectors: Floats | Ints, width: int) -> Floats:
    """Return `weights @ vectors[:, :width]`, skipping the columns that have no vector."""
    sums = np.zeros((len(weights.offsets) - 1, width), np.float32)
    for row in range(len(sums)):
        total = sums[row]
        for cell in range(weights.offsets[row], weights.offsets[row + 1]):
            if 0 <= weights.columns[cell] < len(vectors):
                weight, vector = weights.values[cell], vectors[weights.columns[cell]]
                for dimension in range(width):
                    total[dimension] += weight * np.float32(vector[dimension])
    return sums


def unit_sparse_rows(matrix: Any) -> Any:
    """Scale each row of a CSR matrix to length 1, keeping the order of its cells."""
    rows, scaled = rows_of(matrix.indptr), matrix.copy()
    scaled.data /= np.maximum(np.sqrt(np.bincount(rows, matrix.data**2.0)), EPSILON)[rows]
    return scaled


def nearest(similarity: Floats, count: int) -> Any:
    """Keep each row's `count` highest positive values, and any that tie, as a sparse matrix."""
    from scipy import sparse  # slow to import, and a search needs none of it

    count = min(count, similarity.shape[1])
    lowest = np.partition(similarity, -count)[:, [-count]] if count else np.inf
    return sparse.csr_array(similarity * ((similarity >= lowest) & (similarity > 0)))


def keys_of(strings: Sequence[str]) -> Keys:
    """Hash each string to 64 bits, so that tables of words can be plain arrays."""
    return np.fromiter(map(xxh3_64_intdigest, map(str.encode, strings)), np.uint64, len(strings))


@dataclass(frozen=True)
class Strings:
    """A list of strings that can be memory-mapped."""

    utf8: NDArray[np.uint8]
    offsets: Ints

    @classmethod
    def of(cls, strings: Iterable[str]) -> Self:
        """Encode the strings into one array."""
        encoded = [string.encode() for string in strings]
        offsets = offsets_of([len(item) for item in encoded])
        return cls(np.frombuffer(b"".join(encoded), np.uint8), offsets.astype(np.int32))

    def __len__(self) -> int:
        return len(self.offsets) - 1

    def __getitem__(self, index: int) -> str:
        start, end = self.offsets.item(index), self.offsets.item(index + 1)
        return self.utf8[start:end].tobytes().decode()

    def tolist(self) -> list[str]:
        """Decode all the strings."""
        data, offsets = self.utf8.tobytes(), self.offsets.tolist()
        return [data[offsets[row] : offsets[row + 1]].decode() for row in range(len(self))]
