"""Scoring a mention's entries by the words right beside it: "take place", "interest in".

Every pair of a cue and a WordNet entry has a weight in one hash table. The cue's hash gives a
*place* in the table, and the weight lies the entry's number further on. The entries of a lemma
are numbered in a row, so their weights share a cache line.
"""

from typing import NamedTuple

import numpy as np
from numba import njit

from senserank.semantics.analysis.analyzer import Analysis
from senserank.semantics.analysis.lexicon import HASH_MULTIPLIER
from senserank.semantics.arrays import Flags, Floats, Ints, Keys
from senserank.semantics.wordnet.grammar import neighbour_keys

TABLE_BITS = 22
TABLE_SIZE = 1 << TABLE_BITS
STEP = 0.02  # the log odds that one unit of the table stands for

_MAX_STEPS = np.iinfo(np.int8).max
_LEARNING_RATE = 0.15
_EPOCHS = 2
_TINY = 1e-300  # keeps a sum of odds above 0
_NO_TERM = np.uint64(0)


class _Cues(NamedTuple):
    """The key of each cue, per mention. A token may be a stop word, and a term may not."""

    first_token: Keys
    token_before: Ints
    token_after: Ints
    term_before: Keys
    term_after: Keys


# A different odd number for each cue, so that one word has a different place as each of them.
_MULTIPLIERS = (2 * np.arange(len(_Cues._fields), dtype=np.uint64) + 1) * np.uint64(HASH_MULTIPLIER)


def cue_places(analysis: Analysis) -> Ints:
    """Return the place in the table of each cue of each mention (mention × cue)."""
    first_tokens = analysis.spelling_keys[analysis.tokens.spelling[analysis.mention_token_start]]
    terms = _neighbouring_terms(
        word_terms=analysis.term_keys[analysis.word_spelling],
        word_sentences=analysis.word_sentence,
        starts=analysis.mention_start,
        ends=analysis.mention_end,
    )
    return _hash_cues(_Cues(first_tokens, *neighbour_keys(analysis), *terms))


@njit(cache=True, nogil=True)
def _neighbouring_terms(
    word_terms: Keys, word_sentences: Ints, starts: Ints, ends: Ints
) -> tuple[Keys, Keys]:
    """Return the term before and the term after each mention, within its sentence."""
    before, after = np.full(len(starts), _NO_TERM), np.full(len(starts), _NO_TERM)
    for mention in range(len(starts)):
        start, end = starts[mention], ends[mention]
        if start > 0 and word_sentences[start - 1] == word_sentences[start]:
            before[mention] = word_terms[start - 1]
        if end < len(word_terms) and word_sentences[end] == word_sentences[start]:
            after[mention] = word_terms[end]
    return before, after


@njit(cache=True, nogil=True)
def _hash_cues(cues: _Cues) -> Ints:
    """Hash each key to a place: the top `TABLE_BITS` bits of its product with a multiplier."""
    places = np.empty((len(cues.first_token), len(cues)), np.int32)
    for cue, keys in enumerate(cues):
        for mention, key in enumerate(keys):
            product = (key + np.uint64(1)) * _MULTIPLIERS[cue]  # a key of 0 must spread too
            places[mention, cue] = product >> np.uint64(64 - TABLE_BITS)
    return places


@njit(cache=True, nogil=True)
def add_cues(scores: Floats, offsets: Ints, entries: Ints, places: Ints, table: Ints) -> None:
    """Add its cues' weights to the score of each candidate, where a mention has several."""
    for mention in range(len(places)):
        if offsets[mention + 1] - offsets[mention] > 1:
            for candidate in range(offsets[mention], offsets[mention + 1]):
                total = 0
                for cue in range(places.shape[1]):
                    total += table[(places[mention, cue] + entries[candidate]) % TABLE_SIZE]
                scores[candidate] += STEP * total


def learn_cues(scores: Floats, offsets: Ints, entries: Ints, places: Ints, is_right: Flags) -> Ints:
    """Learn the table: what each cue should add to `scores` so that the right candidates win."""
    # Mentions with two right senses (0.3%) are left out, and those with one or three are kept.
    # Changing that would change every compiled table.
    right_counts = np.add.reduceat(is_right, offsets[:-1])
    is_example = (right_counts % 2 == 1) & (np.diff(offsets) > 1)
    order = np.random.default_rng(0).permutation(np.flatnonzero(is_example))
    weights = _fit_weights(scores, offsets, entries, places, is_right, np.tile(order, _EPOCHS))
    return np.rint(weights / STEP).clip(-_MAX_STEPS, _MAX_STEPS).astype(np.int8)


@njit(nogil=True)
def _fit_weights(
    scores: Floats, offsets: Ints, entries: Ints, places: Ints, is_right: Flags, order: Ints
) -> Floats:
    """Fit a logistic regression by AdaGrad, with one step for each mention in `order`."""
    weights, squared_errors = np.zeros(TABLE_SIZE), np.ones(TABLE_SIZE)
    odds = np.empty(len(scores))
    for mention in order:
        candidates = range(offsets[mention], offsets[mention + 1])
        total = right_total = _TINY
        for candidate in candidates:
            score = scores[candidate]
            for place in places[mention]:
                score += weights[(place + entries[candidate]) % TABLE_SIZE]
            odds[candidate] = np.exp(score)
            total += odds[candidate]
            if is_right[candidate]:
                right_total += odds[candidate]
        for candidate in candidates:
            wanted = 1 / right_total if is_right[candidate] else 0.0
            error = odds[candidate] * (wanted - 1 / total)
            for place in places[mention]:
                cell = (place + entries[candidate]) % TABLE_SIZE
                squared_errors[cell] += error * error
                weights[cell] += _LEARNING_RATE * error / np.sqrt(squared_errors[cell])
    return weights
