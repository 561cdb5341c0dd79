"""The corpus's terms that are like a word of a query: in meaning, or in spelling."""

from typing import NamedTuple

from senserank.semantics.arrays import Floats, Ints
from senserank.semantics.model import Model
from senserank.semantics.remembering import remembered

SIMILAR_RELEVANCE = 0.9  # times the cosine of two words


class Like(NamedTuple):
    """Some terms other than a word's own, and how well each matches the word."""

    terms: Ints
    relevance: Floats


def related_terms(term: int, model: Model) -> Like:
    """Return the terms that are near a term which the corpus's SVD space has."""
    space = model.space
    start, end = space.related_offsets.item(term), space.related_offsets.item(term + 1)
    return Like(space.related_terms[start:end], space.related_relevance[start:end])


@remembered
def similar_terms(word: str, model: Model, own_term: int) -> Like:
    """Return the terms that general knowledge of words puts near a word in lower case."""
    terms, cosines = model.word_vectors.nearest(word)
    spellings = model.vocabulary.spellings
    kept = [
        at
        for at, term in enumerate(terms.tolist())
        if term != own_term and not _share_a_syllable(word, spellings[term])
    ]
    return Like(terms.take(kept), SIMILAR_RELEVANCE * cosines.take(kept).astype(float))


@remembered
def lookalike_terms(word: str, model: Model, own_term: int) -> Like:
    """Return the terms that are spelt much like a word."""
    terms, relevance = model.lookalikes.nearest(model.language.stems([word])[0])
    is_other = terms != own_term
    return Like(terms[is_other], relevance[is_other])


def _share_a_syllable(first: str, second: str) -> bool:
    """Tell whether two words' vectors may be alike only for a token, as "car" and "carries" are."""
    first, second = first.lower(), second.lower()
    return first[:3] == second[:3] and first[:5] != second[:5]
