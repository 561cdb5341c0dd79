"""Handing the ids of stored documents to the workers in batches, and adding up the results."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import partial

from senserank.engine.documents import Ref
from senserank.indexer.batch_size import batches
from senserank.indexer.change_tracking import ChangeTracker, Difference
from senserank.indexer.jobs.rejects import Rejects
from senserank.indexer.jobs.runner import Runner
from senserank.indexer.readers.records import Problem
from senserank.indexer.workers.batches import Batch, BatchResult, Enrich


@dataclass
class Dispatcher:
    """Runs batches for one job, and keeps its totals."""

    runner: Runner
    rejects: Rejects
    written: int = 0
    deleted: int = 0

    def run(
        self,
        index: str,
        refs: Iterable[Ref],
        batch_for: Callable[[list[Ref]], Batch],
        total: int | None = None,
        on_rejected: Callable[[Ref], None] | None = None,
    ) -> int:
        """Have the workers do `batch_for` on all these documents. Returns their number."""
        done = 0

        def take(part: list[Ref], result: BatchResult) -> None:
            nonlocal done
            done += len(part)
            self.written += result.written
            self.deleted += result.deleted
            for row, reason in result.rejected.items():
                key = part[row].id
                self.rejects.add(Problem(f"{index}, document {key!r}", reason, id=key))
                if on_rejected:
                    on_rejected(part[row])

        parts = batches(refs, lambda _: 0, self.runner.max_batch_size)
        self.runner.run(((batch_for(part), part) for part in parts), take, index, total)
        return done

    def enrich_new_writes(self, tracker: ChangeTracker) -> bool:
        """Enrich what was written since the checkpoint, and move that on.

        Returns whether there were any writes.
        """
        if not tracker.look():
            return False
        self._enrich(tracker, tracker.new_writes(), tracker.count_new_writes())
        tracker.save_checkpoint()
        return True

    def mend(self, tracker: ChangeTracker, differences: Iterable[Difference]) -> None:
        """Enrich the outdated documents, and delete the surplus entries."""

        def outdated() -> Iterator[Ref]:
            for difference in differences:
                self.deleted += tracker.companion.delete(difference.surplus)
                yield from difference.outdated

        self._enrich(tracker, outdated(), None)

    def _enrich(self, tracker: ChangeTracker, refs: Iterable[Ref], total: int | None) -> None:
        index, deleted = tracker.index, self.deleted
        done = self.run(index.name, refs, partial(Enrich, index), total, tracker.skip)
        if done or self.deleted > deleted:
            tracker.companion.refresh()
