"""General knowledge of English words, from WordLlama's pretrained table of static vectors."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache, cached_property, lru_cache
from importlib.metadata import distribution
from pathlib import Path
from typing import Self

import numpy as np
from numba import njit
from safetensors.numpy import load_file
from tokenizers import CompiledTokenizer, Tokenizer

from senserank.semantics.arrays import (
    EPSILON,
    Floats,
    Ints,
    SparseRows,
    Strings,
    offsets_of,
    unit_rows,
    weighted_sums,
)

DIMENSIONS = 128  # the table's first; they were trained to stand alone
MAX_LETTERS = 30
MAX_SEARCHED_TERMS = 20_000  # the commonest, among which similar words are looked for
MAX_SIMILAR = 10  # for one word
MIN_COSINE = 0.4  # below this, two words are alike only by chance

_MAX_REMEMBERED_WORDS = 50_000
_STEPS = 255  # in a length of 1; no part of a direction is above a half
_TABLE = "wordllama/weights/l2_supercat_256.safetensors"
_TOKENIZER = "wordllama/tokenizers/l2_supercat_tokenizer_config.json"


@dataclass(frozen=True)
class Vectors:
    """Vectors at a byte for each dimension. The longer a word's vector, the more the word says."""

    steps: Ints  # each one's direction, as int8
    lengths: Floats

    @classmethod
    def of(cls, vectors: Floats) -> Self:
        """Quantise some vectors."""
        return cls(*_quantised(vectors))

    def directions(self, rows: Ints | slice = slice(None)) -> Floats:
        """Return some of them at length 1, or 0 for a word that has no vector."""
        return self.steps[rows] * np.float32(1 / _STEPS)

    def cosines(self, rows: Ints, directions: Floats) -> Floats:
        """Return the cosine of some of them with each direction, as row × direction."""
        return _products(self.steps, rows, directions / np.float32(_STEPS))

    def sums(self, weights: SparseRows) -> Floats:
        """Return the direction of each weighted sum of their directions."""
        return unit_rows(weighted_sums(weights, self.steps, DIMENSIONS))


@dataclass(frozen=True)
class WordVectors:
    """A vector for each term of a vocabulary, and the means to make one for any other word."""

    tokenizer: Strings  # its JSON; empty for a model that has no vectors
    tokens: Vectors
    terms: Vectors  # and a last one of length 0, for all unseen terms

    @classmethod
    def none(cls) -> Self:
        """Return the vectors of a model that has none."""
        nothing = Vectors.of(np.zeros((1, DIMENSIONS), np.float32))
        return cls(Strings.of([]), nothing, nothing)

    @classmethod
    def for_terms(cls, spellings: Sequence[str]) -> Self:
        """Give each term the vector of its spelling."""
        table = _pretrained()
        return cls(table.tokenizer, table.tokens, table.of([*spellings, ""]))

    def of(self, words: Sequence[str]) -> Vectors:
        """Return each word's vector, which is the sum of its tokens'.

        Numbers and codes get none, or 12 would be much like 21.
        """
        if not len(self.tokenizer):
            return Vectors.of(np.zeros((len(words), DIMENSIONS), np.float32))
        ids = [self._token_ids(word) if len(word) <= MAX_LETTERS else [] for word in words]
        tokens = np.array([token for own in ids for token in own], np.int64)
        weights = SparseRows(offsets_of(list(map(len, ids))), tokens, self.tokens.lengths[tokens])
        return Vectors.of(weighted_sums(weights, self.tokens.steps, DIMENSIONS) / _STEPS)

    def rows_of(self, terms: Ints) -> Ints:
        """Return each term's row in `terms`."""
        return np.minimum(terms, len(self.terms.lengths) - 1)

    def nearest(self, word: str) -> tuple[Ints, Floats]:
        """Return the terms that are nearest to a word, and their cosines."""
        own = self.of([word]).steps[0].astype(np.int16)
        terms, cosines = _above(self.terms.steps[:MAX_SEARCHED_TERMS], own, MIN_COSINE)
        best = (-cosines).argsort(kind="stable")[:MAX_SIMILAR]
        return terms[best], np.minimum(cosines[best], 1)

    @cached_property
    def _token_ids(self) -> Callable[[str], list[int]]:
        """Cuts a word into tokens, and remembers the latest words."""
        encode = _compile(self.tokenizer[0]).encode

        @lru_cache(_MAX_REMEMBERED_WORDS)
        def token_ids(word: str) -> list[int]:
            has_digit = not word.isalpha() and any(map(str.isdigit, word))
            return [] if has_digit else encode(word.lower(), add_special_tokens=False).ids

        return token_ids


@njit(cache=True, nogil=True)
def _quantised(vectors: Floats) -> tuple[Ints, Floats]:
    """Return the fields of `Vectors`."""
    steps, lengths = np.empty(vectors.shape, np.int8), np.empty(len(vectors), np.float32)
    for row, vector in enumerate(vectors):
        squares = 0.0
        for value in vector:
            squares += value * value
        lengths[row] = np.sqrt(squares)
        scale = _STEPS / max(lengths[row], EPSILON)
        for dimension, value in enumerate(vector):
            steps[row, dimension] = min(max(np.rint(value * scale), -127), 127)
    return steps, lengths


@njit(cache=True, nogil=True)
def _above(steps: Ints, own: Ints, min_cosine: float) -> tuple[Ints, Floats]:
    """Return the rows of `steps` that are so near to `own`, and their cosines."""
    rows, cosines, size = np.empty(len(steps), np.int64), np.empty(len(steps), np.float32), 0
    for row in range(len(steps)):
        product = np.int32(0)  # in integers of 32 bits, this takes a third of the time
        for dimension in range(DIMENSIONS):
            product = np.int32(product + steps[row, dimension] * own[dimension])
        if product > min_cosine * _STEPS**2:
            rows[size], cosines[size], size = row, product / _STEPS**2, size + 1
    return rows[:size], cosines[:size]


@njit(cache=True, nogil=True, fastmath=True)
def _products(steps: Ints, rows: Ints, directions: Floats) -> Floats:
    """Return `steps[rows] @ directions.T`. BLAS would start threads that slow other searches."""
    products = np.empty((len(rows), len(directions)), np.float32)
    vector = np.empty(DIMENSIONS, np.float32)
    for at, row in enumerate(rows):
        for dimension in range(DIMENSIONS):
            vector[dimension] = steps[row, dimension]
        for column in range(len(directions)):
            total = np.float32(0)
            for dimension in range(DIMENSIONS):
                total += vector[dimension] * directions[column, dimension]
            products[at, column] = total
    return products


@cache
def _compile(tokenizer: str) -> CompiledTokenizer:
    """Build a tokenizer, which all the models of a process then share."""
    return Tokenizer.from_str(tokenizer).compile()


@cache
def _pretrained() -> WordVectors:
    """Read the table from its package's files. Importing the package would set up logging."""
    package = distribution("wordllama")
    (table,) = load_file(str(package.locate_file(_TABLE))).values()
    tokenizer = Strings.of([Path(str(package.locate_file(_TOKENIZER))).read_text("utf-8")])
    tokens = Vectors.of(table[:, :DIMENSIONS].astype(np.float32))
    return WordVectors(tokenizer, tokens, WordVectors.none().terms)
