"""The best passage of a long document, which must not lose because its answer comes late."""

import re

import numpy as np
from numba import njit

from senserank.semantics.analysis.markup import without_markup
from senserank.semantics.arrays import EPSILON, Floats, Ints, join
from senserank.semantics.model import Model
from senserank.semantics.profiles import Text, analyze_parts, parts_of, word_rows
from senserank.semantics.ranking.occurrences import Occurrences
from senserank.semantics.ranking.queries import Query
from senserank.semantics.ranking.window import Window

PASSAGE_WORDS = 20  # stop words aside, like all counts of words here
SHORT_WORDS, LONG_WORDS = 150, 500  # between these, a document counts more and more as long
MAX_LEAD = 2.0  # over the best candidate, for a passage that has more of the query than its own
MAX_SHORT_CHARACTERS = 2500  # a longer body is shown by its best passage
MAX_SHOWN_CHARACTERS = 300
MAX_READ_CHARACTERS = 300_000

_BETWEEN_SENTENCES = re.compile(r"(?<=[.!?])\s+|(?<=[。！？])|\n[^\S\n]*\n")
# As much as can be shown, ending with a whole word if possible.
_PIECE = re.compile(
    rf"\S.{{0,{MAX_SHOWN_CHARACTERS - 1}}}(?!\S)|\S{{{MAX_SHOWN_CHARACTERS}}}", re.DOTALL
)


def has_long_documents(window: Window) -> bool:
    """Tell whether any candidate may gain by its best passage."""
    return bool(np.count_nonzero(window.documents.lengths > SHORT_WORDS))


def passage(window: Window, scores: Floats) -> Floats:
    """Return by how much a long candidate's score falls short of what its best passage is worth.

    A passage is worth the top score, times its share of the query over the top candidate's. It
    counts as far as it brings words together, so that a passing mention gains nothing.
    """
    weights = window.query.weights
    if len(weights) < 2 or not has_long_documents(window):
        return np.zeros(window.size)
    covered = _best_coverage(window.occurrences, weights)
    return _shortfalls(covered, scores, int(scores.argmax()), window.documents.lengths, weights)


@njit(cache=True, nogil=True)
def _shortfalls(
    covered: Floats, scores: Floats, top: int, lengths: Ints, weights: Floats
) -> Floats:
    """Rate each candidate's best passage, which has `covered` so much of the query's weights."""
    shortfalls, heaviest, total = np.zeros(len(scores)), max(weights), sum(weights)
    for row, score in enumerate(scores):
        worth = scores[top] * min(covered[row] / max(covered[top], EPSILON), MAX_LEAD)
        together = (covered[row] - heaviest) / max(total - heaviest, EPSILON)
        length = (lengths[row] - SHORT_WORDS) / (LONG_WORDS - SHORT_WORDS)
        if worth > score and together > 0 and length > 0:
            shortfalls[row] = (worth - score) * min(together, 1) * min(length, 1)
    return shortfalls


@njit(cache=True, nogil=True)
def _best_coverage(found: Occurrences, weights: Floats) -> Floats:
    """Return the greatest weight of distinct query terms that any passage of a candidate has."""
    best, uses = np.zeros(len(found.counts)), np.zeros(len(weights), np.int64)
    first, covered = 0, 0.0
    for last, row in enumerate(found.rows):
        while found.rows[first] != row or found.places[last] - found.places[first] >= PASSAGE_WORDS:
            uses[found.columns[first]] -= 1
            if not uses[found.columns[first]]:
                covered -= weights[found.columns[first]]
            first += 1
        if not uses[found.columns[last]]:
            covered += weights[found.columns[last]]
        uses[found.columns[last]] += 1
        best[row] = max(best[row], covered)
    return best


def sentences_of(body: str) -> list[str]:
    """Cut a body into sentences without markup, and a long one into pieces that can be shown."""
    return [
        piece
        for sentence in _BETWEEN_SENTENCES.split(without_markup(body[:MAX_READ_CHARACTERS]))
        for piece in _PIECE.findall(sentence)
    ]


def best_passage(query: Query, text: Text, model: Model) -> str | None:
    """Return the sentence of a text's body that has most of a query.

    Returns None if the body is short enough to be read whole, or no sentence matches.
    """
    if len(text.body) <= MAX_SHORT_CHARACTERS:
        return None
    sentences = sentences_of(text.body)
    parts = parts_of([Text("", sentence) for sentence in sentences])
    analysis = analyze_parts(parts, model.wordnet.lexicon, model.language)
    words, used = join(model.vocabulary.word_terms(analysis), query.expansions.features)
    relevance = np.zeros((len(sentences), len(query.terms)))
    cells = word_rows(analysis)[words], query.expansions.rows[used]
    np.maximum.at(relevance, cells, query.expansions.strengths[used])
    scores = relevance**2 @ query.weights
    return " ".join(sentences[scores.argmax()].split()) if scores.any() else None
