"""`senserank.worker`, the Python form of the command `worker`."""

import logging
import os
from typing import TYPE_CHECKING

from senserank.api.connection import greet, named_cluster
from senserank.semantics.errors import InputError

if TYPE_CHECKING:
    from opensearchpy import OpenSearch

log = logging.getLogger(__name__)


def worker(
    broker: str,
    *,
    concurrency: int | None = None,
    check: bool = False,
    client: "OpenSearch | None" = None,
    url: str | None = None,
) -> None:
    """Run a Celery worker for `index` and `enrich`, until it is told to stop.

    :param broker: The URL of the Redis to take tasks from.
    :param concurrency: The number of processes. Default: one for each core.
    :param check: Whether to only check that the cluster and the broker answer, and return.
    :param client: An opensearch-py client of the cluster. Give this or `url`. Where processes are
        spawned, as on macOS, the worker runs threads instead, so that they can share it.
    :param url: The cluster's URL. Default: SENSERANK_URL.
    """
    from senserank.indexer import tasks
    from senserank.indexer.workers import leases

    broker, cluster = leases.checked_url(broker), named_cluster(client, url)
    if cluster is None:
        raise InputError("a worker needs its cluster's URL: give --url or SENSERANK_URL")
    greet(cluster)
    leases.cluster_id(cluster)  # which takes a right that greeting doesn't
    leases.redis_at(broker)
    log.info(f"Broker: {leases.shown(broker)}")
    if check:
        return
    if client is not None:
        client.close()  # or the worker's processes would share its sockets
        tasks.use_client(lambda: client)
    elif url is not None:
        os.environ["SENSERANK_URL"] = url
    tasks.run_worker(broker, concurrency)
