"""Opening `wrapper` queries, which hold another query in base64."""

import base64
from typing import Any

from senserank.rescorer.dsl.compounds import with_inner
from senserank.rescorer.plans import Declined
from senserank.rescorer.request import read_object
from senserank.rescorer.size_limits import check_size

MAX_DEPTH = 2  # of wrappers within each other; each may be nested as deep as a request
MAX_WRAPPERS = 20


def unwrapped(query: Any) -> Any:
    """Return a query in which each `wrapper` has given way to its content."""
    contents: list[bytes] = []

    def opened(node: Any, depth: int) -> Any:
        match node:
            case {"wrapper": {"query": str(packed)}} if depth < MAX_DEPTH:
                contents.append(_unpacked(packed))
                if len(contents) > MAX_WRAPPERS:
                    raise Declined("too-large")
                check_size(b"".join(contents))
                return opened(read_object(contents[-1]), depth + 1)
        return with_inner(node, lambda inner: opened(inner, depth))

    return opened(query, 0)


def _unpacked(packed: str) -> bytes:
    try:
        return base64.b64decode(packed, validate=True)
    except ValueError:
        raise Declined("not-json") from None
