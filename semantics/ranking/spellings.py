"""The ways to write a query's words by which the engine may not find them."""

from collections.abc import Iterator

import numpy as np

from senserank.semantics.analysis.folding import fold_letters
from senserank.semantics.model import Model, Vocabulary
from senserank.semantics.ranking.expansions import Via
from senserank.semantics.ranking.queries import Query
from senserank.semantics.ranking.synonyms import Synonyms, weightiest
from senserank.semantics.respelling import Respelling

MAX_NAMES = 5  # that have one word as a piece


def other_spellings(query: Query, model: Model, is_stemmed: bool) -> list[str]:
    """Return the words and phrases that count as the query's own words, but are written otherwise.

    If the text to be searched `is_stemmed`, the engine finds an English word's forms by itself,
    unless they differ in accents or symbols.
    """
    vocabulary, finds_forms = model.vocabulary, is_stemmed and model.language.is_english
    found = [form for other in query.respellings for form in _as_written(other, vocabulary)]
    for row in np.argsort(-query.weights, kind="stable").tolist():
        word = query.words[row]
        forms = vocabulary.spellings_of(query.terms[row])
        found += [form for form in forms if not (finds_forms and _is_plain(form + word))]
        found += vocabulary.names_with.get(fold_letters(word), [])[:MAX_NAMES]
    own = {word.lower() for word in query.words}
    return [form for form in dict.fromkeys(map(str.lower, found)) if form not in own]


def respellings_as_synonyms(query: Query, model: Model) -> list[Synonyms]:
    """Return each run of a query's words that has other spellings, with those."""
    found: dict[tuple[int, ...], dict[str, None]] = {}
    for other in query.respellings:
        forms = map(str.lower, _as_written(other, model.vocabulary))
        found.setdefault(other.replaced, {}).update(dict.fromkeys(forms))
    return [
        Synonyms([query.words[query.order[at]] for at in words], list(forms))
        for words, forms in found.items()
    ]


def _as_written(other: Respelling, vocabulary: Vocabulary) -> Iterator[str]:
    """Yield a respelling, and any one word of the corpus for it: "node.js" for "node js"."""
    yield " ".join(other.words)
    if len(other.words) == 1:
        yield from vocabulary.spellings_of(other.terms[0])[:1]
    else:
        names = {joiner.join(other.words) for joiner in "._"}
        known = vocabulary.names_with.get(other.words[0], [])
        yield from (name for name in known if name.lower() in names)


def _is_plain(text: str) -> bool:
    return text.isascii() and text.isalnum()


def lookalike_words(query: Query, model: Model) -> list[str]:
    """Return the corpus's words that are spelt much like the query's, the weightiest first."""
    terms = dict.fromkeys(term for term, _ in weightiest(query, {Via.LOOKALIKE: 0}))
    return [model.vocabulary.spellings[term] for term in terms]
