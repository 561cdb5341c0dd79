"""Clustering from a similarity matrix alone: TextSim's vectors depend on the pair."""

import warnings
from collections.abc import Callable

import numpy as np
from numba import njit
from scipy import linalg, sparse
from scipy.sparse.linalg import eigsh
from sklearn.cluster import KMeans
from sklearn.exceptions import ConvergenceWarning

from senserank.semantics.arrays import Floats, Ints, nearest, unit_rows

TRIALS = 10
NEIGHBOURS_PER_ROOT = 1.4  # times the root of the number of documents
_MAX_ROUNDS = 30
_MAX_FOR_DENSE = 1000  # documents; for more, a sparse eigensolver is used
_MIN_GAIN = 1e-9  # a move that gains less is a rounding error
_EXTRA_DEGREE = 0.01  # so that a document with hardly any neighbour is no cluster of its own
_MIN_SIZE_FOR_EXTRA_VECTOR = 10  # documents for each cluster
_MAX_SEED = 1 << 31


def kmeans(similarity: Floats, count: int, rng: np.random.Generator) -> Ints:
    """Label the documents by spherical k-means, keeping the best of `TRIALS` random starts.

    It works in kernel form and moves one document at a time, as CLUTO does.
    """
    trials = []
    for _ in range(TRIALS):
        seeds = rng.choice(len(similarity), count, replace=False)
        labels = similarity[seeds].argmax(axis=0)
        labels[seeds] = np.arange(count)
        cohesion = _improve(similarity, labels, count, rng.permutation(len(labels)))
        trials.append((cohesion, labels))
    return max(trials, key=lambda trial: trial[0])[1]


def bisecting(similarity: Floats, count: int, rng: np.random.Generator) -> Ints:
    """Label the documents by splitting the largest cluster in two until there are enough."""
    labels = np.zeros(len(similarity), np.int64)
    for new in range(1, count):
        members = np.flatnonzero(labels == np.bincount(labels).argmax())
        labels[members[kmeans(similarity[np.ix_(members, members)], 2, rng) == 1]] = new
    return labels


def spectral(similarity: Floats, count: int, rng: np.random.Generator) -> Ints:
    """Label the documents by k-means on the leading eigenvectors of their neighbour graph.

    This is the method of Ng, Jordan and Weiss (2001).
    """
    size = len(similarity)
    neighbours = min(int(NEIGHBOURS_PER_ROOT * np.sqrt(size)), size // count)
    graph = nearest(similarity - np.diag(similarity.diagonal()), neighbours).astype(float)
    graph += graph.T
    scale = sparse.diags_array(1 / np.sqrt(graph.sum(axis=1) + _EXTRA_DEGREE))
    graph = scale @ graph @ scale
    # One vector more than the clusters, since the first only tells how connected each document is.
    wanted = count + 1 if size >= _MIN_SIZE_FOR_EXTRA_VECTOR * count else min(count, size)
    if size <= _MAX_FOR_DENSE or not graph.nnz:
        vectors = linalg.eigh(graph.toarray(), subset_by_index=(size - wanted, size - 1))[1]
    else:
        vectors = eigsh(graph, wanted, which="LA", v0=rng.random(size))[1]
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):  # raised for copies
        means = KMeans(count, n_init=TRIALS, random_state=rng.integers(_MAX_SEED))
        return means.fit_predict(unit_rows(vectors))


ALGORITHMS: dict[str, Callable[[Floats, int, np.random.Generator], Ints]] = {
    algorithm.__name__: algorithm for algorithm in (spectral, kmeans, bisecting)
}


@njit(cache=True, nogil=True)
def _improve(similarity: Floats, labels: Ints, count: int, order: Ints) -> float:
    """Change `labels` in place while the clusters' cohesion grows, and return that cohesion.

    Cohesion is Σ √(the summed similarities within a cluster), CLUTO's criterion I2.
    """
    # pulls[cluster, document] sums the document's similarities to the cluster's members, and
    # totals[cluster] the similarities among the members.
    pulls, sizes, totals = np.zeros((count, len(labels))), np.zeros(count), np.zeros(count)
    for row, label in enumerate(labels):
        pulls[label] += similarity[row]
        sizes[label] += 1
    for row, label in enumerate(labels):
        totals[label] += pulls[label, row]
    for _ in range(_MAX_ROUNDS):
        moves = 0
        for row in order:
            home, own = labels[row], similarity[row, row]
            if sizes[home] == 1:
                continue
            left = max(totals[home] - 2 * pulls[home, row] + own, 0)
            best, best_gain = home, np.sqrt(totals[home]) - np.sqrt(left) + _MIN_GAIN
            for label in range(count):
                joined = max(totals[label] + 2 * pulls[label, row] + own, 0)
                if label != home and np.sqrt(joined) - np.sqrt(totals[label]) > best_gain:
                    best, best_gain = label, np.sqrt(joined) - np.sqrt(totals[label])
            if best != home:
                totals[home], totals[best] = left, totals[best] + 2 * pulls[best, row] + own
                pulls[home] -= similarity[row]
                pulls[best] += similarity[row]
                sizes[home], sizes[best], labels[row] = sizes[home] - 1, sizes[best] + 1, best
                moves += 1
        if not moves:
            break
    return np.sqrt(totals).sum()
