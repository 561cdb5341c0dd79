"""Queries, read like documents, and the features that each of their words can match."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from senserank.semantics.analysis.analyzer import Analysis
from senserank.semantics.analysis.marks import asked_marks
from senserank.semantics.arrays import Floats, Ints, offsets_of_rows, unit_rows
from senserank.semantics.encoder import Encoder
from senserank.semantics.errors import InputError
from senserank.semantics.model import Model
from senserank.semantics.profiles import (
    Profiles,
    Text,
    profile_reading,
    read,
    sense_vectors,
    token_rows,
    word_rows,
)
from senserank.semantics.ranking.expansions import Expansions, Via, expansions_of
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
SMALL_WORD_WEIGHT = 0.4  # for the stop words of a language whose profiles keep them
_ENCODED_WORDINGS = 3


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
    vector: Floats  # its direction in the corpus's SVD space
    sense_vector: Floats  # and in WordNet's
    analysis: Analysis  # of the batch that it was read in
    own_range: slice  # which of that analysis's words are its own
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
    analysis, language = reading.analysis, model.language
    profiles = profile_reading(reading, [text.body for text in bounded], model)
    vectors = unit_rows(profiles.vectors.astype(np.float32))
    by_senses = sense_vectors(profiles.table, model)
    word_terms = model.vocabulary.word_terms(analysis)
    written = [analysis.tokens.spellings[at] for at in analysis.word_spelling.tolist()]
    definition_uses = generality(analysis.term_keys, model.wordnet)[analysis.word_spelling]
    offsets = offsets_of_rows(word_rows(analysis), len(texts)).tolist()
    token_offsets = offsets_of_rows(token_rows(analysis), len(texts)).tolist()
    asked, opposed = asked_marks(analysis.tokens, analysis.word_marks)
    for row, text in enumerate(texts):
        tokens = range(token_offsets[row], token_offsets[row + 1])
        words = slice(offsets[row], offsets[row + 1])
        if words.start == words.stop and not profiles.title_keys[row]:
            yield InputError(why_unusable(text))
            continue
        terms, first, order, counts = _distinct(word_terms[words].tolist())
        spellings = [written[words.start + at] for at in first.tolist()]
        weights = term_weights(terms, counts, definition_uses[words][first], model)
        if spelt_otherwise := respellings(analysis, tokens, model):
            weights *= rarity_among_spellings(terms, order, spelt_otherwise, model)
        if not language.is_english:
            weights[list(map(language.is_small, spellings))] *= SMALL_WORD_WEIGHT
        word_vectors = model.word_vectors.of(spellings)
        weights *= general_importance(word_vectors.lengths, model)
        directions = word_vectors.directions()
        shares = np.sqrt([word_vectors.lengths * counts * weights], dtype=np.float32)
        # The profiles of a plain analysis have no marks to compare.
        marked = words if len(tokens) <= MAX_TOKENS and not language.is_plain else slice(0)
        marks = asked[marked], opposed[marked]
        yield Query(
            text=bounded[row],
            terms=terms,
            words=spellings,
            counts=counts,
            weights=weights,
            order=order,
            expansions=expansions_of(terms, spellings, order, words, reading, model),
            profile=profiles if len(texts) == 1 else profiles.rows(np.array([row])),
            wording=wording_of(written[marked], word_terms[marked], *marks, model),
            respellings=spelt_otherwise,
            word_directions=directions,
            gist=unit_rows(shares @ directions)[0],
            vector=vectors[row],
            sense_vector=by_senses[row],
            analysis=analysis,
            own_range=words,
        )


def _distinct(word_terms: list[int]) -> tuple[Ints, Ints, Ints, Ints]:
    """Return all that `np.unique` does, with less overhead for a few words."""
    firsts = {term: word for word, term in reversed(list(enumerate(word_terms)))}
    rows = {term: row for row, term in enumerate(sorted(firsts))}
    terms, first, order = (
        np.array(numbers, np.int64)
        for numbers in ([*rows], [firsts[term] for term in rows], [rows[t] for t in word_terms])
    )
    return terms, first, order, np.bincount(order)


def why_unusable(text: str) -> str:
    """Return the error message for a query that gave no words to search for."""
    if len(text) > MAX_QUERY_CHARACTERS:
        return f"the query has {len(text):,} characters; the limit is {MAX_QUERY_CHARACTERS:,}"
    if text.strip():
        return "the query has only stop words or punctuation; add a word to search for"
    return "the query is empty"
