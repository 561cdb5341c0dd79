"""Looking inside the queries that hold other queries."""

import re
from collections.abc import Callable
from typing import Any

from senserank.engine import wire
from senserank.rescorer.dsl.clauses import Node
from senserank.rescorer.plans import Declined

SCORING = ("must", "should")  # the members of a `bool` that add to its score
UNDER_FUNCTIONS = {"boosting": "positive", "function_score": "query", "script_score": "query"}

_INNER_QUERIES = {
    "bool": (*SCORING, "filter", "must_not"),
    "dis_max": ("queries",),
    "nested": ("query",),
    "constant_score": ("filter",),
    **{kind: (name,) for kind, name in UNDER_FUNCTIONS.items()},
}
_BY_VECTORS = {
    *("knn", "neural", "neural_sparse", "hybrid", "agentic"),
    *("sparse_vector", "text_expansion", "weighted_tokens", "semantic"),
}
_VECTOR_FUNCTIONS = (b"knn_score", b"cosineSimilarity", b"dotProduct", b"l2norm", b"l2Squared")
_READS_SCORE = re.compile(rb"(?:\b|\\[nt])_score\b")
_MULTIPLIES_SCORE = re.compile(rb"\b_score *[*/]|\* *_score\b")


def opened(node: Any) -> tuple[str, Node]:
    """Return a query's kind and body, or "" if it is none. Raises Declined for a vector query."""
    if not (isinstance(node, dict) and len(node) == 1):
        return "", {}
    ((kind, body),) = node.items()
    if kind in _BY_VECTORS:
        raise Declined("vector")
    return (kind, body) if isinstance(body, dict) else ("", {})


def with_inner(node: Any, change: Callable[[Any], Any]) -> Any:
    """Return a query with each query directly inside it changed. Any other is returned itself."""
    kind, body = opened(node)
    if kind not in _INNER_QUERIES:
        return node
    inner = ((name, body[name]) for name in _INNER_QUERIES[kind] if name in body)
    changed = {k: [*map(change, v)] if isinstance(v, list) else change(v) for k, v in inner}
    return {kind: body | changed}


def scored_query(kind: str, body: Node) -> Any:
    """Return the query whose score some functions act on, or None if they only replace it."""
    functions = _functions(kind, body)
    if any(name in functions for name in _VECTOR_FUNCTIONS):
        raise Declined("vector")
    if b'"random_score"' in functions and b'"seed"' not in functions:
        raise Declined("random")  # each of our requests would see another order
    is_lost = _replaces(kind, body) and not _READS_SCORE.search(functions)
    return None if is_lost else body.get(UNDER_FUNCTIONS[kind])


def multiplies(kind: str, body: Node) -> bool:
    """Whether some functions multiply their query's score, rather than add to it."""
    if _replaces(kind, body):
        return _MULTIPLIES_SCORE.search(_functions(kind, body)) is not None
    return body.get("boost_mode", "multiply") == "multiply"


def _replaces(kind: str, body: Node) -> bool:
    return kind == "script_score" or body.get("boost_mode") == "replace"


def _functions(kind: str, body: Node) -> bytes:
    return wire.encode({name: part for name, part in body.items() if name != UNDER_FUNCTIONS[kind]})
