"""The shapes in which the compiled loops take a batch's mentions."""

from typing import NamedTuple

import numpy as np
from numba import njit

from senserank.semantics.arrays import Flags, Ints

_LOW_BITS = 32  # two numbers in one: the first above these bits, the second in them
_LOW_MASK = (1 << _LOW_BITS) - 1


class Candidates(NamedTuple):
    """The senses that each mention may have, commonest first, as a ragged table."""

    offsets: Ints  # per mention
    senses: Ints
    is_open: Flags  # it may still win, and has a rival that may


class Groups(NamedTuple):
    """Mentions in groups, as a ragged table."""

    offsets: Ints  # per group
    mentions: Ints


def pair_keys(first: Ints, second: Ints) -> Ints:
    """Pack each pair of numbers into one 64-bit number that sorts as the pair would."""
    return first << _LOW_BITS | second


def stable_order(keys: Ints) -> Ints:
    """Return the positions that sort the keys, with equal keys in their original order."""
    # A stable `argsort` would make profiling 4% slower.
    return np.sort(pair_keys(keys, np.arange(len(keys)))) & _LOW_MASK


def group_by(keys: Ints, order: Ints) -> Groups:
    """Group the mentions that have the same key. `order` must put them next to each other."""
    return Groups(_run_offsets(keys[order]), order)


@njit(cache=True, nogil=True)
def _run_offsets(values: Ints) -> Ints:
    """Return where each run of equal values starts, and where the last one ends."""
    offsets = [at for at in range(len(values)) if at == 0 or values[at] != values[at - 1]]
    offsets.append(len(values))
    return np.array(offsets)
