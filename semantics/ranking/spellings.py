"""The ways to write a query's words by which the engine may not find them."""

import numpy as np

from senserank.semantics.analysis.folding import fold_letters
from senserank.semantics.model import Model
from senserank.semantics.ranking.queries import Query, Via

MAX_NAMES = 5  # that have one word as a piece


def other_spellings(query: Query, model: Model, is_stemmed: bool) -> list[str]:
    """Return the words and phrases that count as the query's own words, but are written otherwise.

    If the text to be searched `is_stemmed`, the engine finds an English word's forms by itself.
    """
    vocabulary = model.vocabulary
    found = [" ".join(other.words) for other in query.respellings]
    found += [
        word
        for other in query.respellings
        if len(other.terms) == 1 and not other.marks
        for word in vocabulary.spellings_of(other.terms[0])[:1]
    ]
    finds_forms = is_stemmed and model.language.is_english
    for row in np.argsort(-query.weights, kind="stable").tolist():
        word = query.words[row]
        forms = vocabulary.spellings_of(query.terms[row])
        found += [
            f for f in forms if not (finds_forms and (f + word).isascii() and (f + word).isalnum())
        ]
        found += vocabulary.names_with.get(fold_letters(word), [])[:MAX_NAMES]
    own = {word.lower() for word in query.words}
    return [form for form in dict.fromkeys(map(str.lower, found)) if form not in own]


def lookalike_words(query: Query, model: Model) -> list[str]:
    """Return the corpus's words that are spelt much like the query's, the weightiest first."""
    expansions = query.expansions
    alike = np.flatnonzero(expansions.via == Via.LOOKALIKE)
    gains = query.weights[expansions.rows[alike]] * expansions.strengths[alike] ** 2
    terms = expansions.features[alike[np.argsort(-gains, kind="stable")]]
    return [model.vocabulary.spellings[term] for term in dict.fromkeys(terms.tolist())]
