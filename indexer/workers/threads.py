"""Doing batches on this machine's cores."""

import time
from collections.abc import Generator, Iterable
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from contextlib import closing
from dataclasses import replace
from threading import Event
from typing import TypeVar

from senserank.engine.cluster import Cluster
from senserank.indexer.workers.batches import Batch, BatchResult, RemoveOldValues
from senserank.indexer.workers.processes import Processes, room_for_processes
from senserank.indexer.workers.worker import Worker
from senserank.semantics.machine import cores

_MAX_THREADS = 8  # unless more processes are asked for; each has a request at the cluster
_CORES_FOR_THREADS = 2  # with short documents, the interpreter's lock lets them use no more
_SHORT_RUN_SECONDS = 3  # processes would hardly have started by the end of such a run

T = TypeVar("T")


class Threads:
    """Has batches done by local threads, which in a long run hand them on to processes.

    Unless a number of `processes` is given, the cores and the memory decide it.
    """

    def __init__(self, cluster: Cluster, processes: int | None = None) -> None:
        self._cluster, self._worker = cluster, Worker()
        # One thread is usually waiting for the engine.
        self._threads = processes or min(cores() + 1, _MAX_THREADS)
        self._processes, self._delay = processes or 0, 0
        if processes is None and cores() > _CORES_FOR_THREADS:
            self._processes = min(self._threads, room_for_processes())
            self._delay = _SHORT_RUN_SECONDS

    def run(
        self, batches: Iterable[tuple[Batch, T]]
    ) -> Generator[tuple[T, BatchResult], None, None]:
        """Yield each batch's result as it comes. Once this is closed, nothing more is written."""
        cluster = replace(self._cluster, stop=Event())
        running: dict[Future[BatchResult], T] = {}
        unstarted, due = self._processes, time.monotonic() + self._delay
        with closing(Processes()) as processes, ThreadPoolExecutor(self._threads) as pool:

            def do(batch: Batch) -> BatchResult:
                return processes.do(batch, cluster) or self._worker(batch, cluster)

            try:
                for number, (batch, note) in enumerate(batches):
                    is_long = number > 0 and time.monotonic() >= due
                    # Removing old values takes little CPU, and must tidy up even after a stop.
                    if unstarted and is_long and not isinstance(batch, RemoveOldValues):
                        processes.start(unstarted)
                        unstarted = 0
                    running[pool.submit(do, batch)] = note
                    is_full = len(running) > self._threads
                    done, _ = wait(running, None if is_full else 0, FIRST_COMPLETED)
                    yield from ((running.pop(future), future.result()) for future in done)
                yield from ((note, future.result()) for future, note in running.items())
            finally:
                cluster.stop.set()
