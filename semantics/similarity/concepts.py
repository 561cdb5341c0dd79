"""Paper A's concept similarity (section 5.2), for many senses at once."""

import numpy as np
from numba import njit

from senserank.semantics.arrays import Floats, Ints, find, rows_of, select_rows
from senserank.semantics.wordnet.database import Senses

MAX_LENGTH = 12
MAX_DEPTH = 16
_FAR = 100


def _similarities() -> Floats:
    length, shallowness = np.divmod(np.arange(32 * _FAR + 1), 32)
    depth = (MAX_DEPTH - shallowness).clip(0)
    similarity = 2 * depth / np.maximum(2 * depth + np.minimum(length, MAX_LENGTH), 1)
    return np.where(length == 0, 1, np.where(length < _FAR, similarity, 0))


_SIMILARITY_OF_RANK = _similarities()  # a path's rank is 32 × its length + MAX_DEPTH − its depth


def ancestors(wanted: Ints, senses: Senses) -> tuple[Ints, Ints, Ints]:
    """Row in `wanted`, ancestor and shortest distance; a sense is its own ancestor."""
    frontier = np.arange(len(wanted)) << 32 | wanted
    levels = [frontier]
    # The limit is above WordNet's longest path, and ends the walk on its one cycle of verbs.
    while len(frontier) and len(levels) < 2 * MAX_DEPTH:
        positions, offsets = select_rows(senses.hypernym_offsets, frontier & 0xFFFFFFFF)
        frontier = (frontier >> 32 << 32)[rows_of(offsets)] | senses.hypernyms[positions]
        levels.append(frontier)
    distances = np.arange(len(levels)).repeat([len(level) for level in levels])
    pairs, first = np.unique(np.concatenate(levels), return_index=True)
    return pairs >> 32, pairs & 0xFFFFFFFF, distances[first]


def concept_similarity(left: Ints, right: Ints, senses: Senses) -> Floats:
    """Equation 15, 2D / (2D + L), as a matrix. Senses with no common ancestor score 0."""
    if len(left) < len(right):  # the table of distances is dense, so it is for the fewer
        return concept_similarity(right, left, senses).T
    right_rows, right_ancestors, right_distances = ancestors(right, senses)
    common, slots = np.unique(right_ancestors, return_inverse=True)
    from_common = np.full((len(common), len(right)), _FAR, np.int16)
    from_common[slots, right_rows] = right_distances

    rows, left_ancestors, distances = ancestors(left, senses)
    places = find(common, left_ancestors)
    # One minimum finds the shortest path and, among equals, the deepest ancestor.
    ranks = distances * 32 + MAX_DEPTH - np.minimum(senses.depths[left_ancestors], MAX_DEPTH)
    best = np.full((len(left), len(right)), 32 * _FAR, np.int16)
    _lower(best, rows[places >= 0], 32 * from_common, places[places >= 0], ranks[places >= 0])
    return _SIMILARITY_OF_RANK[best]


@njit(cache=True, nogil=True)
def _lower(best: Ints, rows: Ints, table: Ints, places: Ints, ranks: Ints) -> None:
    for at in range(len(rows)):
        lowest, offered, rank = best[rows[at]], table[places[at]], np.int16(ranks[at])
        for column in range(len(lowest)):
            lowest[column] = min(lowest[column], np.int16(offered[column] + rank))
