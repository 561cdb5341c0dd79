"""The engine's failures, as one line each."""

from typing import Any


class EngineError(RuntimeError):
    """The cluster can't be reached or started, or it refused a request."""

    def __init__(self, message: str, status: int | None = None) -> None:
        super().__init__(message)
        self.status = status


def reason_of(error: Any) -> str:
    """The engine nests the useful sentence inside general ones."""
    if not isinstance(error, dict):
        return " ".join(str(error).split())[:300]
    if error.get("type") == "search_phase_execution_exception" and error.get("root_cause"):
        return reason_of(error["root_cause"][0])
    reason = reason_of(error.get("reason") or error.get("type"))
    return f"{reason}: {reason_of(error['caused_by'])}" if "caused_by" in error else reason
