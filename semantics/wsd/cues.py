"""What the words right beside a mention say about its entry: "take place", "interest in"."""

import numpy as np
from numba import njit

from senserank.semantics.analysis.analyzer import Analysis
from senserank.semantics.arrays import Flags, Floats, Ints, Keys
from senserank.semantics.wordnet.grammar import neighbour_keys

TABLE_BITS = 22
STEP = 0.02  # the log odds that one unit of the table stands for

_LEARNING_RATE = 0.15
_EPOCHS = 2
_MASK = (1 << TABLE_BITS) - 1
_SCRAMBLERS = np.arange(1, 11, 2, dtype=np.uint64) * np.uint64(0x9E3779B97F4A7C15)


def cue_places(analysis: Analysis) -> Ints:
    """Mention × cue: a place in the table. An entry's weight lies its number further on.

    The entries of a lemma are numbered in a row, so their weights share a cache line.
    """
    own = analysis.spelling_keys[analysis.tokens.spelling[analysis.mention_token_start]]
    words = analysis.term_keys[analysis.word_spelling], analysis.word_sentence
    return _places(
        (own, *neighbour_keys(analysis)), words, analysis.mention_start, analysis.mention_end
    )


@njit(cache=True, nogil=True)
def _places(
    tokens: tuple[Ints, Ints, Ints], words: tuple[Keys, Ints], starts: Ints, ends: Ints
) -> Ints:
    """The cues are its first token, the token on each side, and the term on each side."""
    terms, sentences = words
    places, none = np.empty((len(starts), len(_SCRAMBLERS)), np.int32), np.uint64(0)
    for row in range(len(starts)):
        start, end = starts[row], ends[row]
        before = terms[start - 1] if start and sentences[start - 1] == sentences[start] else none
        after = terms[end] if end < len(terms) and sentences[end] == sentences[start] else none
        for cue, key in enumerate((tokens[0][row], tokens[1][row], tokens[2][row], before, after)):
            places[row, cue] = (key + np.uint64(1)) * _SCRAMBLERS[cue] >> np.uint64(64 - TABLE_BITS)
    return places


@njit(cache=True, nogil=True)
def add_cues(scores: Floats, offsets: Ints, entries: Ints, places: Ints, table: Ints) -> None:
    for mention in range(len(places)):
        if offsets[mention + 1] - offsets[mention] > 1:
            for position in range(offsets[mention], offsets[mention + 1]):
                total = 0
                for cue in range(places.shape[1]):
                    total += table[places[mention, cue] + entries[position] & _MASK]
                scores[position] += STEP * total


def learn_cues(scores: Floats, offsets: Ints, entries: Ints, places: Ints, is_right: Flags) -> Ints:
    """Logistic regression by AdaGrad: what the cues should add to the scores so far."""
    has_answer = np.add.reduceat(is_right, offsets[:-1]) & (np.diff(offsets) > 1)
    order = np.random.default_rng(0).permutation(np.flatnonzero(has_answer))
    weights = _descend(scores, offsets, entries, places, is_right, np.tile(order, _EPOCHS))
    return np.rint(weights / STEP).clip(-127, 127).astype(np.int8)


@njit(nogil=True)
def _descend(
    scores: Floats, offsets: Ints, entries: Ints, places: Ints, is_right: Flags, order: Ints
) -> Floats:
    weights, squares = np.zeros(1 << TABLE_BITS), np.ones(1 << TABLE_BITS)
    odds = np.empty(len(scores))
    for mention in order:
        positions = range(offsets[mention], offsets[mention + 1])
        total = right_total = 1e-300
        for position in positions:
            score = scores[position]
            for place in places[mention]:
                score += weights[place + entries[position] & _MASK]
            odds[position] = np.exp(score)
            total += odds[position]
            right_total += odds[position] * is_right[position]
        for position in positions:
            error = odds[position] * (is_right[position] / right_total - 1 / total)
            for place in places[mention]:
                cell = place + entries[position] & _MASK
                squares[cell] += error * error
                weights[cell] += _LEARNING_RATE * error / np.sqrt(squares[cell])
    return weights
