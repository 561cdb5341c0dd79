"""Where the candidates have a query's words, be that as its terms or in another spelling."""

from typing import NamedTuple

import numpy as np
from numba import njit

from senserank.semantics.analysis.marks import STARTS_PARAGRAPH
from senserank.semantics.arrays import Floats, Ints, join
from senserank.semantics.profiles import Profiles
from senserank.semantics.ranking.expansions import ExpansionMatches, Via
from senserank.semantics.ranking.queries import Query

# A *pattern* is a row of numbers: a query term, the marks that the first word needs, and the terms
# of the words. It is filled up with `_END`.
_COLUMN, _MARKS, _FIRST_TERM = range(3)
_END = -1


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


class Words(NamedTuple):
    """The arrays of `Profiles` that describe the words in order, as compiled code takes them."""

    offsets: Ints  # per candidate
    cells: Ints  # per word, like `marks`
    marks: Ints
    features: Ints  # per cell of the table, like `prominent_counts`
    prominent_counts: Ints


_NOT_RESPELT = Respelt(*np.zeros((len(Respelt._fields), 0), np.int64))


def words_in_order(documents: Profiles) -> Words:
    """Gather the arrays that describe some documents' words."""
    table = documents.table
    order = documents.order_offsets, documents.order, documents.marks
    return Words(*order, table.features, table.prominent_counts)


def find_respelt(query: Query, words: Words) -> Respelt:
    """Find the query's respellings. The words of each must follow each other in one paragraph."""
    if not query.respellings:
        return _NOT_RESPELT
    own, order = query.wording.terms.tolist(), query.order.tolist()
    width = max(len(other.terms) for other in query.respellings) + 1
    patterns = {
        (order[at], other.marks, *other.terms, *[_END] * (width - len(other.terms)))
        for other in query.respellings
        for at in other.replaced
        if own[at] not in other.terms  # "3 m" stands only for the "meters" of "3 meters"
    }
    if not patterns:
        return _NOT_RESPELT
    table = np.array(sorted(patterns))
    cells, _ = join(words.features, table[:, _FIRST_TERM].copy())
    return _find_patterns(table, cells, words) if len(cells) else _NOT_RESPELT


@njit(cache=True, nogil=True)
def _find_patterns(patterns: Ints, first_cells: Ints, words: Words) -> Respelt:
    """Find the uses of sorted patterns, which can begin only at words of the `first_cells`."""
    may_begin = np.zeros(len(words.features), np.bool_)
    for cell in first_cells:
        may_begin[cell] = True
    found = []
    for row in range(len(words.offsets) - 1):
        for word in range(words.offsets[row], words.offsets[row + 1]):
            if may_begin[words.cells[word]]:
                column = -1
                for pattern in patterns:
                    if pattern[_COLUMN] != column and _is_at(pattern, word, row, words):
                        column = pattern[_COLUMN]
                        found.append((row, column, word))
    respelt = np.empty((3, len(found)), np.int64)
    for at, use in enumerate(found):
        respelt[0, at], respelt[1, at], respelt[2, at] = use
    return Respelt(respelt[0], respelt[1], respelt[2])


@njit(cache=True, nogil=True)
def _is_at(pattern: Ints, start: int, row: int, words: Words) -> bool:
    """Whether a candidate has all of a pattern, from the word `start` on."""
    word, at = start, _FIRST_TERM
    while pattern[at] != _END:
        if word == words.offsets[row + 1] or words.features[words.cells[word]] != pattern[at]:
            return False
        if word > start and words.marks[word] & STARTS_PARAGRAPH:
            return False
        word, at = word + 1, at + 1
    return bool(words.marks[start] & pattern[_MARKS] == pattern[_MARKS])


@njit(cache=True, nogil=True)
def find_occurrences(
    matches: ExpansionMatches, respelt: Respelt, words: Words, width: int
) -> Occurrences:
    """Find and count the query's `width` terms, and add the uses of their other spellings."""
    offsets, cells, marks, features, _ = words
    counts = np.zeros((len(offsets) - 1, width), np.float32)
    cell_columns = np.full(len(features), -1, np.int32)
    for at, via in enumerate(matches.via):
        if via == Via.WORD:
            counts[matches.documents[at], matches.terms[at]] += matches.counts[at]
            cell_columns[matches.cells[at]] = matches.terms[at]

    found = np.empty((5, len(cells) + len(respelt.words)), np.int32)
    size = other = 0
    for row in range(len(counts)):
        start, paragraph = offsets[row], 0
        for word in range(start, offsets[row + 1]):
            paragraph += marks[word] & STARTS_PARAGRAPH
            column = cell_columns[cells[word]]
            while column >= 0 or (other < len(respelt.words) and respelt.words[other] == word):
                if column < 0:
                    column, other = respelt.columns[other], other + 1
                    counts[row, column] += 1
                found[0, size], found[1, size], found[2, size] = row, column, word
                found[3, size], found[4, size] = word - start, paragraph
                size, column = size + 1, -1
    return Occurrences(
        found[0, :size], found[1, :size], found[2, :size], found[3, :size], found[4, :size], counts
    )
