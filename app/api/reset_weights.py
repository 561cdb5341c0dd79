"""`senserank.reset_weights`, the Python form of the command `tune --reset`."""

from opensearchpy import OpenSearch

from senserank.api.connection import connect
from senserank.evaluation import stored_weights


def reset_weights(index: str, *, client: OpenSearch | None = None, url: str | None = None) -> None:
    """Put an index back on the default weights.

    :param index: The name of an index, alias or data stream.
    :param client: An opensearch-py client of the cluster. Give this or `url`.
    :param url: The cluster's URL. Default: SENSERANK_URL, else the local stack.
    """
    stored_weights.store_weights(connect(client, url), index, {})
