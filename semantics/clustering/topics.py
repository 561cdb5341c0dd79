"""Documents as topics: what clusters best, and what a cluster is about."""

import numpy as np
from scipy import sparse
from sklearn.utils.extmath import randomized_svd

from senserank.semantics.arrays import Floats, Ints, unit_rows, unit_sparse_rows
from senserank.semantics.model import Model
from senserank.semantics.profiles import Profiles, sense_vectors

DIMENSIONS_PER_CLUSTER = 3
MAX_DIMENSIONS = 300
SENSE_WEIGHT = 0.7
ENCODER_WEIGHT = 1.2
BURSTINESS_POWER = 0.4
REFINEMENTS = 2
KEY_TERMS = 8

_MIN_SQUARED_LENGTH = 1e-6  # of a cluster's summed words
_MIN_GAIN = 1e-3  # in cosine, for a document to move
# A text's senses count fully if it has one for every 3 terms, counting at most 100 terms.
_TERMS_PER_SENSE, _MAX_COUNTED_TERMS = 3, 100


class Topics:
    """The weighted words of some documents, from which vectors and key terms are made."""

    def __init__(self, profiles: Profiles, model: Model) -> None:
        self._profiles, self._model = profiles, model
        known = model.vocabulary.first_sense
        table = profiles.table.where(profiles.table.features < known)
        is_number = np.array([word[:1].isdigit() for word in model.vocabulary.spellings.tolist()])
        importance = model.idfs[:known] * model.burstiness**BURSTINESS_POWER
        importance[np.flatnonzero(is_number)] = 0
        values = np.log1p(table.counts + table.prominent_counts) * importance[table.features]
        self._words = sparse.csr_array((values, table.features, table.offsets), (len(table), known))
        # A word of one document can't join it to any other.
        is_shared = np.bincount(table.features, minlength=known) > 1
        self._shared = unit_sparse_rows(self._words[:, np.flatnonzero(is_shared)])

    def vectors(self, cluster_count: int, seed: int) -> Floats:
        """Return each document's sense vector joined to an SVD vector and any encoder's."""
        rank = min(DIMENSIONS_PER_CLUSTER * cluster_count, MAX_DIMENSIONS, *self._shared.shape)
        parts = [SENSE_WEIGHT * self._sense_vectors()]
        if rank:
            left, values, _ = randomized_svd(self._shared, rank, random_state=seed)
            by_words = unit_rows(left * values)
            by_words[np.diff(self._shared.indptr) == 0] = 0  # or rounding errors would be blown up
            parts.append(by_words)
        if self._profiles.encoded.any():
            encoded = unit_rows(self._profiles.encoded.astype(np.float32))
            parts.append(ENCODER_WEIGHT * unit_rows(encoded - encoded.mean(axis=0)))
        return np.hstack(parts, dtype=np.float32)

    def refined(self, labels: Ints) -> Ints:
        """Move each document to the cluster whose other members' words are most like its own."""
        words, rows = self._shared, np.arange(len(labels))
        own = (words**2).sum(axis=1)
        for _ in range(REFINEMENTS):
            sums = _members(labels) @ words
            products = (words @ sums.T).toarray()
            squares = np.tile((sums**2).sum(axis=1), (len(labels), 1))
            # Take each document out of its own cluster.
            squares[rows, labels] += own - 2 * products[rows, labels]
            products[rows, labels] -= own
            cosines = products / np.sqrt(squares.clip(_MIN_SQUARED_LENGTH))
            gains = cosines.max(axis=1) > cosines[rows, labels] + _MIN_GAIN
            moved = np.where(gains, cosines.argmax(axis=1), labels)
            # A cluster that would be emptied keeps its members.
            while not (is_kept := np.isin(labels, moved)).all():
                moved = np.where(is_kept, moved, labels)
            labels = moved
        return labels

    def key_terms(self, labels: Ints) -> list[list[str]]:
        """Return each cluster's words that weigh most above their mean in all documents."""
        words, terms = unit_sparse_rows(self._words), []
        sums = _members(labels) @ words
        # A single cluster is all documents, so nothing would weigh above the mean.
        overall = words.mean(axis=0) if labels.max() > 0 else np.zeros(words.shape[1])
        for label, size in enumerate(np.bincount(labels)):
            row = sums[[label]]
            excess = row.data / size - overall[row.indices]
            best = np.argsort(-excess, kind="stable")[: min(KEY_TERMS, np.sum(excess > 0))]
            terms.append([self._model.vocabulary.spellings[term] for term in row.indices[best]])
        return terms

    def _sense_vectors(self) -> Floats:
        """Return the centred sense vectors, shortened for texts that WordNet can hardly read."""
        table = self._profiles.table
        vectors = sense_vectors(table, self._model)
        is_sense = self._model.vocabulary.is_sense(table.features)
        term_counts = table.count(~is_sense).clip(1, _MAX_COUNTED_TERMS)
        readable = np.minimum(_TERMS_PER_SENSE * table.count(is_sense) / term_counts, 1)
        return readable[:, None] * unit_rows(vectors - vectors.mean(axis=0))


def _members(labels: Ints) -> sparse.csr_array:
    """Return the cluster × document matrix that has 1 for each member."""
    return sparse.csr_array((np.ones(len(labels)), (labels, np.arange(len(labels)))))
