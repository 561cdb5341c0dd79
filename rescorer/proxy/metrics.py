"""Counts for Prometheus, added up over all worker processes."""

from functools import cache
from os import environ

from prometheus_client import CollectorRegistry, Counter, Histogram, exposition, multiprocess

from senserank.rescorer.plans import Reply

_BUCKETS = (0.002, 0.005, 0.01, 0.02, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 10, 60)


class Metrics:
    """The proxy's counters and timings."""

    def __init__(self) -> None:
        self._registry = own = CollectorRegistry()
        searches = Counter("senserank_searches", "Searches, by outcome", ["outcome"], registry=own)
        seconds = Histogram(
            "senserank_request_seconds",
            "Requests, by kind",
            ["kind"],
            registry=own,
            buckets=_BUCKETS,
        )
        self.searches, self.seconds = cache(searches.labels), cache(seconds.labels)
        self.failures = Counter(
            "senserank_failures",
            "Requests that went on without rescoring",
            registry=own,
        )
        self.unreachable = Counter(
            "senserank_cluster_errors", "Requests that the cluster did not answer", registry=own
        )

    def reply(self) -> Reply:
        """Return them in Prometheus's format, added up over all worker processes."""
        registry = self._registry
        if "PROMETHEUS_MULTIPROC_DIR" in environ:
            registry = CollectorRegistry()
            multiprocess.MultiProcessCollector(registry)  # type: ignore[no-untyped-call]
        kind = ("content-type", "text/plain; version=0.0.4; charset=utf-8")
        return Reply(200, exposition.generate_latest(registry), [kind])
