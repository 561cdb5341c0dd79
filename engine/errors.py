"""The engine's failures, as one line each."""

from typing import Any

import msgspec

STOPPED = 499  # no status of the engine's: we gave up
UNAVAILABLE = 503
BUSY_STATUSES = (429, 502, UNAVAILABLE, 504)


class EngineError(RuntimeError):
    """The cluster can't be reached or started, or it refused a request."""

    def __init__(self, message: str, status: int | None = None) -> None:
        super().__init__(message)
        self.status = status

    @property
    def may_pass(self) -> bool:
        """Whether the same request may succeed later."""
        return self.status is None or self.status in BUSY_STATUSES

    @property
    def is_stop(self) -> bool:
        """Whether we gave up, rather than the engine."""
        return self.status == STOPPED


class Unreadable(EngineError):
    """The answer is not the JSON that we expect."""


def reason_in(answer: bytes) -> str:
    """Return the reason in the body of a failed request, as one line."""
    try:
        return reason_of(msgspec.json.decode(answer)["error"])
    except (msgspec.DecodeError, KeyError, TypeError, UnicodeError):
        return reason_of(answer[:2000].decode(errors="replace"))


def reason_of(error: Any) -> str:
    """Return the useful sentence of an error object, which the engine nests in general ones."""
    if not isinstance(error, dict):
        return " ".join(str(error).split())[:300]
    if error.get("type") == "search_phase_execution_exception" and error.get("root_cause"):
        return reason_of(error["root_cause"][0])
    reason = reason_of(error.get("reason") or error.get("type"))
    return f"{reason}: {reason_of(error['caused_by'])}" if "caused_by" in error else reason
