"""Chooses the cluster that a call talks to."""

import logging
import os
from typing import TYPE_CHECKING

from senserank.engine.cluster import Cluster
from senserank.engine.endpoint import Endpoint
from senserank.engine.errors import EngineError
from senserank.semantics.errors import InputError

if TYPE_CHECKING:
    from opensearchpy import OpenSearch

log = logging.getLogger(__name__)


def named_cluster(client: "OpenSearch | None", url: str | None) -> Cluster | None:
    """Return the cluster of `client`, else of `url`, else of SENSERANK_URL, else None."""
    if client is not None:
        if url is not None:
            raise InputError("give a client or a URL, not both")
        return Cluster.of(client)
    url = named_url(url)
    return Cluster.at(Endpoint.parse(url)) if url else None


def named_url(url: str | None) -> str | None:
    """Return `url`, else SENSERANK_URL, else None."""
    if url == "":  # most likely an unset shell variable; the local stack would be the wrong target
        raise InputError("the URL is empty")
    return url or os.environ.get("SENSERANK_URL") or None


def connect(client: "OpenSearch | None", url: str | None, *, may_install: bool = False) -> Cluster:
    """Connect to the cluster that the caller named, or else start the local stack and use that.

    The local stack is a large download, so it is installed only with `may_install`.
    """
    cluster = named_cluster(client, url)
    if cluster is None:
        from senserank.local_stack.services import LocalStack

        stack = LocalStack()
        if not stack.is_installed and not may_install:
            raise EngineError(
                "no cluster: give --url or SENSERANK_URL, or run `senserank up` for a local one"
            )
        cluster = Cluster.at(stack.up())
    return greet(cluster)


def greet(cluster: Cluster) -> Cluster:
    """Check that the cluster answers, log its URL and version, and return it."""
    log.info(f"Cluster: {cluster.url} ({cluster.version()})")
    return cluster
