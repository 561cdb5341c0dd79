"""`senserank.prune`, the Python form of the command `prune`."""

from typing import TYPE_CHECKING

from senserank.api.connection import connect
from senserank.indexer.jobs import cleanup

if TYPE_CHECKING:
    from opensearchpy import OpenSearch


def prune(
    *, dry_run: bool = False, client: "OpenSearch | None" = None, url: str | None = None
) -> cleanup.Pruning:
    """Remove the profiles of deleted documents and indexes, and the models that no index uses.

    :param dry_run: Whether to only report, and remove nothing.
    :param client: An opensearch-py client of the cluster. Give this or `url`.
    :param url: The cluster's URL. Default: SENSERANK_URL, else the local stack.
    :return: What was removed, or would be.
    """
    return cleanup.prune(connect(client, url), dry_run=dry_run)
