"""Bulk writes that account for every item."""

from collections.abc import Sequence
from typing import Any

import msgspec

from senserank.engine import wire
from senserank.engine.cluster import Cluster
from senserank.engine.errors import BUSY_STATUSES, EngineError, reason_of

_CONFLICT, _TOO_LARGE = 409, 413


class ItemResult(msgspec.Struct):
    """What the engine answered for one action of a bulk request."""

    status: int
    error: Any = None
    seq_no: int = msgspec.field(name="_seq_no", default=-1)
    primary_term: int = msgspec.field(name="_primary_term", default=0)

    @property
    def reason(self) -> str:
        """The error as one line."""
        return reason_of(self.error)

    @property
    def is_conflict(self) -> bool:
        """Whether the document had another version than the action required."""
        return self.status == _CONFLICT

    @property
    def is_busy(self) -> bool:
        """Whether the same action may succeed later."""
        return self.status in BUSY_STATUSES


class _BulkReply(msgspec.Struct):
    items: list[dict[str, ItemResult]]


def index_action(source: Any, **target: Any) -> bytes:
    """Build the two lines that store a document. `target` has its `_id` and any options."""
    return b"%b\n%b\n" % (wire.encode({"index": target}), wire.encode(source))


def delete_action(**target: Any) -> bytes:
    """Build the line that deletes a document. `target` has its `_id` and any options."""
    return wire.encode({"delete": target}) + b"\n"


def write(cluster: Cluster, index: str, actions: Sequence[bytes], **query: str) -> list[ItemResult]:
    """Send actions, again while the engine is busy, and return the result of each.

    Actions name their ids, so sending one twice is harmless.
    """
    outcomes: dict[int, ItemResult] = {}

    def send_the_rest() -> None:
        rest = [at for at in range(len(actions)) if at not in outcomes or outcomes[at].is_busy]
        sent = write_once(cluster, index, [actions[at] for at in rest], **query)
        outcomes.update(zip(rest, sent, strict=True))
        check(index, sent)

    cluster.retrying(send_the_rest)
    return [outcomes[at] for at in range(len(actions))]


def write_once(
    cluster: Cluster, index: str, actions: Sequence[bytes], **query: str
) -> list[ItemResult]:
    """Send actions without retrying, in several requests if one would be too large."""
    if not actions:
        return []
    try:
        reply = cluster.once().request(
            "POST",
            (index, "_bulk"),
            b"".join(actions),
            reply=_BulkReply,
            filter_path="items.*.status,items.*.error,items.*._seq_no,items.*._primary_term",
            **query,
        )
    except EngineError as error:
        if error.status != _TOO_LARGE:
            raise
        if len(actions) == 1:
            return [ItemResult(_TOO_LARGE, "larger than the cluster's limit on a request")]
        halves = actions[: len(actions) // 2], actions[len(actions) // 2 :]
        return [item for half in halves for item in write_once(cluster, index, half, **query)]
    return [outcome for item in reply.items for outcome in item.values()]


def check(index: str, outcomes: Sequence[ItemResult]) -> None:
    """Raise EngineError for a failure that is not the document's fault, and so would repeat."""
    for outcome in outcomes:
        if outcome.error and (outcome.status in (401, 403, 404) or outcome.is_busy):
            raise EngineError(f"cannot write to {index!r}: {outcome.reason}", outcome.status)
