"""Searches that fail loudly rather than return part of the answer."""

from collections.abc import Sequence
from typing import Any

import msgspec

from senserank.engine import wire
from senserank.engine.cluster import Cluster
from senserank.engine.documents import MAX_READ, Ref
from senserank.engine.errors import UNAVAILABLE, EngineError, reason_of

MAX_HITS = 10_000  # the engine's default limit on one page
IF_IT_EXISTS = {"ignore_unavailable": "true"}  # with these parameters a missing index is empty


class EngineHit(msgspec.Struct, gc=False):
    """One hit of a search, with its source as the user wrote it."""

    index: str = msgspec.field(name="_index", default="")
    id: str = msgspec.field(name="_id", default="")
    score: float | None = msgspec.field(name="_score", default=None)
    source: dict[str, msgspec.Raw] = msgspec.field(name="_source", default_factory=dict)
    fields: dict[str, list[Any]] = {}
    routing: str | None = msgspec.field(name="_routing", default=None)
    seq_no: int = msgspec.field(name="_seq_no", default=0)
    primary_term: int = msgspec.field(name="_primary_term", default=0)
    sort: list[Any] = []

    @property
    def ref(self) -> Ref:
        """Where the document is, and which write of it was found."""
        return Ref(self.id, self.routing, self.seq_no, self.primary_term)


class _Hits(msgspec.Struct):
    hits: list[EngineHit] = []


class _Result(msgspec.Struct):
    hits: _Hits = msgspec.field(default_factory=_Hits)
    shards: dict[str, Any] = msgspec.field(name="_shards", default_factory=dict)
    count: int = 0
    aggregations: dict[str, Any] = {}
    timed_out: bool = False
    error: Any = None
    status: int = 200

    def complete_hits(self, index: str) -> list[EngineHit]:
        """Return the hits, or raise EngineError if any shard is missing from them."""
        if self.error:
            raise EngineError(f"cannot search {index!r}: {reason_of(self.error)}", self.status)
        if self.timed_out or self.shards.get("successful", 0) < self.shards.get("total", 0):
            reasons = [reason_of(failure["reason"]) for failure in self.shards.get("failures", [])]
            cause = reasons[0] if reasons else "a shard is unavailable or timed out"
            raise EngineError(f"only part of {index!r} could be searched: {cause}", UNAVAILABLE)
        return self.hits.hits


class _Results(msgspec.Struct):
    responses: list[_Result]


def hits_in(answer: bytes) -> list[EngineHit]:
    """Return the hits in the body of an answer."""
    return wire.decode(answer, _Result).hits.hits


def search_whole(cluster: Cluster, index: str, body: Any, **query: str) -> list[EngineHit]:
    """Return the hits of one search, and raise EngineError rather than return only some."""
    return _complete(cluster, index, "_search", body, query).hits.hits


def search_all(cluster: Cluster, index: str, bodies: Sequence[Any]) -> list[list[EngineHit]]:
    """Return the hits of several searches, from one request."""
    if len(bodies) < 2:
        return [search_whole(cluster, index, body) for body in bodies]
    lines = b"".join(b"{}\n%b\n" % msgspec.json.encode(body) for body in bodies)
    results = cluster.request("POST", (index, "_msearch"), lines, reply=_Results)
    return [result.complete_hits(index) for result in results.responses]


def count(cluster: Cluster, index: str, query: Any = None, **parameters: str) -> int:
    """Count the documents that match a query, or all of them."""
    return _complete(cluster, index, "_count", query and {"query": query}, parameters).count


def aggregate(
    cluster: Cluster, index: str, query: Any, aggregation: Any, **parameters: str
) -> dict[str, Any]:
    """Return the result of one aggregation, which is empty if no shard was searched."""
    body = {"query": query, "size": 0, "track_total_hits": False, "aggs": {"it": aggregation}}
    return _complete(cluster, index, "_search", body, parameters).aggregations.get("it", {})


def with_ids(cluster: Cluster, index: str, ids: Sequence[str]) -> dict[str, list[EngineHit]]:
    """Find the documents with each id, which may be in several indexes or routings."""
    found: dict[str, list[EngineHit]] = {}
    # A search, unlike a multi-get, finds documents whatever their routing.
    for start in range(0, len(ids), MAX_READ):
        part = ids[start : start + MAX_READ]
        body = {"query": {"ids": {"values": part}}, "seq_no_primary_term": True}
        for size in (2 * len(part), MAX_HITS):
            hits = _complete(cluster, index, "_search", body | {"size": size}, {}).hits.hits
            if len(hits) < size:
                break
        for hit in hits:
            found.setdefault(hit.id, []).append(hit)
    return found


def _complete(
    cluster: Cluster, index: str, endpoint: str, body: Any, parameters: dict[str, str]
) -> _Result:
    """Ask again while a shard is missing from the answer."""

    def attempt() -> _Result:
        reply = cluster.once().request("POST", (index, endpoint), body, reply=_Result, **parameters)
        reply.complete_hits(index)
        return reply

    return cluster.retrying(attempt)
