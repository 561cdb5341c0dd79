"""The Celery tasks. `senserank worker` runs them, and so can your own application."""

import logging
import os
import socket
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import cache
from typing import TYPE_CHECKING, Any

import billiard
import msgspec
from celery import shared_task
from redis import RedisError

from senserank.engine.cluster import Cluster
from senserank.engine.documents import Ref
from senserank.engine.endpoint import Endpoint
from senserank.engine.errors import EngineError
from senserank.indexer.field_checks import check_readable
from senserank.indexer.training import adopt, with_companions
from senserank.indexer.workers import leases
from senserank.indexer.workers.batches import Batch, Enrich
from senserank.indexer.workers.leases import CLAIM_SECONDS, Answer, claim_key
from senserank.indexer.workers.worker import Worker
from senserank.mappings import indexes
from senserank.mappings.entries import EnrichedIndex
from senserank.mappings.model_store import Store
from senserank.mappings.records import no_model, records_of
from senserank.semantics.errors import InputError
from senserank.semantics.machine import cores

if TYPE_CHECKING:
    from opensearchpy import OpenSearch

log = logging.getLogger(__name__)

_OPTIONS = {
    "acks_late": True,
    "reject_on_worker_lost": True,
    "serializer": "json",
    "queue": leases.QUEUE,
}

_worker = Worker()
_make_client: "Callable[[], OpenSearch] | None" = None


def use_client(make: "Callable[[], OpenSearch]") -> None:
    """Have each worker process build its client with `make`, rather than read SENSERANK_URL."""
    global _make_client
    _make_client = make
    _cluster.cache_clear()


@shared_task(name=leases.TASK, bind=True, ignore_result=True, **_OPTIONS)  # type: ignore[untyped-decorator]
def perform(task: Any, key: str, cluster_id: str, batch_format: int) -> None:
    """Do one batch of a running job, and post the answer for its producer."""
    redis, host = _redis(os.getpid(), task.app), socket.gethostname()
    if not redis.exists(key):
        return
    answer = Answer(key, host)
    try:
        cluster = _cluster(os.getpid()).patient()
        if batch_format != leases.FORMAT:
            answer.refusal = "it runs another release of senserank"
        elif (identity := _identity(cluster.once())) not in (cluster_id, None):
            answer.refusal = f"it serves another cluster, {cluster.url}"
        elif not redis.set(claim_key(key), host, nx=True, ex=CLAIM_SECONDS):
            return
        else:
            with _renewing(redis, key, cluster.stop):
                # If the cluster was down just now, this waits for it.
                if identity is None and _identity(cluster) != cluster_id:
                    raise EngineError(f"it can't confirm that {cluster.url} is the job's cluster")
                if (text := redis.get(key)) is None:
                    return
                answer.result = _worker(msgspec.json.decode(text, type=Batch), cluster)
    except RedisError:
        raise  # the producer will send it again
    except Exception as error:
        if isinstance(error, EngineError) and error.is_stop:
            return
        is_expected = isinstance(error, EngineError | InputError)
        log.error(f"Task failed: {error}", exc_info=not is_expected)
        answer.error = str(error) if is_expected else repr(error)
    answers = leases.answers_key(key)
    posting = redis.pipeline().rpush(answers, msgspec.json.encode(answer))
    posting.expire(answers, leases.BATCH_SECONDS).execute()


@shared_task(name="senserank.enrich_documents", **_OPTIONS)  # type: ignore[untyped-decorator]
def enrich_documents(index: str, ids: list[str], routing: str | None = None) -> dict[str, Any]:
    """Enrich documents that your application has just written, in an index that has a model."""
    cluster = _cluster(os.getpid()).patient()
    refs = [Ref(str(key), routing) for key in ids]
    store, states = Store(cluster, index), indexes.existing(cluster, index)
    records = records_of(store, states)
    if records.leading is None:
        raise no_model(index)
    # Behind a rollover alias old indexes may be closed, and the newest may still be empty.
    written_to = [state for state in states if state.mapping and not state.is_closed]
    chosen = with_companions(written_to, records)
    adopt(store, [pair for pair in chosen if records.own.get(pair[0].name) != pair[1]])
    written, rejected = 0, dict[str, str]()
    for state, record in chosen:
        check_readable(state, record.fields)
        result = _worker(Enrich(EnrichedIndex.of(state, record), refs), cluster)
        written += result.written
        rejected |= {refs[row].id: reason for row, reason in result.rejected.items()}
    return {"written": written, "rejected": rejected}


def run_worker(broker: str, concurrency: int | None) -> None:
    """Run a Celery worker for our queue until it is told to stop."""
    app = leases.celery_app(broker)
    app.conf.worker_hijack_root_logger = False
    app.conf.imports = [__name__]  # a spawned process starts with no tasks
    # Only a fork or a thread can share a client, which may hold locks and keys.
    needs_threads = _make_client is not None and billiard.get_start_method() != "fork"
    logging.getLogger("senserank").propagate = False  # Celery would print each message again
    app.Worker(
        hostname=f"senserank-{os.getpid()}@{socket.gethostname()}",
        concurrency=concurrency or cores(),
        pool_cls="threads" if needs_threads else "prefork",
        loglevel="WARNING",
        quiet=True,
        without_gossip=True,
        without_mingle=True,
        without_heartbeat=True,
    ).start()


@cache
def _cluster(_process: int) -> Cluster:
    """Return this process's connection to the cluster, since none survives a fork."""
    if _make_client is not None:
        return Cluster.of(_make_client())
    if url := os.environ.get("SENSERANK_URL"):
        return Cluster.at(Endpoint.parse(url))
    raise InputError("it has no cluster; set SENSERANK_URL")


@cache
def _redis(_process: int, app: Any) -> Any:
    return leases.redis_of(app)


def _identity(cluster: Cluster) -> str | None:
    """Return the cluster's uuid, or None while it is down or starting."""

    def ask() -> str:
        found = leases.cluster_id(cluster.once())
        if found == "_na_":
            raise EngineError(f"{cluster.url} is starting")
        return found

    try:
        return cluster.retrying(ask)
    except EngineError as error:
        if error.may_pass and not cluster.pauses:
            return None
        raise


@contextmanager
def _renewing(redis: Any, key: str, stop: threading.Event) -> Iterator[None]:
    """Renew the claim while we work, and stop the work if the batch is withdrawn."""

    def renew() -> None:
        while not stop.wait(CLAIM_SECONDS / 5):
            with suppress(RedisError):
                redis.set(claim_key(key), socket.gethostname(), ex=CLAIM_SECONDS)
                if not redis.exists(key):
                    stop.set()

    threading.Thread(target=renew, daemon=True).start()
    try:
        yield
    finally:
        stop.set()
