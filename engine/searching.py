"""Searches that fail loudly rather than return part of the answer."""

import contextlib
from collections.abc import Iterator, Sequence
from typing import Any

import msgspec

from senserank.engine.cluster import Cluster
from senserank.engine.errors import EngineError, reason_of

_SCROLL_LIFETIME = "10m"


class EngineHit(msgspec.Struct):
    id: str = msgspec.field(name="_id", default="")
    score: float | None = msgspec.field(name="_score", default=None)
    source: dict[str, msgspec.Raw] = msgspec.field(name="_source", default_factory=dict)
    fields: dict[str, list[str]] = {}
    routing: str | None = msgspec.field(name="_routing", default=None)
    seq_no: int = msgspec.field(name="_seq_no", default=0)
    primary_term: int = msgspec.field(name="_primary_term", default=0)


class _Hits(msgspec.Struct):
    hits: list[EngineHit] = []


class _Result(msgspec.Struct):
    hits: _Hits = msgspec.field(default_factory=_Hits)
    shards: dict[str, Any] = msgspec.field(name="_shards", default_factory=dict)
    scroll_id: str = msgspec.field(name="_scroll_id", default="")
    timed_out: bool = False
    error: Any = None
    status: int = 200

    def complete_hits(self, index: str) -> list[EngineHit]:
        if self.error:
            raise EngineError(f"cannot search {index!r}: {reason_of(self.error)}", self.status)
        if self.timed_out or self.shards.get("failed"):
            reasons = [reason_of(failure["reason"]) for failure in self.shards.get("failures", [])]
            cause = reasons[0] if reasons else "a shard is unavailable or timed out"
            raise EngineError(f"only part of {index!r} could be searched: {cause}")
        return self.hits.hits


class _Results(msgspec.Struct):
    responses: list[_Result]


def search_all(cluster: Cluster, index: str, bodies: Sequence[Any]) -> list[list[EngineHit]]:
    """The hits of several searches, from one request."""
    if not bodies:
        return []
    lines = b"".join(b"{}\n%b\n" % msgspec.json.encode(body) for body in bodies)
    results = cluster.request("POST", (index, "_msearch"), lines, reply=_Results)
    return [result.complete_hits(index) for result in results.responses]


def count(cluster: Cluster, index: str, query: Any = None) -> int:
    return cluster.request("POST", (index, "_count"), query and {"query": query})["count"]


def scan(cluster: Cluster, index: str, query: Any, page_size: int = 200) -> Iterator[EngineHit]:
    """Every matching document, as it was when the scan began."""
    body = {"query": query, "size": page_size, "sort": "_doc", "seq_no_primary_term": True}
    page = cluster.request("POST", (index, "_search"), body, reply=_Result, scroll=_SCROLL_LIFETIME)
    try:
        while hits := page.complete_hits(index):
            yield from hits
            body = {"scroll_id": page.scroll_id, "scroll": _SCROLL_LIFETIME}
            # Repeating this request would skip a page.
            page = cluster.request("POST", ("_search", "scroll"), body, reply=_Result, pauses=())
    finally:
        with contextlib.suppress(EngineError):  # it expires anyway
            cluster.request("DELETE", ("_search", "scroll"), {"scroll_id": page.scroll_id})
