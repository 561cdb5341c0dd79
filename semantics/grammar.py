"""What a word's two neighbours say about its part of speech: "to bank", "the bank of"."""

from dataclasses import dataclass

import numpy as np

from senserank.semantics.analysis import Analysis
from senserank.semantics.arrays import Floats, Ints, Keys, find
from senserank.semantics.lexicon import PARTS_OF_SPEECH

_PSEUDO_COUNT = 5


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
    return np.append(analysis.spelling_keys, np.uint64(0))


def _neighbours(analysis: Analysis, of_spelling: Ints) -> tuple[Ints, Ints]:
    """`of_spelling` for the token on each side of each mention; its last value for a break."""
    spelling = np.append(analysis.tokens.spelling, -1)
    after_break = np.append(analysis.tokens.after_break, True)
    start, end = analysis.mention_token_start, analysis.mention_token_end
    return (
        of_spelling[np.where(after_break[start], -1, spelling[start - 1])],
        of_spelling[np.where(after_break[end], -1, spelling[end])],
    )
