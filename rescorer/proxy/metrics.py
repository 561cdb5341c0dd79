"""Counts for Prometheus, added up over all worker processes."""

from functools import cache
from os import environ

from prometheus_client import (
    CollectorRegistry,
    Counter,
    Gauge,
    Histogram,
    exposition,
    multiprocess,
)

from senserank.rescorer.plans import Reply

MAX_INDEX_LABELS = 200  # in each process
OTHER_INDEX = "_other"

_MAX_LABEL_CHARACTERS = 255
_BUCKETS = (0.002, 0.005, 0.01, 0.02, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 10, 60)


class Metrics:
    """The proxy's counters and timings."""

    def __init__(self) -> None:
        self._registry = own = CollectorRegistry()
        self._indexes: set[str] = set()
        by_outcome = ["index", "outcome"]
        searches = Counter("senserank_searches", "Searches, by outcome", by_outcome, registry=own)
        shadowed = Counter(
            "senserank_shadow_searches", "Searches, by outcome in shadow", by_outcome, registry=own
        )
        seconds = Histogram(
            "senserank_request_seconds",
            "Requests, by kind",
            ["kind"],
            registry=own,
            buckets=_BUCKETS,
        )
        self.searches, self.shadowed = cache(searches.labels), cache(shadowed.labels)
        self.seconds = cache(seconds.labels)
        self.failures = Counter(
            "senserank_failures",
            "Requests that went on without rescoring",
            registry=own,
        )
        self.unreachable = Counter(
            "senserank_cluster_errors", "Requests that the cluster did not answer", registry=own
        )
        rescored = self._time("last_rescored", "The latest rescored search", ["index"])
        alarm = self._time("last_alarm", "The latest of a run that was not rescored", by_outcome)
        self.last_rescored, self.last_alarm = cache(rescored.labels), cache(alarm.labels)

    def label(self, index: str, is_answered: bool) -> str:
        """Return the label for the indexes that a search names.

        Only a search that the cluster has answered makes a new one, since each costs memory.
        """
        has_room = len(self._indexes) < MAX_INDEX_LABELS and len(index) <= _MAX_LABEL_CHARACTERS
        if is_answered and has_room:
            self._indexes.add(index)
        return index if index in self._indexes else OTHER_INDEX

    def samples(self, name: str) -> list[tuple[dict[str, str], float]]:
        """Return the labels and the values of one of the times."""
        return [
            (sample.labels, sample.value)
            for metric in self._of_all_processes().collect()
            if metric.name == _full_name(name)
            for sample in metric.samples
        ]

    def reply(self) -> Reply:
        """Return them in Prometheus's format."""
        kind = ("content-type", "text/plain; version=0.0.4; charset=utf-8")
        return Reply(200, exposition.generate_latest(self._of_all_processes()), [kind])

    def _time(self, name: str, meaning: str, labels: list[str]) -> Gauge:
        own = self._registry
        return Gauge(_full_name(name), meaning, labels, registry=own, multiprocess_mode="max")

    def _of_all_processes(self) -> CollectorRegistry:
        if "PROMETHEUS_MULTIPROC_DIR" not in environ:
            return self._registry
        registry = CollectorRegistry()
        multiprocess.MultiProcessCollector(registry)  # type: ignore[no-untyped-call]
        return registry


def _full_name(time: str) -> str:
    return f"senserank_{time}_timestamp_seconds"
