"""What the blend knows of a word, out of context: how much it says, and what is like it."""

from functools import cached_property
from typing import Any

import numpy as np
from scipy import sparse

from senserank.semantics.analysis.lexicon import PARTS_OF_SPEECH, extend_key
from senserank.semantics.analysis.tokenizer import fold
from senserank.semantics.arrays import (
    Flags,
    Floats,
    Ints,
    SparseRows,
    find,
    keys_of,
    offsets_of,
    rows_of,
    select_rows,
    unit_rows,
    unit_sparse_rows,
    weighted_sums,
)
from senserank.semantics.model import Model
from senserank.semantics.profiles import sum_sense_vectors
from senserank.semantics.similarity.products import dense_products, products
from senserank.semantics.wsd.disambiguation import generality, rarity

ENOUGH_TEXTS = 40  # for a collection's statistics to count fully
RARITY_POWER = 0.75
BURSTINESS_POWER = 0.5
NOUN_BONUS, CAPITAL_BONUS, NUMBER_BONUS = 0.2, 0.2, 0.3
MEANING_RELEVANCE = 0.5  # of two words whose sense vectors are equal
RELATION_WEIGHT = 0.7  # of the senses one WordNet relation away, together
RELATION_GAIN, RELATION_POWER = 1, 0.5
SPELLING_GAIN, SPELLING_POWER = 1.3, 1.5
CHANCE_COSINE, VECTOR_POWER = 0.05, 0.45  # of two words' pretrained vectors
MIN_ANTONYMY = 0.1  # above this, two words are opposites and have no relevance

_NUMBER_WORDS = {"one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten"}
_MAX_LETTERS = 30
_SETUP_WORDS = 1500  # setting up the tables costs as much as so many words do
_CHARACTER_BITS = 21  # of a Unicode code point, so three fit in one key


def trust(text_count: int) -> float:
    """Return how far to trust the statistics of so many texts, from 0 to 1.

    Among two texts, every shared word would be common, and each the other's neighbour.
    """
    return min(max(text_count - 2, 0) / ENOUGH_TEXTS, 1)


class WordKnowledge:
    """Facts about some words, with one row for each. A word unseen by the model has no spelling."""

    def __init__(self, features: Ints, model: Model) -> None:
        self._features, self._model = features, model
        spellings, lexicon = model.vocabulary.spellings, model.wordnet.lexicon
        self._written = [spellings[f] if f < len(spellings) else "" for f in features.tolist()]
        self._folded = [fold(word) for word in self._written]
        forms = find(lexicon.form_keys, keys_of(self._folded))
        known = np.flatnonzero((forms >= 0) & model.language.is_english)
        self._candidates, offsets = select_rows(lexicon.candidate_offsets, forms[known])
        self._owners = known[rows_of(offsets)]

    @cached_property
    def importance(self) -> Floats:
        """How much each word says: its idf, raised for nouns, names, numbers and bursty words.

        A few texts say little about idf, so rarity in WordNet's definitions counts too.
        """
        model, features, lexicon = self._model, self._features, self._model.wordnet.lexicon
        is_noun = lexicon.candidate_pos[self._candidates] == PARTS_OF_SPEECH.index("n")
        odds = np.exp(lexicon.candidate_priors[self._candidates])
        bonus = (
            NOUN_BONUS * np.bincount(self._owners, odds * is_noun, len(features))
            + CAPITAL_BONUS * np.array([word[:1].isupper() for word in self._written])
            + NUMBER_BONUS * np.array([word[:1].isdigit() for word in self._written])
        )
        uses = np.zeros(model.vocabulary.first_sense + 1, np.int64)
        uses[model.vocabulary.key_terms] = generality(model.vocabulary.keys, model.wordnet)
        rarities = rarity(uses.take(features, mode="clip"), model.wordnet)
        burstiness = np.append(model.burstiness, 1).take(features, mode="clip")
        corrections = rarities**RARITY_POWER * burstiness**BURSTINESS_POWER * np.exp(bonus)
        return model.idf(features) ** trust(model.sample_size) * corrections

    def meanings(self, weights: SparseRows) -> Floats:
        """Return the direction in WordNet's SVD space of each weighted sum of words."""
        rows, vectors = self._meanings
        by_row = weights._replace(columns=rows[weights.columns])
        return unit_rows(weighted_sums(by_row, vectors, vectors.shape[1]))

    @cached_property
    def is_number(self) -> Flags:
        """Which words are numbers."""
        return np.array([w[:1].isdigit() or w in _NUMBER_WORDS for w in self._folded], bool)

    def relevance(self, rows: Ints, columns: Ints) -> Floats:
        """Rate pairs of words by the best of near meanings or vectors, related senses and spelling.

        Antonyms get 0.
        """
        relevance = self._by_meaning(rows, columns)
        np.maximum(relevance, self._by_vector(rows, columns), out=relevance)
        cells = relevance.reshape(-1)
        surroundings, opposites = self._relations
        for table, gain, power in (
            (surroundings, RELATION_GAIN, RELATION_POWER),
            (self._letters, SPELLING_GAIN, SPELLING_POWER),
        ):
            cosines = products(table, table, rows, columns).reshape(-1)
            at = np.flatnonzero(cosines > 0)
            cells[at] = np.maximum(cells[at], np.minimum(gain * _power(cosines[at], power), 1))
        relevance[products(opposites, self._senses, rows, columns) > MIN_ANTONYMY] = 0
        return relevance

    def _by_meaning(self, rows: Ints, columns: Ints) -> Floats:
        """Rate pairs of words by the cosine of their sense vectors."""
        row_of, vectors = self._meanings
        squares = dense_products(
            vectors[row_of[rows]], MEANING_RELEVANCE**2 * vectors[row_of[columns]]
        )
        return np.sqrt(squares.clip(0, 1, out=squares), out=squares)

    def _by_vector(self, rows: Ints, columns: Ints) -> Floats:
        """Rate pairs of words by how far the cosine of their pretrained vectors is above chance."""
        vectors = self._model.word_vectors
        left, right = (
            vectors.terms.directions(vectors.rows_of(self._features[at])) for at in (rows, columns)
        )
        above_chance = dense_products(left, right / (1 - CHANCE_COSINE))
        above_chance -= CHANCE_COSINE / (1 - CHANCE_COSINE)
        return _power(above_chance.clip(0, 1, out=above_chance), VECTOR_POWER)

    @cached_property
    def _meanings(self) -> tuple[Ints, Floats]:
        """Each word's row, and each row's direction in WordNet's SVD space, from all its senses.

        The words that WordNet lacks share the last row, which is 0.
        """
        senses = self._senses
        known = np.flatnonzero(np.diff(senses.indptr))
        offsets = np.append(senses.indptr[known], [senses.nnz, senses.nnz])
        vectors = sum_sense_vectors(
            SparseRows(offsets, senses.indices, senses.data), self._model.wordnet
        )
        return find(known, np.arange(len(self._features))) % len(vectors), vectors

    @cached_property
    def _senses(self) -> sparse.csr_array:
        """Word × sense: the root of each sense's probability, so each row has length 1."""
        lexicon = self._model.wordnet.lexicon
        cells = self._owners, lexicon.candidate_senses[self._candidates]
        shape = len(self._features), len(self._model.wordnet.senses)
        return sparse.csr_array(
            (np.exp(lexicon.candidate_priors[self._candidates] / 2), cells), shape
        )

    @cached_property
    def _relations(self) -> tuple[sparse.csr_array, sparse.csr_array]:
        """Two word × sense tables: its senses with those related to them, and their antonyms."""
        senses = self._model.wordnet.senses
        sizes, shape = np.diff(senses.link_offsets), (len(senses), len(senses))
        near, opposite = (
            self._senses @ sparse.csr_array((values, senses.links, senses.link_offsets), shape)
            for values in (
                (RELATION_WEIGHT / np.sqrt(sizes.repeat(sizes))).astype(np.float32),
                senses.link_is_antonym.astype(np.float32),
            )
        )
        return unit_sparse_rows(self._senses + near), opposite

    @cached_property
    def _letters(self) -> sparse.csr_array:
        """Word × run of three or four characters, with a space at each end; rows of length 1."""
        padded = [f" {word[:_MAX_LETTERS]} " for word in self._folded]
        codes: Any = np.frombuffer("".join(padded).encode("utf-32-le"), "<u4").astype(np.uint64)
        words = rows_of(offsets_of(list(map(len, padded))))
        threes = (codes[:-2] << _CHARACTER_BITS | codes[1:-1]) << _CHARACTER_BITS | codes[2:]
        keys = np.append(threes, extend_key(threes[:-1], codes[3:]))
        firsts, lasts = np.append(words[:-2], words[:-3]), np.append(words[2:], words[3:])
        is_whole = firsts == lasts
        grams, columns = np.unique(keys[is_whole], return_inverse=True)
        cells = np.ones(len(columns), np.float32), (firsts[is_whole], columns)
        return unit_sparse_rows(sparse.csr_array(cells, (len(padded), len(grams))))


class WordLookup:
    """Gives the facts about the words of one comparison after another. Threads may share it.

    Once it has done as much work as all the model's words would take, it works those out and keeps
    them. So a single comparison never waits for the whole vocabulary.
    """

    def __init__(self, model: Model) -> None:
        self.model = model
        self._asked = 0

    def of(self, terms: Ints) -> tuple[WordKnowledge, Ints]:
        """Return facts that cover these terms, and each term's row in them."""
        known = self.model.vocabulary.first_sense
        if self._asked <= known:
            self._asked += len(terms) + _SETUP_WORDS
            return WordKnowledge(terms, self.model), np.arange(len(terms))
        return self._vocabulary, np.minimum(terms, known)

    @cached_property
    def _vocabulary(self) -> WordKnowledge:
        """The facts about each known term, and then those that all unseen terms share."""
        vocabulary = self.model.vocabulary
        terms = np.append(np.arange(vocabulary.first_sense), vocabulary.first_unseen)
        return WordKnowledge(terms, self.model)


def _power(values: Floats, power: float) -> Floats:
    """Raise values to a positive power in place. Few processors have a vectorised `np.power`."""
    with np.errstate(divide="ignore"):
        np.log(values, out=values)
    values *= power
    return np.exp(values, out=values)
