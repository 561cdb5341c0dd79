"""Reading documents as they are now, with what it takes to write them back."""

from collections.abc import Sequence
from typing import Any

import msgspec

from senserank.engine.cluster import Cluster
from senserank.engine.errors import UNAVAILABLE, EngineError, Unreadable, reason_of


class Ref(msgspec.Struct, frozen=True, omit_defaults=True):
    """Where a document is, within an index."""

    id: str = msgspec.field(name="_id")
    routing: str | None = None

    @property
    def address(self) -> dict[str, str]:
        return msgspec.to_builtins(self)


class Stored(msgspec.Struct):
    found: bool = False
    source: dict[str, msgspec.Raw] = msgspec.field(name="_source", default_factory=dict)
    version: int = msgspec.field(name="_version", default=0)
    seq_no: int = msgspec.field(name="_seq_no", default=-1)
    primary_term: int = msgspec.field(name="_primary_term", default=0)
    error: Any = None
    flaw: str = ""  # why this one document can't be read

    @property
    def size(self) -> int:
        return sum(map(len, self.source.values()))


class _Reply(msgspec.Struct):
    docs: list[Stored]


def read(cluster: Cluster, index: str, refs: Sequence[Ref], **query: str) -> list[Stored]:
    """In real time: a write need not have been refreshed."""

    def attempt() -> list[Stored]:
        path = (index, "_mget")
        docs = cluster.once().request("POST", path, {"docs": refs}, reply=_Reply, **query).docs
        for error in (stored.error for stored in docs if stored.error):
            is_lasting = any(word in str(error) for word in ("index_not", "closed_", "security_"))
            status = 404 if is_lasting else UNAVAILABLE
            raise EngineError(f"cannot read from {index!r}: {reason_of(error)}", status)
        return docs

    try:
        return cluster.retrying(attempt) if refs else []
    except Unreadable:  # the engine stores JSON with comments, for one
        if len(refs) == 1:
            return [Stored(flaw="its source is not standard JSON")]
        halves = refs[: len(refs) // 2], refs[len(refs) // 2 :]
        return [stored for half in halves for stored in read(cluster, index, half, **query)]
