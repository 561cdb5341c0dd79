"""The signals that read only a candidate's title, with general knowledge of words."""

from typing import NamedTuple

import numpy as np
from numba import njit

from senserank.semantics.analysis.marks import HEAD
from senserank.semantics.arrays import (
    EPSILON,
    Flags,
    Floats,
    Ints,
    SparseRows,
    join,
    rows_at,
    rows_of,
    spans,
)
from senserank.semantics.model import Model
from senserank.semantics.profiles import Profiles
from senserank.semantics.ranking.occurrences import Occurrences
from senserank.semantics.ranking.queries import Query
from senserank.semantics.ranking.query_side import SYNONYM_RELEVANCE
from senserank.semantics.ranking.synonyms import synonym_terms

MAX_TITLE_WORDS = 40
MIN_SAME = 0.8  # two words with this cosine, or synonyms, name the same thing
FIRST_WORDS = 20  # stand for the title of a document that has none


class TitleMatches(NamedTuple):
    """How each candidate's title matches a query."""

    by_word: Floats  # Σ weight × each query word's best cosine in the title
    gist: Floats  # the cosine of the title's words together and the query's
    focus: Floats  # the share of the title, by idf, that the query matches
    head: Floats  # 1 if the query's last word is the head, a half if another is
    has_all: Flags  # of the query's words, or synonyms for them
    closest: float  # the highest cosine of any query word with any title's word


def match_titles(
    query: Query, documents: Profiles, found: Occurrences, model: Model
) -> TitleMatches:
    """Compare the words of each candidate's title with the query's."""
    starts, sizes = documents.order_offsets[:-1], _title_sizes(documents, model)
    words, offsets = spans(starts, starts + sizes)
    terms = documents.table.features[documents.order[words]]
    vectors = model.word_vectors.terms
    rows = model.word_vectors.rows_of(terms)

    cosines = vectors.cosines(rows, query.word_directions)
    synonyms, columns = synonym_terms(query, model)
    places, used = join(terms, synonyms)
    cosines[places, columns[used]] = SYNONYM_RELEVANCE
    if len(query.barred.terms):
        places, used = join(terms, query.barred.terms)
        cosines[places, query.barred.rows[used]] = 0
    # The 1 of a query word itself also covers codes, other spellings and the index's synonyms.
    is_in_title = found.places < sizes[found.rows]
    cosines[(offsets[found.rows] + found.places)[is_in_title], found.columns[is_in_title]] = 1
    best, by_title_word = _maxima(cosines, offsets)

    idfs, owners = model.idf(terms), rows_of(offsets)
    weights = np.sqrt(vectors.lengths[rows] * idfs)
    gists = vectors.sums(SparseRows(offsets, rows, weights)) @ query.gist

    matched = np.bincount(owners, idfs * by_title_word, len(documents))
    focus = matched / np.maximum(np.bincount(owners, idfs, len(documents)), EPSILON)

    head = np.zeros(len(documents))
    if len(query.terms) and len(heads := np.flatnonzero(documents.marks[words] & HEAD)):
        # A query's own head is most likely its last word, other than a number or code.
        lettered = [at for at in query.order.tolist() if query.words[at].isalpha()]
        last = (lettered or query.order)[-1]
        by_last = cosines[heads, last].clip(0)
        head[rows_at(offsets, heads)] = (by_title_word[heads] ** 2 + by_last**2) / 2
    closest = float(best.max(initial=0))
    has_all = best.min(axis=1, initial=1) >= MIN_SAME
    return TitleMatches(best @ query.weights, gists.clip(0), focus, head, has_all, closest)


@njit(cache=True, nogil=True)
def _maxima(cosines: Floats, offsets: Ints) -> tuple[Floats, Floats]:
    """Return each query word's best cosine in each title, and each title word's best."""
    by_query_word = np.zeros((len(offsets) - 1, cosines.shape[1]), np.float32)
    by_title_word = np.zeros(len(cosines), np.float32)
    for row in range(len(by_query_word)):
        for word in range(offsets[row], offsets[row + 1]):
            for column, cosine in enumerate(cosines[word]):
                by_query_word[row, column] = max(by_query_word[row, column], cosine)
                by_title_word[word] = max(by_title_word[word], cosine)
    return by_query_word, by_title_word


def _title_sizes(documents: Profiles, model: Model) -> Ints:
    """Count the words of each document's pwf fields, which come first in its order."""
    table = documents.table
    cells = np.flatnonzero(table.prominent_counts)
    cells = cells[~model.vocabulary.is_sense(table.features[cells])]
    sizes = np.bincount(rows_at(table.offsets, cells), table.prominent_counts[cells], len(table))
    sizes = np.where(sizes > 0, np.minimum(sizes, MAX_TITLE_WORDS), FIRST_WORDS)
    return np.minimum(sizes, np.diff(documents.order_offsets)).astype(np.int64)
