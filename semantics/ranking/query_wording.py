"""What each word of a query says beyond its term."""

from threading import Lock
from typing import NamedTuple

import numpy as np
from cachetools import LRUCache, cached

from senserank.semantics.analysis.analyzer import Analysis
from senserank.semantics.analysis.folding import accents_of, fold_letters
from senserank.semantics.analysis.marks import lemma_marks
from senserank.semantics.arrays import Flags, Floats, Ints, find, keys_of, unit_rows
from senserank.semantics.model import MAX_VARIANTS, Model
from senserank.semantics.wordnet.database import WordNet

MIN_COSINE = 0.85  # of two words' senses, for them to be kin


class Wording(NamedTuple):
    """One row for each word of a query. A long query has none."""

    terms: Ints  # its own, even where it counts for a synonym
    asked: Ints  # the marks that a use of it should have
    opposed: Ints  # and those that it should not
    strangers: Ints  # the `LEMMA` bits of other words with its stem, padded with -1
    minds_accents: Flags


class _Word(NamedTuple):
    """What WordNet has on one spelling."""

    marks: int  # its `LEMMA` bits
    lemmas: frozenset[str]  # that it may be a form of
    direction: Floats  # of its senses, each by its probability


def wording_of(analysis: Analysis, marks: tuple[Ints, Ints], words: Ints, model: Model) -> Wording:
    """Describe some words of an analysis, whose `asked_marks` are given."""
    if model.language.is_plain:  # its profiles have no marks
        words = words[:0]
    terms = model.vocabulary.terms_of(analysis.term_keys[analysis.word_spelling[words]])
    strangers = np.full((len(words), MAX_VARIANTS + 1), -1, np.int32)
    minds_accents = np.ones(len(words), np.bool_)
    for row, (word, term) in enumerate(zip(words.tolist(), terms.tolist(), strict=True)):
        written = analysis.word_as_written(word)
        if model.language.is_english:
            found = _strangers(written, term, model)
            strangers[row, : len(found)] = found
        else:
            minds_accents[row] = _has_twin(written, model.vocabulary.spellings_of(term))
    asked, opposed = marks
    return Wording(terms, asked[words], opposed[words], strangers, minds_accents)


def with_stranger(wording: Wording, term: int, lemma: int, model: Model) -> Wording:
    """Let the word with these `LEMMA` bits be a stranger to the query's words of its term."""
    usual = model.vocabulary.usual_lemmas
    stored = 0 if term < len(usual) and usual[term] == lemma else lemma
    column = np.where(wording.terms == term, stored, -1).astype(np.int32)
    return wording._replace(strangers=np.column_stack([wording.strangers, column]))


def _has_twin(word: str, spellings: list[str]) -> bool:
    """Tell whether a spelling differs from a word only in accents, as "schon" does from "schön".

    Otherwise other accents are those of another form, as in "Haus" and "Häuser".
    """
    letters, accents = fold_letters(word), accents_of(word)
    return any(fold_letters(o) == letters and accents_of(o) != accents for o in spellings)


def _strangers(word: str, term: int, model: Model) -> list[int]:
    """Return the `LEMMA` bits of the corpus's words that share only a stem with an English word.

    "Connection" is kin to "connect", but "university" is a stranger to "universe".
    """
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


@cached(LRUCache(20_000), key=lambda spelling, wordnet: (spelling, wordnet.edition), lock=Lock())
def _word(spelling: str, wordnet: WordNet) -> _Word | None:
    """Look a spelling up."""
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
