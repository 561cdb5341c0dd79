"""Counting how often each text has each term and each sense."""

from dataclasses import dataclass

import numpy as np
from numba import njit

from senserank.semantics.analysis.analyzer import Analysis
from senserank.semantics.arrays import LOW_BITS, LOW_MASK, Flags, Floats, Ints, rows_of

PARTS_PER_TEXT = 2  # the prominent part, then the body

# A *use* is one occurrence of a feature in a text, packed into an integer. From high bits to low:
#     text | feature (LOW_BITS) | _IN_BODY | _HAS_SENSE
# So one sort brings together the uses of each cell. Against np.unique, it saves 3% of profiling.
_FLAG_BITS = 2
_IN_BODY = 0b10  # and not in the prominent part
_HAS_SENSE = 0b01  # a word that WordNet knows, and that is therefore no concept itself


@dataclass(frozen=True)
class Counts:
    """How often each text has each feature.

    This is a ragged table with a row for each text, whose features are in ascending order.
    """

    offsets: Ints
    features: Ints
    counts: Ints  # in the whole text
    prominent_counts: Ints
    is_concept: Flags  # a sense, or a term that WordNet lacks and so stands for itself

    def __len__(self) -> int:
        return len(self.offsets) - 1

    def at(self, positions: Ints, offsets: Ints) -> "Counts":
        """Return the table of the cells at these positions, divided into rows by `offsets`."""
        return Counts(
            offsets,
            self.features[positions],
            self.counts[positions],
            self.prominent_counts[positions],
            self.is_concept[positions],
        )

    def where(self, kept: Flags) -> "Counts":
        """Return the table with only the cells that `kept` marks."""
        positions = np.flatnonzero(kept)
        return self.at(positions, positions.searchsorted(self.offsets))

    def count(self, marked: Flags) -> Ints:
        """Count, for each text, its marked cells."""
        offsets = marked.nonzero()[0].searchsorted(self.offsets)
        return offsets[1:] - offsets[:-1]

    def total(self, values: Floats) -> Floats:
        """Add up, for each text, the values of its cells."""
        return np.bincount(rows_of(self.offsets), values, len(self)).astype(float, copy=False)


def count_features(analysis: Analysis, terms: Ints, senses: Ints, size: int) -> Counts:
    """Count the features of `size` texts, given each word's term and each mention's sense.

    `senses` may be empty, to count only terms.
    """
    uses = _uses(analysis.word_text, terms, senses, analysis.mention_start, analysis.mention_end)
    uses.sort()  # here, since NumPy sorts much faster than Numba
    return Counts(*_tally(uses, size))


@njit(cache=True, nogil=True)
def _use(part: int, feature: int) -> int:
    """Pack one use of a feature in a part of a text."""
    text, is_body = divmod(part, PARTS_PER_TEXT)
    return (text << LOW_BITS | feature) << _FLAG_BITS | (_IN_BODY if is_body else 0)


@njit(cache=True, nogil=True)
def _uses(
    word_parts: Ints, terms: Ints, senses: Ints, mention_starts: Ints, mention_ends: Ints
) -> Ints:
    """Return the use of each word's term, followed by the use of each mention's sense."""
    uses = np.empty(len(terms) + len(senses), np.int64)
    for word, term in enumerate(terms):
        uses[word] = _use(word_parts[word], term)
    for mention, sense in enumerate(senses):
        uses[len(terms) + mention] = _use(word_parts[mention_starts[mention]], sense)
        for word in range(mention_starts[mention], mention_ends[mention]):
            uses[word] |= _HAS_SENSE
    return uses


@njit(cache=True, nogil=True)
def _tally(sorted_uses: Ints, text_count: int) -> tuple[Ints, Ints, Ints, Ints, Flags]:
    """Add up the uses of each feature in each text, and return the fields of `Counts`."""
    offsets, features = np.zeros(text_count + 1, np.int64), np.empty_like(sorted_uses)
    counts, prominent = np.zeros(len(features), np.int32), np.zeros(len(features), np.int32)
    is_concept = np.ones(len(features), np.bool_)
    cell, previous = -1, -1
    for use in sorted_uses:
        text_and_feature = use >> _FLAG_BITS
        if text_and_feature != previous:
            cell, previous = cell + 1, text_and_feature
            offsets[(text_and_feature >> LOW_BITS) + 1] += 1
            features[cell] = text_and_feature & LOW_MASK
        counts[cell] += 1
        if not use & _IN_BODY:
            prominent[cell] += 1
        if use & _HAS_SENSE:
            is_concept[cell] = False
    end = cell + 1
    return offsets.cumsum(), features[:end], counts[:end], prominent[:end], is_concept[:end]
