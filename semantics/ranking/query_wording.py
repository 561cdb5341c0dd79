"""What each word of a query says beyond its term."""

from typing import NamedTuple

import numpy as np

from senserank.semantics.analysis.folding import accents_of, fold_letters
from senserank.semantics.analysis.lexicon import Lexicon
from senserank.semantics.analysis.marks import lemma_marks
from senserank.semantics.arrays import Flags, Floats, Ints, find, keys_of, unit_rows
from senserank.semantics.model import MAX_VARIANTS, Model
from senserank.semantics.remembering import remembered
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
    candidates: range  # its rows in the lexicon


def wording_of(
    written: list[str], terms: Ints, asked: Ints, opposed: Ints, model: Model
) -> Wording:
    """Describe a query's words, whose terms and `asked_marks` are given."""
    strangers = np.full((len(written), MAX_VARIANTS + 1), -1, np.int32)
    minds_accents = np.ones(len(written), np.bool_)
    is_english = model.language.is_english
    for row, (word, term) in enumerate(zip(written, terms.tolist(), strict=True)):
        if not is_english:
            minds_accents[row] = _has_twin(word, model, term)
        elif found := _strangers(word, model, term):
            strangers[row, : len(found)] = found
    return Wording(terms, asked, opposed, strangers, minds_accents)


def with_stranger(wording: Wording, term: int, lemma: int, model: Model) -> Wording:
    """Let the word with these `LEMMA` bits be a stranger to the query's words of its term."""
    usual = model.vocabulary.usual_lemmas
    stored = 0 if term < len(usual) and usual[term] == lemma else lemma
    column = np.where(wording.terms == term, stored, -1).astype(np.int32)
    return wording._replace(strangers=np.column_stack([wording.strangers, column]))


@remembered
def _has_twin(word: str, model: Model, term: int) -> bool:
    """Tell whether a spelling differs from a word only in accents, as "schon" does from "schön".

    Otherwise other accents are those of another form, as in "Haus" and "Häuser".
    """
    letters, accents = fold_letters(word), accents_of(word)
    spellings = model.vocabulary.spellings_of(term)
    return any(fold_letters(o) == letters and accents_of(o) != accents for o in spellings)


@remembered
def _strangers(word: str, model: Model, term: int) -> list[int]:
    """Return the `LEMMA` bits of the corpus's words that share only a stem with an English word.

    "Connection" is kin to "connect", but "university" is a stranger to "universe".
    """
    spellings = list(map(fold_letters, model.vocabulary.spellings_of(term)))
    if {*spellings} <= {folded := fold_letters(word)}:
        return []
    own, *others = _looked_up([folded, *spellings], model.wordnet.lexicon)
    if not own.marks:
        return []
    others = [other for other in others if other.marks not in (0, own.marks)]
    kin = {other.marks for other in others if _are_kin(own, other, model.wordnet)}
    usual = model.vocabulary.usual_lemmas[term]  # which profiles store as 0
    return [0 if o.marks == usual else o.marks for o in others if o.marks not in kin]


def _looked_up(folded: list[str], lexicon: Lexicon) -> list[_Word]:
    """Look up some folded words. One that WordNet lacks has no marks."""
    forms = find(lexicon.form_keys, keys_of(folded))
    starts, ends = lexicon.candidate_offsets[forms], lexicon.candidate_offsets[forms + 1]
    rows = map(range, starts.tolist(), ends.tolist())
    return list(map(_Word, lemma_marks(forms, lexicon).tolist(), rows))


def _are_kin(first: _Word, second: _Word, wordnet: WordNet) -> bool:
    """Tell whether two words may be forms of one lemma, or mean much the same."""
    lemmas, other_lemmas = ({*map(wordnet.lexicon.lemma, w.candidates)} for w in (first, second))
    if not lemmas.isdisjoint(other_lemmas):
        return True
    return float(_direction(first, wordnet) @ _direction(second, wordnet)) >= MIN_COSINE


def _direction(word: _Word, wordnet: WordNet) -> Floats:
    """Return the direction of a word's senses, each by its probability."""
    lexicon, rows = wordnet.lexicon, slice(word.candidates.start, word.candidates.stop)
    vectors = unit_rows(wordnet.senses.vectors[lexicon.candidate_senses[rows]].astype(np.float32))
    return unit_rows(np.exp(lexicon.candidate_priors[None, rows]) @ vectors)[0]
