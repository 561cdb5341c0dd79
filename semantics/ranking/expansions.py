"""The query expansion: the features by which a document may match each term of a query."""

from collections.abc import Iterator
from enum import IntEnum
from typing import NamedTuple

import numpy as np
from numba import njit

from senserank.semantics.arrays import Flags, Floats, Ints, join
from senserank.semantics.counts import Counts
from senserank.semantics.model import Model
from senserank.semantics.profiles import Reading
from senserank.semantics.ranking.like_words import (
    Like,
    lookalike_terms,
    related_terms,
    similar_terms,
)

MAX_SIMILAR_WORDS = 32  # of one query get similar ones


class Via(IntEnum):
    """The way in which a query term leads to a feature."""

    WORD = 0  # the term itself, or a synonym that the index gives it
    SENSE = 1  # one of its senses
    RELATED = 2  # a term near it in the corpus's SVD space
    LOOKALIKE = 3  # a term that is spelt much like it
    SIMILAR = 4  # a term whose pretrained vector is near its own


class Expansions(NamedTuple):
    """A row for each feature that may match a query term in a document."""

    rows: Ints  # index into the query's terms
    features: Ints
    via: Ints  # a `Via`
    strengths: Floats  # a sense's odds against the chosen sense, or a related term's relevance

    def with_added(self, rows: Ints, features: Ints, via: Via, strengths: Floats) -> "Expansions":
        """Return these and more of one kind."""
        added = rows, features, np.full(len(rows), via), strengths
        return Expansions._make(map(np.append, self, added))

    def where(self, is_kept: Flags) -> "Expansions":
        """Return only the rows that are marked."""
        return Expansions._make(column[is_kept] for column in self)


class ExpansionMatches(NamedTuple):
    """Every match between an expansion and a feature of a document."""

    documents: Ints
    cells: Ints  # of the documents' table
    counts: Ints  # of the feature in the document
    terms: Ints  # index into the query's terms
    via: Ints
    strengths: Floats  # of the expansion


def expansions_of(
    terms: Ints, spellings: list[str], order: Ints, words: slice, reading: Reading, model: Model
) -> Expansions:
    """Expand a query's terms, which its `words` of a reading have in this `order`."""
    choices, mentions = reading.choices, reading.analysis.word_mentions[words]
    sense_rows, senses, odds = _senses(
        order, mentions, choices.offsets, choices.best, choices.senses, choices.scores
    )
    groups = list(_like_terms(terms.tolist(), spellings, set(sense_rows.tolist()), model))
    sizes = [len(like.terms) for _, _, like in groups]
    like_rows = np.array([row for row, _, _ in groups], np.int64).repeat(sizes)
    kinds = np.fromiter([Via.WORD, Via.SENSE, *(via for _, via, _ in groups)], np.int64)
    senses += model.vocabulary.first_sense
    return Expansions(
        rows=np.concatenate([np.arange(len(terms)), sense_rows, like_rows]),
        features=np.concatenate([terms, senses, *(like.terms for _, _, like in groups)]),
        via=kinds.repeat([len(terms), len(senses), *sizes]),
        strengths=np.concatenate(
            [np.ones(len(terms)), odds, *(like.relevance for _, _, like in groups)]
        ),
    )


def _like_terms(
    terms: list[int], spellings: list[str], with_senses: set[int], model: Model
) -> Iterator[tuple[int, Via, Like]]:
    """Yield the related, lookalike and similar terms of each query term, after its index."""
    placed, known = len(model.space.word_vectors), model.vocabulary.first_sense
    rows = range(len(terms))
    for row in rows:
        if terms[row] < placed:
            yield row, Via.RELATED, related_terms(terms[row], model)
    likely_typos = [row for row in rows if row not in with_senses and terms[row] >= placed]
    for row in likely_typos[:MAX_SIMILAR_WORDS] if model.language.is_english else rows:
        yield row, Via.LOOKALIKE, lookalike_terms(spellings[row], model, terms[row])
    if len(model.word_vectors.tokenizer):
        words = [row for row in rows if row in with_senses or terms[row] < known]
        for row in words[-MAX_SIMILAR_WORDS:]:  # the rarest
            yield row, Via.SIMILAR, similar_terms(spellings[row].lower(), model, terms[row])


@njit(cache=True, nogil=True)
def _senses(
    order: Ints, word_mentions: Ints, offsets: Ints, best: Ints, senses: Ints, scores: Floats
) -> tuple[Ints, Ints, Floats]:
    """Return the term, the sense and the odds of each candidate sense of some words."""
    size = 0
    for mention in word_mentions.flat:
        size += offsets[mention + 1] - offsets[mention] if mention >= 0 else 0
    rows, found, odds, at = np.empty(size, np.int64), np.empty(size, np.int64), np.empty(size), 0
    for word, mentions in enumerate(word_mentions):
        for mention in mentions:
            if mention >= 0:
                for candidate in range(offsets[mention], offsets[mention + 1]):
                    rows[at], found[at] = order[word], senses[candidate]
                    odds[at], at = np.exp(scores[candidate] - scores[best[mention]]), at + 1
    return rows, found, odds


def find_matches(expansions: Expansions, table: Counts) -> ExpansionMatches:
    """Find the expansions' features in some documents' table, in the order of its cells."""
    cells, used = join(table.features, expansions.features)
    return _described(cells, used, expansions, table.offsets, table.counts)


@njit(cache=True, nogil=True)
def _described(
    cells: Ints, used: Ints, expansions: Expansions, offsets: Ints, cell_counts: Ints
) -> ExpansionMatches:
    """Look up what goes with each pair of a cell and a `used` expansion."""
    documents, counts, terms, via = np.empty((4, len(cells)), np.int64)
    strengths, document = np.empty(len(cells)), 0
    for at, cell in enumerate(cells):
        while offsets[document + 1] <= cell:
            document += 1
        documents[at], counts[at] = document, cell_counts[cell]
        terms[at], via[at] = expansions.rows[used[at]], expansions.via[used[at]]
        strengths[at] = expansions.strengths[used[at]]
    return ExpansionMatches(documents, cells, counts, terms, via, strengths)
