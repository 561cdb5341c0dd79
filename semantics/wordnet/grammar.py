"""What a word's two neighbours say about its part of speech: "to bank", "the bank of"."""

from dataclasses import dataclass

import numpy as np
from numba import njit

from senserank.semantics.analysis.analyzer import Analysis
from senserank.semantics.analysis.lexicon import PARTS_OF_SPEECH
from senserank.semantics.arrays import Flags, Floats, Ints, Keys, find

_PSEUDO_COUNT = 5
_BREAK = np.zeros(1, np.uint64)


@dataclass(frozen=True)
class Grammar:
    """log p(neighbour | part of speech) / p(neighbour). The last row, for unknown words, is 0."""

    neighbour_keys: Keys  # sorted; 0 stands for punctuation or the edge of the text
    before: Floats
    after: Floats

    def log_odds(self, analysis: Analysis) -> Floats:
        """Mention × part of speech."""
        before, after = _neighbours(analysis, find(self.neighbour_keys, _keys(analysis)))
        return self.before.take(before, axis=0) + self.after.take(after, axis=0)


def learn_grammar(analysis: Analysis, mentions: Ints, parts_of_speech: Ints) -> Grammar:
    neighbours = [keys[mentions] for keys in neighbour_keys(analysis)]
    keys = np.union1d(*neighbours).astype(np.uint64)
    shares = np.bincount(parts_of_speech, minlength=len(PARTS_OF_SPEECH)) + 1.0
    shares /= shares.sum()
    tables = []
    for side in neighbours:
        counts = np.tile(_PSEUDO_COUNT * shares, (len(keys) + 1, 1))
        np.add.at(counts, (keys.searchsorted(side), parts_of_speech), 1)
        odds = counts / counts.sum(axis=1, keepdims=True) / shares
        tables.append(np.log(odds).astype(np.float32))
    return Grammar(keys, *tables)


def neighbour_keys(analysis: Analysis) -> tuple[Ints, Ints]:
    return _neighbours(analysis, _keys(analysis))


def _keys(analysis: Analysis) -> Keys:
    return np.concatenate((analysis.spelling_keys, _BREAK))


def _neighbours(analysis: Analysis, of_spelling: Ints) -> tuple[Ints, Ints]:
    """`of_spelling` for the token on each side of each mention; its last value for a break."""
    tokens = analysis.tokens
    mentions = analysis.mention_token_start, analysis.mention_token_end
    before, after = _neighbouring_spellings(tokens.spelling, tokens.after_break, *mentions)
    return of_spelling[before], of_spelling[after]


@njit(cache=True, nogil=True)
def _neighbouring_spellings(
    spelling: Ints, after_break: Flags, starts: Ints, ends: Ints
) -> tuple[Ints, Ints]:
    before, after = np.empty_like(starts), np.empty_like(ends)
    for mention in range(len(starts)):
        start, end = starts[mention], ends[mention]
        before[mention] = -1 if after_break[start] else spelling[start - 1]
        after[mention] = -1 if end == len(spelling) or after_break[end] else spelling[end]
    return before, after
