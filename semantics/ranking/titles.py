"""The signals that read only a candidate's title, with general knowledge of words."""

from typing import NamedTuple

import numpy as np
from numba import njit

from senserank.semantics.analysis.marks import HEAD
from senserank.semantics.arrays import EPSILON, Flags, Floats, Ints, join
from senserank.semantics.model import Model
from senserank.semantics.ranking.derived import Derived
from senserank.semantics.ranking.occurrences import Occurrences, Words
from senserank.semantics.ranking.queries import Query
from senserank.semantics.ranking.query_side import SYNONYM_RELEVANCE
from senserank.semantics.ranking.synonyms import synonym_terms

MIN_SAME = 0.8  # two words with this cosine, or synonyms, name the same thing


class _Titles(NamedTuple):
    """The words of the candidates' titles, as a ragged table."""

    offsets: Ints
    terms: Ints
    is_head: Flags


class TitleMatches(NamedTuple):
    """How each candidate's title matches a query."""

    gist: Floats  # the cosine of the title's words together and the query's
    by_word: Floats  # Σ weight × each query word's best cosine in the title
    focus: Floats  # the share of the title, by idf, that the query matches
    head: Floats  # 1 if the query's last word is the head, a half if another is
    has_all: Flags  # of the query's words, or synonyms for them
    closest: float  # the highest cosine of any query word with any title's word


def match_titles(
    query: Query, words: Words, derived: Derived, found: Occurrences, model: Model
) -> TitleMatches:
    """Compare the words of each candidate's title with the query's."""
    titles, vectors = _titles(words, derived.title_sizes), model.word_vectors
    cosines = vectors.terms.cosines(vectors.rows_of(titles.terms), query.word_directions)
    synonyms, columns = synonym_terms(query, model)
    places, used = join(titles.terms, synonyms)
    cosines[places, columns[used]] = SYNONYM_RELEVANCE
    if len(query.barred.terms):
        places, used = join(titles.terms, query.barred.terms)
        cosines[places, query.barred.rows[used]] = 0
    _match_own_words(cosines, titles.offsets, found)

    # A query's own head is most likely its last word, other than a number or code.
    order = query.order.tolist()
    last = next((at for at in order[::-1] if query.words[at].isalpha()), order[-1] if order else -1)
    gist = np.maximum(derived.title_gists @ query.gist, 0)
    return TitleMatches(
        gist, *_rated(cosines, titles, model.idf(titles.terms), query.weights, last)
    )


@njit(cache=True, nogil=True)
def _titles(words: Words, sizes: Ints) -> _Titles:
    """Take so many words from the start of each candidate."""
    offsets = np.zeros(len(sizes) + 1, np.int64)
    for row, size in enumerate(sizes):
        offsets[row + 1] = offsets[row] + size
    terms, is_head = np.empty(offsets[-1], np.int64), np.empty(offsets[-1], np.bool_)
    for row, size in enumerate(sizes):
        for place in range(size):
            at, word = offsets[row] + place, words.offsets[row] + place
            terms[at], is_head[at] = words.features[words.cells[word]], words.marks[word] & HEAD
    return _Titles(offsets, terms, is_head)


@njit(cache=True, nogil=True)
def _match_own_words(cosines: Floats, offsets: Ints, found: Occurrences) -> None:
    """Give a query word itself a 1, which also covers codes, other spellings and synonyms."""
    for at, row in enumerate(found.rows):
        word = offsets[row] + found.places[at]
        if word < offsets[row + 1]:
            cosines[word, found.columns[at]] = 1


@njit(cache=True, nogil=True)
def _rated(
    cosines: Floats, titles: _Titles, idfs: Floats, weights: Floats, last: int
) -> tuple[Floats, Floats, Floats, Flags, float]:
    """Return all of `TitleMatches` but the gist, from the cosines of title word × query term."""
    size, closest = len(titles.offsets) - 1, 0.0
    by_word, focus, head = np.zeros(size), np.zeros(size), np.zeros(size)
    has_all, best = np.ones(size, np.bool_), np.zeros(len(weights), np.float32)
    for row in range(size):
        matched = total = 0.0
        for word in range(titles.offsets[row], titles.offsets[row + 1]):
            own_best = np.float32(0)
            for column in range(len(best)):
                best[column] = max(best[column], cosines[word, column])
                own_best = max(own_best, cosines[word, column])
            matched, total = matched + idfs[word] * own_best, total + idfs[word]
            if titles.is_head[word] and last >= 0:
                head[row] = (own_best**2 + max(cosines[word, last], 0) ** 2) / 2
        focus[row] = matched / max(total, EPSILON)
        for column, weight in enumerate(weights):
            by_word[row] += weight * best[column]
            has_all[row] &= best[column] >= MIN_SAME
            closest, best[column] = max(closest, best[column]), 0
    return by_word, focus, head, has_all, closest
