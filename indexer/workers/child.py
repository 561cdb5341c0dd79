"""The program of a process that does batches for a job. Its standard input is a pipe to the job.

It has no connection to the cluster. The job sends its requests for it, so it needs no credentials,
works with the caller's own client, and can write nothing once the job has stopped.
"""

import logging
import sys
from contextlib import suppress
from logging.handlers import QueueHandler
from multiprocessing.connection import Connection
from typing import Any

import msgspec

from senserank.engine.cluster import Cluster
from senserank.engine.errors import EngineError
from senserank.indexer.garbage import seldom_collected
from senserank.indexer.workers.batches import Batch
from senserank.indexer.workers.worker import Worker
from senserank.semantics.errors import InputError


class _Job:
    """The job's end of the pipe, which takes requests and log records."""

    def __init__(self, pipe: Connection) -> None:
        self._pipe = pipe

    def send(self, *request: Any) -> tuple[int, bytes]:
        """Have the job send a request to the cluster, and return the answer."""
        try:
            self._pipe.send(request)
            answer: tuple[int, bytes] | ConnectionError = self._pipe.recv()
        except (EOFError, OSError):  # the job is gone, which must not pass for a cluster's outage
            sys.exit()
        if isinstance(answer, ConnectionError):
            raise answer
        return answer

    def put_nowait(self, record: logging.LogRecord) -> None:
        """Have the job log a record."""
        self._pipe.send(record)


def serve(pipe: Connection) -> None:
    """Answer each batch with its result or its error."""
    job, worker = _Job(pipe), Worker()
    logging.getLogger().addHandler(QueueHandler(job))  # type: ignore[arg-type]
    pipe.send("ready")
    while True:
        batch, url, pauses = pipe.recv()
        cluster = Cluster(url, job.send, pauses)
        try:
            pipe.send(worker(msgspec.json.decode(batch, type=Batch), cluster))
        except (EngineError, InputError) as error:
            pipe.send(error)


if __name__ == "__main__":
    with suppress(EOFError, ConnectionError), seldom_collected():  # these mean the job is gone
        serve(Connection(sys.stdin.fileno()))
