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
    rows_of,
    select_rows,
    unit_sparse_rows,
)
from senserank.semantics.model import Model
from senserank.semantics.profiles import sum_sense_vectors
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

    @cached_property
    def meanings(self) -> Floats:
        """Each word's direction in WordNet's SVD space, from all its senses."""
        return sum_sense_vectors(SparseRows.of(self._senses), self._model.wordnet)

    @cached_property
    def directions(self) -> Floats:
        """Each word's direction by the pretrained word vectors."""
        vectors = self._model.word_vectors
        return vectors.terms.directions(vectors.rows_of(self._features))

    @cached_property
    def lengths(self) -> Floats:
        """How much each word says, by the length of its pretrained vector."""
        vectors = self._model.word_vectors
        return vectors.terms.lengths[vectors.rows_of(self._features)]

    @cached_property
    def is_number(self) -> Flags:
        """Which words are numbers."""
        return np.array([w[:1].isdigit() or w in _NUMBER_WORDS for w in self._folded], bool)

    def relevance(self, rows: Ints, columns: Ints) -> Floats:
        """Rate pairs of words by the best of near meanings or vectors, related senses and spelling.

        Antonyms get 0.
        """
        relevance = self.meanings[rows] @ (MEANING_RELEVANCE**2 * self.meanings[columns].T)
        np.sqrt(np.maximum(relevance, 0, out=relevance), out=relevance)
        cosines = self.directions[rows] @ self.directions[columns].T
        above_chance = ((cosines - CHANCE_COSINE) / (1 - CHANCE_COSINE)).clip(0, 1)
        np.maximum(relevance, above_chance**VECTOR_POWER, out=relevance)
        surroundings, opposites = self._relations
        for table, gain, power in (
            (surroundings, RELATION_GAIN, RELATION_POWER),
            (self._letters, SPELLING_GAIN, SPELLING_POWER),
        ):
            found = (table[rows] @ table[columns].T).tocoo()
            strengths = np.minimum(gain * found.data**power, 1)
            relevance[found.coords] = np.maximum(relevance[found.coords], strengths)
        found = (opposites[rows] @ self._senses[columns].T).tocoo()
        relevance[tuple(axis[found.data > MIN_ANTONYMY] for axis in found.coords)] = 0
        return relevance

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
        padded = np.array(
            [f" {word[:_MAX_LETTERS]} " for word in self._folded], f"U{_MAX_LETTERS + 3}"
        )
        codes = padded.view(np.uint32).reshape(len(padded), -1).astype(np.uint64)
        twos: Any = codes[:, :-3] << _CHARACTER_BITS | codes[:, 1:-2]
        threes = twos << _CHARACTER_BITS | codes[:, 2:-1]
        keys = np.hstack([threes, extend_key(threes, codes[:, 3:])])
        is_whole = np.hstack([codes[:, 2:-1], codes[:, 3:]]) > 0
        grams, columns = np.unique(keys[is_whole], return_inverse=True)
        cells = np.ones(len(columns), np.float32), (is_whole.nonzero()[0], columns)
        return unit_sparse_rows(sparse.csr_array(cells, (len(padded), len(grams))))
