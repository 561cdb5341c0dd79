"""Searches that fail loudly rather than return part of the answer."""

from collections.abc import Sequence
from typing import Any

import msgspec

from senserank.engine import wire
from senserank.engine.cluster import Cluster
from senserank.engine.errors import UNAVAILABLE, EngineError, reason_of


class EngineHit(msgspec.Struct, gc=False):
    index: str = msgspec.field(name="_index", default="")
    id: str = msgspec.field(name="_id", default="")
    score: float | None = msgspec.field(name="_score", default=None)
    source: dict[str, msgspec.Raw] = msgspec.field(name="_source", default_factory=dict)
    fields: dict[str, list[str]] = {}
    routing: str | None = msgspec.field(name="_routing", default=None)
    seq_no: int = msgspec.field(name="_seq_no", default=0)


class _Hits(msgspec.Struct):
    hits: list[EngineHit] = []


class _Result(msgspec.Struct):
    hits: _Hits = msgspec.field(default_factory=_Hits)
    shards: dict[str, Any] = msgspec.field(name="_shards", default_factory=dict)
    count: int = 0
    timed_out: bool = False
    error: Any = None
    status: int = 200

    def complete_hits(self, index: str) -> list[EngineHit]:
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
    return wire.decode(answer, _Result).hits.hits


def search_whole(cluster: Cluster, index: str, body: Any, **query: str) -> list[EngineHit]:
    result = cluster.request("POST", (index, "_search"), body, reply=_Result, **query)
    return result.complete_hits(index)


def search_all(cluster: Cluster, index: str, bodies: Sequence[Any]) -> list[list[EngineHit]]:
    """The hits of several searches, from one request."""
    if len(bodies) < 2:
        return [search_whole(cluster, index, body) for body in bodies]
    lines = b"".join(b"{}\n%b\n" % msgspec.json.encode(body) for body in bodies)
    results = cluster.request("POST", (index, "_msearch"), lines, reply=_Results)
    return [result.complete_hits(index) for result in results.responses]


def count(cluster: Cluster, index: str, query: Any = None, **parameters: str) -> int:
    body = query and {"query": query}

    def attempt() -> int:
        reply = cluster.once().request("POST", (index, "_count"), body, reply=_Result, **parameters)
        reply.complete_hits(index)
        return reply.count

    return cluster.retrying(attempt)
