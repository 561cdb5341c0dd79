"""The words by which a document may express the senses of a query."""

from collections.abc import Sequence
from functools import lru_cache
from threading import Lock
from typing import NamedTuple

import numpy as np
from cachetools import LRUCache, cached

from senserank.semantics.analysis.analyzer import term_keys_of
from senserank.semantics.analysis.tokenizer import fold
from senserank.semantics.arrays import Ints
from senserank.semantics.model import Model
from senserank.semantics.ranking.expansions import Via
from senserank.semantics.ranking.queries import Query
from senserank.semantics.wordnet.database import WordNet
from senserank.semantics.wordnet.inflection import regular_forms

MAX_SENSES = 10
MAX_RELATED = 10
MIN_SIMILAR_RELEVANCE = 0.45  # for a similar word to find candidates
MIN_SENSE_ODDS = 0.3  # against the sense that the query's word most likely has
MIN_SYNONYM_SHARE = 0.2  # of a word's uses; "machine" means a car too rarely to look for
# The share of a word's uses that have a sense, and the share of its own uses that a true synonym
# must then have in that sense. So "spigot" finds "faucet", but not "tap".
TRUE_SYNONYM_SHARES = ((0.5, 0.75), (0.3, 0.99))
UNLIKELY_HERE = 1 / 3  # a sense is ruled out if its context makes it this much less likely
MAX_TRUE_FORMS = 8  # for one word

_MAX_CACHED = 20_000


class Synonyms(NamedTuple):
    """Some words of a text, as written, and the other ways to say them."""

    words: list[str]
    forms: list[str]


class _SafeSense(NamedTuple):
    """A sense that a word often has, with the word's true synonyms in it."""

    sense: int
    chance: float  # out of context
    forms: list[str]


def true_synonyms(query: Query, model: Model, is_stemmed: bool) -> list[Synonyms]:
    """Return what a query's words may be replaced by with hardly any risk of another meaning.

    Numbers and single letters have none: "x" is no "ten".
    """
    lexicon, first_sense = model.wordnet.lexicon, model.vocabulary.first_sense
    analysis, expansions, found = query.analysis, query.expansions, {}
    cells = zip(expansions.rows.tolist(), (expansions.features - first_sense).tolist(), strict=True)
    odds = dict(zip(cells, expansions.strengths.tolist(), strict=True))
    for mention, word in enumerate(analysis.mention_start.tolist()):
        if not query.own_range.start <= word < query.own_range.stop:  # it is another query's
            continue
        form, written = analysis.mention_form[mention], analysis.mention_as_written(mention)
        if len(written) < 2 or written.isdigit():
            continue
        start, end = lexicon.candidate_offsets[form : form + 2].tolist()
        senses = tuple(lexicon.candidate_senses[start:end].tolist())
        row = int(query.order[word - query.own_range.start])
        total = sum(odds.get((row, sense), 0) for sense in senses)
        forms = [
            form
            for safe in _safe_senses(written, senses, model.wordnet, is_stemmed)
            if odds.get((row, safe.sense), 0) >= UNLIKELY_HERE * safe.chance * total
            for form in safe.forms
        ]
        words = written.split()
        found[written] = Synonyms(words, _new_forms(forms, words, is_stemmed)[:MAX_TRUE_FORMS])
    return [item for item in found.values() if item.forms]


@cached(
    LRUCache(_MAX_CACHED),
    key=lambda written, senses, wordnet, is_stemmed: (written, senses, wordnet.edition, is_stemmed),
    lock=Lock(),
)
def _safe_senses(
    written: str, senses: tuple[int, ...], wordnet: WordNet, is_stemmed: bool
) -> list[_SafeSense]:
    """Return those of a word's senses that it has often enough to have true synonyms."""
    share, own = wordnet.lexicon.share, " ".join(map(fold, written.split()))
    found = []
    for sense in dict.fromkeys(senses):
        chance = share(own, sense)
        needed = min((s for least, s in TRUE_SYNONYM_SHARES if chance >= least), default=None)
        if needed:
            forms = [f for f in _forms_of(sense, wordnet, is_stemmed) if share(f, sense) >= needed]
            found.append(_SafeSense(sense, chance, forms))
    return found


def sure_forms(sense: int, words: list[str], model: Model) -> list[str]:
    """Return the true synonyms of some words that surely have this sense."""
    wordnet, needed = model.wordnet, TRUE_SYNONYM_SHARES[0][1]
    forms = [
        f for f in _forms_of(sense, wordnet, False) if wordnet.lexicon.share(f, sense) >= needed
    ]
    return _new_forms(forms, words, False)[:MAX_TRUE_FORMS]


def synonyms(query: Query, model: Model, sent: Sequence[str], *, is_stemmed: bool) -> list[str]:
    """Return words and phrases for the query's weightiest senses, other than those `sent`.

    Unless the text to be searched `is_stemmed`, regular plurals and verb forms come too.
    """
    senses = [*dict.fromkeys(sense for sense, _ in _likely_senses(query, model))][:MAX_SENSES]
    forms = [form for sense in senses for form in _forms_of(sense, model.wordnet, is_stemmed)]
    return _new_forms(_without_barred(forms, query, model), sent, is_stemmed)


def _without_barred(forms: list[str], query: Query, model: Model) -> list[str]:
    """Drop the forms that have a word which must never match."""
    if not len(query.barred.terms):
        return forms
    terms = (model.vocabulary.terms_of(term_keys_of(form.split())) for form in forms)
    pairs = zip(forms, terms, strict=True)
    return [form for form, own in pairs if not np.isin(own, query.barred.terms).any()]


def _new_forms(forms: list[str], sent: Sequence[str], is_stemmed: bool) -> list[str]:
    """Return those forms that find something that the `sent` words and earlier forms don't."""
    if not forms:
        return []
    # Two words are alike if the searched field would index them as the same term.
    alike = _stem_keys if is_stemmed else _words_of
    own = [fold(word) for word in sent]
    asked = set(term_keys_of(own).tolist() if is_stemmed else own)
    distinct: dict[tuple[object, ...], str] = {}
    for form in forms:
        distinct.setdefault(alike(form), form)
    # A phrase with one of the query's words finds nothing that the word doesn't.
    return [form for key, form in distinct.items() if asked.isdisjoint(key)]


def _words_of(form: str) -> tuple[str, ...]:
    return tuple(form.split())


@lru_cache(_MAX_CACHED)
def _stem_keys(form: str) -> tuple[int, ...]:
    """Return the hash of the stem of each word of one of WordNet's forms."""
    return tuple(term_keys_of(form.split()).tolist())


def synonym_terms(query: Query, model: Model) -> tuple[Ints, Ints]:
    """Return the terms of the one-word synonyms for the query's likely senses.

    The second array has the index of the query term that each stands for.
    """
    keys, rows = [], []
    for sense, row in _likely_senses(query, model)[:MAX_SENSES]:
        for form in _forms_of(sense, model.wordnet, True):
            if " " not in form:
                keys.append(_stem_keys(form)[0])
                rows.append(row)
    return model.vocabulary.terms_of(np.array(keys, np.uint64)), np.array(rows, np.int64)


def _likely_senses(query: Query, model: Model) -> list[tuple[int, int]]:
    """Return each likely sense with the index of its query term, the weightiest first."""
    first = model.vocabulary.first_sense
    found = weightiest(query, {Via.SENSE: MIN_SENSE_ODDS})
    return [(feature - first, row) for feature, row in found]


def related_words(query: Query, model: Model) -> list[str]:
    """Return the words that are nearest to the query's, in the corpus or in general."""
    kinds: dict[int, float] = {Via.RELATED: 0}
    if len(query.terms) > 1:  # one word names a thing, and a thing much like it is another
        kinds[Via.SIMILAR] = MIN_SIMILAR_RELEVANCE
    own = set(query.terms.tolist())
    terms = dict.fromkeys(term for term, _ in weightiest(query, kinds) if term not in own)
    return [model.vocabulary.spellings[term] for term in [*terms][:MAX_RELATED]]


def weightiest(query: Query, kinds: dict[int, float]) -> list[tuple[int, int]]:
    """Return the feature and row of some expansions, by what each would add to TextSim.

    `kinds` has the least strength for each `Via` that is wanted.
    """
    expansions = query.expansions
    least = np.array([kinds.get(via, np.inf) for via in range(len(Via))])
    kept = (expansions.strengths >= least[expansions.via]).nonzero()[0]
    gains = query.weights[expansions.rows[kept]] * expansions.strengths[kept] ** 2
    best = kept[(-gains).argsort(kind="stable")[: np.count_nonzero(gains)]]
    return list(
        zip(expansions.features[best].tolist(), expansions.rows[best].tolist(), strict=True)
    )


@cached(
    LRUCache(_MAX_CACHED),
    key=lambda sense, wordnet, is_stemmed: (sense, wordnet.edition, is_stemmed),
    lock=Lock(),
)
def _forms_of(sense: int, wordnet: WordNet, is_stemmed: bool) -> list[str]:
    """Return the written forms that often have this sense."""
    lexicon, part_of_speech = wordnet.lexicon, wordnet.senses.ids[sense].decode()[-1]
    forms: list[str] = []
    for name in wordnet.senses.names[sense].split(", "):
        lemma = fold(name).replace("-", " ")
        forms += [lemma, *lexicon.irregular_forms_of.get(lemma, ())]
        if not is_stemmed and " " not in lemma:
            forms += regular_forms(lemma, part_of_speech)
    return [form for form in forms if lexicon.share(form, sense) >= MIN_SYNONYM_SHARE]
