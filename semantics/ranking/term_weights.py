"""How much each word of a query matters: its idf, corrected for what idf can't see."""

from collections.abc import Sequence

import numpy as np
from numba import njit

from senserank.semantics.arrays import EPSILON, Floats, Ints
from senserank.semantics.model import Model
from senserank.semantics.respelling import Respelling

COUNT_POWER = 0.75
BURSTINESS_POWER = 0.4
GENERALITY_POWER = 0.05
REDUNDANCY = 0.8
TELLING_LENGTH = 10.0  # of a pretrained vector; "get" has 4, and "battery" 11
ENOUGH_DOCUMENTS = 200  # for idf alone to show which words say little

_ROUNDING_ERROR = 1e-9


def term_weights(terms: Ints, counts: Ints, definition_uses: Ints, model: Model) -> Floats:
    """Weigh each query term by its idf, count, generality, burstiness and redundancy.

    `terms` must be in ascending order, so that those that the model knows come first.
    `definition_uses` counts each term's uses in WordNet's definitions.
    """
    weights = _corrected(model.idf(terms), terms, counts, definition_uses, model.burstiness)
    placed = terms[terms < len(model.space.word_vectors)]
    repeated = redundancy(model.space.word_vectors[placed], weights[: len(placed)])
    weights[: len(placed)] *= np.exp(-REDUNDANCY * repeated)
    return weights


@njit(cache=True, nogil=True)
def _corrected(
    idfs: Floats, terms: Ints, counts: Ints, definition_uses: Ints, burstiness: Floats
) -> Floats:
    weights = np.empty(len(terms))
    for row, term in enumerate(terms):
        # "Describe" may be rare in a corpus, but the dictionary shows it to be a word for all uses.
        generality = (1.0 + definition_uses[row]) ** GENERALITY_POWER
        weights[row] = counts[row] ** COUNT_POWER * idfs[row] / generality
        if term < len(burstiness):
            weights[row] *= burstiness[term] ** BURSTINESS_POWER
    return weights


def rarity_among_spellings(
    terms: Ints, order: Ints, respellings: Sequence[Respelling], model: Model
) -> Floats:
    """Return the share of its idf that each term keeps, being no rarer than its other spellings.

    "Corona" is no rare word in a corpus that is full of "coronavirus".
    """
    own = model.idf(terms)
    idfs = own.tolist()
    for other in respellings:
        if not other.marks:  # the corpus has no count of "log out"
            for at in other.replaced:
                idfs[order[at]] = min(idfs[order[at]], other.idf)
    return np.array(idfs, own.dtype) / own


def general_importance(lengths: Floats, model: Model) -> Floats:
    """Return a factor for each word by its vector's length, if the corpus is too small to say."""
    if (doubt := 1 - model.sample_size / ENOUGH_DOCUMENTS) <= 0:
        return np.ones(len(lengths))
    return np.where(lengths > 0, np.minimum(lengths / TELLING_LENGTH, 1), 1) ** (2 * doubt)


@njit(cache=True, nogil=True, fastmath=True)
def redundancy(vectors: Floats, weights: Floats) -> Floats:
    """Return each word's cosine with the weighted sum of the other words.

    Words that always occur together say one thing twice.
    """
    count, width = vectors.shape
    cosines, directions, total = np.zeros(count), np.empty((count, width)), np.zeros(width)
    for row, vector in enumerate(vectors):
        length = max(np.sqrt(_dot(vector, vector)), EPSILON)
        for dimension in range(width):
            directions[row, dimension] = vector[dimension] / length
            total[dimension] += weights[row] * directions[row, dimension]
    rest = np.empty(width)
    for row, direction in enumerate(directions):
        for dimension in range(width):
            rest[dimension] = total[dimension] - weights[row] * direction[dimension]
        length = np.sqrt(_dot(rest, rest))
        if length > _ROUNDING_ERROR:  # else the word is alone
            cosines[row] = _dot(rest, direction) / length
    return cosines


@njit(cache=True, nogil=True, fastmath=True)
def _dot(first: Floats, second: Floats) -> float:
    total = 0.0
    for at in range(len(first)):
        total += first[at] * second[at]
    return total
