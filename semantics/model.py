"""A fitted model: immutable, and nothing but arrays."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numba import njit

from senserank.semantics.analysis.analyzer import Analysis
from senserank.semantics.analysis.folding import fold_letters
from senserank.semantics.analysis.languages import LANGUAGES, PLAIN_ENGLISH, Language
from senserank.semantics.analysis.marks import LEMMA
from senserank.semantics.analysis.pieces import pieces_of
from senserank.semantics.arrays import Flags, Floats, Ints, Keys, Strings, locate
from senserank.semantics.encoder import Encoder
from senserank.semantics.lookalikes import Lookalikes
from senserank.semantics.word_vectors import WordVectors
from senserank.semantics.wordnet.database import WordNet
from senserank.semantics.wsd.disambiguation import SenseModel

VECTOR_DIMENSIONS = 64  # of a document's stored SVD vector
MAX_VARIANTS = 7  # of a term

_UNSEEN_HASH_MASK = np.uint64(0xFFFFFFFF)  # the bits of its hash that number an unseen term


@dataclass(frozen=True)
class Vocabulary:
    """Numbers every *feature*: known terms, most common first; then senses; then unseen terms.

    An unseen term's number comes from its hash, so it matches with no entry in any table.
    """

    keys: Keys  # the sorted hashes of the known terms' stems
    key_terms: Ints  # the term number of each key
    spellings: Strings  # the commonest way to write each known term
    sense_count: int
    variants: Strings  # per known term: its next commonest spellings, with spaces between
    usual_lemmas: Ints  # per known term: the `LEMMA` bits of its commonest spelling

    @property
    def first_sense(self) -> int:
        """The feature number of WordNet's first sense, which is also the number of known terms."""
        return len(self.keys)

    @property
    def first_unseen(self) -> int:
        """The lowest feature number that an unseen term can have."""
        return len(self.keys) + self.sense_count

    @cached_property
    def names_with(self) -> dict[str, list[str]]:
        """The known names, such as "img_cache_ttl", that have each folded piece."""
        joiners = np.flatnonzero(np.isin(self.spellings.utf8, list(b"_.")))
        names: dict[str, list[str]] = {}
        for term in np.unique(self.spellings.offsets.searchsorted(joiners, "right") - 1).tolist():
            name = self.spellings[term]
            for piece in (pieces_of(name) or [name])[:-1]:
                names.setdefault(fold_letters(piece), []).append(name)
        return names

    def spellings_of(self, term: int) -> list[str]:
        """Return the ways in which the corpus writes a term, the commonest first."""
        if term >= len(self.variants):
            return []
        return [self.spellings[term], *self.variants[term].split()]

    def word_terms(self, analysis: Analysis) -> Ints:
        """Return the term number of each word of an analysis."""
        return self.terms_of(analysis.term_keys)[analysis.word_spelling]

    def word_marks(self, analysis: Analysis, terms: Ints) -> Ints:
        """Return the marks of each word of an analysis, whose `word_terms` are given.

        A term's usual lemma becomes 0, so that profiles need not store it.
        """
        marks = analysis.word_marks
        if not len(self.usual_lemmas):
            return marks
        lemmas = marks & LEMMA
        is_usual = (lemmas == self.usual_lemmas.take(terms, mode="clip")) & (terms < len(self.keys))
        return marks - lemmas * is_usual

    def terms_of(self, keys: Keys) -> Ints:
        """Return the term number of each hashed stem, known or unseen."""
        return _terms_of(keys, self.keys, self.key_terms, self.first_unseen)

    def is_sense(self, features: Ints) -> Flags:
        """Tell, for each feature, whether it is a sense rather than a term."""
        return (features >= self.first_sense) & (features < self.first_unseen)


@njit(cache=True, nogil=True)
def _terms_of(keys: Keys, known_keys: Keys, key_terms: Ints, first_unseen: int) -> Ints:
    terms = np.empty(len(keys), np.int64)
    for row, key in enumerate(keys):
        at = locate(known_keys, key) if len(known_keys) else -1
        terms[row] = key_terms[at] if at >= 0 else first_unseen + np.int64(key & _UNSEEN_HASH_MASK)
    return terms


@dataclass(frozen=True)
class Space:
    """The corpus's SVD space, in which terms that occur in the same documents lie close.

    It covers the first `len(word_vectors)` terms. The rest were too rare to place.
    """

    word_vectors: Floats  # rows of U·E
    singular_values: Floats
    turning_point: int  # the rank at the elbow of the singular values
    related_offsets: Ints  # a ragged table: each term's nearest terms, and their relevance
    related_terms: Ints
    related_relevance: Floats

    @property
    def dimensions(self) -> int:
        """The number of dimensions of a document's stored vector."""
        return min(VECTOR_DIMENSIONS, self.word_vectors.shape[1])


@dataclass(frozen=True)
class Model:
    """All that was learnt from a sample of a corpus, and that profiling and scoring need."""

    wordnet: WordNet
    sense_model: SenseModel
    vocabulary: Vocabulary
    space: Space
    idfs: Floats  # per feature, and one for all unseen terms
    burstiness: Floats  # per known term: its mean count where it occurs, against all terms' mean
    mean_length: float  # in words
    sample_size: int
    sample_was_full: bool  # the corpus offered more than a sample holds
    lookalikes: Lookalikes
    language_name: str  # empty if it was fitted with analysis 1
    language_was_chosen: bool  # by the user, so that a refit keeps it
    word_vectors: WordVectors  # none outside English
    encoder: Encoder
    ordered_words: int  # a profile keeps the order of only so many

    @property
    def language(self) -> Language:
        """How it reads texts."""
        return LANGUAGES[self.language_name] if self.language_name else PLAIN_ENGLISH

    @cached_property
    def memory(self) -> dict[Any, Any]:
        """What is remembered of the words and queries that it has read, by who remembers it."""
        return {}

    def idf(self, features: Ints) -> Floats:
        """Return the inverse document frequency of each feature. Unseen terms share one."""
        return self.idfs.take(features, mode="clip")
