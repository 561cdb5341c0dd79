"""A dictionary as arrays: which runs of words are entries, and which senses each may have."""

from dataclasses import dataclass
from functools import cached_property
from math import exp
from typing import NamedTuple

import numpy as np
from numba import njit
from xxhash import xxh3_64_intdigest

from senserank.semantics.arrays import Flags, Floats, Ints, Keys, Strings, locate

PARTS_OF_SPEECH = "nvar"  # noun, verb, adjective, adverb
HASH_MULTIPLIER = 0x9E3779B97F4A7C15  # 2⁶⁴ over the golden ratio, which spreads keys evenly
_LEMMA_MODULUS = 1_000_003  # a prime
_LEMMA_END = ord("%")  # in a sense key


class Mentions(NamedTuple):
    """The runs of tokens that are forms in the lexicon."""

    token_starts: Ints
    token_ends: Ints
    forms: Ints


@dataclass(frozen=True)
class Lexicon:
    """WordNet's dictionary, from the way a word is written to its possible senses.

    An *entry* is one lemma in one sense. A *form* is a lemma as written ("heart attacks"), and its
    *candidates* are the entries that it may stand for. A *key* is a 64-bit hash.
    """

    form_keys: Keys  # sorted; also holds the beginnings of longer forms, with no candidates
    form_continues: Flags  # a longer form begins with this one
    candidate_offsets: Ints
    candidate_senses: Ints  # most likely first
    candidate_priors: Floats  # log probability given the form
    candidate_pos: Ints  # index into PARTS_OF_SPEECH
    candidate_entries: Ints  # index into `entry_keys`
    entry_keys: Strings  # WordNet sense keys, such as "bank%1:17:01::"
    irregular_forms: Strings
    irregular_lemmas: Strings

    @cached_property
    def lemma_of_irregular(self) -> dict[str, str]:
        """The lemma of each irregular form, such as "mouse" for "mice"."""
        return dict(zip(self.irregular_forms.tolist(), self.irregular_lemmas.tolist(), strict=True))

    @cached_property
    def irregular_forms_of(self) -> dict[str, list[str]]:
        """The irregular forms of each lemma that has any."""
        forms: dict[str, list[str]] = {}
        for form, lemma in self.lemma_of_irregular.items():
            forms.setdefault(lemma, []).append(form)
        return forms

    def candidates_of(self, form: str) -> range:
        """Return the rows of a form's candidate senses. Its words must be folded."""
        key = 0
        for word in form.split():  # `extend_key`, with Python's integers
            key = (key * HASH_MULTIPLIER + xxh3_64_intdigest(word.encode())) % 2**64
        if (row := locate(self.form_keys, np.uint64(key))) < 0:
            return range(0)
        return range(*self.candidate_offsets[row : row + 2].tolist())

    def share(self, form: str, sense: int) -> float:
        """Return the share of a form's uses that have this sense. Its words must be folded."""
        rows = self.candidates_of(form)
        senses = self.candidate_senses[rows.start : rows.stop].tolist()
        return exp(self.candidate_priors[rows[senses.index(sense)]]) if sense in senses else 0.0

    def lemma(self, candidate: int) -> str:
        """Return a candidate's lemma, with spaces between its words."""
        return self.entry_keys[self.candidate_entries[candidate]].split("%")[0].replace("_", " ")

    def lemma_hashes(self, forms: Ints, highest: int) -> Ints:
        """Hash each form's likeliest lemma to a number from 1 to `highest`, or 0 if it has none."""
        entries = self.candidate_offsets, self.candidate_entries
        return _lemma_hashes(
            forms, *entries, self.entry_keys.offsets, self.entry_keys.utf8, highest
        )


@njit(cache=True, nogil=True)
def _lemma_hashes(
    forms: Ints, offsets: Ints, entries: Ints, key_offsets: Ints, keys: Ints, highest: int
) -> Ints:
    hashes = np.zeros(len(forms), np.int32)
    for row, form in enumerate(forms):
        if form >= 0 and offsets[form] < offsets[form + 1]:
            at, key = key_offsets[entries[offsets[form]]], 0
            while keys[at] != _LEMMA_END:
                key, at = (key * 257 + int(keys[at])) % _LEMMA_MODULUS, at + 1
            hashes[row] = 1 + key % highest
    return hashes


@njit(cache=True, nogil=True)
def extend_key(key: Keys, next_word_key: Keys) -> Keys:
    """Return the key of a form that is one word longer."""
    return key * np.uint64(HASH_MULTIPLIER) + next_word_key


@njit(cache=True, nogil=True)
def head_key(compound_key: Keys) -> Keys:
    """Return the key of the form that stands for a compound's head: the "car" of "used car"."""
    return compound_key * np.uint64(HASH_MULTIPLIER) + np.uint64(1)
