"""Opening `wrapper` queries, which hold another query in base64."""

import base64
from typing import Any

from senserank.rescorer.dsl.clauses import Node
from senserank.rescorer.dsl.compounds import with_inner
from senserank.rescorer.plans import Declined
from senserank.rescorer.request import read_object

MAX_WRAPPERS = 2  # within each other; each may be nested as deep as a request


def unwrapped(query: Any, wrappers: int = 0) -> Any:
    """Return a query in which each `wrapper` has given way to its content."""
    match query:
        case {"wrapper": {"query": str(packed)}} if wrappers < MAX_WRAPPERS:
            return unwrapped(_unpacked(packed), wrappers + 1)
    return with_inner(query, lambda inner: unwrapped(inner, wrappers))


def _unpacked(packed: str) -> Node:
    try:
        return read_object(base64.b64decode(packed, validate=True))
    except ValueError:
        raise Declined("not-json") from None
