"""The words by which a document may express the senses of a query."""

from collections.abc import Sequence
from itertools import pairwise
from threading import Lock
from typing import NamedTuple

import numpy as np
from cachetools import LRUCache, cached

from senserank.semantics.analysis.analyzer import term_keys_of
from senserank.semantics.analysis.tokenizer import fold
from senserank.semantics.arrays import Floats, Ints, find
from senserank.semantics.model import Model
from senserank.semantics.profiles import Text, read
from senserank.semantics.ranking.queries import Query, Via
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


class Synonyms(NamedTuple):
    """Some words of a text, as written, and the other ways to say them."""

    words: list[str]
    forms: list[str]


def true_synonyms(text: str, model: Model, is_stemmed: bool) -> list[Synonyms]:
    """Return what a text's words may be replaced by with hardly any risk of another meaning.

    Numbers and single letters have none: "x" is no "ten".
    """
    reading = read([Text("", text)], model.wordnet, model.sense_model, model.language)
    choices, found = reading.choices, {}
    for mention, (start, end) in enumerate(pairwise(choices.offsets.tolist())):
        written = reading.analysis.mention_as_written(mention)
        if len(written) > 1 and not written.isdigit():
            odds = np.exp(choices.scores[start:end] - choices.scores[choices.best[mention]])
            chances = dict(zip(choices.senses[start:end].tolist(), odds / odds.sum(), strict=True))
            forms = _safe_forms(written, chances, model.wordnet, is_stemmed)
            words = written.split()
            found[written] = Synonyms(words, _new_forms(forms, words, is_stemmed)[:MAX_TRUE_FORMS])
    return [item for item in found.values() if item.forms]


def _safe_forms(
    written: str, chances: dict[int, float], wordnet: WordNet, is_stemmed: bool
) -> list[str]:
    """Return the forms that are true synonyms of a word whose senses have these `chances`."""
    share, own = wordnet.lexicon.share, " ".join(map(fold, written.split()))
    forms = []
    for sense, in_context in chances.items():
        chance = share(own, sense)
        if in_context < UNLIKELY_HERE * chance:
            continue
        needed = min((s for least, s in TRUE_SYNONYM_SHARES if chance >= least), default=None)
        if needed:
            forms += [f for f in _forms_of(sense, wordnet, is_stemmed) if share(f, sense) >= needed]
    return forms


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
    expansions = query.expansions
    is_likely = (expansions.via == Via.SENSE) & (expansions.strengths >= MIN_SENSE_ODDS)
    forms = [
        form
        for feature in _best(expansions.features, _gains(query) * is_likely, MAX_SENSES)
        for form in _forms_of(feature - model.vocabulary.first_sense, model.wordnet, is_stemmed)
    ]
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
    own = [fold(word) for word in sent]
    words = list({*own, *(word for form in forms for word in form.split())})
    # Two words are alike if the searched field would index them as the same term.
    alike = dict(zip(words, term_keys_of(words).tolist() if is_stemmed else words, strict=True))
    asked = {alike[word] for word in own}
    distinct: dict[tuple[object, ...], str] = {}
    for form in forms:
        distinct.setdefault(tuple(alike[word] for word in form.split()), form)
    # A phrase with one of the query's words finds nothing that the word doesn't.
    return [form for key, form in distinct.items() if asked.isdisjoint(key)]


def synonym_terms(query: Query, model: Model) -> tuple[Ints, Ints]:
    """Return the terms of the one-word synonyms for the query's likely senses.

    The second array has the index of the query term that each stands for.
    """
    expansions = query.expansions
    is_likely = (expansions.via == Via.SENSE) & (expansions.strengths >= MIN_SENSE_ODDS)
    pairs = [
        (form, expansions.rows[at])
        for at in np.argsort(-_gains(query) * is_likely)[: min(is_likely.sum(), MAX_SENSES)]
        for form in _forms_of(
            int(expansions.features[at]) - model.vocabulary.first_sense, model.wordnet, True
        )
        if " " not in form
    ]
    terms = model.vocabulary.terms_of(term_keys_of([form for form, _ in pairs]))
    return terms, np.array([row for _, row in pairs], np.int64)


def related_words(query: Query, model: Model) -> list[str]:
    """Return the words that are nearest to the query's, in the corpus or in general."""
    expansions = query.expansions
    is_near = expansions.via == Via.RELATED
    if len(query.terms) > 1:  # one word names a thing, and a thing much like it is another
        is_near |= (expansions.via == Via.SIMILAR) & (expansions.strengths >= MIN_SIMILAR_RELEVANCE)
    is_new = is_near & (find(query.terms, expansions.features) < 0)
    terms = _best(expansions.features, _gains(query) * is_new, MAX_RELATED)
    return [model.vocabulary.spellings[term] for term in terms]


def _gains(query: Query) -> Floats:
    """Return what each query expansion would add to TextSim if it matched."""
    return query.weights[query.expansions.rows] * query.expansions.strengths**2


def _best(features: Ints, gains: Floats, limit: int) -> list[int]:
    """Return the distinct features with the highest positive gains."""
    order = np.argsort(-gains, kind="stable")[: np.count_nonzero(gains)]
    return list(dict.fromkeys(features[order].tolist()))[:limit]


@cached(
    LRUCache(20_000),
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
