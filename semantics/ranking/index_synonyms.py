"""A query whose words include the synonyms that the user's index gives them.

As on the engine, single words that stand for each other count as one term, and the words of a
longer synonym are terms of their own.
"""

from collections.abc import Sequence
from dataclasses import replace
from itertools import islice, product

import numpy as np

from senserank.semantics.arrays import Ints, find, unit_rows
from senserank.semantics.model import Model
from senserank.semantics.ranking.queries import Query
from senserank.semantics.ranking.recent_queries import read_query

Stretch = Sequence[str]  # the ways to write one part of a query; most parts have only one

MAX_WORDINGS = 16


def with_index_synonyms(typed: Query, stretches: Sequence[Stretch], model: Model) -> Query:
    """Return the query that has all the ways to write each stretch of the `typed` one.

    It scores the same whichever of those ways was typed.
    """
    stretches = [sorted(ways) for ways in stretches]
    query = read_query(" ".join(", ".join(ways) for ways in stretches), model)
    if not isinstance(query, Query) or not len(query.terms):
        return typed
    heads, weights = np.arange(len(query.terms)), query.weights.copy()
    for ways in stretches:
        by_way = _terms_of_each(ways, query, model) if len(ways) > 1 else []
        # A rare way to say a thing says no more than a common one.
        totals = [query.weights[rows].sum() for rows in by_way]
        for rows, total in zip(by_way, totals, strict=True):
            weights[rows] = np.minimum(weights[rows], query.weights[rows] * min(totals) / total)
        if single := [int(rows[0]) for rows in by_way if len(rows) == 1]:
            # An explanation names the word that was typed.
            head = max(single, key=lambda row: query.terms[row] in typed.terms)
            heads[np.isin(heads, heads[single])] = head
    wordings = [" ".join(parts) for parts in islice(product(*stretches), MAX_WORDINGS)]
    merged = _merged(replace(query, weights=weights), heads)
    return replace(merged, text=typed.text, wordings=wordings)


def _terms_of_each(ways: Stretch, query: Query, model: Model) -> list[Ints]:
    """Return the terms of each of the `ways` that has any, as indexes into the query's."""
    readings = (read_query(way, model) for way in ways)
    found = (find(query.terms, item.terms) for item in readings if isinstance(item, Query))
    return [rows for rows in found if len(rows) and rows.min() >= 0]


def _merged(query: Query, heads: Ints) -> Query:
    """Let each term count for the term at its index in `heads`."""
    kept, rows = np.unique(heads, return_inverse=True)
    weights, counts = query.weights[kept], query.counts[kept]
    np.minimum.at(weights, rows, query.weights)
    np.minimum.at(counts, rows, query.counts)
    directions = np.zeros_like(query.word_directions[kept])
    np.add.at(directions, rows, query.word_directions)
    return replace(
        query,
        word_directions=unit_rows(directions),
        terms=query.terms[kept],
        words=[query.words[row] for row in kept],
        counts=counts,
        weights=weights,
        order=rows[query.order],
        expansions=query.expansions._replace(rows=rows[query.expansions.rows]),
    )
