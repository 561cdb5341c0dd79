"""What all jobs share: who does the batches, at what pace, and the progress bar."""

import logging
import math
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

from tqdm import tqdm

from senserank.engine.cluster import Cluster
from senserank.engine.errors import EngineError
from senserank.indexer.jobs.rejects import Rejects
from senserank.indexer.workers.batches import Batch, BatchResult, size_of
from senserank.indexer.workers.threads import Threads
from senserank.semantics.errors import InputError

if TYPE_CHECKING:
    from senserank.indexer.workers.producer import Producer

log = logging.getLogger(__name__)

LOG_SECONDS = 5  # between lines of progress, where no terminal shows a bar
MAX_PROCESSES = 64

T = TypeVar("T")


@dataclass(frozen=True)
class RunOptions:
    """The options that all jobs share."""

    broker: str | None = None
    rate: float | None = None  # documents a second
    rejects: Path | None = None
    progress: bool = False
    processes: int | None = None  # None: as many as help

    def __post_init__(self) -> None:
        if self.rate is not None and not 0 < self.rate < math.inf:
            raise InputError(f"the rate is {self.rate}; it must be above 0")
        if self.processes is not None and not 0 <= self.processes <= MAX_PROCESSES:
            raise InputError(
                f"{self.processes} processes were asked for; give 0 to {MAX_PROCESSES}"
            )


class Interrupted(KeyboardInterrupt):
    """Ctrl-C during a job. The message says how far it got."""


@contextmanager
def unfinished(done: Callable[[], str], rejects: Rejects) -> Iterator[None]:
    """Add to whatever ends a job early how far it got, and how to go on."""

    def state() -> str:
        rejected = f", with {rejects.count:,} rejected" if rejects.count else ""
        place = f" (see {rejects.written_to})" if rejects.written_to else ""
        return f"stopped after at least {done()}{rejected}{place}; run it again to finish"

    try:
        yield
    except KeyboardInterrupt:
        raise Interrupted(state()) from None
    except EngineError as error:
        raise EngineError(f"{error}; {state()}", error.status) from error


class Runner:
    """Has batches done by local threads or by Celery workers, at the chosen rate."""

    def __init__(self, cluster: Cluster, options: RunOptions) -> None:
        self._options = options
        # A job that is held to a rate has no use for more cores.
        processes = (options.processes or 0) if options.rate else options.processes
        self._workers: Threads | Producer = Threads(cluster, processes)
        if options.broker is not None:
            from senserank.indexer.workers import producer  # Celery is slow to import

            self._workers = producer.Producer(cluster, options.broker)
        self._next_start = 0.0

    @property
    def max_batch_size(self) -> int | None:
        """A size small enough that the rate holds from second to second, if there is one."""
        return None if self._options.rate is None else max(int(self._options.rate / 4), 1)

    def run(
        self,
        batches: Iterable[tuple[Batch, T]],
        take: Callable[[T, BatchResult], None],
        stage: str,
        total: int | None,
    ) -> None:
        """Have each batch done, and call `take` with the batch's note and its result.

        However this ends, no batch is begun afterwards.
        """
        sized = ((batch, (size_of(batch), note)) for batch, note in self._paced(batches))
        bar: tqdm[None] = self.bar((), stage, total)
        done, due = 0, time.monotonic() + LOG_SECONDS
        with bar, closing(self._workers.run(sized)) as results:
            for (size, note), result in results:
                bar.update(size)
                take(note, result)
                done += size
                if bar.disable and self._options.progress and time.monotonic() > due:
                    log.info(f"{stage}: {done:,}{f' of {total:,}' if total else ''} documents")
                    due = time.monotonic() + LOG_SECONDS

    def bar(self, items: Iterable[T], stage: str, total: int | None = None) -> "tqdm[T]":
        """Wrap items in a progress bar, which shows only on a terminal."""
        is_hidden = None if self._options.progress else True  # None: unless on a terminal
        return tqdm(items, stage, total, leave=False, unit=" docs", delay=0.5, disable=is_hidden)

    def _paced(self, batches: Iterable[tuple[Batch, T]]) -> Iterator[tuple[Batch, T]]:
        """Yield the batches no faster than the rate allows."""
        for batch, note in batches:
            if self._options.rate is not None:
                time.sleep(max(self._next_start - time.monotonic(), 0))
                self._next_start = time.monotonic() + size_of(batch) / self._options.rate
            yield batch, note
