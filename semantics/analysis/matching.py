"""Finding the lexicon's forms in running text."""

from typing import NamedTuple

import numpy as np
from numba import njit

from senserank.semantics.analysis.languages import Language
from senserank.semantics.analysis.lexicon import Lexicon, Mentions, extend_key, head_key
from senserank.semantics.analysis.tokenizer import Tokens, are_in
from senserank.semantics.arrays import Flags, Ints, Keys, find, keys_of, locate

# Before a hyphen these are no words: "auto-" is no car, and "co-" no cobalt. The long ones are
# often written apart too, as in "auto immune".
_LONG_PREFIXES = """
    aero anti auto bio electro geo hetero homo hydro hyper hypo infra inter intra iso macro mega
    meta micro mid milli mini mono multi nano neo neuro non poly pre pseudo quasi retro semi tele
    thermo trans tri ultra
"""
_OTHER_PREFIXES = "bi co counter de di dis e ex extra para peri post pro re sub super un uni vice"
_JOINING_KEYS = np.sort(keys_of(_LONG_PREFIXES.split()))
_PREFIXES = frozenset(_LONG_PREFIXES.split() + _OTHER_PREFIXES.split())
_VOWELS = tuple("aeiou")


class _Tokens(NamedTuple):
    """What matching asks of each token. A form of -1 is none."""

    keys: Keys
    after_break: Flags
    forms: Ints  # of the token by itself
    joined_forms: Ints  # of the token and the next, written as one word
    is_prefix: Flags


def find_mentions(
    tokens: Tokens, spelling_keys: Keys, token_forms: Ints, lexicon: Lexicon, language: Language
) -> Mentions:
    """Find the forms in running text, from the left, and take the longest match at each place.

    `token_forms` has the form that each token is by itself, or -1. No match crosses punctuation.
    A compound such as "used car" is followed by the mentions of its words, if it is a kind of what
    its last word, the *head*, means.
    """
    joined_forms, is_prefix = np.full(len(token_forms), -1), np.zeros(len(token_forms), np.bool_)
    may_join = language.is_english and not language.is_plain
    if may_join and len(firsts := _first_halves(tokens, spelling_keys, token_forms)):
        halves = tokens.spelling[firsts].tolist(), tokens.spelling[firsts + 1].tolist()
        pairs = [(tokens.folded[a], tokens.folded[b]) for a, b in zip(*halves, strict=True)]
        joined_forms[firsts] = find(lexicon.form_keys, keys_of([_joined(*pair) for pair in pairs]))
        is_prefix[firsts] = are_in([first for first, _ in pairs], _PREFIXES)
        is_prefix[firsts] &= tokens.after_hyphen[firsts + 1]
    keys = spelling_keys[tokens.spelling]
    return _longest_matches(
        _Tokens(keys, tokens.after_break, token_forms, joined_forms, is_prefix),
        lexicon.form_keys,
        lexicon.form_continues,
        lexicon.candidate_offsets,
    )


def _first_halves(tokens: Tokens, spelling_keys: Keys, token_forms: Ints) -> Ints:
    """Return the tokens that may make one word with the next."""
    is_prefix = (find(_JOINING_KEYS, spelling_keys) >= 0)[tokens.spelling]
    if not len(firsts := (is_prefix[:-1] | tokens.after_hyphen[1:]).nonzero()[0]):
        return firsts
    seconds = firsts + 1
    has_word = ~(tokens.is_stop[firsts] & tokens.is_stop[seconds])
    has_form = (token_forms[firsts] >= 0) | (token_forms[seconds] >= 0)
    return firsts[has_word & has_form & ~tokens.after_break[seconds]]


def _joined(first: str, second: str) -> str:
    """Write two halves as one word, or return "" where that would be another: "1-2", "re-sign"."""
    is_apart = first == "re" and not second.startswith(_VOWELS)
    is_code = (len(first) == 1 and first not in _PREFIXES) or len(second) == 1
    return "" if is_apart or is_code or not first.isalpha() else first + second


@njit(cache=True, nogil=True)
def _longest_matches(
    tokens: _Tokens, form_keys: Keys, form_continues: Flags, candidate_offsets: Ints
) -> Mentions:
    token_keys, after_break, token_forms, joined_forms, is_prefix = tokens
    starts = np.empty(2 * len(token_keys), np.int64)
    ends, forms = np.empty_like(starts), np.empty_like(starts)
    found = start = 0
    while start < len(token_keys):
        key, form, end = token_keys[start], token_forms[start], start + 1
        longest_form, longest_end = joined_forms[start], start + 2
        if longest_form < 0 or _is_empty(longest_form, candidate_offsets):
            longest_form, longest_end = -1, end
        shortest_end = start + 2 if is_prefix[start] else longest_end
        while form >= 0:
            if end >= shortest_end and not _is_empty(form, candidate_offsets):
                longest_form, longest_end = form, end
            if not form_continues[form] or end == len(token_keys) or after_break[end]:
                break
            key = extend_key(key, token_keys[end])
            form = locate(form_keys, key)
            end += 1
        if longest_form >= 0:
            starts[found], ends[found], forms[found] = start, longest_end, longest_form
            found += 1
        is_compound = longest_end > start + 1
        head = locate(form_keys, head_key(form_keys[longest_form])) if is_compound else -1
        for at in range(start, longest_end if head >= 0 else start):
            form = head if at == longest_end - 1 else token_forms[at]
            if form >= 0 and not is_prefix[at] and not _is_empty(form, candidate_offsets):
                starts[found], ends[found], forms[found] = at, at + 1, form
                found += 1
        start = longest_end
    return Mentions(starts[:found], ends[:found], forms[:found])


@njit(cache=True, nogil=True, inline="always")
def _is_empty(form: int, candidate_offsets: Ints) -> bool:
    """Whether a form has no senses, and only begins longer ones."""
    return bool(candidate_offsets[form] == candidate_offsets[form + 1])
