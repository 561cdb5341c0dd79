"""Telling apart the English words that share a stem.

"Connection" is kin to "connect", but "university" is none to "universe".
"""

from threading import Lock
from typing import NamedTuple

import numpy as np
from cachetools import LRUCache, cached

from senserank.semantics.analysis.folding import fold_letters
from senserank.semantics.analysis.marks import lemma_marks
from senserank.semantics.arrays import Floats, find, keys_of, unit_rows
from senserank.semantics.model import Model
from senserank.semantics.wordnet.database import WordNet

MIN_COSINE = 0.85  # of two words' senses, for them to be kin


class _Word(NamedTuple):
    """What WordNet has on one spelling."""

    marks: int  # its `LEMMA` bits
    lemmas: frozenset[str]  # that it may be a form of
    direction: Floats  # of its senses, each by its probability


def strangers(word: str, term: int, model: Model) -> list[int]:
    """Return the `LEMMA` bits of the corpus's words that share only their term with a word."""
    spellings = model.vocabulary.spellings_of(term)
    if not spellings or not (own := _word(word, model.wordnet)):
        return []
    others = [o for spelling in spellings if (o := _word(spelling, model.wordnet))]
    kin = {other.marks for other in (own, *others) if _are_kin(own, other)}
    usual = model.vocabulary.usual_lemmas[term]  # which profiles store as 0
    return [0 if o.marks == usual else o.marks for o in others if o.marks not in kin]


def _are_kin(first: _Word, second: _Word) -> bool:
    is_same_word = not first.lemmas.isdisjoint(second.lemmas)
    return is_same_word or float(first.direction @ second.direction) >= MIN_COSINE


@cached(LRUCache(20_000), key=lambda spelling, _: spelling, lock=Lock())
def _word(spelling: str, wordnet: WordNet) -> _Word | None:
    """Look a spelling up. The cache's key leaves out `wordnet`, since all models have the same."""
    lexicon = wordnet.lexicon
    forms = find(lexicon.form_keys, keys_of([fold_letters(spelling)]))
    if forms[0] < 0 or not (marks := int(lemma_marks(forms, lexicon)[0])):
        return None
    start, end = lexicon.candidate_offsets[forms[0] : forms[0] + 2].tolist()
    vectors = unit_rows(
        wordnet.senses.vectors[lexicon.candidate_senses[start:end]].astype(np.float32)
    )
    direction = unit_rows(np.exp(lexicon.candidate_priors[None, start:end]) @ vectors)[0]
    return _Word(marks, frozenset(map(lexicon.lemma, range(start, end))), direction)
