"""How much each word of a query matters: its idf, corrected for what idf can't see."""

from collections.abc import Sequence

import numpy as np

from senserank.semantics.arrays import Floats, Ints, unit_rows
from senserank.semantics.model import Model
from senserank.semantics.respelling import Respelling

COUNT_POWER = 0.75
BURSTINESS_POWER = 0.4
GENERALITY_POWER = 0.05
REDUNDANCY = 0.8
TELLING_LENGTH = 10.0  # of a pretrained vector; "get" has 4, and "battery" 11
ENOUGH_DOCUMENTS = 200  # for idf alone to show which words say little


def term_weights(terms: Ints, counts: Ints, definition_uses: Ints, model: Model) -> Floats:
    """Weigh each query term by its idf, count, generality, burstiness and redundancy.

    `terms` must be in ascending order, so that those that the model knows come first.
    `definition_uses` counts each term's uses in WordNet's definitions.
    """
    weights = counts**COUNT_POWER * model.idf(terms)
    # "Describe" may be rare in a corpus, but the dictionary shows it to be a word for all uses.
    weights /= (1.0 + definition_uses) ** GENERALITY_POWER
    known = terms[terms < len(model.burstiness)]
    weights[: len(known)] *= model.burstiness[known] ** BURSTINESS_POWER
    placed = terms[terms < len(model.space.word_vectors)]
    repeated = redundancy(model.space.word_vectors[placed], weights[: len(placed)])
    weights[: len(placed)] *= np.exp(-REDUNDANCY * repeated)
    return weights


def rarity_among_spellings(
    terms: Ints, order: Ints, respellings: Sequence[Respelling], model: Model
) -> Floats:
    """Return the share of its idf that each term keeps, being no rarer than its other spellings.

    "Corona" is no rare word in a corpus that is full of "coronavirus".
    """
    own = model.idf(terms)
    idfs = own.copy()
    for other in respellings:
        rows = order[list(other.replaced)]
        if not other.marks:  # the corpus has no count of "log out"
            idfs[rows] = np.minimum(idfs[rows], model.idf(np.array(other.terms)).sum())
    return idfs / own


def general_importance(lengths: Floats, model: Model) -> Floats:
    """Return a factor for each word by its vector's length, if the corpus is too small to say."""
    doubt = max(1 - model.sample_size / ENOUGH_DOCUMENTS, 0)
    return np.where(lengths > 0, np.minimum(lengths / TELLING_LENGTH, 1), 1) ** (2 * doubt)


def redundancy(vectors: Floats, weights: Floats) -> Floats:
    """Return each word's cosine with the weighted sum of the other words.

    Words that always occur together say one thing twice.
    """
    if len(vectors) < 2:
        return np.zeros(len(vectors))
    directions = unit_rows(vectors)
    rest = weights @ directions - weights[:, None] * directions
    return (unit_rows(rest) * directions).sum(axis=1)
