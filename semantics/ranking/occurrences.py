"""Where the candidates have a query's words, be that as its terms or in another spelling."""

from typing import NamedTuple

import numpy as np
from numba import njit

from senserank.semantics.analysis.marks import STARTS_PARAGRAPH
from senserank.semantics.arrays import Flags, Floats, Ints, join, pack, rows_at, select_rows, unpack
from senserank.semantics.profiles import Profiles
from senserank.semantics.ranking.queries import Query


class Occurrences(NamedTuple):
    """Each use of a query term among the words whose order the profiles keep."""

    rows: Ints  # the candidate
    columns: Ints  # index into the query's terms
    words: Ints  # position in the candidates' `order`
    places: Ints  # counted from the start of the document
    paragraphs: Ints  # likewise
    counts: Floats  # candidate × query term, in the whole document


class Respelt(NamedTuple):
    """Each use of another spelling, once for each query term that it stands for."""

    rows: Ints
    columns: Ints
    words: Ints  # where it begins


def find_respelt(query: Query, documents: Profiles) -> Respelt:
    """Find the query's respellings. The words of each must follow each other in one paragraph."""
    if not query.respellings:
        return Respelt(*np.zeros((len(Respelt._fields), 0), np.int64))
    offsets = np.cumsum([0, *(len(other.terms) for other in query.respellings)])
    terms = np.array([term for other in query.respellings for term in other.terms])
    needed_marks = np.array([other.marks for other in query.respellings])
    word_terms = documents.table.features[documents.order]
    starts, which = join(word_terms, terms[offsets[:-1]])
    ends = documents.order_offsets[rows_at(documents.order_offsets, starts) + 1]
    is_whole = _follow(word_terms, documents.marks, starts, ends, which, offsets, terms)
    is_whole &= documents.marks[starts] & needed_marks[which] == needed_marks[which]

    # "3 m" stands only for the "meters" of "3 meters", since it has the 3 itself.
    own = query.wording.terms.tolist()
    replaced = [[at for at in o.replaced if own[at] not in o.terms] for o in query.respellings]
    cells, spans = select_rows(np.cumsum([0, *map(len, replaced)]), which[is_whole])
    columns = query.order[np.array([at for words in replaced for at in words], np.int64)[cells]]
    words, columns = unpack(np.unique(pack(starts[is_whole].repeat(np.diff(spans)), columns)))
    return Respelt(rows_at(documents.order_offsets, words), columns, words)


@njit(cache=True, nogil=True)
def _follow(
    word_terms: Ints, marks: Ints, starts: Ints, ends: Ints, which: Ints, offsets: Ints, terms: Ints
) -> Flags:
    """Tell for each start whether all the terms of its row (`which`) follow, before its end."""
    is_whole = np.ones(len(starts), np.bool_)
    for at, start in enumerate(starts):
        for step in range(1, offsets[which[at] + 1] - offsets[which[at]]):
            word, term = start + step, terms[offsets[which[at]] + step]
            if word >= ends[at] or word_terms[word] != term or marks[word] & STARTS_PARAGRAPH:
                is_whole[at] = False
                break
    return is_whole


def find_occurrences(query: Query, documents: Profiles, respelt: Respelt) -> Occurrences:
    """Find and count the query's own terms, and add the uses of their other spellings."""
    table, shape = documents.table, (len(documents), len(query.terms))
    features, feature_columns = query.own_words
    cells, used = join(table.features, features)
    counts = np.zeros(shape, np.float32)
    np.add.at(counts, (rows_at(table.offsets, cells), feature_columns[used]), table.counts[cells])
    cell_columns = np.full(len(table.features), -1, np.int32)
    cell_columns[cells] = feature_columns[used]
    found = _find_words(
        cell_columns, documents.order_offsets, documents.order, documents.marks, respelt
    )
    if len(respelt.rows):
        np.add.at(counts, (respelt.rows, respelt.columns), 1)
    return Occurrences(*found, counts)


@njit(cache=True, nogil=True)
def _find_words(
    cell_columns: Ints, order_offsets: Ints, order: Ints, marks: Ints, respelt: Respelt
) -> tuple[Ints, Ints, Ints, Ints, Ints]:
    """Return all of `Occurrences` but the counts.

    `cell_columns` has the query term of each cell of the candidates' table, or -1.
    """
    found = np.empty((5, len(order) + len(respelt.words)), np.int32)
    size = other = 0
    for row in range(len(order_offsets) - 1):
        start, paragraph = order_offsets[row], 0
        for word in range(start, order_offsets[row + 1]):
            paragraph += marks[word] & STARTS_PARAGRAPH
            column = cell_columns[order[word]]
            while column >= 0 or (other < len(respelt.words) and respelt.words[other] == word):
                if column < 0:
                    column, other = respelt.columns[other], other + 1
                found[0, size], found[1, size], found[2, size] = row, column, word
                found[3, size], found[4, size] = word - start, paragraph
                size, column = size + 1, -1
    return found[0, :size], found[1, :size], found[2, :size], found[3, :size], found[4, :size]
