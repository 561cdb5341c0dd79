"""Going through an index by sequence number, which every write raises.

Unlike a scroll, a walk holds nothing open on the server, so it outlasts a node's restart, and it
can start where an earlier one ended.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any

from senserank.engine.cluster import Cluster
from senserank.engine.errors import UNAVAILABLE, EngineError
from senserank.engine.reading import Ref
from senserank.engine.searching import EngineHit, search_whole

PAGE = 2000


@dataclass(frozen=True)
class Extent:
    """An index at one moment."""

    ends: list[int]  # per shard: the number of its latest write
    settled: list[int]  # per shard: every write up to this number is done on all copies
    documents: int  # nested ones included
    bytes: int  # of the primaries

    @property
    def has_been_written_to(self) -> bool:
        return max(self.ends) >= 0


def measure(cluster: Cluster, index: str, shard_count: int) -> Extent:
    def attempt() -> Extent:
        reply = cluster.once().request("GET", (index, "_stats", "docs,store"), level="shards")
        stats = reply.get("indices", {}).get(index, {})
        numbers = {
            int(shard): copy["seq_no"]
            for shard, copies in stats.get("shards", {}).items()
            for copy in copies
            if copy["routing"]["primary"] and "seq_no" in copy
        }
        if len(numbers) < shard_count:
            raise EngineError(f"a shard of {index!r} is unavailable", UNAVAILABLE)
        ends, settled = (
            [max(numbers[shard][name], -1) for shard in range(shard_count)]
            for name in ("max_seq_no", "global_checkpoint")
        )
        sizes = stats["primaries"]["docs"]["count"], stats["primaries"]["store"]["size_in_bytes"]
        return Extent(ends, settled, *sizes)

    return cluster.retrying(attempt)


def walk(
    cluster: Cluster, index: str, shard: int, query: Any, after: int, end: int, page: int
) -> Iterator[Ref]:
    """The documents that match, numbered above `after` and up to `end`."""
    span = page - 1
    while after < end:
        until = min(after + span, end)  # bounded, so that a page costs the same in any index
        hits = cluster.retrying(partial(_page, cluster, index, shard, query, after, until, page))
        if len(hits) == page:
            # In a shrunk index several documents share a number.
            until, span = hits[-1].seq_no - 1, max(span // 2, page - 1)
        elif len(hits) < page // 2:
            span *= 2
        yield from (Ref(hit.id, hit.routing) for hit in hits if hit.seq_no <= until)
        after = until


def _page(
    cluster: Cluster, index: str, shard: int, query: Any, after: int, until: int, page: int
) -> list[EngineHit]:
    numbers = {"range": {"_seq_no": {"gt": after, "lte": until}}}
    body = {
        "query": {"bool": {"filter": [numbers, query]}},
        "size": page,
        "sort": "_seq_no",
        "_source": False,
        "seq_no_primary_term": True,
        "track_total_hits": False,
    }
    return search_whole(cluster.once(), index, body, preference=f"_shards:{shard}")
