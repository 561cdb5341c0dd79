"""Renders how similar texts are: two with an explanation, or all pairs of a file."""

from collections.abc import Iterator

import numpy as np

from senserank.api.compare import Similarities
from senserank.api.compare_texts import TextComparison
from senserank.cli.render.explanations import explanation_lines, legend_lines
from senserank.terminal import as_json, one_line

_MAX_PAIRS = 20
_JSON_DECIMALS = 6


def two_texts_as_json(result: TextComparison) -> str:
    """Return the comparison of two texts as one JSON object."""
    return as_json({"ids": ["1", "2"], **vars(result), "matrix": result.matrix.tolist()})


def two_texts_lines(result: TextComparison) -> Iterator[str]:
    """Yield the score of two texts, its explanation and the legend."""
    yield f"{result.score:.3f}"
    yield from explanation_lines(result.explanation)
    yield from legend_lines(result.explanation)


def matrix_as_json(result: Similarities) -> Iterator[str]:
    """Yield one JSON object row by row, since millions of Python floats take too much memory."""
    yield f'{{"ids":{as_json(result.ids)},"matrix":['
    for number, row in enumerate(result.matrix):
        if number:
            yield ","
        yield as_json(row.astype(float).round(_JSON_DECIMALS).tolist())
    yield "]}\n"


def closest_pair_lines(result: Similarities) -> Iterator[str]:
    """Yield the most similar pairs of documents, the closest first."""
    scores, ids = np.triu(result.matrix, 1).ravel(), result.ids
    pair_count = len(ids) * (len(ids) - 1) // 2
    best = np.argpartition(-scores, min(_MAX_PAIRS, len(scores) - 1))[:_MAX_PAIRS]
    best = np.sort(best[scores[best] > 0])
    yield f"The {len(best)} closest of {pair_count:,} pairs; --format json gives them all"
    for cell in best[np.argsort(-scores[best], kind="stable")].tolist():
        first, second = divmod(cell, len(ids))
        yield f"{scores[cell]:.3f}  {one_line(ids[first])}  {one_line(ids[second])}"
