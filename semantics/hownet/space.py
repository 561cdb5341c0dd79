"""Paper C's sememe vector space."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import shortest_path

from senserank.semantics.analysis.analyzer import term_keys_of
from senserank.semantics.analysis.tokenizer import fold
from senserank.semantics.arrays import Floats, Ints
from senserank.semantics.errors import InputError
from senserank.semantics.hownet.files import HowNet
from senserank.semantics.model import Model, Vocabulary

Vector = dict[int | str, float]  # by sememe row, or by the name of a dimension of its own


def sememe_similarity(parents: Sequence[int], alpha: float) -> Floats:
    """Return paper C's equation 10 for all pairs of sememes.

    A root has depth 1, and sememes of different trees score 0.
    """
    rows = np.arange(len(parents))
    edges = sparse.csr_array((np.ones(len(rows)), (rows, parents)), (len(rows), len(rows)))
    distances = shortest_path(edges, directed=False, unweighted=True)
    depths = 1 + distances[:, rows == parents].min(axis=1, initial=np.inf)
    if np.isinf(depths).any():
        raise InputError("HowNet's sememe tree has a cycle")
    shallower = alpha * np.minimum.outer(depths, depths)
    return shallower / (shallower + distances)


class SememeSpace:
    """Gives each word a vector, from the sememes of its definitions in HowNet."""

    def __init__(self, hownet: HowNet, alpha: float, betas: Sequence[float]) -> None:
        self._hownet, self._betas = hownet, betas
        # Sememes as vectors whose products are their similarities, less the negative eigenvalues.
        values, vectors = np.linalg.eigh(sememe_similarity(hownet.parents, alpha))
        self._directions = (vectors * np.sqrt(values.clip(0))).astype(np.float32)
        numbered = list(enumerate(hownet.sememes))
        # Where a name recurs, its later use is in the tree of roles.
        self._rows = {
            "sememe": {name: row for row, name in reversed(numbered)},
            "role": {name.split("|")[0]: row for row, name in numbered},
        }
        self._words = list(hownet.definitions)
        self._keys = term_keys_of([fold(word) for word in self._words])
        self._users = defaultdict(list)  # of each concept
        for row, concepts in enumerate(hownet.definitions.values()):
            for concept in concepts:
                self._users[concept].append(row)

    def word_vectors(
        self, features: Ints, vocabulary: Vocabulary
    ) -> tuple[sparse.csr_array, sparse.csr_array, Floats]:
        """Return the features' vectors as three matrices.

        The first is feature × sememe. The second has a column for each word or sememe that HowNet
        lacks. The third holds each sememe's direction.
        """
        terms, words = vocabulary.terms_of(self._keys), defaultdict(list)
        for row in np.flatnonzero(np.isin(terms, features)).tolist():
            words[terms[row]].append(self._words[row])
        count, own = len(self._directions), dict[str, int]()
        rows, columns, values = [], [], []
        for row, feature in enumerate(features.tolist()):
            is_known = feature < vocabulary.first_sense
            name = fold(vocabulary.spellings[feature]) if is_known else f" {feature}"
            for key, value in (self.vector(words[feature]) or {name: 1.0}).items():
                rows.append(row)
                columns.append(
                    key if isinstance(key, int) else count + own.setdefault(key, len(own))
                )
                values.append(value)
        table = sparse.csr_array((values, (rows, columns)), (len(features), count + len(own)), "f4")
        return table[:, :count], table[:, count:], self._directions

    def synonyms(self, features: Ints, model: Model) -> list[str]:
        """Return the model's other words that share a concept with these, commonest first."""
        vocabulary, definitions = model.vocabulary, self._hownet.definitions
        terms = vocabulary.terms_of(self._keys)
        rows = np.flatnonzero(np.isin(terms, features)).tolist()
        alike = [n for row in rows for c in definitions[self._words[row]] for n in self._users[c]]
        found = np.setdiff1d(terms[alike], features)
        return [vocabulary.spellings[term] for term in found[found < vocabulary.first_sense]]

    def vector(self, words: Sequence[str], *, is_inner: bool = False) -> Vector:
        """Return the mean vector of the words' concepts, by paper C's equations 11 and 12.

        A word within a definition adds its own vector, but only one level deep (`is_inner`).
        """
        concepts = [found for word in words for found in self._hownet.definitions.get(word, [])]
        vector: Vector = defaultdict(float)
        for concept in concepts:
            for part, name, kind in self._hownet.items(concept):
                if kind == "word":
                    word = name.split("|")[-1]
                    inner = {} if is_inner else self.vector([word], is_inner=True)
                    addition = inner or {fold(word): 1.0}
                else:
                    addition = {self._rows[kind].get(name, f"{kind} {name}"): 1.0}
                for key, value in addition.items():
                    vector[key] += self._betas[part] * value / len(concepts)
        return vector
