"""Clustering any number of documents: a sample is clustered, and the rest join its clusters."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from xxhash import xxh3_128_intdigest

from senserank.semantics.arrays import Floats, Ints
from senserank.semantics.clustering.algorithms import ALGORITHMS
from senserank.semantics.clustering.topics import Topics
from senserank.semantics.errors import InputError
from senserank.semantics.model import Model
from senserank.semantics.profiles import Profiles
from senserank.semantics.similarity.registry import ChosenMeasure

MAX_CLUSTERS = 500
SAMPLE_BY_TOPICS, SAMPLE_BY_MEASURE = 5000, 2000
EXEMPLARS = 500  # of the sample, which the rest are compared with
_PLACED_AT_ONCE = 6000
_MIN_SQUARED_LENGTH = 1e-9  # of a cluster's centre

Similarity = Callable[[Ints, Ints], Floats]  # of two lists of documents, as a matrix


@dataclass(frozen=True)
class Grouping:
    """The result of clustering: each document's cluster, and what each cluster is about."""

    labels: Ints  # from 0, the largest cluster first
    key_terms: list[list[str]]  # per cluster
    sample: Ints  # the documents that the algorithm saw
    similarity: Floats  # within the sample


def group(
    profiles: Profiles,
    model: Model,
    count: int,
    algorithm: str,
    measure: ChosenMeasure | None,
    seed: int,
) -> Grouping:
    """Divide the documents into `count` clusters by the named algorithm.

    They are compared by `measure`, or by their topic vectors if it is None. Copies stay together,
    and a document with no words joins the largest cluster.
    """
    rng, topics = np.random.default_rng(seed), Topics(profiles, model)
    originals, has_words = _originals(profiles), profiles.lengths > 0
    usable = rng.permutation(np.unique(originals[has_words]))
    if count > len(usable):
        raise InputError(
            f"{len(usable):,} different documents with words can't make {count:,} clusters"
        )
    limit = SAMPLE_BY_TOPICS if measure is None else SAMPLE_BY_MEASURE
    sample, rest = np.sort(usable[:limit]), usable[limit:]
    if measure is None:
        similarity = _by_vectors(topics.vectors(count, seed))
    else:
        similarity = _by_measure(measure, profiles, sample, model)

    matrix = similarity(sample, sample)
    labels: Ints = np.zeros(len(profiles), np.int64)
    labels[sample] = ALGORITHMS[algorithm](matrix, count, rng)
    if len(rest):
        labels[rest] = _placed(rest, sample, labels[sample], matrix, similarity, rng)
    labels = labels[originals]
    if measure is None and algorithm == "spectral":
        labels = topics.refined(labels)
    sizes = np.bincount(labels[has_words], minlength=count)
    ranks_by_size = np.argsort(-sizes, kind="stable").argsort()
    labels = np.where(has_words, ranks_by_size[labels], 0)
    return Grouping(labels, topics.key_terms(labels), sample, matrix)


def _originals(profiles: Profiles) -> Ints:
    """Return, for each document, the first document that has the same words."""
    table, firsts = profiles.table, dict[int, int]()
    cells = np.column_stack([table.features, table.counts, table.prominent_counts])
    hashes = (xxh3_128_intdigest(cells[a:b].tobytes()) for a, b in pairwise(table.offsets.tolist()))
    return np.array([firsts.setdefault(key, row) for row, key in enumerate(hashes)])


def _by_vectors(vectors: Floats) -> Similarity:
    """Return a function that compares documents by the products of their vectors."""
    return lambda rows, columns: vectors[rows] @ vectors[columns].T


def _by_measure(
    measure: ChosenMeasure, profiles: Profiles, sample: Ints, model: Model
) -> Similarity:
    """Return a function that compares documents by a measure, which learns from the sample."""
    reference = profiles.rows(sample)

    def similarity(rows: Ints, columns: Ints) -> Floats:
        left, right = (reference if at is sample else profiles.rows(at) for at in (rows, columns))
        return measure.between(left, right, reference, model).matrix()

    return similarity


def _placed(
    rest: Ints,
    sample: Ints,
    labels: Ints,
    matrix: Floats,
    similarity: Similarity,
    rng: np.random.Generator,
) -> Ints:
    """Label each document outside the sample with the cluster whose centre is closest.

    A centre is the sum of a few exemplars of the cluster, so only similarities are needed.
    """
    names, each = np.unique(labels), max(EXEMPLARS // len(np.unique(labels)), 1)
    groups = [rng.permutation(np.flatnonzero(labels == name))[:each] for name in names]
    lengths = np.sqrt(
        [max(matrix[np.ix_(rows, rows)].sum(), _MIN_SQUARED_LENGTH) for rows in groups]
    )
    centres = np.repeat(np.diag(1 / lengths), [len(rows) for rows in groups], axis=0)
    exemplars = sample[np.concatenate(groups)]
    blocks = np.array_split(rest, len(rest) // _PLACED_AT_ONCE + 1)
    closest = [(similarity(block, exemplars) @ centres).argmax(axis=1) for block in blocks]
    return names[np.concatenate(closest)]
