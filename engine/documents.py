"""Reading documents by id, as they are now."""

from collections.abc import Iterator, Sequence
from typing import Any

import msgspec

from senserank.engine.cluster import Cluster
from senserank.engine.errors import UNAVAILABLE, EngineError, Unreadable, reason_of

FIRST_READ = 10  # documents in the first request, while their size is unknown
READ_BYTES = 2_000_000  # what each later request aims at
MAX_READ = 1000


class Ref(msgspec.Struct, frozen=True, array_like=True):
    """Where a document is within an index, and which write of it was seen, if any."""

    id: str
    routing: str | None = None
    seq_no: int = -1
    primary_term: int = 0

    @property
    def address(self) -> dict[str, str]:
        """The members by which a bulk action or a multi-get names the document."""
        if self.routing is None:
            return {"_id": self.id}
        return {"_id": self.id, "routing": self.routing}


class StoredDocument(msgspec.Struct):
    """One document in the answer to a multi-get."""

    found: bool = False
    source: dict[str, msgspec.Raw] = msgspec.field(name="_source", default_factory=dict)
    routing: str | None = msgspec.field(name="_routing", default=None)
    version: int = msgspec.field(name="_version", default=0)
    seq_no: int = msgspec.field(name="_seq_no", default=-1)
    primary_term: int = msgspec.field(name="_primary_term", default=0)
    error: Any = None
    flaw: str = ""  # why this one document can't be read

    @property
    def size(self) -> int:
        """The bytes of its source's values."""
        return sum(map(len, self.source.values()))


class _Reply(msgspec.Struct):
    docs: list[StoredDocument]


def read(cluster: Cluster, index: str, refs: Sequence[Ref], **query: str) -> list[StoredDocument]:
    """Read documents in one request, and in real time: a write need not have been refreshed."""

    def attempt() -> list[StoredDocument]:
        body = {"docs": [ref.address for ref in refs]}
        docs = cluster.once().request("POST", (index, "_mget"), body, reply=_Reply, **query).docs
        for error in (stored.error for stored in docs if stored.error):
            is_lasting = any(word in str(error) for word in ("index_not", "closed_", "security_"))
            status = 404 if is_lasting else UNAVAILABLE
            raise EngineError(f"cannot read from {index!r}: {reason_of(error)}", status)
        return docs

    try:
        return cluster.retrying(attempt) if refs else []
    except Unreadable:  # the engine stores JSON with comments, for one
        if len(refs) == 1:
            return [StoredDocument(flaw="its source is not standard JSON")]
        halves = refs[: len(refs) // 2], refs[len(refs) // 2 :]
        return [stored for half in halves for stored in read(cluster, index, half, **query)]


def read_in_parts(cluster: Cluster, index: str, refs: Sequence[Ref]) -> Iterator[StoredDocument]:
    """Read any number of documents, by requests whose answers fit in memory."""
    start, count = 0, FIRST_READ
    while part := refs[start : start + count]:
        documents = read(cluster, index, part)
        yield from documents
        start += count
        count = next_read_size([document.size for document in documents])


def next_read_size(sizes: Sequence[int]) -> int:
    """Return how many documents to ask for, given the sizes in bytes of those just read."""
    return min(max(READ_BYTES * len(sizes) // max(sum(sizes), 1), 1), MAX_READ)
