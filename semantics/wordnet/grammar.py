"""What a word's two neighbours say about its part of speech: "to bank", "the bank of"."""

from dataclasses import dataclass

import numpy as np
from numba import njit

from senserank.semantics.analysis.analyzer import Analysis
from senserank.semantics.analysis.lexicon import PARTS_OF_SPEECH
from senserank.semantics.arrays import Flags, Floats, Ints, Keys, find

_PSEUDO_COUNT = 5  # pulls a rare neighbour's odds towards even
_BREAK = np.zeros(1, np.uint64)  # the key of punctuation, and of the edge of a text


@dataclass(frozen=True)
class Grammar:
    """How much each neighbouring token favours each part of speech.

    A cell holds log(p(neighbour | part of speech) / p(neighbour)), damped. The last row is for
    unknown neighbours, and is 0.
    """

    neighbour_keys: Keys  # sorted
    before: Floats  # neighbour × part of speech
    after: Floats

    def log_odds(self, analysis: Analysis) -> Floats:
        """Return the log odds of each part of speech at each mention (mention × part of speech)."""
        before, after = _neighbours(analysis, find(self.neighbour_keys, _spelling_keys(analysis)))
        return self.before.take(before, axis=0) + self.after.take(after, axis=0)


def learn_grammar(
    analysis: Analysis, mentions: Ints, parts_of_speech: Ints, weight: float
) -> Grammar:
    """Learn a grammar from the neighbours of mentions whose parts of speech are known."""
    neighbours = [keys[mentions] for keys in neighbour_keys(analysis)]
    keys = np.union1d(*neighbours).astype(np.uint64)
    shares = np.bincount(parts_of_speech, minlength=len(PARTS_OF_SPEECH)) + 1.0
    shares /= shares.sum()
    tables = []
    for side in neighbours:
        counts = np.tile(_PSEUDO_COUNT * shares, (len(keys) + 1, 1))
        np.add.at(counts, (keys.searchsorted(side), parts_of_speech), 1)
        odds = counts / counts.sum(axis=1, keepdims=True) / shares
        tables.append((weight * np.log(odds)).astype(np.float32))
    return Grammar(keys, *tables)


def neighbour_keys(analysis: Analysis) -> tuple[Ints, Ints]:
    """Return the keys of the token before and the token after each mention."""
    return _neighbours(analysis, _spelling_keys(analysis))


def _spelling_keys(analysis: Analysis) -> Keys:
    """Return the key of each spelling, followed by that of a break."""
    return np.concatenate((analysis.spelling_keys, _BREAK))


def _neighbours(analysis: Analysis, of_spelling: Ints) -> tuple[Ints, Ints]:
    """Look up the token on each side of each mention in `of_spelling`.

    That has a value for each spelling, and then one for a break.
    """
    tokens = analysis.tokens
    starts, ends = analysis.mention_token_start, analysis.mention_token_end
    before, after = _neighbouring_spellings(tokens.spelling, tokens.after_break, starts, ends)
    return of_spelling[before], of_spelling[after]


@njit(cache=True, nogil=True)
def _neighbouring_spellings(
    spelling: Ints, after_break: Flags, starts: Ints, ends: Ints
) -> tuple[Ints, Ints]:
    """Return the spellings before and after each run of tokens, with -1 for a break."""
    before, after = np.empty_like(starts), np.empty_like(ends)
    for mention in range(len(starts)):
        start, end = starts[mention], ends[mention]
        before[mention] = -1 if after_break[start] else spelling[start - 1]
        after[mention] = -1 if end == len(spelling) or after_break[end] else spelling[end]
    return before, after
