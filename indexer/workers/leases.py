"""What a producer and its workers agree on in Redis.

A batch lies under a key that its producer keeps alive, and the Celery task only names that key.
So a task that is delivered again after its job has ended finds nothing to do, where it might
otherwise overwrite newer data.
"""

from contextlib import suppress
from urllib.parse import parse_qsl, urlencode, urlsplit

import msgspec
from celery import Celery
from kombu.exceptions import OperationalError
from redis import Redis, RedisError

from senserank.engine.cluster import Cluster
from senserank.engine.errors import EngineError
from senserank.indexer.workers.batches import BatchResult
from senserank.semantics.errors import InputError

QUEUE = "senserank"
TASK = "senserank.perform"
FORMAT = 2  # of batches and answers
BATCH_SECONDS = 60  # how long a batch outlives its producer
CLAIM_SECONDS = 10  # how long a claim outlives its worker
BROKER_ERRORS = (RedisError, OperationalError)

_SOCKET_SECONDS = 10
_PREFIX_OPTION = "global_keyprefix"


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


def key_prefix(broker: str) -> str:
    """Return what a host application puts before its queues' names, as a broker's URL gives it."""
    return dict(parse_qsl(urlsplit(broker).query)).get(_PREFIX_OPTION, "")


def redis_of(app: Celery) -> Redis:
    """Connect to an application's broker as Celery does, with its TLS and other settings.

    redis-py would know only the URL, and reads that in another way.
    """
    options = {"socket_timeout": _SOCKET_SECONDS, "socket_connect_timeout": _SOCKET_SECONDS}
    with app.connection_for_read(transport_options=options | {"max_connections": None}) as broker:
        broker.ensure_connection(max_retries=0)
        # Not the channel's client, which prefixes the keys of only some commands.
        return Redis(connection_pool=broker.default_channel.pool)


def redis_at(broker: str) -> Redis:
    """Connect to a broker. Raises EngineError unless it answers."""
    try:
        with celery_app(broker) as app:
            return redis_of(app)
    except (*BROKER_ERRORS, KeyError, TypeError, ValueError) as error:  # or an option in its URL
        raise EngineError(f"cannot use the broker at {shown(broker)}: {error}") from error


def cluster_id(cluster: Cluster) -> str:
    """Return the uuid by which a producer and its workers know that they mean the same cluster."""
    return cluster.request("GET", ())["cluster_uuid"]


def celery_app(broker: str) -> Celery:
    """Build the Celery application that our producers and workers use."""
    parts = urlsplit(broker)
    options = [pair for pair in parse_qsl(parts.query) if pair[0] != _PREFIX_OPTION]
    url = parts._replace(query=urlencode(options)).geturl()  # Celery takes the prefix only below
    app = Celery("senserank", set_as_current=False)
    app.conf.update(
        broker_read_url=url,  # unlike broker_url, these prevail over CELERY_BROKER_URL
        broker_write_url=url,
        broker_connection_max_retries=None,
        broker_connection_retry_on_startup=True,
        broker_transport_options={
            "socket_timeout": _SOCKET_SECONDS,
            "socket_keepalive": True,
            _PREFIX_OPTION: key_prefix(broker),
        },
        accept_content=["json"],
        task_default_queue=QUEUE,
        task_ignore_result=True,
        task_publish_retry=False,  # the producer sends again whatever is lost
        worker_cancel_long_running_tasks_on_connection_loss=False,
        worker_enable_remote_control=False,
        worker_prefetch_multiplier=2,
    )
    return app
