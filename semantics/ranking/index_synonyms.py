"""A query whose words include the synonyms that the user's index gives them.

As on the engine, single words that stand for each other count as one term, and the words of a
longer synonym are terms of their own.
"""

from collections.abc import Sequence
from dataclasses import replace
from itertools import islice, product

import numpy as np

from senserank.semantics.arrays import Ints, find
from senserank.semantics.model import Model
from senserank.semantics.ranking.queries import Query, read_queries

Stretch = Sequence[str]  # the ways to write one part of a query; most parts have only one

MAX_WORDINGS = 16


def with_index_synonyms(typed: Query, stretches: Sequence[Stretch], model: Model) -> Query:
    """Return the query that has all the ways to write each stretch of the `typed` one.

    It scores the same whichever of those ways was typed.
    """
    stretches = [sorted(ways) for ways in stretches]
    query = next(read_queries([" ".join(", ".join(ways) for ways in stretches)], model))
    if not isinstance(query, Query) or not len(query.terms):
        return typed
    heads = np.arange(len(query.terms))
    for ways in stretches:
        if len(ways) > 1 and len(rows := _single_words(ways, query, model)):
            # An explanation names the word that was typed.
            head = rows[np.argmax(find(typed.terms, query.terms[rows]) >= 0)]
            heads[np.isin(heads, heads[rows])] = head
    wordings = [" ".join(parts) for parts in islice(product(*stretches), MAX_WORDINGS)]
    return replace(_merged(query, heads), text=typed.text, wordings=wordings)


def _single_words(ways: Stretch, query: Query, model: Model) -> Ints:
    """Return the query's terms, as indexes, for those `ways` that are one word."""
    readings = (item for item in read_queries(ways, model) if isinstance(item, Query))
    terms = [item.terms[0] for item in readings if len(item.order) == 1]
    rows = find(query.terms, np.array(terms, np.int64))
    return rows[rows >= 0]


def _merged(query: Query, heads: Ints) -> Query:
    """Let each term count for the term at its index in `heads`."""
    kept, rows = np.unique(heads, return_inverse=True)
    weights, counts = query.weights[kept], query.counts[kept]
    np.minimum.at(weights, rows, query.weights)  # a rare synonym says no more than a common one
    np.minimum.at(counts, rows, query.counts)
    return replace(
        query,
        terms=query.terms[kept],
        words=[query.words[row] for row in kept],
        counts=counts,
        weights=weights,
        order=rows[query.order],
        expansions=replace(query.expansions, rows=rows[query.expansions.rows]),
    )
