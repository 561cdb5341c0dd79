"""Finding the user's words in a query, and telling the evidence for them from business rules.

Every clause on the user's words is *evidence*, whatever its fields, boosts and kind. All else that
changes the score is a *business rule*.
"""

import math
from collections.abc import Iterator, Sequence
from typing import Any

from senserank.engine import wire
from senserank.rescorer.dsl.clauses import Node, TextClause, listed, read_clauses
from senserank.rescorer.plans import Declined
from senserank.rescorer.schema import Schema, Searched

_BY_VECTORS = {
    *("knn", "neural", "neural_sparse", "hybrid", "agentic"),
    *("sparse_vector", "text_expansion", "weighted_tokens", "semantic"),
}
_VECTOR_FUNCTIONS = (b"knn_score", b"cosineSimilarity", b"dotProduct", b"l2norm", b"l2Squared")
_UNDER_FUNCTIONS = {"boosting": "positive", "function_score": "query", "script_score": "query"}
_SCORING = ("must", "should")
_SHARED_WITH_MATCH = ("analyzer", "tie_breaker", "boost", "type")


class QueryText:
    """The user's words in a query, and the part of the query that is `evidence` for them.

    With no schema, every field counts as enriched. Raises Declined if there are no such words.
    """

    def __init__(self, query: Any, schema: Schema | None) -> None:
        self._schema = schema
        self.clauses = self._typed(query, None)
        if not self.clauses:
            raise Declined("no-words" if schema is None else "other-fields")
        by_words: dict[frozenset[str], str] = {}
        for clause in self.clauses:
            by_words.setdefault(clause.words, clause.text)
        self.text = "\n\n".join(by_words.values())
        self._wordings = {*by_words, frozenset().union(*by_words)}
        self.has_rules = False
        self.reach = 1.0  # the most by which a rule multiplies the evidence's score
        self.evidence = self._evidence(query)

    @property
    def fields(self) -> Searched:
        """The enriched fields that the words are looked for in."""
        groups: Searched = {}
        for clause in self.clauses:
            known = groups.setdefault(clause.nested_path, [])
            known += [name for name in self.enriched_fields(clause) if name not in known]
        return groups

    def enriched_fields(self, clause: TextClause) -> dict[str, str]:
        """Return the enriched fields of a clause, each with its boost, such as "^3" or ""."""
        fields: dict[str, str] = {}
        for item in clause.fields or (self._schema.default_fields if self._schema else ["*"]):
            name, caret, boost = item.partition("^")
            found = self._schema.matching(name) if self._schema else [name]
            fields |= dict.fromkeys(found, caret + boost)
        return fields

    def _typed(self, node: Any, path: str | None) -> list[TextClause]:
        """Return the clauses that say what the user typed. `path` is their nested object."""
        kind, body = _opened(node)
        if kind == "bool":
            required, optional = (self._typed_in(listed(body, name), path) for name in _SCORING)
            if required and str(body.get("minimum_should_match", 0)) == "0":
                return required  # other words beside them are the application's
            loose = [clause for clause in optional if not clause.is_phrase]
            return required + (loose or optional)
        if kind == "dis_max":
            return self._typed_in(listed(body, "queries"), path)
        if kind == "nested" and body.get("score_mode") != "none":
            return self._typed(body.get("query"), body.get("path"))
        if kind in _UNDER_FUNCTIONS:
            return self._typed(_scored_query(kind, body), path)
        clauses = read_clauses(node, path) if kind and kind != "term" else []
        return [clause for clause in clauses if self.enriched_fields(clause)]

    def _typed_in(self, nodes: Sequence[Any], path: str | None) -> list[TextClause]:
        return [clause for node in nodes for clause in self._typed(node, path)]

    def _evidence(self, node: Any) -> Node | None:
        """Return a query without its business rules, or None if nothing else is in it.

        The result shares its clauses with the request, so widening them changes both.
        """
        kind, body = _opened(node)
        evidence = None
        if kind in ("bool", "dis_max"):
            names = _SCORING if kind == "bool" else ("queries",)
            inner = (self._evidence(item) for name in names for item in listed(body, name))
            if parts := [part for part in inner if part]:
                evidence = {kind: _only(body, "boost", "tie_breaker") | {names[-1]: parts}}
            elif not any(listed(body, name) for name in names) and _is_filter(body):
                return None  # it scores nothing
        elif kind == "nested":
            if body.get("score_mode") != "none" and (part := self._evidence(body.get("query"))):
                evidence = {kind: body | {"query": part}}
        elif kind == "constant_score":
            evidence = node if self._evidence(body.get("filter")) else None
        elif kind in _UNDER_FUNCTIONS:
            self.has_rules = True
            evidence = self._evidence(_scored_query(kind, body))
            if evidence and (body.get("boost_mode") not in ("sum", "max") or "boost" in body):
                self.reach = math.inf
        elif kind:
            evidence = self._of_clauses(node, read_clauses(node, None))
        self.has_rules |= evidence is None
        return evidence

    def _of_clauses(self, node: Node, clauses: list[TextClause]) -> Node | None:
        """Return the evidence in a query that has no query inside it."""
        own = [clause for clause in clauses if clause.words in self._wordings]
        if len(own) == len(clauses):
            return node if own else None
        # A query string with rules in it can't be taken apart, so a match stands in for its words.
        self.has_rules = True
        return {"bool": {"should": [*_as_matches(own)]}} if own else None


def _opened(node: Any) -> tuple[str, Node]:
    """Return a query's kind and body, or "" if it is none. Raises Declined for a vector query."""
    if not (isinstance(node, dict) and len(node) == 1):
        return "", {}
    ((kind, body),) = node.items()
    if kind in _BY_VECTORS:
        raise Declined("vector")
    return (kind, body) if isinstance(body, dict) else ("", {})


def _scored_query(kind: str, body: Node) -> Any:
    """Return the query whose score some functions act on, or None if they only replace it."""
    inner = body.get(_UNDER_FUNCTIONS[kind])
    functions = wire.encode({name: part for name, part in body.items() if part is not inner})
    if any(name in functions for name in _VECTOR_FUNCTIONS):
        raise Declined("vector")
    if b'"random_score"' in functions and b'"seed"' not in functions:
        raise Declined("random")  # each of our requests would see another order
    replaces = kind == "script_score" or body.get("boost_mode") == "replace"
    return None if replaces and b"_score" not in functions.replace(b'_score":', b"") else inner


def _is_filter(body: Node) -> bool:
    return bool(listed(body, "filter") or listed(body, "must_not"))


def _as_matches(clauses: list[TextClause]) -> Iterator[Node]:
    for clause in clauses:
        match = {"query": clause.text, "fields": clause.fields, "lenient": True}
        yield {"multi_match": match | _only(clause.options, *_SHARED_WITH_MATCH)}


def _only(body: Node, *names: str) -> Node:
    return {name: body[name] for name in names if name in body}
