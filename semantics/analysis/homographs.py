"""English words that only look like stop words: "US", "a will", "vitamin A", "Thomas More"."""

from typing import NamedTuple

import numpy as np
from numba import njit

from senserank.semantics.analysis import english
from senserank.semantics.analysis.lexicon import Mentions
from senserank.semantics.analysis.shapes import DIGIT, FIRST_UPPER, LOWER, Shapes, are_in_capitals
from senserank.semantics.analysis.tokenizer import Tokens
from senserank.semantics.arrays import Flags, Ints

MIN_SHOUTED_WORDS = 3  # so many in capitals, with none in lower case, are no acronyms

_NOUN, _NAME, _LETTER, _DETERMINER, _PARTICLE, _EMPHASISED, _INCH = (1 << n for n in range(7))
_KINDS = {
    _NOUN: english.NOUNS,
    _NAME: english.NAMES,
    _LETTER: english.LETTERS,
    _DETERMINER: english.DETERMINERS,
    _PARTICLE: english.PARTICLES,
    _EMPHASISED: english.EMPHASISED,
    _INCH: frozenset(["in"]),
}
_KINDS_OF = {
    word: sum(kind for kind, words in _KINDS.items() if word in words)
    for word in english.STOP_WORDS
}


class _Tokens(NamedTuple):
    """What the rules ask of each token."""

    kinds: Ints
    shapes: Shapes
    is_stop: Flags
    after_break: Flags
    after_hyphen: Flags
    is_acronym: Flags
    ends_entry: Flags  # of WordNet: "trash can", "hepatitis a"


def are_acronyms(tokens: Tokens) -> Flags:
    """Mark the tokens that are in capitals, in a sentence that is not."""
    shapes = tokens.shapes[tokens.spelling]
    return _unless_shouted(are_in_capitals(shapes), shapes, tokens.sentence)


@njit(cache=True, nogil=True)
def _unless_shouted(in_capitals: Flags, shapes: Shapes, sentences: Ints) -> Flags:
    is_acronym = in_capitals.copy()
    start, has_lower = 0, False
    for at, shape in enumerate(shapes):
        has_lower |= bool(shape & LOWER)
        if at + 1 == len(shapes) or sentences[at + 1] != sentences[at]:
            if not has_lower and is_acronym[start : at + 1].sum() >= MIN_SHOUTED_WORDS:
                is_acronym[start : at + 1] = False
            start, has_lower = at + 1, False
    return is_acronym


def true_stop_words(tokens: Tokens, is_acronym: Flags, mentions: Mentions) -> Flags:
    """Mark the stop words, except where case or neighbours show one to be a word of its own."""
    ends_entry = np.zeros(len(is_acronym), np.bool_)
    ends_entry[mentions.token_ends - 1] = True
    kinds, shapes = tokens.values_in(_KINDS_OF), tokens.shapes[tokens.spelling]
    places = tokens.is_stop, tokens.after_break, tokens.after_hyphen
    return _true_stop_words(_Tokens(kinds, shapes, *places, is_acronym, ends_entry))


@njit(cache=True, nogil=True)
def _true_stop_words(tokens: _Tokens) -> Flags:
    kinds, shapes, is_stop, after_break, after_hyphen, is_acronym, ends_entry = tokens
    stays = is_stop.copy()
    for at in np.flatnonzero(is_stop):
        kind, is_first = kinds[at], after_break[at]
        is_last = at + 1 == len(kinds) or after_break[at + 1]
        after_word = not is_first and not is_stop[at - 1]
        before_word = not is_last and not is_stop[at + 1]
        has_capital = bool(shapes[at] & FIRST_UPPER)
        is_word = is_acronym[at] and not kind & _EMPHASISED
        if kind & _NOUN:  # "a will", "living will"
            after_determiner = not is_first and bool(kinds[at - 1] & _DETERMINER)
            is_word |= after_determiner or ends_entry[at] or (after_word and is_last)
        if kind & _NAME and has_capital:  # "Will Smith", "in May"; but not "How May I"
            before_capital = not is_last and bool(shapes[at + 1] & FIRST_UPPER)
            before_name = before_word and bool(shapes[at + 1] & LOWER)  # not "Will AI help"
            is_word |= before_name if before_capital else not is_first
        if kind & _LETTER and after_word:  # "I" always has a capital
            is_word |= is_last or ends_entry[at] or (has_capital and bool(kind & _DETERMINER))
        if kind & _PARTICLE and after_hyphen[at]:  # "add-on", but not "mother-in-law"
            is_word |= is_last or not after_hyphen[at + 1]
        if kind & _INCH and is_last and not is_first:
            is_word |= bool(shapes[at - 1] & DIGIT)
        stays[at] = not is_word
    return stays
