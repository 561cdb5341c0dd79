"""Letting a query's loose clauses match by synonyms and related words too."""

from senserank.rescorer.dsl.query_text import Node, QueryText
from senserank.rescorer.expansion import expansion_clauses
from senserank.rescorer.target import Target
from senserank.semantics.ranking.queries import Query, read_queries

MAX_WIDENED = 8  # clauses, which keeps a query within the engine's limit


def widen(words: QueryText, weighted: QueryText | None, whole: Query, target: Target) -> None:
    """Add synonyms and related words to the query's loose clauses, in place.

    Each clause gains them where it stands, so every filter still applies.
    """
    model, is_stemmed = target.stored.model, target.schema.is_stemmed
    loose = [row for row, clause in enumerate(words.clauses) if clause.is_loose]
    for row in loose[:MAX_WIDENED]:
        clause = words.clauses[row]
        query = whole if clause.text == words.text else next(read_queries([clause.text], model))
        if isinstance(query, Query) and (
            others := expansion_clauses(
                query, model, query.words, {None: clause.fields}, is_stemmed
            )
        ):
            _add(clause.node, others, clause.boost)
            _add(clause.plain, others, 1)
            if weighted:
                _add(weighted.clauses[row].plain, others, clause.boost)


def _add(node: Node, others: list[Node], boost: float) -> None:
    """Turn a clause into a `bool` that matches by it or by the `others`."""
    own = dict(node)
    node.clear()
    node["bool"] = {"should": [own, {"bool": {"should": others, "boost": boost}}]}
