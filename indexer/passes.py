"""One pass over some documents of an index: ids go out in orders, and results are added up."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any

from senserank.engine.cluster import Cluster
from senserank.engine.reading import Ref
from senserank.engine.walking import Extent
from senserank.indexer.batching import batches
from senserank.indexer.files.records import Problem
from senserank.indexer.following import Follower, rewrite_order
from senserank.indexer.modelling import bytes_each
from senserank.indexer.rejects import Rejects
from senserank.indexer.running import Runner
from senserank.indexer.work.orders import Order, Result
from senserank.mappings.indexes import IndexState
from senserank.mappings.store import Record


@dataclass
class Passes:
    cluster: Cluster
    runner: Runner
    rejects: Rejects
    written: int = 0
    deleted: int = 0

    def run(
        self,
        index: str,
        extent: Extent,
        refs_of: Callable[[int], Iterable[Ref]],
        order_for: Callable[[list[Ref]], Order],
        total: int | None,
        note: Callable[[int, Result], None] | None = None,
    ) -> None:
        """`note` gets each result, with its shard."""
        each, most = bytes_each(extent), self.runner.most_per_order
        orders = (
            (order_for(refs), (shard, refs))
            for shard in range(len(extent.ends))
            for refs in batches(refs_of(shard), lambda _: each, most)
        )

        def take(batch: tuple[int, list[Ref]], result: Result) -> None:
            shard, refs = batch
            self.written += result.written
            self.deleted += result.deleted
            for row, reason in result.rejected.items():
                key = refs[row].id
                self.rejects.add(Problem(f"{index}, document {key!r}", reason, id=key))
            if note:
                note(shard, result)

        self.runner.run(orders, take, index, total)

    def follow(
        self, follower: Follower, order_for: Callable[[list[Ref]], Order], also: Any = None
    ) -> bool:
        """One pass over what has changed. Returns whether anything had."""
        writes, before = follower.begin(), self.written
        if writes or also:
            total, refs_of = min(writes, follower.extent.documents), partial(follower.changed, also)
            self.run(follower.state.name, follower.extent, refs_of, order_for, total, follower.note)
        if self.written > before:
            self.cluster.refresh(follower.target.index)
        follower.end()
        return bool(writes or self.written > before)

    def over_matches(
        self, state: IndexState, query: Any, order_for: Callable[[list[Ref]], Order]
    ) -> None:
        extent = state.measure(self.cluster)
        self.cluster.refresh(state.name)

        def refs_of(shard: int) -> Iterator[Ref]:
            return state.walk_shard(self.cluster, shard, query, -1, extent.ends[shard])

        self.run(state.name, extent, refs_of, order_for, state.count(self.cluster, query))
        self.cluster.refresh(state.name)

    def rewrite_matches(self, state: IndexState, query: Any, record: Record) -> None:
        """Again as long as that helps, since a document that changes meanwhile is left alone."""
        before, rejected = None, self.rejects.count
        while (left := state.count(self.cluster, query)) and left != before:
            self.over_matches(state, query, partial(rewrite_order, state, record))
            before = left
            if self.rejects.count > rejected:
                break
