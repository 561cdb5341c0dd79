"""Doing batches on this machine's cores."""

from collections.abc import Generator, Iterable
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from dataclasses import replace
from threading import Event
from typing import TypeVar

from senserank.engine.cluster import Cluster
from senserank.indexer.workers.batches import Batch, BatchResult
from senserank.indexer.workers.worker import Worker
from senserank.semantics.machine import cores

_MAX_THREADS = 8  # more would only wait for the interpreter's lock

T = TypeVar("T")


class Threads:
    """Has batches done by local threads, in which compiled loops run in parallel.

    Processes could not share the caller's client.
    """

    def __init__(self, cluster: Cluster) -> None:
        self._cluster, self._worker = cluster, Worker()

    def run(
        self, batches: Iterable[tuple[Batch, T]]
    ) -> Generator[tuple[T, BatchResult], None, None]:
        """Yield each batch's result as it comes. Once this is closed, nothing more is written."""
        threads = min(cores() + 1, _MAX_THREADS)  # one is usually waiting for the engine
        cluster = replace(self._cluster, stop=Event())
        running: dict[Future[BatchResult], T] = {}
        with ThreadPoolExecutor(threads) as pool:
            try:
                for batch, note in batches:
                    running[pool.submit(self._worker, batch, cluster)] = note
                    done, _ = wait(running, None if len(running) > threads else 0, FIRST_COMPLETED)
                    yield from ((running.pop(future), future.result()) for future in done)
                yield from ((note, future.result()) for future, note in running.items())
            finally:
                cluster.stop.set()
