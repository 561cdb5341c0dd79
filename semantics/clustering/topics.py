"""Documents as topics: what clusters best, and what a cluster is about."""

import numpy as np
from scipy import sparse
from sklearn.utils.extmath import randomized_svd

from senserank.semantics.arrays import Floats, Ints, unit_rows, unit_sparse_rows, weighted_sums
from senserank.semantics.model import Model
from senserank.semantics.profiles import Profiles, log_tf_idf

DIMENSIONS_PER_CLUSTER = 3
MAX_DIMENSIONS = 300
SENSE_WEIGHT = 0.7
BURSTINESS_POWER = 0.4
REFINEMENTS = 2
KEY_TERMS = 8


class Topics:
    def __init__(self, profiles: Profiles, model: Model) -> None:
        self._profiles, self._model = profiles, model
        known = model.vocabulary.first_sense
        table = profiles.table.where(profiles.table.features < known)
        is_number = np.array([word[:1].isdigit() for word in model.vocabulary.spellings.tolist()])
        importance = model.idfs[:known] * model.burstiness**BURSTINESS_POWER * (is_number == 0)
        values = np.log1p(table.counts + table.prominent_counts) * importance[table.features]
        self._words = sparse.csr_array((values, table.features, table.offsets), (len(table), known))
        # A word of one document can't join it to any other.
        is_shared = np.bincount(table.features, minlength=known) > 1
        self._shared = unit_sparse_rows(self._words[:, np.flatnonzero(is_shared)])

    def vectors(self, cluster_count: int, seed: int) -> Floats:
        """A few SVD dimensions for each cluster, beside the senses' vectors."""
        rank = min(DIMENSIONS_PER_CLUSTER * cluster_count, MAX_DIMENSIONS, *self._shared.shape)
        parts = [SENSE_WEIGHT * self._sense_vectors()]
        if rank:
            left, values, _ = randomized_svd(self._shared, rank, random_state=seed)
            parts.append(unit_rows(left * values) * (np.diff(self._shared.indptr) > 0)[:, None])
        return np.hstack(parts, dtype=np.float32)

    def refined(self, labels: Ints) -> Ints:
        """Moves each document to the cluster whose other members' words are most like its own."""
        words, rows = self._shared, np.arange(len(labels))
        own = (words**2).sum(axis=1)
        for _ in range(REFINEMENTS):
            sums = _members(labels) @ words
            products = (words @ sums.T).toarray()
            squares = np.tile((sums**2).sum(axis=1), (len(labels), 1))
            squares[rows, labels] += own - 2 * products[rows, labels]
            products[rows, labels] -= own
            cosines = products / np.sqrt(squares.clip(1e-6))
            moved = np.where(
                cosines.max(axis=1) > cosines[rows, labels] + 1e-3, cosines.argmax(axis=1), labels
            )
            # A cluster that would be emptied keeps its members.
            while not (is_kept := np.isin(labels, moved)).all():
                moved = np.where(is_kept, moved, labels)
            labels = moved
        return labels

    def key_terms(self, labels: Ints) -> list[list[str]]:
        """For each cluster, the words that weigh most above their mean in all documents."""
        words, terms = unit_sparse_rows(self._words), []
        sums, overall = _members(labels) @ words, words.mean(axis=0) * (labels.max() > 0)
        for label, size in enumerate(np.bincount(labels)):
            row = sums[[label]]
            excess = row.data / size - overall[row.indices]
            best = np.argsort(-excess, kind="stable")[: min(KEY_TERMS, np.sum(excess > 0))]
            terms.append([self._model.vocabulary.spellings[term] for term in row.indices[best]])
        return terms

    def _sense_vectors(self) -> Floats:
        """Centred, and faint for a text that WordNet can hardly read."""
        table, model = self._profiles.table, self._model
        is_sense = model.vocabulary.is_sense(table.features)
        cells = table.offsets, table.features, log_tf_idf(table, model.idfs)
        known = model.wordnet.senses.vectors
        vectors = unit_rows(
            weighted_sums(cells, model.vocabulary.first_sense, known, known.shape[1])
        )
        readable = np.minimum(3 * table.total(is_sense) / table.total(~is_sense).clip(1, 100), 1)
        return readable[:, None] * unit_rows(vectors - vectors.mean(axis=0))


def _members(labels: Ints) -> sparse.csr_array:
    return sparse.csr_array((np.ones(len(labels)), (labels, np.arange(len(labels)))))
