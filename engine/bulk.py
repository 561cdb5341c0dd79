"""Bulk writes that account for every item."""

from collections.abc import Sequence
from typing import Any

import msgspec

from senserank.engine.cluster import BUSY_STATUSES, PATIENT_PAUSES, Cluster, attempts
from senserank.engine.errors import EngineError, reason_of


class Outcome(msgspec.Struct):
    status: int
    error: Any = None

    @property
    def reason(self) -> str:
        return reason_of(self.error)


class _Reply(msgspec.Struct):
    items: list[dict[str, Outcome]]


def index_action(source: Any, **target: Any) -> bytes:
    # In valid JSON a line break can only be white space.
    document = msgspec.json.encode(source).replace(b"\n", b" ")
    return b"%b\n%b\n" % (msgspec.json.encode({"index": target}), document)


def write(
    cluster: Cluster, index: str, actions: Sequence[bytes], **parameters: str
) -> list[Outcome]:
    """The outcome of each action. Actions name their ids, so sending one twice is harmless."""
    if not actions:
        return []
    outcomes: dict[int, Outcome] = {}
    pending = list(range(len(actions)))
    for _ in attempts(PATIENT_PAUSES):
        reply = cluster.request(
            "POST",
            (index, "_bulk"),
            b"".join(actions[number] for number in pending),
            reply=_Reply,
            pauses=PATIENT_PAUSES,
            filter_path="items.*.status,items.*.error",
            **parameters,
        )
        outcomes.update(zip(pending, (item["index"] for item in reply.items), strict=True))
        pending = [number for number in pending if outcomes[number].status in BUSY_STATUSES]
        if not pending:
            break
    for outcome in outcomes.values():
        # These say nothing about the document, and would repeat for all that follow.
        if outcome.status in (401, 403, 404, *BUSY_STATUSES):
            raise EngineError(f"cannot write to {index!r}: {outcome.reason}", outcome.status)
    return list(outcomes.values())
