"""Noticing that the searches of an enriched index are no longer being rescored."""

import logging
import time
from collections import Counter

from senserank.rescorer.dsl.rescorer import FAILED, RESCORED
from senserank.rescorer.proxy.metrics import Metrics

log = logging.getLogger(__name__)

ALARM_SECONDS = 600  # after the last search that was not rescored
AFTER_FAULTS, AFTER_SHAPES = 3, 20  # searches in a row

# These can only befall an enriched index, and then befall all its searches.
_FAULTS = {FAILED, "hidden-fields", "no-named-queries", "no-text", "too-much-text"}
# These say nothing: the caller or the rollout wanted it so, or there was nothing to rank by.
_EXPECTED = {
    *("switched-off", "control", "shadow", "engine-error", "endpoint", "scroll", "random"),
    *("no-hits-asked", "no-words", "sort"),
}


class Alarms:
    """Watches each index's outcomes. What it has seen is in the metrics, for all processes."""

    def __init__(self, metrics: Metrics) -> None:
        self._metrics = metrics
        self._was_rescored: set[str] = set()
        self._misses: Counter[str] = Counter()
        self._warned_at: dict[str, float] = {}

    def observe(self, index: str, outcome: str) -> None:
        """Take note of the outcome of one search."""
        now = time.time()
        if outcome == RESCORED:
            self._was_rescored.add(index)
            self._metrics.last_rescored(index).set(now)
            del self._misses[index]
            if self._warned_at.pop(index, None):
                log.warning(f"Searches of {index!r} are being rescored again")
        elif outcome in _FAULTS or (outcome not in _EXPECTED and index in self._was_rescored):
            self._misses[index] += 1
            is_of_index = outcome in (*_FAULTS, "not-enriched", "search-pipeline")
            if self._misses[index] >= (AFTER_FAULTS if is_of_index else AFTER_SHAPES):
                self._metrics.last_alarm(index, outcome).set(now)
                if now - self._warned_at.get(index, 0) > ALARM_SECONDS:
                    self._warned_at[index] = now
                    log.warning(f"Searches of {index!r} are no longer being rescored: {outcome}")

    def current(self) -> dict[str, str]:
        """Return the latest reason for each index whose searches are not being rescored."""
        rescored = {labels["index"]: at for labels, at in self._metrics.samples("last_rescored")}
        earliest = time.time() - ALARM_SECONDS
        return {
            labels["index"]: labels["outcome"]
            for labels, at in sorted(self._metrics.samples("last_alarm"), key=lambda pair: pair[1])
            if at > max(earliest, rescored.get(labels["index"], 0))
        }
