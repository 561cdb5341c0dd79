"""Processes that do batches for a job's threads, which share one interpreter's lock."""

import logging
import multiprocessing
import os
import subprocess
import sys
from contextlib import suppress
from pathlib import Path
from threading import Lock
from typing import Any

import msgspec

from senserank.engine.cluster import Cluster
from senserank.engine.errors import STOPPED, EngineError
from senserank.indexer.workers.batches import Batch, BatchResult

log = logging.getLogger(__name__)

_PROGRAM = "senserank.indexer.workers.child"
_BYTES_EACH = 1_000_000_000  # enough for a batch of the longest documents
_MEMORY_LIMITS = ("/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes")
_STOP_SECONDS = 0.05  # between looks at whether the job has stopped


def room_for_processes() -> int:
    """Return how many processes fit in memory beside the job's own."""
    import psutil  # slow to import, and a small machine never asks

    free = psutil.virtual_memory().available
    for path in _MEMORY_LIMITS:
        with suppress(OSError, ValueError):  # not in a container, or its limit is "max"
            free = min(free, int(Path(path).read_text()))
    return max(int(free) // _BYTES_EACH - 1, 0)


class _Lost(Exception):
    """A process has ended by itself."""


class _Process:
    """One process that runs `child.py`, for one thread at a time."""

    def __init__(self) -> None:
        self._pipe, theirs = multiprocessing.Pipe()
        self._has_greeted = False
        # `multiprocessing` would fork a program that has threads, or run its main file again.
        with theirs:
            self._process = subprocess.Popen(
                [sys.executable, "-P", "-m", _PROGRAM],
                stdin=theirs.fileno(),
                env=os.environ | {"PYTHONPATH": os.pathsep.join(map(str, sys.path))},
                start_new_session=True,  # Ctrl-C is for the job, which then ends the process
            )

    @property
    def has_started(self) -> bool:
        """Whether its imports are done."""
        return self._has_greeted or self._pipe.poll()

    def do(self, batch: Batch, cluster: Cluster) -> BatchResult:
        """Have it do a batch, and send its requests for it."""
        if not self._has_greeted:
            self._has_greeted = bool(self._receive(cluster))
        self._send((msgspec.json.encode(batch), cluster.url, cluster.pauses))
        while not isinstance(message := self._receive(cluster), BatchResult):
            if isinstance(message, Exception):
                raise message
            if isinstance(message, logging.LogRecord):
                logging.getLogger(message.name).log(message.levelno, "%s", message.msg)
                continue
            try:
                self._send(cluster.send(*message))
            except ConnectionError as error:
                self._send(error)
        return message

    def end(self) -> None:
        """Kill it, which is safe at any time, since it writes nothing itself."""
        self._process.kill()
        self._process.wait()
        self._pipe.close()

    def _send(self, message: object) -> None:
        try:
            self._pipe.send(message)
        except OSError as error:
            raise _Lost from error

    def _receive(self, cluster: Cluster) -> Any:
        try:
            while not cluster.stop.is_set():
                if self._pipe.poll(_STOP_SECONDS) and not cluster.stop.is_set():
                    return self._pipe.recv()
        except (EOFError, OSError) as error:
            raise _Lost from error
        raise EngineError("the job was stopped", STOPPED)


class Processes:
    """The processes of one run. Safe to share between threads."""

    def __init__(self) -> None:
        self._all: list[_Process] = []
        self._idle: list[_Process] = []
        self._lock = Lock()

    def start(self, count: int) -> None:
        """Start so many in the background, as far as this system allows."""
        # Where Python is embedded or frozen, `sys.executable` is some other program.
        if os.name != "posix" or not Path(sys.executable or "").name.lower().startswith("python"):
            return
        with suppress(OSError), self._lock:
            for _ in range(count):
                self._all.append(_Process())
                self._idle.append(self._all[-1])

    def do(self, batch: Batch, cluster: Cluster) -> BatchResult | None:
        """Have a process do a batch. Returns None if none is ready, or if it dies meanwhile."""
        with self._lock:
            process = next((item for item in self._idle if item.has_started), None)
            if process is None:
                return None
            self._idle.remove(process)
        try:
            result = process.do(batch, cluster)
        except _Lost:
            log.warning("One of the job's processes has died; the job goes on without it")
            return None
        with self._lock:
            self._idle.append(process)
        return result

    def close(self) -> None:
        """End all the processes."""
        for process in self._all:
            process.end()
