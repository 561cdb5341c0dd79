"""Any number of documents into clusters: a sample by its similarity matrix, the rest by that."""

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

Similarity = Callable[[Ints, Ints], Floats]


@dataclass(frozen=True)
class Grouping:
    labels: Ints  # from 0, the largest cluster first
    key_terms: list[list[str]]
    sample: Ints
    similarity: Floats  # within the sample


def group(
    profiles: Profiles,
    model: Model,
    count: int,
    algorithm: str,
    measure: ChosenMeasure | None,
    seed: int,
) -> Grouping:
    """With no measure, by topic vectors. A document with no words joins the largest cluster."""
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
        vectors = topics.vectors(count, seed)
        similarity: Similarity = lambda rows, columns: vectors[rows] @ vectors[columns].T  # noqa: E731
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
    labels = np.argsort(-sizes, kind="stable").argsort()[labels] * has_words
    return Grouping(labels, topics.key_terms(labels), sample, matrix)


def _originals(profiles: Profiles) -> Ints:
    """For each document, the first that has the same words. Copies must stay together."""
    table, firsts = profiles.table, dict[int, int]()
    cells = np.column_stack([table.features, table.counts, table.prominent_counts])
    hashes = (xxh3_128_intdigest(cells[a:b].tobytes()) for a, b in pairwise(table.offsets.tolist()))
    return np.array([firsts.setdefault(key, row) for row, key in enumerate(hashes)])


def _by_measure(
    measure: ChosenMeasure, profiles: Profiles, sample: Ints, model: Model
) -> Similarity:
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
    """Each joins the cluster with whose centre, in kernel form, it has the highest cosine."""
    names, each = np.unique(labels), max(EXEMPLARS // len(np.unique(labels)), 1)
    groups = [rng.permutation(np.flatnonzero(labels == name))[:each] for name in names]
    lengths = np.sqrt([max(matrix[np.ix_(rows, rows)].sum(), 1e-9) for rows in groups])
    centres = np.repeat(np.diag(1 / lengths), [len(rows) for rows in groups], axis=0)
    exemplars = sample[np.concatenate(groups)]
    blocks = np.array_split(rest, len(rest) // _PLACED_AT_ONCE + 1)
    return names[
        np.concatenate([(similarity(b, exemplars) @ centres).argmax(axis=1) for b in blocks])
    ]
