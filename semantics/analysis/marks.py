"""A word's *marks*: what its term leaves out, as the bits of one number.

"Universe" and "university" are one term, and so are "résumé" and "resume", "AIDS" and "aids", and
the eggs "with" and "without" which a cake is made. Their marks differ. Most words have none.
"""

from functools import cache

import numpy as np
from numba import njit
from xxhash import xxh32_intdigest

from senserank.semantics.analysis import english
from senserank.semantics.analysis.folding import accents_of
from senserank.semantics.analysis.languages import Language
from senserank.semantics.analysis.lexicon import Lexicon
from senserank.semantics.analysis.shapes import (
    LOWER,
    NOT_ASCII,
    are_in_capitals,
    have,
    positions_with,
)
from senserank.semantics.analysis.tokenizer import Tokens
from senserank.semantics.arrays import Flags, Ints

MAX_ACRONYM_LETTERS = 5

# Profiles store these bits, and the lowest take the least room.
STARTS_PARAGRAPH = 1 << 0  # it is no neighbour of the word before
CAPITALS = 1 << 1  # short, and in capitals
NEGATED = 1 << 2
ACRONYM_S = 1 << 3  # it ends in an S that makes no plural
ACCENTS = 0b111 << 4  # a hash of its accents, or 0 if it has none
LEMMA = 0xFF << 7  # a hash of its entry in WordNet, or 0 for the commonest with its stem
_ACCENTS_SHIFT, _LEMMA_SHIFT, _SMALL_WORDS_SHIFT = 4, 7, 15

# The small words beside which a word means something else. Each has a bit.
_TELLING = ("out", "off", "up", "before", "after", "over above", "under below", "against")
_MAY_BE_NOUNS = ("can", "will", "may", "more", "us", "it who")
SMALL_WORDS = {
    word: 1 << _SMALL_WORDS_SHIFT + place
    for place, words in enumerate(_TELLING + _MAY_BE_NOUNS)
    for word in words.split()
}
TELLING = (1 << len(_TELLING)) - 1 << _SMALL_WORDS_SHIFT
MAY_BE_NOUNS = (1 << len(_MAY_BE_NOUNS)) - 1 << _SMALL_WORDS_SHIFT + len(_TELLING)
# "In" and "on" are too common to store, other than after a few verbs.
IN_OR_ON = 1 << _SMALL_WORDS_SHIFT + len(_TELLING) + len(_MAY_BE_NOUNS)
HEAD = IN_OR_ON << 1  # of the title
# Yet "log in" is still no "log out".
_OPPOSITES = {"in": SMALL_WORDS["out"], "on": SMALL_WORDS["off"], "down": SMALL_WORDS["up"]}
# These are no marks, but tell `_mark_neighbours` of "log", "in" and the "free" of "gluten-free".
_TAKES_IN, _IS_IN, _IS_FREE = (1 << _LEMMA_SHIFT + bit for bit in range(3))


def lemma_marks(forms: Ints, lexicon: Lexicon) -> Ints:
    """Return the `LEMMA` bits of some of the lexicon's forms, with 0 for the form -1."""
    return lexicon.lemma_hashes(forms, LEMMA >> _LEMMA_SHIFT) << _LEMMA_SHIFT


def word_marks(tokens: Tokens, is_acronym: Flags, language: Language, parts: int) -> Ints:
    """Return the marks of each word, but for their `LEMMA` bits. A document has `parts` texts."""
    spellings, shapes = tokens.spellings, tokens.shapes
    own = np.zeros(len(spellings), np.int32)
    for at in positions_with(shapes, NOT_ASCII):
        own[at] = _accent_marks(spellings[at])
    for at in are_in_capitals(shapes).nonzero()[0].tolist():
        if len(spellings[at]) <= MAX_ACRONYM_LETTERS:
            own[at] |= CAPITALS | (ACRONYM_S if spellings[at].endswith("S") else 0)
    marks = own[tokens.spelling]
    marks[~is_acronym] &= ~ACRONYM_S
    given = tokens.values_in(_given_by(language))
    _mark_neighbours(marks, given, tokens.is_stop, tokens.after_break)
    return _of_words(marks, tokens.is_stop, tokens.paragraph, tokens.text // parts)


def asked_marks(tokens: Tokens, marks: Ints) -> tuple[Ints, Ints]:
    """Return the marks that each word of some queries asks for, and those that it is opposed to."""
    is_word, asked = ~tokens.is_stop, marks & ~STARTS_PARAGRAPH
    any_asked = np.bitwise_or.reduce(asked)
    if any_asked & CAPITALS:  # a query all in capitals has no acronyms, unless it is one word
        texts = tokens.text[is_word]
        is_mixed = np.bincount(tokens.text, have(tokens.shapes, LOWER)[tokens.spelling]) > 0
        asked[~is_mixed[texts] & (np.bincount(texts)[texts] > 1)] &= ~CAPITALS
    # People type "aids" for AIDS, but not "aid".
    ends_in_s = np.array([word.endswith("s") for word in tokens.folded], bool)
    asked[ends_in_s[tokens.spelling[is_word]]] |= ACRONYM_S
    # Among other stop words, as in "how can I pay", these are what they seem.
    if any_asked & MAY_BE_NOUNS:
        stop_words = np.bincount(tokens.text, tokens.is_stop)
        asked[stop_words[tokens.text[is_word]] > 1] &= ~MAY_BE_NOUNS
    opposed = np.zeros(len(is_word), np.int32)
    _mark_neighbours(opposed, tokens.values_in(_OPPOSITES), tokens.is_stop, tokens.after_break)
    return asked, opposed[is_word] & ~asked


def _accent_marks(spelling: str) -> int:
    if not (accents := accents_of(spelling)):
        return 0
    return (1 + xxh32_intdigest(accents.encode()) % (ACCENTS >> _ACCENTS_SHIFT)) << _ACCENTS_SHIFT


@cache
def _given_by(language: Language) -> dict[str, int]:
    """Return what each small word of a language does to its neighbours."""
    given = dict.fromkeys(language.negators, NEGATED)
    if language.is_english:
        given |= SMALL_WORDS | dict.fromkeys(english.VERBS_BEFORE_IN, _TAKES_IN)
        given |= {"in": _IS_IN, "on": _IS_IN, "free": _IS_FREE}
    return given


@njit(cache=True, nogil=True)
def _mark_neighbours(marks: Ints, given: Ints, is_stop: Flags, after_break: Flags) -> None:
    """Pass what each token has `given` to the nearest words of its phrase."""
    last_word, pending = -1, 0
    for at, bits in enumerate(given):
        if after_break[at]:
            last_word, pending = -1, 0
        if last_word >= 0:
            marks[last_word] |= bits & (TELLING | MAY_BE_NOUNS)
        if last_word >= 0 and last_word == at - 1:
            marks[last_word] |= NEGATED if bits & _IS_FREE else 0
            marks[last_word] |= IN_OR_ON if bits & _IS_IN and given[last_word] & _TAKES_IN else 0
        if not is_stop[at]:
            marks[at] |= pending
            last_word, pending = at, 0
        pending |= bits & (NEGATED | TELLING | MAY_BE_NOUNS)


@njit(cache=True, nogil=True)
def _of_words(marks: Ints, is_stop: Flags, paragraphs: Ints, documents: Ints) -> Ints:
    """Keep the marks of the tokens that are words, and add those for new paragraphs."""
    words = np.flatnonzero(~is_stop)
    kept = marks[words]
    for word in range(1, len(words)):
        before, at = words[word - 1], words[word]
        if paragraphs[before] != paragraphs[at] and documents[before] == documents[at]:
            kept[word] |= STARTS_PARAGRAPH
    return kept
