"""What a producer and its workers agree on in Redis.

A batch lies under a key that its producer keeps alive, and the Celery task only names that key.
So a task that is delivered again after its job has ended finds nothing to do, where it might
otherwise overwrite newer data.
"""

from contextlib import suppress
from urllib.parse import urlsplit

import msgspec
from celery import Celery
from redis import Redis, RedisError

from senserank.engine.errors import EngineError
from senserank.indexer.workers.batches import BatchResult
from senserank.semantics.errors import InputError

QUEUE = "senserank"
TASK = "senserank.perform"
FORMAT = 2  # of batches and answers
BATCH_SECONDS = 60  # how long a batch outlives its producer
CLAIM_SECONDS = 10  # how long a claim outlives its worker

_SOCKET_SECONDS = 10


class Answer(msgspec.Struct):
    """What a worker posts for one batch: a result, a refusal or an error."""

    key: str
    worker: str
    result: BatchResult | None = None
    refusal: str = ""  # another worker may do it
    error: str = ""  # the job can't go on


def claim_key(key: str) -> str:
    """Return the key that a worker holds while it does a batch."""
    return f"{key}:claim"


def answers_key(key: str) -> str:
    """Return the key of the list of answers for a batch's job."""
    return f"{key.rpartition(':')[0]}:answers"


def checked_url(broker: str) -> str:
    """Check a broker's URL, and make `rediss://` verify its certificate by default."""
    # The cause of a failure may quote a password.
    with suppress(ValueError):
        parts = urlsplit(broker)
        is_whole = parts.netloc.count("@") == broker.count("@") and parts.port != 0
        has_database = parts.path.strip("/").isdigit() or not parts.path.strip("/")
        if parts.scheme in ("redis", "rediss") and parts.hostname and is_whole and has_database:
            if parts.scheme == "rediss" and "ssl_cert_reqs" not in parts.query:  # Celery wouldn't
                return f"{broker}{'&' if parts.query else '?'}ssl_cert_reqs=required"
            return broker
    raise InputError(
        "the broker is not of the form redis[s]://[[user]:password@]host:port[/database], "
        "with any / ? or # in the password percent-encoded"
    )


def shown(broker: str) -> str:
    """Return a broker's URL without its password."""
    parts = urlsplit(broker)
    return f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}{parts.path}"


def redis_at(broker: str) -> Redis:
    """Connect to a broker."""
    seconds = _SOCKET_SECONDS
    return Redis.from_url(broker, socket_timeout=seconds, socket_connect_timeout=seconds)


def greet_broker(broker: str) -> None:
    """Raise EngineError unless the broker answers."""
    try:
        with redis_at(broker) as redis:
            redis.ping()
    except (RedisError, TypeError, ValueError) as error:  # the last two: an option in its URL
        raise EngineError(f"cannot use the broker at {shown(broker)}: {error}") from error


def celery_app(broker: str) -> Celery:
    """Build the Celery application that our producers and workers use."""
    app = Celery("senserank", set_as_current=False)
    app.conf.update(
        broker_read_url=broker,  # unlike broker_url, these prevail over CELERY_BROKER_URL
        broker_write_url=broker,
        broker_connection_max_retries=None,
        broker_connection_retry_on_startup=True,
        broker_transport_options={"socket_timeout": _SOCKET_SECONDS, "socket_keepalive": True},
        accept_content=["json"],
        task_default_queue=QUEUE,
        task_ignore_result=True,
        task_publish_retry=False,  # the producer sends again whatever is lost
        worker_cancel_long_running_tasks_on_connection_loss=False,
        worker_enable_remote_control=False,
        worker_prefetch_multiplier=2,
    )
    return app
