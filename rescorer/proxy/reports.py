"""What the proxy tells about its searches: in headers, metrics, alarms and the access log."""

import logging
import sys
from collections.abc import Sequence
from datetime import UTC, datetime
from itertools import chain, repeat
from logging.handlers import WatchedFileHandler
from typing import Any

import msgspec

from senserank.rescorer.dsl.incoming import Request
from senserank.rescorer.dsl.rescorer import FAILED, RESCORED
from senserank.rescorer.plans import Headers
from senserank.rescorer.proxy.alarms import Alarms
from senserank.rescorer.proxy.exchange import Exchange
from senserank.rescorer.proxy.metrics import OTHER_INDEX, Metrics
from senserank.rescorer.proxy.settings import STANDARD_OUTPUT, Settings

log = logging.getLogger(__name__)

_MAX_NAMED = 200  # outcomes in a header, and searches in a line of the log
_MAX_LOGGED_CHARACTERS = 1000  # of a query or an index's name

Entry = dict[str, Any]


class Reports:
    """The reports of one process. Use it only in the event loop."""

    def __init__(self, settings: Settings) -> None:
        self._settings, self.metrics = settings, Metrics()
        self.alarms = Alarms(self.metrics)
        self._log: logging.Handler = logging.StreamHandler(sys.stdout)
        if settings.access_log not in (None, STANDARD_OUTPUT):
            self._log = WatchedFileHandler(str(settings.access_log), encoding="utf-8")

    def outcomes(
        self, exchange: Exchange, searches: Sequence[Request], reasons: list[str], status: int
    ) -> Headers:
        """Take note of what came of a request's searches, and return the headers that say so."""
        pairs = list(zip(chain(searches, repeat(None)), reasons, strict=False))
        for search, reason in pairs:
            index = self._label(search, is_answered=status == 200)
            self.metrics.searches(index, reason).inc()
            log.debug("A search of %r: %s", index, reason)
            if index != OTHER_INDEX:
                self.alarms.observe(index, reason)
        if FAILED in reasons:
            self.metrics.failures.inc()
        if self._settings.access_log:
            exchange.searches = [self._entry(*pair) for pair in pairs[:_MAX_NAMED]]
        named = reasons[:_MAX_NAMED]
        flags = ", ".join("true" if reason == RESCORED else "false" for reason in named)
        if set(reasons) == {RESCORED}:
            return [("x-senserank-rescored", flags)]
        return [("x-senserank-rescored", flags), ("x-senserank-reason", ", ".join(named))]

    def finished(self, exchange: Exchange, kind: str, seconds: float) -> None:
        """Take note of a request that is over."""
        self.metrics.seconds(kind).observe(seconds)
        if self._settings.access_log:
            # Not the URL's parameters, which may hold a query or a token.
            entry: Entry = {"method": exchange.method, "path": exchange.path}
            entry |= {"status": exchange.status, "ms": round(1000 * seconds, 1)}
            self._write("request", entry | {"searches": exchange.searches})

    def shadowed(self, search: Request, outcome: str, moves: Entry) -> None:
        """Take note of what rescoring would have done to a search."""
        index = self._label(search, is_answered=True)
        self.metrics.shadowed(index, outcome).inc()
        if index != OTHER_INDEX:
            self.alarms.observe(index, outcome)
        self._write("shadow", self._entry(search, outcome) | moves)

    def shadow_skipped(self, search: Request, reason: str) -> None:
        """Count a search that shadow mode had no room for."""
        self.metrics.shadowed(self._label(search, is_answered=True), reason).inc()

    def _label(self, search: Request | None, *, is_answered: bool) -> str:
        return self.metrics.label(search.index, is_answered) if search else OTHER_INDEX

    def _entry(self, search: Request | None, outcome: str) -> Entry:
        index = search and search.index[:_MAX_LOGGED_CHARACTERS]
        entry = {"index": index, "outcome": outcome}
        if self._settings.log_queries and search and (words := search.words):
            entry["query"] = words[:_MAX_LOGGED_CHARACTERS].encode(errors="replace").decode()
        return entry

    def _write(self, event: str, entry: Entry) -> None:
        line = msgspec.json.encode({"time": datetime.now(UTC), "event": event, **entry})
        self._log.handle(logging.makeLogRecord({"msg": line.decode()}))
