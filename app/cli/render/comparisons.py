"""Similarity matrices and clusterings, as text and as JSON."""

from collections.abc import Iterator

import numpy as np

from senserank.api.compare import Clustering, Similarities
from senserank.cli.render.hits import summary
from senserank.terminal import as_json, one_line

_SHOWN_PAIRS, _SHOWN_IDS = 20, 5


def matrix_as_json(result: Similarities) -> Iterator[str]:
    """In pieces, since millions of Python floats would take far more memory than the matrix."""
    yield f'{{"ids":{as_json(result.ids)},"matrix":['
    for number, row in enumerate(result.matrix):
        yield f"{',' if number else ''}{as_json(row.astype(float).round(6).tolist())}"
    yield "]}\n"


def closest_pair_lines(result: Similarities) -> Iterator[str]:
    scores, ids = np.triu(result.matrix, 1).ravel(), result.ids
    pair_count = len(ids) * (len(ids) - 1) // 2
    best = np.argpartition(-scores, min(_SHOWN_PAIRS, len(scores) - 1))[:_SHOWN_PAIRS]
    best = np.sort(best[scores[best] > 0])
    yield f"The {len(best)} closest of {pair_count:,} pairs; --format json gives them all"
    for cell in best[np.argsort(-scores[best], kind="stable")].tolist():
        first, second = divmod(cell, len(ids))
        yield f"{scores[cell]:.3f}  {one_line(ids[first])}  {one_line(ids[second])}"


def cluster_lines(result: Clustering) -> Iterator[str]:
    for cluster in result.clusters:
        terms = one_line(", ".join(cluster.key_terms))
        yield f"Cluster {cluster.number}, {len(cluster.ids):,} documents: {terms}"
        more = ", ..." if len(cluster.ids) > _SHOWN_IDS else ""
        yield f"    {summary(('', ', '.join(cluster.ids[:_SHOWN_IDS]) + more), 96)}"
