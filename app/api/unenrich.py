"""`senserank.unenrich`, the Python form of the command `unenrich`."""

from typing import TYPE_CHECKING

from senserank.api.connection import connect
from senserank.api.run_options import run_options
from senserank.indexer.jobs import cleanup
from senserank.indexer.jobs.enrich import EnrichReport
from senserank.indexer.readers.corpus import PathName

if TYPE_CHECKING:
    from opensearchpy import OpenSearch


def unenrich(
    index: str,
    *,
    old_values: bool = False,
    broker: str | None = None,
    rate: float | None = None,
    rejects: PathName | None = None,
    progress: bool = False,
    client: "OpenSearch | None" = None,
    url: str | None = None,
) -> EnrichReport:
    """Remove all that senserank has stored for an index.

    :param index: The name of an index, alias or data stream.
    :param old_values: Whether to only take out of the documents what releases 0.1 and 0.2 added to
        them, and keep the profiles.
    :param broker: The URL of a Redis whose workers do the work. Default: this process does it.
    :param rate: The most documents to process in a second. Default: no limit.
    :param rejects: A file, or a folder for a new file, to write rejected documents to.
    :param progress: Whether to show a progress bar on standard error.
    :param client: An opensearch-py client of the cluster. Give this or `url`.
    :param url: The cluster's URL. Default: SENSERANK_URL, else the local stack.
    :return: A report in which `deleted` counts profiles, and `written` the documents that lost old
        values.
    """
    options = run_options(broker, rate, rejects, progress)
    return cleanup.unenrich(connect(client, url), index, options, only_old_values=old_values)
