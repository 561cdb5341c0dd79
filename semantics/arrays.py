"""Array building blocks. A ragged table is flat values plus `offsets`, one more than its rows."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numba import njit
from numpy.typing import ArrayLike, NDArray
from xxhash import xxh3_64_intdigest

Ints = NDArray[np.integer[Any]]
Floats = NDArray[np.floating[Any]]
Flags = NDArray[np.bool_]
Keys = NDArray[np.uint64]

_JOIN_SLOTS = 1 << 13


def offsets_of(lengths: ArrayLike) -> Ints:
    sizes = np.asarray(lengths, np.int64)
    offsets = np.zeros(len(sizes) + 1, np.int64)
    sizes.cumsum(out=offsets[1:])
    return offsets


def offsets_of_rows(sorted_rows: Ints, row_count: int) -> Ints:
    return sorted_rows.searchsorted(np.arange(row_count + 1))


def rows_of(offsets: Ints) -> Ints:
    """The row that each value of a ragged table belongs to."""
    return np.arange(len(offsets) - 1).repeat(offsets[1:] - offsets[:-1])


def rows_at(offsets: Ints, positions: Ints) -> Ints:
    """The rows of only some values."""
    return offsets.searchsorted(positions, "right") - 1


def spans(starts: Ints, ends: Ints) -> tuple[Ints, Ints]:
    """Every position of every range `start:end`, and the offsets of the ranges among them."""
    lengths = ends - starts
    offsets = offsets_of(lengths)
    return np.arange(offsets[-1]) + (starts - offsets[:-1]).repeat(lengths), offsets


def select_rows(offsets: Ints, rows: Ints) -> tuple[Ints, Ints]:
    """Where the values of some rows of a ragged table are, and their new offsets."""
    return spans(offsets[rows], offsets[rows + 1])


def ranks_within(sorted_rows: Ints, scores: Floats) -> Ints:
    """Each value's rank in its row, 0 for the highest score. The earlier value wins a tie."""
    # The bits of a non-negative float sort like the float, so one integer sort does both keys.
    descending = ~scores.astype(np.float32).view(np.uint32)
    order = (sorted_rows.astype(np.int64) << 32 | descending).argsort(kind="stable")
    ranks = np.empty(len(order), np.int64)
    ranks[order] = np.arange(len(order)) - sorted_rows.searchsorted(sorted_rows)
    return ranks


def find(sorted_keys: Ints, wanted: Ints) -> Ints:
    """The position of each wanted key, or -1."""
    if not len(sorted_keys):
        return np.full(len(wanted), -1)
    if sorted_keys.dtype == np.uint64:
        return _find_hashes(sorted_keys, wanted)
    positions = sorted_keys.searchsorted(wanted)
    positions[sorted_keys.take(positions, mode="clip") != wanted] = -1
    return positions


@njit(cache=True, nogil=True, inline="always")
def locate(hashes: Ints, wanted: Any) -> int:
    """Its position, or -1. Hashes are spread evenly, so a few guesses beat a binary search."""
    last = len(hashes) - 1
    step = len(hashes) / 2.0**64
    at = min(int(wanted * step), last)
    for _ in range(3):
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
    """All pairs of positions that hold the same value, in the order of `many`."""
    first = np.full(_JOIN_SLOTS, -1, np.int32)  # values with the same low bits form a chain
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
    """Rows of length 1. A row of zeros stays."""
    return vectors / np.maximum(np.sqrt(np.vecdot(vectors, vectors)), 1e-12)[:, None]


@njit(cache=True, nogil=True, fastmath=True)
def weighted_sums(
    table: tuple[Ints, Ints, Floats], first: int, vectors: Floats | Ints, width: int
) -> Floats:
    """For each row of offsets, features and weights. Feature `first` has the first vector."""
    offsets, features, weights = table
    sums = np.zeros((len(offsets) - 1, width), np.float32)
    for row in range(len(sums)):
        own = sums[row]
        for cell in range(offsets[row], offsets[row + 1]):
            if 0 <= features[cell] - first < len(vectors):
                weight, vector = weights[cell], vectors[features[cell] - first]
                for dimension in range(width):
                    own[dimension] += weight * np.float32(vector[dimension])
    return sums


def unit_sparse_rows(matrix: Any) -> Any:
    """The same for a sparse matrix in row format, keeping the order of its cells."""
    rows, scaled = rows_of(matrix.indptr), matrix.copy()
    scaled.data /= np.maximum(np.sqrt(np.bincount(rows, matrix.data**2.0)), 1e-12)[rows]
    return scaled


def nearest(similarity: Floats, count: int) -> Any:
    """A sparse matrix of each row's highest positive values: `count` of them, and any that tie."""
    from scipy import sparse  # slow to import, and a search needs none of it

    count = min(count, similarity.shape[1])
    lowest = np.partition(similarity, -count)[:, [-count]] if count else np.inf
    return sparse.csr_array(similarity * ((similarity >= lowest) & (similarity > 0)))


def keys_of(strings: Sequence[str]) -> Keys:
    """64-bit hashes, so that tables of words are plain arrays."""
    return np.fromiter(map(xxh3_64_intdigest, map(str.encode, strings)), np.uint64, len(strings))


@dataclass(frozen=True)
class Strings:
    """A list of strings that can be memory-mapped."""

    utf8: NDArray[np.uint8]
    offsets: Ints

    @classmethod
    def of(cls, strings: Iterable[str]) -> Self:
        encoded = [string.encode() for string in strings]
        offsets = offsets_of([len(item) for item in encoded])
        return cls(np.frombuffer(b"".join(encoded), np.uint8), offsets.astype(np.int32))

    def __len__(self) -> int:
        return len(self.offsets) - 1

    def __getitem__(self, index: int) -> str:
        return self.utf8[self.offsets[index] : self.offsets[index + 1]].tobytes().decode()

    def tolist(self) -> list[str]:
        data, offsets = self.utf8.tobytes(), self.offsets.tolist()
        return [data[offsets[row] : offsets[row + 1]].decode() for row in range(len(self))]
