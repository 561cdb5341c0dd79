"""Paper A's concept similarity (section 5.2), for many senses at once."""

import numpy as np

from senserank.semantics.arrays import Floats, Ints, find, offsets_of_rows, rows_of, select_rows
from senserank.semantics.wordnet.compiled import Senses

MAX_LENGTH = 12
MAX_DEPTH = 16
_FAR = 100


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
    left_rows, left_ancestors, left_distances = ancestors(left, senses)
    common, columns = np.unique(left_ancestors, return_inverse=True)
    to_common = np.full((len(left), len(common) + 1), _FAR, np.int16)
    to_common[left_rows, columns] = left_distances

    rows, right_ancestors, distances = ancestors(right, senses)
    lengths = to_common[:, find(common, right_ancestors)] + distances.astype(np.int16)
    depths = np.minimum(senses.depths[right_ancestors], MAX_DEPTH)
    # One minimum finds the shortest path and, among equals, the deepest ancestor.
    paths = lengths * 32 + (MAX_DEPTH - depths)
    best = np.minimum.reduceat(paths, offsets_of_rows(rows, len(right))[:-1], axis=1)
    length, depth = best // 32, MAX_DEPTH - best % 32
    similarity = 2 * depth / np.maximum(2 * depth + np.minimum(length, MAX_LENGTH), 1)
    return np.where(length == 0, 1, np.where(length < _FAR, similarity, 0))
