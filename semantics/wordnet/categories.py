"""Broad classes of words and entries, which let what is learnt of one word serve its like."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from senserank.semantics.analysis.analyzer import Analysis
from senserank.semantics.analysis.shapes import DIGIT, have
from senserank.semantics.arrays import Ints, Keys, find

# The classes that aren't in the tables. Those that are begin at `FIRST_LISTED`.
BREAK, UNKNOWN, NUMBER, FIRST_LISTED = range(4)


@dataclass(frozen=True)
class Categories:
    """The category of each entry, and the kind and likeliest category of each word.

    A *category* is one of WordNet's 45 groups of senses, such as foods or verbs of motion, or one
    of a few groups of names. A *kind* stands for a word's ending and its likely parts of speech.
    Each stop word is a kind of its own.
    """

    of_entries: Ints
    word_keys: Keys  # sorted
    word_kinds: Ints
    word_categories: Ints

    @classmethod
    def empty(cls) -> Self:
        """Return the categories of a WordNet that was compiled with none."""
        small, large = np.zeros(0, np.uint8), np.zeros(0, np.uint16)
        return cls(small, np.zeros(0, np.uint64), large, small)

    def of_spellings(self, analysis: Analysis) -> tuple[Ints, Ints]:
        """Return the kind and the likeliest category of each spelling."""
        rows = find(self.word_keys, analysis.spelling_keys)
        unlisted = np.where(have(analysis.tokens.shapes, DIGIT), NUMBER, UNKNOWN)
        return (
            np.where(rows < 0, unlisted, self.word_kinds[rows]),
            np.where(rows < 0, unlisted, self.word_categories[rows]),
        )
