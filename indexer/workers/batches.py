"""The kinds of batch that a job hands out. Each is plain JSON, and doing it twice is harmless."""

import msgspec

from senserank.engine.documents import Ref
from senserank.mappings.entries import EnrichedIndex


class Load(msgspec.Struct, tag=True):
    """Store documents in the user's index, and their entries in its companion."""

    index: EnrichedIndex
    ids: list[str]
    sources: list[dict[str, msgspec.Raw]]
    routing: str | None
    earlier: str | None  # the index or alias that may hold some of them already
    makes_entries: bool  # not if the index may keep other text than it was sent


class Enrich(msgspec.Struct, tag=True):
    """Bring the entries of stored documents up to date."""

    index: EnrichedIndex
    refs: list[Ref]


class RemoveOldValues(msgspec.Struct, tag=True):
    """Take what releases 0.1 and 0.2 added out of stored documents."""

    index: str  # never an alias
    refs: list[Ref]
    gc_seconds: float
    keeps_versions: bool


Batch = Load | Enrich | RemoveOldValues


class BatchResult(msgspec.Struct):
    """What a worker has done with the documents of one batch."""

    written: int = 0
    unchanged: int = 0
    empty: int = 0  # of the above: with no text
    in_older_index: int = 0
    deleted: int = 0
    rejected: dict[int, str] = {}  # the reason, by place in the batch


def size_of(batch: Batch) -> int:
    """Return the number of documents in a batch."""
    return len(batch.ids if isinstance(batch, Load) else batch.refs)
