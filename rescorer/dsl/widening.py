"""Letting a query's loose clauses match by senses and related words too."""

from senserank.rescorer.candidates import widening_clauses
from senserank.rescorer.dsl.words import Node, Words
from senserank.semantics.model import Model
from senserank.semantics.queries import Query, read_queries

MOST_WIDENED = 8  # clauses, which keeps a query within the engine's limit


def widen(words: Words, whole: Query, model: Model) -> None:
    """In place. Each clause gains alternatives where it stands, so every filter still applies."""
    for clause in [clause for clause in words.clauses if clause.is_loose][:MOST_WIDENED]:
        query = whole if clause.text == words.text else next(read_queries([clause.text], model))
        if isinstance(query, Query):
            others = widening_clauses(query, model, {None: clause.fields})
            _add(clause.node, others)
            _add(clause.plain, others)


def _add(node: Node, others: list[Node]) -> None:
    if others:
        own = dict(node)
        node.clear()
        node["bool"] = {"should": [own, *others]}
