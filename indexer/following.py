"""Finding the documents of an index that have changed since they were last looked at."""

from collections.abc import Iterator
from itertools import islice
from typing import Any

import msgspec

from senserank.engine.reading import Ref
from senserank.engine.walking import PAGE, Extent
from senserank.indexer.work.orders import Result, Rewrite, Target
from senserank.mappings.indexes import IndexState
from senserank.mappings.store import FORMAT, Record, Store


class Progress(msgspec.Struct, frozen=True):
    """Every document numbered up to `checked` is enriched as `target` says."""

    uuid: str  # of the index that the numbers belong to
    target: Target
    checked: list[int]  # per shard
    format: int = FORMAT


def target_of(index: str, record: Record) -> Target:
    return Target(index, record.model, record.fields)


def rewrite_order(state: IndexState, record: Record, refs: list[Ref]) -> Rewrite:
    # A data stream takes no versions, so it has none to keep.
    return Rewrite(target_of(state.name, record), refs, state.gc_seconds, not state.data_stream)


def checked_so_far(store: Store, state: IndexState, target: Target, extent: Extent) -> list[int]:
    stored = store.read(f"progress:{target.index}", Progress)
    if stored and (stored.uuid, stored.target) == (state.uuid, target):
        # Numbers fall back when an index is restored from a snapshot.
        return [
            at if at <= end else -1 for at, end in zip(stored.checked, extent.ends, strict=True)
        ]
    return [-1] * len(extent.ends)


class Follower:
    """`state` is the index to read. `target` is the same one, or its copy."""

    def __init__(self, store: Store, state: IndexState, target: Target) -> None:
        self._store, self._cluster, self.state, self.target = store, store.cluster, state, target
        self.extent = state.measure(store.cluster)
        self._saved = self._checked = checked_so_far(store, state, target, self.extent)
        self._own = [bytearray() for _ in self._checked]  # marks our writes, from `_checked` on
        self._fresh = [bytearray() for _ in self._checked]  # the same, for this pass
        self._is_sound = True  # no document has been rejected
        self.is_new = True

    def begin(self) -> int:
        """Starts a pass. Returns the number of writes since the last, other than ours."""
        self.extent = self.state.measure(self._cluster)
        self._fresh = [bytearray() for _ in self._checked]
        spans = zip(self._checked, self.extent.ends, self._own, strict=True)
        writes = sum(max(end - at - own.count(1), 0) for at, end, own in spans)
        if writes:
            self._cluster.refresh(self.state.name)
        return writes

    def changed(self, also: Any, shard: int) -> Iterator[Ref]:
        """With `also`, a query, the older documents that match it come too."""
        at, end, own = self._checked[shard], self.extent.ends[shard], self._own[shard]
        if also is not None:
            yield from self._walk(shard, also, -1, at)
        theirs = (at + 1 + offset for offset, is_ours in enumerate(own) if not is_ours)
        while numbers := list(islice(theirs, PAGE // 2)):
            yield from self._walk(shard, {"terms": {"_seq_no": numbers}}, at, numbers[-1])
            at = numbers[-1]
        yield from self._walk(shard, {"match_all": {}}, self._checked[shard] + len(own), end)

    def note(self, shard: int, result: Result) -> None:
        """The next pass need not read what we wrote ourselves."""
        self._is_sound &= not result.rejected
        marks, first = self._fresh[shard], self.extent.settled[shard] + 1
        for offset in (number - first for number in result.numbers):
            if offset >= len(marks):
                marks.extend(bytes(offset + 1 - len(marks)))
            marks[offset] = 1

    def end(self) -> None:
        self._checked, self._own, self.is_new = self.extent.settled, self._fresh, False
        # Through a filtered alias only some documents were looked at.
        if self._checked != self._saved and self._is_sound and "filter" not in self.state.alias:
            progress = Progress(self.state.uuid, self.target, self._checked)
            self._store.write(f"progress:{self.target.index}", progress)
            self._saved = self._checked

    def _walk(self, shard: int, query: Any, after: int, until: int) -> Iterator[Ref]:
        return self.state.walk_shard(self._cluster, shard, query, after, until)
