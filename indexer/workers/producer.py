"""Spreading batches over Celery workers, and sending again those that get lost."""

import logging
import time
import uuid
from collections.abc import Generator, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

import msgspec
from redis import RedisError

from senserank.engine.cluster import Cluster
from senserank.engine.errors import STOPPED, EngineError
from senserank.indexer.workers import leases
from senserank.indexer.workers.batches import Batch, BatchResult, size_of
from senserank.indexer.workers.leases import BATCH_SECONDS, CLAIM_SECONDS, QUEUE, Answer, claim_key

log = logging.getLogger(__name__)

MIN_OPEN, MAX_OPEN = 6, 200  # batches; between these, twice what the workers are doing
MAX_DEATHS = 5  # of workers over one batch
_ROUND_SECONDS = 0.5
_REFUSED_SECONDS = 10
_IDLE_SECONDS = 600
_OUTAGE_SECONDS = 120

T = TypeVar("T")


@dataclass
class _Open(Generic[T]):
    """A batch that no worker has finished yet."""

    batch: Batch
    note: T
    sent: float | None = None  # None: it must be sent
    is_claimed: bool = False
    deaths: int = 0


class Producer:
    """Has batches done by Celery workers."""

    def __init__(self, cluster: Cluster, broker: str) -> None:
        self.broker = leases.checked_url(broker)
        self._redis = leases.redis_at(self.broker)
        log.info(f"Broker: {leases.shown(self.broker)}")
        self.cluster_id = leases.cluster_id(cluster)

    def run(
        self, batches: Iterable[tuple[Batch, T]]
    ) -> Generator[tuple[T, BatchResult], None, None]:
        """Yield each batch's result once, as it comes. Closing this withdraws the open batches."""
        with leases.celery_app(self.broker) as app:
            pending: _OpenBatches[T] = _OpenBatches(self, app, self._redis)
            try:
                for batch, note in batches:
                    pending.add(batch, note)
                    yield from pending.collect(0)
                    while len(pending.open) >= pending.room:
                        yield from pending.collect(_ROUND_SECONDS)
                while pending.open:
                    yield from pending.collect(_ROUND_SECONDS)
            finally:
                pending.withdraw()
                self._redis.connection_pool.disconnect()


class _OpenBatches(Generic[T]):
    """The open batches of one run."""

    def __init__(self, producer: Producer, app: Any, redis: Any) -> None:
        self._producer, self._app, self._redis = producer, app, redis
        self._prefix, self._count = f"senserank:{uuid.uuid4().hex}", 0
        self._answers = leases.answers_key(f"{self._prefix}:0")
        self._queue_key = leases.key_prefix(producer.broker) + QUEUE
        self.open: dict[str, _Open[T]] = {}
        self.room = MIN_OPEN
        self._inspected = self._active = time.monotonic()
        self._outage: float | None = None
        self._refusal, self._has_warned = "", False

    def add(self, batch: Batch, note: T) -> None:
        """Open a batch, which the next `collect` sends."""
        if not self.open:
            self._active = time.monotonic()
        self._count += 1
        self.open[f"{self._prefix}:{self._count}"] = _Open(batch, note)

    def collect(self, seconds: float) -> Iterator[tuple[T, BatchResult]]:
        """Send what is due, and yield the results that arrive within so many seconds."""
        try:
            self._send()
            waited = self._redis.blpop([self._answers], seconds) if seconds else None
            text = waited[1] if waited else self._redis.lpop(self._answers)
            while text:
                yield from self._take(msgspec.json.decode(text, type=Answer))
                text = self._redis.lpop(self._answers)
            if time.monotonic() - self._inspected >= _ROUND_SECONDS:
                yield from self._inspect()
            self._outage = None
        except leases.BROKER_ERRORS as error:
            place = leases.shown(self._producer.broker)
            if self._outage is None:
                self._outage = time.monotonic()
                log.warning(f"Waiting for the broker at {place}: {error}")
            if time.monotonic() - self._outage > _OUTAGE_SECONDS:
                raise EngineError(f"lost the broker at {place}: {error}", STOPPED) from error
            time.sleep(_ROUND_SECONDS)

    def withdraw(self) -> None:
        """Delete the open batches, so that no worker does them later."""
        with suppress(RedisError):  # they expire anyway
            self._redis.delete(self._answers, *self.open)

    def _send(self) -> None:
        for key, item in self.open.items():
            if item.sent is None:
                self._redis.set(key, msgspec.json.encode(item.batch), ex=BATCH_SECONDS)
                arguments = (key, self._producer.cluster_id, leases.FORMAT)
                self._app.send_task(leases.TASK, arguments, queue=QUEUE, ignore_result=True)
                item.sent, item.is_claimed = time.monotonic(), False

    def _take(self, answer: Answer) -> Iterator[tuple[T, BatchResult]]:
        """Close the batch that a worker has finished, or deal with its refusal or error."""
        if (item := self.open.get(answer.key)) is None:  # it was done twice
            return
        if answer.error:
            raise EngineError(f"the worker on {answer.worker} failed: {answer.error}", STOPPED)
        if answer.result is None:
            refusal = f"the worker on {answer.worker} refuses this job: {answer.refusal}"
            if not self._refusal:
                log.warning(f"T{refusal[1:]}")
            self._refusal = refusal
            item.sent = time.monotonic() - CLAIM_SECONDS  # so that it is soon sent again
            return
        self._active = time.monotonic()
        yield self.open.pop(answer.key).note, answer.result
        self._redis.delete(answer.key, claim_key(answer.key))

    def _inspect(self) -> Iterator[tuple[T, BatchResult]]:
        """Keep the batches alive, and find those that no worker will finish."""
        now = self._inspected = time.monotonic()
        questions = self._redis.pipeline()
        for key in self.open:
            questions.expire(key, BATCH_SECONDS).exists(claim_key(key))
        *states, queued, answered = questions.llen(self._queue_key).llen(self._answers).execute()
        if answered:  # they come first
            return
        patience = BATCH_SECONDS if queued else CLAIM_SECONDS
        for (key, item), is_kept, is_claimed in zip(
            list(self.open.items()), states[::2], states[1::2], strict=True
        ):
            has_died = is_kept and item.is_claimed and not is_claimed
            item.deaths, item.is_claimed = item.deaths + has_died, bool(is_claimed)
            if item.deaths >= MAX_DEATHS:
                reasons = dict.fromkeys(range(size_of(item.batch)), "workers died over its batch")
                yield self.open.pop(key).note, BatchResult(rejected=reasons)
                self._redis.delete(key)
            elif has_died or not is_kept or (not is_claimed and now - (item.sent or 0) > patience):
                item.sent = None
        claims = sum(states[1::2])
        self.room = min(max(2 * claims + 2, self.room - 1, MIN_OPEN), MAX_OPEN)
        self._active = now if claims or not self.open else self._active
        self._check_idleness(now - self._active)

    def _check_idleness(self, seconds: float) -> None:
        """Warn, and later give up, if no worker has done anything for so long."""
        if self._refusal and seconds > _REFUSED_SECONDS:
            raise EngineError(self._refusal, STOPPED)
        if seconds > _IDLE_SECONDS:
            raise EngineError(
                f"no worker has taken a task for {_IDLE_SECONDS // 60} minutes", STOPPED
            )
        if seconds > CLAIM_SECONDS and not self._has_warned:
            log.warning("No worker is taking tasks; start one with `senserank worker`")
            self._has_warned = True
