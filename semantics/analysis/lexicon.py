"""A dictionary as arrays: which runs of words are entries, and which senses each may have."""

from dataclasses import dataclass
from functools import cached_property
from math import exp

import numpy as np
from numba import njit
from xxhash import xxh3_64_intdigest

from senserank.semantics.arrays import Flags, Floats, Ints, Keys, Strings, locate

PARTS_OF_SPEECH = "nvar"
_KEY_MULTIPLIER = 0x9E3779B97F4A7C15


@dataclass(frozen=True)
class Lexicon:
    """A *form* is an entry as written ("heart attacks"); its *candidates* are its senses."""

    form_keys: Keys  # sorted; also holds the beginnings of longer forms, with no candidates
    form_continues: Flags  # a longer form begins with this one
    candidate_offsets: Ints
    candidate_senses: Ints  # most likely first
    candidate_priors: Floats  # log probability given the form
    candidate_pos: Ints  # index into PARTS_OF_SPEECH
    candidate_entries: Ints
    entry_keys: Strings  # WordNet sense keys, such as "bank%1:17:01::"
    irregular_forms: Strings
    irregular_lemmas: Strings

    @cached_property
    def lemma_of_irregular(self) -> dict[str, str]:
        return dict(zip(self.irregular_forms.tolist(), self.irregular_lemmas.tolist(), strict=True))

    @cached_property
    def irregular_forms_of(self) -> dict[str, list[str]]:
        forms: dict[str, list[str]] = {}
        for form, lemma in self.lemma_of_irregular.items():
            forms.setdefault(lemma, []).append(form)
        return forms

    def share(self, form: str, sense: int) -> float:
        """How often a folded word, or several with spaces between, has this sense."""
        key = 0
        for word in form.split():
            key = (key * _KEY_MULTIPLIER + xxh3_64_intdigest(word.encode())) % 2**64
        if (row := locate(self.form_keys, np.uint64(key))) < 0:
            return 0.0
        start, end = self.candidate_offsets[row : row + 2].tolist()
        senses = self.candidate_senses[start:end].tolist()
        return exp(self.candidate_priors[start + senses.index(sense)]) if sense in senses else 0.0

    def lemma(self, candidate: int) -> str:
        return self.entry_keys[self.candidate_entries[candidate]].split("%")[0].replace("_", " ")


@njit(cache=True, nogil=True)
def extend_key(key: Keys, next_word_key: Keys) -> Keys:
    """The key of a form that is one word longer."""
    return key * np.uint64(_KEY_MULTIPLIER) + next_word_key


@njit(cache=True, nogil=True)
def find_mentions(
    word_keys: Keys,
    word_forms: Ints,
    after_break: Flags,
    form_keys: Keys,
    form_continues: Flags,
    candidate_offsets: Ints,
) -> tuple[Ints, Ints, Ints]:
    """Start, end and form of each entry in running text; the longest match, from the left."""
    starts = np.empty(len(word_keys), np.int64)
    ends = np.empty_like(starts)
    forms = np.empty_like(starts)
    found = start = 0
    while start < len(word_keys):
        key, form, end = word_keys[start], word_forms[start], start + 1
        forms[found], ends[found] = -1, end
        while form >= 0:
            if candidate_offsets[form] < candidate_offsets[form + 1]:
                forms[found], ends[found] = form, end
            if not form_continues[form] or end == len(word_keys) or after_break[end]:
                break
            key = extend_key(key, word_keys[end])
            form = locate(form_keys, key)
            end += 1
        starts[found] = start
        start = ends[found]
        if forms[found] >= 0:
            found += 1
    return starts[:found], ends[:found], forms[:found]
