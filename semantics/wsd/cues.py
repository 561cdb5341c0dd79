"""Scoring a mention's entries by the words right beside it: "take place", "interest in".

Every pair of a cue and a WordNet entry has a weight in one hash table. The cue's hash gives a
*place* in the table, and the weight lies the entry's number further on. The entries of a lemma
are numbered in a row, so their weights share a cache line. Other cues pair with the entry's
category instead, and so serve for words that SemCor lacks.
"""

from typing import Any, NamedTuple

import numpy as np
from numba import njit
from numpy.typing import NDArray

from senserank.semantics.analysis.analyzer import Analysis
from senserank.semantics.analysis.lexicon import HASH_MULTIPLIER
from senserank.semantics.analysis.shapes import FIRST_UPPER, Shapes
from senserank.semantics.arrays import Flags, Floats, Ints, Keys
from senserank.semantics.wordnet.categories import BREAK, Categories
from senserank.semantics.wordnet.grammar import neighbour_keys

TABLE_BITS = 22
TABLE_SIZE = 1 << TABLE_BITS
STEP = 0.02  # the log odds that one unit of the table stands for

_MAX_STEPS = np.iinfo(np.int8).max
_ENTRY_RATE, _CATEGORY_RATE = 0.1, 0.06  # of learning
_EPOCHS = 2
_TINY = 1e-300  # keeps a sum of odds above 0
_NO_TERM = np.uint64(0)


class Cues(NamedTuple):
    """Where the weights of each candidate's cues lie."""

    places: Ints  # mention × cue
    entries: Ints  # per candidate; the first `ENTRY_CUES` pair with these
    categories: Ints  # and the others with these


class _Tokens(NamedTuple):
    """What the cues of word classes ask of the tokens."""

    spelling: Ints
    after_break: Flags
    kinds: Ints  # per spelling
    shapes: Shapes


_WORD_CUES, _CLASS_CUES = 5, 8  # see `find_cues` and `_class_keys`
ENTRY_CUES = _WORD_CUES + 2
_PART_BITS = 16  # of each number in the key of a class cue

# A different odd number for each cue, so that one word has a different place as each of them.
_MULTIPLIERS = (2 * np.arange(_WORD_CUES + _CLASS_CUES, dtype=np.uint64) + 1) * np.uint64(
    HASH_MULTIPLIER
)


def find_cues(analysis: Analysis, entries: Ints, categories: Categories) -> Cues:
    """Find the cues of the mentions, whose candidates have these entries.

    The first are a mention's first token, the token on each side, and the term on each side. A
    token may be a stop word, and a term may not. The others are of word classes.
    """
    tokens, words = analysis.tokens, analysis.word_spelling
    starts, ends = analysis.mention_token_start, analysis.mention_token_end
    around = analysis.word_sentence, analysis.mention_start, analysis.mention_end
    keys: tuple[NDArray[Any], ...] = (
        analysis.spelling_keys[tokens.spelling[starts]],
        *neighbour_keys(analysis),
        *_neighbouring_terms(analysis.term_keys[words], *around),
    )
    if not len(categories.of_entries):
        return Cues(_hash_cues(keys), entries, np.zeros(len(entries), np.uint8))
    kinds, likeliest = categories.of_spellings(analysis)
    before, after = _neighbouring_terms(likeliest.astype(np.uint64)[words], *around)
    classes = _Tokens(tokens.spelling, tokens.after_break, kinds, tokens.shapes)
    class_keys = _class_keys(classes, starts, ends, before, after)
    return Cues(_hash_cues((*keys, *class_keys)), entries, categories.of_entries[entries])


@njit(cache=True, nogil=True)
def _class_keys(
    tokens: _Tokens, starts: Ints, ends: Ints, category_before: Keys, category_after: Keys
) -> Keys:
    """Return the keys of the cues that look at classes of words (cue × mention)."""
    spelling, after_break, kinds, shapes = tokens
    keys = np.empty((_CLASS_CUES, len(starts)), np.uint64)
    for mention in range(len(starts)):
        start, end = starts[mention], ends[mention]
        before, own, after = BREAK, kinds[spelling[start]], BREAK
        capitals_around = 1  # a capital says little at the start of a sentence
        if not after_break[start]:
            before = kinds[spelling[start - 1]]
            capitals_around = 2 * bool(shapes[spelling[start - 1]] & FIRST_UPPER)
        if end < len(spelling) and not after_break[end]:
            after = kinds[spelling[end]]
            capitals_around += 4 * bool(shapes[spelling[end]] & FIRST_UPPER)
        pairs = (
            (before, 0),
            (after, 0),
            (before, own),
            (own, after),
            (before, after),
            (np.int64(shapes[spelling[start]] & FIRST_UPPER), capitals_around),
            (np.int64(category_before[mention]), 0),
            (np.int64(category_after[mention]), 0),
        )
        for cue, (first, second) in enumerate(pairs):
            keys[cue, mention] = (cue << _PART_BITS | first) << _PART_BITS | second
    return keys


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
def _hash_cues(cues: tuple[Keys, ...]) -> Ints:
    """Hash each key to a place: the top `TABLE_BITS` bits of its product with a multiplier."""
    places = np.empty((len(cues[0]), len(cues)), np.int32)
    for cue, keys in enumerate(cues):
        for mention, key in enumerate(keys):
            product = (key + np.uint64(1)) * _MULTIPLIERS[cue]  # a key of 0 must spread too
            places[mention, cue] = product >> np.uint64(64 - TABLE_BITS)
    return places


@njit(cache=True, nogil=True)
def add_cues(scores: Floats, offsets: Ints, cues: Cues, table: Ints) -> None:
    """Add its cues' weights to the score of each candidate, where a mention has several."""
    places, entries, categories = cues
    for mention in range(len(places)):
        if offsets[mention + 1] - offsets[mention] > 1:
            for candidate in range(offsets[mention], offsets[mention + 1]):
                total, entry, category = 0, entries[candidate], categories[candidate]
                for cue in range(places.shape[1]):
                    total += table[_cell(places[mention, cue], cue, entry, category)]
                scores[candidate] += STEP * total


@njit(cache=True, nogil=True, inline="always")
def _cell(place: int, cue: int, entry: int, category: int) -> np.uint64:
    """Return where the table has the weight of a cue for a candidate."""
    return np.uint64((place + (entry if cue < ENTRY_CUES else category)) & (TABLE_SIZE - 1))


def learn_cues(scores: Floats, offsets: Ints, cues: Cues, is_right: Flags) -> Ints:
    """Learn the table: what each cue should add to `scores` so that the right candidates win."""
    is_example = np.logical_or.reduceat(is_right, offsets[:-1]) & (np.diff(offsets) > 1)
    order = np.random.default_rng(0).permutation(np.flatnonzero(is_example))
    weights = _fit_weights(scores, offsets, cues, is_right, np.tile(order, _EPOCHS))
    return np.rint(weights / STEP).clip(-_MAX_STEPS, _MAX_STEPS).astype(np.int8)


@njit(nogil=True)
def _fit_weights(scores: Floats, offsets: Ints, cues: Cues, is_right: Flags, order: Ints) -> Floats:
    """Fit a logistic regression by AdaGrad, with one step for each mention in `order`."""
    places, entries, categories = cues
    weights, squared_errors = np.zeros(TABLE_SIZE), np.ones(TABLE_SIZE)
    odds = np.empty(len(scores))
    for mention in order:
        candidates = range(offsets[mention], offsets[mention + 1])
        total = right_total = _TINY
        for candidate in candidates:
            score = scores[candidate]
            for cue, place in enumerate(places[mention]):
                score += weights[_cell(place, cue, entries[candidate], categories[candidate])]
            odds[candidate] = np.exp(score)
            total += odds[candidate]
            if is_right[candidate]:
                right_total += odds[candidate]
        for candidate in candidates:
            wanted = 1 / right_total if is_right[candidate] else 0.0
            error = odds[candidate] * (wanted - 1 / total)
            for cue, place in enumerate(places[mention]):
                cell = _cell(place, cue, entries[candidate], categories[candidate])
                rate = _ENTRY_RATE if cue < ENTRY_CUES else _CATEGORY_RATE
                squared_errors[cell] += error * error
                weights[cell] += rate * error / np.sqrt(squared_errors[cell])
    return weights
