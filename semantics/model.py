"""A fitted model: immutable, and nothing but arrays."""

from dataclasses import dataclass

import numpy as np

from senserank.semantics.analysis.analyzer import Analysis
from senserank.semantics.arrays import Flags, Floats, Ints, Keys, Strings, find
from senserank.semantics.wordnet.database import WordNet
from senserank.semantics.wsd.disambiguation import SenseModel

FEATURE_BITS = 33
VECTOR_DIMENSIONS = 64


@dataclass(frozen=True)
class Vocabulary:
    """Numbers every *feature*: known terms, most common first; then senses; then unseen terms.

    An unseen term's number comes from its hash, so it matches with no entry in any table.
    """

    keys: Keys  # sorted
    key_terms: Ints
    spellings: Strings  # the commonest way to write each known term
    sense_count: int

    @property
    def first_sense(self) -> int:
        return len(self.keys)

    @property
    def first_unseen(self) -> int:
        return len(self.keys) + self.sense_count

    def word_terms(self, analysis: Analysis) -> Ints:
        return self.terms_of(analysis.term_keys)[analysis.word_spelling]

    def terms_of(self, keys: Keys) -> Ints:
        terms = (keys & np.uint64(0xFFFFFFFF)).astype(np.int64) + self.first_unseen
        positions = find(self.keys, keys)
        known = positions >= 0
        terms[known] = self.key_terms[positions[known]]
        return terms

    def is_sense(self, features: Ints) -> Flags:
        return (features >= self.first_sense) & (features < self.first_unseen)


@dataclass(frozen=True)
class Space:
    """Covers the first `len(word_vectors)` terms. The rest were too rare to place."""

    word_vectors: Floats  # rows of U·E
    singular_values: Floats
    turning_point: int
    related_offsets: Ints
    related_terms: Ints
    related_relevance: Floats

    @property
    def dimensions(self) -> int:
        """Of a document's stored vector."""
        return min(VECTOR_DIMENSIONS, self.word_vectors.shape[1])


@dataclass(frozen=True)
class Model:
    wordnet: WordNet
    sense_model: SenseModel
    vocabulary: Vocabulary
    space: Space
    idfs: Floats  # per feature, and one for all unseen terms
    burstiness: Floats  # per known term: its mean count where it occurs, against all terms' mean
    mean_length: float  # in words
    sample_size: int
    sample_was_full: bool  # the corpus offered more than a sample holds

    def idf(self, features: Ints) -> Floats:
        return self.idfs.take(features, mode="clip")
