"""Terms that are spelt much alike: forms that a stemmer misses, and compounds with their parts."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numba import njit

from senserank.semantics.arrays import Floats, Ints, find, offsets_of_rows, pack, unpack

MAX_TERMS = 60_000  # the commonest; more would only slow a search
MAX_LOOKALIKES = 20  # for one word
MAX_LETTERS = 32
MIN_DICE = 0.5
MIN_PART_RUNS = 4  # a shorter word is inside many others by chance
RELEVANCE = 0.9  # at most

_RUN_MASK = (1 << 30) - 1
_RUN_MULTIPLIER = 1_000_003


@dataclass(frozen=True)
class Lookalikes:
    """An inverted index from each run of three letters to the terms whose stems have it."""

    runs: Ints  # sorted hashes
    offsets: Ints  # per run
    terms: Ints
    sizes: Ints  # per term: its distinct runs

    @classmethod
    def of(cls, stems: list[str]) -> Self:
        """Index the stems of the first terms of a vocabulary."""
        stems = stems[:MAX_TERMS]
        owners, runs = _runs_of(stems)
        runs, terms = unpack(np.unique(pack(runs, owners)))
        distinct, rows = np.unique(runs, return_inverse=True)
        offsets, sizes = offsets_of_rows(rows, len(distinct)), np.bincount(terms, None, len(stems))
        return cls(*(array.astype(np.int32) for array in (distinct, offsets, terms, sizes)))

    def nearest(self, stems: list[str]) -> tuple[Ints, Ints, Floats]:
        """Pair each stem's position with each term that looks like it, and give their relevance."""
        owners, runs = unpack(np.unique(pack(*_runs_of(stems))))
        offsets = offsets_of_rows(owners, len(stems))
        return _nearest(offsets, find(self.runs, runs), self.offsets, self.terms, self.sizes)


def _runs_of(stems: list[str]) -> tuple[Ints, Ints]:
    """Return the stem and the hash of each run, with a space at both ends of a stem."""
    padded = [f" {stem} " if _is_word(stem) else "" for stem in stems]
    codes = np.frombuffer("".join(padded).encode("utf-32-le"), np.uint32).astype(np.int64)
    owners = np.arange(len(stems)).repeat(list(map(len, padded)))
    runs = (codes[:-2] * _RUN_MULTIPLIER + codes[1:-1]) * _RUN_MULTIPLIER + codes[2:]
    is_inside = owners[:-2] == owners[2:]
    return owners[:-2][is_inside], (runs % _RUN_MASK)[is_inside]


def _is_word(stem: str) -> bool:
    return 2 < len(stem) <= MAX_LETTERS and not any(map(str.isdigit, stem))


@njit(cache=True, nogil=True)
def _nearest(
    stem_offsets: Ints, stem_runs: Ints, offsets: Ints, terms: Ints, sizes: Ints
) -> tuple[Ints, Ints, Floats]:
    """Rate each pair by Dice's coefficient of their runs, and more if one is inside the other."""
    room = MAX_LOOKALIKES * (len(stem_offsets) - 1)
    rows, found, relevance = np.empty(room, np.int64), np.empty(room, np.int64), np.empty(room)
    size, shared = 0, np.zeros(len(sizes), np.uint8)
    for row in range(len(stem_offsets) - 1):
        runs = stem_runs[stem_offsets[row] : stem_offsets[row + 1]]
        shared[:] = 0
        for run in runs[runs >= 0]:
            for term in terms[offsets[run] : offsets[run + 1]]:
                shared[term] += 1
        rivals = np.flatnonzero(shared > 1)
        dice = 2.0 * shared[rivals] / (sizes[rivals] + len(runs))
        shorter = np.minimum(sizes[rivals], len(runs))
        is_part = (shared[rivals] + 1 >= shorter) & (shorter >= MIN_PART_RUNS)
        dice = np.where(is_part, np.maximum(dice, MIN_DICE), dice)
        alike = np.flatnonzero(dice >= MIN_DICE)
        for at in alike[np.argsort(-dice[alike], kind="mergesort")[:MAX_LOOKALIKES]]:
            rows[size], found[size], relevance[size] = row, rivals[at], RELEVANCE * dice[at] ** 0.5
            size += 1
    return rows[:size], found[:size], relevance[:size]
