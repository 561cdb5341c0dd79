"""Finding the documents whose entries are missing or outdated, with nothing but searches.

A checkpoint finds new writes cheaply. A comparison of the `_seq_no` values in the index with those
in its companion finds all the rest: deletions, writes that a shard showed late, and lost entries.
"""

import logging
import time
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import Any, NamedTuple

import msgspec

from senserank.engine.cluster import Cluster
from senserank.engine.documents import MAX_READ, Ref, read
from senserank.engine.errors import EngineError
from senserank.engine.scan import PAGE, Scan
from senserank.mappings.companion import Companion, outdated_entries_of, usable_entries_of
from senserank.mappings.entries import EnrichedIndex, Entry
from senserank.mappings.indexes import IndexState, refs_in
from senserank.mappings.model_store import FORMAT, Store

log = logging.getLogger(__name__)

RANGE_WIDTH = 256  # a range that differs is split into this many, down to ranges this wide
MAX_SKIPPED = 10_000
REFRESH_WAIT_SECONDS = 1.5


class Checkpoint(msgspec.Struct, frozen=True):
    """How far `enrich` has read in each shard of an index."""

    basis: str  # as in `EnrichedIndex`: it holds for one index, history and model
    seq_nos: list[int]  # for each shard, the last write that was looked at
    format: int = FORMAT


class Difference(NamedTuple):
    """What has to be done to make part of a companion agree with its index."""

    outdated: list[Ref]  # documents that need a look
    surplus: list[str]  # keys of entries that are damaged, or whose documents are gone


class ChangeTracker:
    """Finds what has changed in one index since its entries were made."""

    def __init__(self, store: Store, state: IndexState, index: EnrichedIndex) -> None:
        self.state, self.index = state, index
        self.companion = Companion(store.cluster, index.companion)
        self._store, self._cluster = store, store.cluster
        # A filtered alias shows only part of the index, which says nothing about the rest.
        self._sees_all = "filter" not in state.alias
        stored = store.read(f"checkpoint:{state.name}", Checkpoint)
        is_valid = self._sees_all and stored and stored.basis == index.basis
        self._checkpoint = stored.seq_nos if stored and is_valid else [-1] * state.shard_count
        self._latest = self._checkpoint
        self._skipped: dict[str, str] = {}  # the entry's key, by the id of a rejected document

    def look(self) -> int:
        """Note the latest write of each shard. Returns how many lie beyond the checkpoint."""
        shards = self.state.shards(self._cluster)
        self._latest = list(map(Scan.highest, shards, self._checkpoint))
        return sum(self._latest) - sum(self._checkpoint)

    def new_writes(self) -> Iterator[Ref]:
        """Yield the documents written between the checkpoint and the last `look`."""
        shards = self.state.shards(self._cluster)
        for shard, after, end in zip(shards, self._checkpoint, self._latest, strict=True):
            for ref in refs_in(shard, after, end):
                self._skipped.pop(ref.id, None)
                yield ref

    def count_new_writes(self) -> int:
        """Count the documents that `new_writes` would yield."""
        shards = zip(self.state.shards(self._cluster), self._checkpoint, strict=True)
        return sum(
            summary.size
            for shard, after in shards
            for summary in shard.summaries(_widest(max(self._latest)), after, None).values()
        )

    def save_checkpoint(self) -> None:
        """Move the checkpoint to the last `look`, and store it."""
        if self._sees_all and self._latest != self._checkpoint:
            checkpoint = Checkpoint(self.index.basis, self._latest)
            self._store.write(f"checkpoint:{self.state.name}", checkpoint)
        self._checkpoint = self._latest

    def skip(self, ref: Ref) -> None:
        """Leave a rejected document out of comparisons until it is written again."""
        if len(self._skipped) < MAX_SKIPPED:
            self._skipped[ref.id] = self.index.key_of(ref.id, ref.routing)

    def differences(self) -> Iterator[Difference]:
        """Yield whatever the companion lacks or has too much of. Call `look` first."""
        if not self._sees_all:
            return
        documents = self.state.scan(self._cluster, _except(self._skipped))
        usable = self._unless_skipped(usable_entries_of(self.index))
        entries = self.companion.scan(usable)
        for after, end in _differing_ranges(documents, entries, _widest(max(self._latest))):
            listed = dict(self.companion.listed(usable, after, end))
            outdated = []
            for shard in self.state.shards(self._cluster, _except(self._skipped)):
                for ref in refs_in(shard, after, end):
                    entry = listed.pop(self.index.key_of(ref.id, ref.routing), None)
                    if not self.index.is_of_write(entry, ref.seq_no, ref.primary_term):
                        outdated.append(ref)
            yield Difference(outdated, self._checked(listed).surplus)
        yield from self.of_other_models()

    def of_other_models(self) -> Iterator[Difference]:
        """Yield the entries made before a refit, an upgrade or a restore."""
        query = self._unless_skipped(outdated_entries_of(self.index))
        listed = self.companion.listed(query, -1, self.companion.scan(query).highest())
        while part := dict(islice(listed, MAX_READ)):
            yield self._checked(part)

    def _unless_skipped(self, query: Any) -> dict[str, Any]:
        return {"bool": {"filter": [query, _except(self._skipped.values())]}}

    def _checked(self, listed: dict[str, Entry | None]) -> Difference:
        """Sort entries by whether their documents exist, asking in real time."""
        refs = {key: entry.ref for key, entry in listed.items() if entry}
        found = read(self._cluster, self.state.name, list(refs.values()), _source="false")
        existing = {
            key: Ref(ref.id, ref.routing)
            for (key, ref), document in zip(refs.items(), found, strict=True)
            if document.found and document.routing == ref.routing
        }
        return Difference(list(existing.values()), [key for key in listed if key not in existing])


def _except(ids: Iterable[str]) -> dict[str, Any]:
    return {"bool": {"must_not": {"ids": {"values": list(ids)}}}}


def _widest(highest: int) -> int:
    """Return the width of the ranges that a comparison begins with."""
    width = RANGE_WIDTH
    while width * RANGE_WIDTH <= highest:
        width *= RANGE_WIDTH
    return width


def _differing_ranges(
    first: Scan, second: Scan, width: int, after: int = -1, end: int | None = None
) -> Iterator[tuple[int, int]]:
    """Yield the ranges, as (after, end], in which two scans have different numbers."""
    summaries = first.summaries(width, after, end), second.summaries(width, after, end)
    for start in sorted(summaries[0].keys() | summaries[1].keys()):
        one, other = (side.get(start) for side in summaries)
        if one == other:
            continue
        bounds = start - 1, start + width - 1
        if width == RANGE_WIDTH or max(side.size for side in (one, other) if side) <= PAGE:
            yield bounds
        else:
            yield from _differing_ranges(first, second, width // RANGE_WIDTH, *bounds)


def wait_for_refresh(cluster: Cluster, states: Sequence[IndexState]) -> None:
    """Give the engine a moment to show the latest writes, since we may not refresh an index."""
    deadline = time.monotonic() + REFRESH_WAIT_SECONDS
    for state in states:
        if state.settings.get("index.refresh_interval", "1s") == "1s":
            written = _last_writes(cluster, state)
            while time.monotonic() < deadline and not _shows(cluster, state, written):
                time.sleep(0.1)


def _last_writes(cluster: Cluster, state: IndexState) -> dict[int, int] | None:
    """Return each shard's last `_seq_no`, searchable or not; None if we may not ask."""
    try:
        reply = cluster.once().request("GET", (state.name, "_stats", "docs"), level="shards")
    except EngineError as error:
        log.debug(f"No statistics of {state.name!r}: {error}")
        return None
    return {
        int(shard): copy["seq_no"]["max_seq_no"]
        for shard, copies in reply.get("indices", {}).get(state.name, {}).get("shards", {}).items()
        for copy in copies
        if copy["routing"]["primary"] and "seq_no" in copy
    }


def _shows(cluster: Cluster, state: IndexState, written: dict[int, int] | None) -> bool:
    """Whether a search of each shard finds its last write."""
    return written is not None and all(
        last < 0 or state.scan(cluster, shard=shard).highest(last - 1) >= last
        for shard, last in written.items()
    )
