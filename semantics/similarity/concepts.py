"""Paper A's concept similarity (section 5.2), for many senses at once."""

import numpy as np
from numba import njit

from senserank.semantics.arrays import Floats, Ints, find, pack, rows_of, select_rows, unpack
from senserank.semantics.wordnet.database import Senses

MAX_LENGTH = 12
MAX_DEPTH = 16

# A path between two senses, through a common ancestor, has a *cost*:
#     _STEP_COST × its length + (MAX_DEPTH − the ancestor's depth)
# So one minimum finds the shortest path and, among equals, the one with the deepest ancestor.
_STEP_COST = 32
_NO_PATH = 100  # as a length


def _similarities() -> Floats:
    """Tabulate equation 15 for every cost that a path can have."""
    length, shallowness = np.divmod(np.arange(_STEP_COST * _NO_PATH + 1), _STEP_COST)
    depth = (MAX_DEPTH - shallowness).clip(0)
    similarity = 2 * depth / np.maximum(2 * depth + np.minimum(length, MAX_LENGTH), 1)
    return np.where(length == 0, 1, np.where(length < _NO_PATH, similarity, 0))


_SIMILARITY_OF_COST = _similarities()


def ancestors(wanted: Ints, senses: Senses) -> tuple[Ints, Ints, Ints]:
    """List every hypernym above each wanted sense, and the sense itself.

    Returns three arrays: the row in `wanted`, the ancestor, and the shortest distance to it.
    """
    frontier = pack(np.arange(len(wanted)), wanted)
    levels = [frontier]
    # The limit is above WordNet's longest path, and ends the walk on its one cycle of verbs.
    while len(frontier) and len(levels) < 2 * MAX_DEPTH:
        rows, reached = unpack(frontier)
        positions, offsets = select_rows(senses.hypernym_offsets, reached)
        frontier = pack(rows[rows_of(offsets)], senses.hypernyms[positions])
        levels.append(frontier)
    distances = np.arange(len(levels)).repeat([len(level) for level in levels])
    pairs, first = np.unique(np.concatenate(levels), return_index=True)
    return *unpack(pairs), distances[first]


def concept_similarity(left: Ints, right: Ints, senses: Senses) -> Floats:
    """Return paper A's equation 15, 2D / (2D + L), as a left × right matrix.

    L is the length of the shortest path between two senses, and D the depth of their common
    ancestor on it. Senses with no common ancestor score 0.
    """
    if len(left) < len(right):  # the table of distances is dense, so it is for the fewer
        return concept_similarity(right, left, senses).T
    right_rows, right_ancestors, right_distances = ancestors(right, senses)
    common, slots = np.unique(right_ancestors, return_inverse=True)
    from_common = np.full((len(common), len(right)), _NO_PATH, np.int16)
    from_common[slots, right_rows] = right_distances

    rows, left_ancestors, distances = ancestors(left, senses)
    places = find(common, left_ancestors)
    costs = _STEP_COST * distances + MAX_DEPTH - senses.depths[left_ancestors].clip(max=MAX_DEPTH)
    is_common = places >= 0
    best = np.full((len(left), len(right)), _STEP_COST * _NO_PATH, np.int16)
    _keep_cheapest(
        best, rows[is_common], places[is_common], costs[is_common], _STEP_COST * from_common
    )
    return _SIMILARITY_OF_COST[best]


@njit(cache=True, nogil=True)
def _keep_cheapest(best: Ints, rows: Ints, via: Ints, up_costs: Ints, down_costs: Ints) -> None:
    """Lower the costs in `best`, left sense × right sense, wherever a path is cheaper.

    Left sense `rows[i]` reaches ancestor `via[i]` at `up_costs[i]`. `down_costs` is
    ancestor × right sense.
    """
    for at in range(len(rows)):
        lowest, down, up = best[rows[at]], down_costs[via[at]], np.int16(up_costs[at])
        for column in range(len(lowest)):
            lowest[column] = min(lowest[column], np.int16(up + down[column]))
