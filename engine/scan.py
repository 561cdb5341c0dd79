"""Going through an index by a number that its documents have, such as `_seq_no`.

Unlike a scroll, a scan holds nothing open on the server, so it outlasts a node's restart, and it
can start where an earlier one ended.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from senserank.engine.cluster import Cluster
from senserank.engine.search import EngineHit, aggregate, search_whole

PAGE = 2000


class Summary(NamedTuple):
    """The count, range and sum of some numbers. Different sets hardly ever agree in all of them."""

    size: int
    lowest: float
    highest: float
    total: float


@dataclass(frozen=True)
class Scan:
    """The documents of an index that match a query, by their numbers in `number_field`."""

    cluster: Cluster
    index: str
    query: Any
    number_field: str = "_seq_no"
    parameters: dict[str, str] = field(default_factory=dict)
    page: int = PAGE

    def highest(self, after: int = -1) -> int:
        """Return the highest number, or `after` if none is above it."""
        found = self._aggregate({"max": {"field": self.number_field}}, after, None).get("value")
        return after if found is None else int(found)

    def summaries(self, width: int, after: int, end: int | None) -> dict[int, Summary]:
        """Summarise each range of `width` numbers that has any, by its first number."""
        ranges = {"field": self.number_field, "interval": width, "min_doc_count": 1}
        stats = {"numbers": {"stats": {"field": self.number_field}}}
        buckets = self._aggregate({"histogram": ranges, "aggs": stats}, after, end)
        return {
            int(bucket["key"]): Summary(*map(bucket["numbers"].get, ("count", "min", "max", "sum")))
            for bucket in buckets.get("buckets", [])
        }

    def hits(self, after: int, end: int, **shown: Any) -> Iterator[EngineHit]:
        """Yield the documents numbered above `after` and up to `end`, in order.

        `shown` is added to each request, and says what a hit should have.
        """
        span = self.page - 1
        while after < end:
            until = min(after + span, end)  # bounded, so that a page costs the same in any index
            hits = self._page(after, until, shown)
            if len(hits) == self.page:
                # The page may end among documents that share a number, as in a shrunk index.
                until, span = hits[-1].sort[0] - 1, max(span // 2, self.page - 1)
            elif len(hits) < self.page // 2:
                span *= 2
            yield from (hit for hit in hits if hit.sort[0] <= until)
            after = until

    def _between(self, after: int, end: int | None) -> dict[str, Any]:
        bounds = {"gt": after} if end is None else {"gt": after, "lte": end}
        return {"bool": {"filter": [{"range": {self.number_field: bounds}}, self.query]}}

    def _aggregate(self, aggregation: Any, after: int, end: int | None) -> dict[str, Any]:
        query = self._between(after, end)
        return aggregate(self.cluster, self.index, query, aggregation, **self.parameters)

    def _page(self, after: int, until: int, shown: dict[str, Any]) -> list[EngineHit]:
        body = {
            "query": self._between(after, until),
            "size": self.page,
            "sort": self.number_field,
            "_source": False,
            "track_total_hits": False,
        }
        return search_whole(self.cluster, self.index, body | shown, **self.parameters)
