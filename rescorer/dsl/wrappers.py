"""Opening `wrapper` queries, which hold another query in base64."""

import base64
from typing import Any

from senserank.rescorer.dsl.clauses import Node
from senserank.rescorer.plans import Declined
from senserank.rescorer.request import read_object

MAX_WRAPPERS = 2  # within each other; each may be nested as deep as a request

_INNER_QUERIES = {
    "bool": ("must", "should", "filter", "must_not"),
    "dis_max": ("queries",),
    "boosting": ("positive",),
    "constant_score": ("filter",),
    **dict.fromkeys(("nested", "function_score", "script_score"), ("query",)),
}


def unwrapped(query: Any, wrappers: int = 0) -> Any:
    """Return a query in which each `wrapper` has given way to its content."""
    if isinstance(query, list):
        return [unwrapped(item, wrappers) for item in query]
    match query:
        case {"wrapper": {"query": str(packed)}} if wrappers < MAX_WRAPPERS:
            return unwrapped(_unpacked(packed), wrappers + 1)
        case dict():
            return {kind: _within(kind, body, wrappers) for kind, body in query.items()}
    return query


def _within(kind: str, body: Any, wrappers: int) -> Any:
    if kind not in _INNER_QUERIES or not isinstance(body, dict):
        return body
    names = [name for name in _INNER_QUERIES[kind] if name in body]
    return body | {name: unwrapped(body[name], wrappers) for name in names}


def _unpacked(packed: str) -> Node:
    try:
        return read_object(base64.b64decode(packed, validate=True))
    except ValueError:
        raise Declined("not-json") from None
