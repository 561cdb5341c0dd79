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

    def nearest(self, stem: str) -> tuple[Ints, Floats]:
        """Return the terms that look like a stem, the best first, and their relevance."""
        runs = np.array(sorted({*_runs_of([stem])[1].tolist()}), np.int64)
        terms, dice = _alike(find(self.runs, runs), self.offsets, self.terms, self.sizes)
        best = (-dice).argsort(kind="stable")[:MAX_LOOKALIKES]
        return terms[best], RELEVANCE * np.sqrt(dice[best])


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
def _alike(runs: Ints, offsets: Ints, terms: Ints, sizes: Ints) -> tuple[Ints, Floats]:
    """Rate terms by Dice's coefficient with some `runs`, and more if one is inside the other."""
    shared = np.zeros(len(sizes), np.uint8)
    for run in runs:
        if run >= 0:
            for term in terms[offsets[run] : offsets[run + 1]]:
                shared[term] += 1
    found, ratings, size = np.empty(len(sizes), np.int64), np.empty(len(sizes)), 0
    for term, count in enumerate(shared):
        if count > 1:
            dice, shorter = 2.0 * count / (sizes[term] + len(runs)), min(sizes[term], len(runs))
            if dice >= MIN_DICE or count + 1 >= shorter >= MIN_PART_RUNS:
                found[size], ratings[size], size = term, max(dice, MIN_DICE), size + 1
    return found[:size], ratings[:size]
