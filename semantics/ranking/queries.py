"""Queries, read like documents, and the features that each of their words can match."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import IntEnum
from typing import NamedTuple

import numpy as np

from senserank.semantics.analysis.marks import asked_marks
from senserank.semantics.arrays import (
    Flags,
    Floats,
    Ints,
    offsets_of_rows,
    rows_of,
    select_rows,
    unit_rows,
)
from senserank.semantics.encoder import Encoder
from senserank.semantics.errors import InputError
from senserank.semantics.model import Model
from senserank.semantics.profiles import (
    Profiles,
    Reading,
    Text,
    profile_reading,
    read,
    token_rows,
    word_rows,
)
from senserank.semantics.ranking.query_wording import Wording, wording_of
from senserank.semantics.ranking.term_weights import (
    general_importance,
    rarity_among_spellings,
    term_weights,
)
from senserank.semantics.respelling import MAX_TOKENS, Respelling, respellings
from senserank.semantics.wsd.disambiguation import generality

MAX_QUERY_CHARACTERS = 50_000
MAX_NAME_WORDS = 3  # a document that has a longer query verbatim often only cites the right one
MAX_NAME_CHARACTERS = 60
SIMILAR_RELEVANCE = 0.9  # times the cosine of two words
MAX_SIMILAR_WORDS = 32  # of one query get similar ones
_ENCODED_WORDINGS = 3
SMALL_WORD_WEIGHT = 0.4  # for the stop words of a language whose profiles keep them


class Via(IntEnum):
    """The way in which a query term leads to a feature."""

    WORD = 0  # the term itself, or a synonym that the index gives it
    SENSE = 1  # one of its senses
    RELATED = 2  # a term near it in the corpus's SVD space
    LOOKALIKE = 3  # a term that is spelt much like it
    SIMILAR = 4  # a term whose pretrained vector is near its own


@dataclass(frozen=True)
class Expansions:
    """The query expansion: a row for each feature that may match a query term in a document."""

    rows: Ints  # index into the query's terms
    features: Ints
    via: Ints  # a `Via`
    strengths: Floats  # a sense's odds against the chosen sense, or a related term's relevance

    def with_added(self, rows: Ints, features: Ints, via: Via, strengths: Floats) -> "Expansions":
        """Return these and more of one kind."""
        added = rows, features, np.full(len(rows), via), strengths
        return Expansions(*map(np.append, vars(self).values(), added))


class Barred(NamedTuple):
    """The terms by which, as the index's lexicon says, a document never matches a query term."""

    rows: Ints  # index into the query's terms
    terms: Ints


_NONE_BARRED = Barred(*np.zeros((2, 0), np.int64))


@dataclass(frozen=True)
class Query:
    """An analysed query, with its terms' weights and expansions."""

    text: Text
    terms: Ints  # distinct, in ascending order
    words: list[str]  # per term, as written
    counts: Ints  # per term
    weights: Floats  # per term
    order: Ints  # its words, as indexes into `terms`
    expansions: Expansions
    profile: Profiles  # with all of the query as its title
    wording: Wording
    respellings: Sequence[Respelling]  # whose `replaced` are positions in `order`
    word_directions: Floats  # per term, by the model's word vectors
    gist: Floats  # the direction of all its words together
    synonyms: Sequence[str] = ()  # more words to find candidates by
    wordings: Sequence[str] = ()  # the ways to write it, if the index has synonyms for its words
    barred: Barred = _NONE_BARRED
    lexicon_notes: Sequence[str] = ()  # the entries of the index's lexicon that apply, in words

    @property
    def may_be_name(self) -> bool:
        """Whether the query may be a name or a code, so that exact matches should come first."""
        return is_short_as_a_name(self.text.body) and len(self.terms) > 0

    @property
    def own_words(self) -> tuple[Ints, Ints]:
        """The features that count as its words themselves, and the index of each one's term."""
        is_word = self.expansions.via == Via.WORD
        return self.expansions.features[is_word], self.expansions.rows[is_word]

    @property
    def vector(self) -> Floats:
        """The query's direction in the corpus's SVD space."""
        return unit_rows(self.profile.vectors.astype(np.float32))[0]

    def encoded_by(self, encoder: Encoder) -> Floats:
        """Return its direction by an encoder, which is the same for each of its `wordings`."""
        text = ", ".join(self.wordings[:_ENCODED_WORDINGS]) or " ".join(self.text)
        return unit_rows(encoder.encode([text]).astype(np.float32))[0]


def is_short_as_a_name(text: str) -> bool:
    """Tell whether a text is short enough to be a name or a product code.

    Words with digits don't count, since a code may have any number of them.
    """
    words = (word for word in text.split() if not any(map(str.isdigit, word)))
    return len(text.strip()) <= MAX_NAME_CHARACTERS and len(list(words)) <= MAX_NAME_WORDS


def read_queries(texts: Sequence[str], model: Model) -> Iterator[Query | InputError]:
    """Yield a `Query` for each text, or the error that says why it can't be one."""
    bounded = [Text("", text if len(text) <= MAX_QUERY_CHARACTERS else "") for text in texts]
    reading = read(bounded, model.wordnet, model.sense_model, model.language)
    analysis = reading.analysis
    word_terms = model.vocabulary.word_terms(analysis)
    profiles = profile_reading(reading, [text.body for text in bounded], model)
    definition_uses = generality(analysis.term_keys, model.wordnet)[analysis.word_spelling]
    offsets = offsets_of_rows(word_rows(analysis), len(texts))
    token_offsets = offsets_of_rows(token_rows(analysis), len(texts)).tolist()
    marks = asked_marks(analysis.tokens, analysis.word_marks)
    for row, text in enumerate(texts):
        tokens = range(token_offsets[row], token_offsets[row + 1])
        words = np.arange(offsets[row], offsets[row + 1])
        if not len(words) and not profiles.title_keys[row]:
            yield InputError(why_unusable(text))
            continue
        terms, first, order, counts = np.unique(
            word_terms[words], return_index=True, return_inverse=True, return_counts=True
        )
        spellings = [analysis.word_as_written(word) for word in words[first]]
        expansions = _expansions(terms, order, analysis.word_mentions[words], reading, model)
        expansions = _with_lookalikes(expansions, terms, spellings, model)
        weights = term_weights(terms, counts, definition_uses[words[first]], model)
        spelt_otherwise = respellings(analysis, tokens, model)
        weights *= rarity_among_spellings(terms, order, spelt_otherwise, model)
        if not model.language.is_english:
            weights[list(map(model.language.is_small, spellings))] *= SMALL_WORD_WEIGHT
        vectors = model.word_vectors.of(spellings)
        weights *= general_importance(vectors.lengths, model)
        directions = vectors.directions()
        expansions = _with_similar_words(expansions, terms, spellings, model)
        yield Query(
            text=bounded[row],
            terms=terms,
            words=spellings,
            counts=counts,
            weights=weights,
            order=order,
            expansions=expansions,
            profile=profiles if len(texts) == 1 else profiles.rows(np.array([row])),
            wording=wording_of(
                analysis, marks, words if len(tokens) <= MAX_TOKENS else words[:0], model
            ),
            respellings=spelt_otherwise,
            word_directions=directions,
            gist=unit_rows(np.sqrt([vectors.lengths * counts * weights], dtype="f4") @ directions)[
                0
            ],
        )


def why_unusable(text: str) -> str:
    """Return the error message for a query that gave no words to search for."""
    if len(text) > MAX_QUERY_CHARACTERS:
        return f"the query has {len(text):,} characters; the limit is {MAX_QUERY_CHARACTERS:,}"
    if text.strip():
        return "the query has only stop words or punctuation; add a word to search for"
    return "the query is empty"


def _with_lookalikes(
    expansions: Expansions, terms: Ints, spellings: list[str], model: Model
) -> Expansions:
    """Add the terms that are spelt much like each term; in English, only for a likely typo."""
    asked = np.arange(len(terms))
    if model.language.is_english:
        asked = asked[_are_strange(expansions, terms, len(model.space.word_vectors))]
        asked = asked[:MAX_SIMILAR_WORDS]
    if not len(asked):
        return expansions
    stems = model.language.stems([spellings[at] for at in asked])
    rows, features, strengths = model.lookalikes.nearest(stems)
    return _with_added(expansions, terms, Via.LOOKALIKE, asked[rows], features, strengths)


def _with_similar_words(
    expansions: Expansions, terms: Ints, spellings: list[str], model: Model
) -> Expansions:
    """Add the corpus's terms that general knowledge of words puts near each term."""
    is_word = ~_are_strange(expansions, terms, model.vocabulary.first_sense)
    asked = np.flatnonzero(is_word)[-MAX_SIMILAR_WORDS:]  # the rarest
    found = [model.similar_words.of(spellings[row].lower()) for row in asked]
    rows = asked.repeat([len(near) for near in found])
    features = np.array([term for near in found for term in near], np.int64)
    cosines = np.array([cosine for near in found for cosine in near.values()])
    return _with_added(expansions, terms, Via.SIMILAR, rows, features, SIMILAR_RELEVANCE * cosines)


def _are_strange(expansions: Expansions, terms: Ints, common: int) -> Flags:
    """Tell which terms are neither in WordNet nor among so many of the corpus's commonest."""
    is_strange = terms >= common
    is_strange[expansions.rows[expansions.via == Via.SENSE]] = False
    return is_strange


def _with_added(
    expansions: Expansions, terms: Ints, via: Via, rows: Ints, features: Ints, strengths: Floats
) -> Expansions:
    """Add more expansions of one kind, other than each term itself."""
    is_new = features != terms[rows]
    return expansions.with_added(rows[is_new], features[is_new], via, strengths[is_new])


def _expansions(
    terms: Ints, order: Ints, word_mentions: Ints, reading: Reading, model: Model
) -> Expansions:
    """Expand each term to itself, to all its senses and to its related terms."""
    choices, space = reading.choices, model.space
    known, mentions = np.nonzero(word_mentions >= 0)[0], word_mentions[word_mentions >= 0]
    candidates, offsets = select_rows(choices.offsets, mentions)
    owners = rows_of(offsets)
    odds = np.exp(choices.scores[candidates] - choices.scores[choices.best[mentions]][owners])

    placed = np.flatnonzero(terms < len(space.word_vectors))
    related, offsets = select_rows(space.related_offsets, terms[placed])
    senses = choices.senses[candidates] + model.vocabulary.first_sense
    return Expansions(
        rows=np.concatenate(
            [np.arange(len(terms)), order[known][owners], placed[rows_of(offsets)]]
        ),
        features=np.concatenate([terms, senses, space.related_terms[related]]),
        via=np.repeat([Via.WORD, Via.SENSE, Via.RELATED], [len(terms), len(senses), len(related)]),
        strengths=np.concatenate([np.ones(len(terms)), odds, space.related_relevance[related]]),
    )
