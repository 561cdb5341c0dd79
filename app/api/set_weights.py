"""`senserank.set_weights`, the Python form of the command `tune --set`."""

from collections.abc import Mapping

from opensearchpy import OpenSearch

from senserank.api.connection import connect
from senserank.evaluation import stored_weights


def set_weights(
    index: str,
    weights: Mapping[str, float],
    *,
    client: OpenSearch | None = None,
    url: str | None = None,
) -> dict[str, float]:
    """Set the weights of some signals by hand. The others stay as they are.

    :param index: The name of an index, alias or data stream.
    :param weights: The weight of each signal, by the name that explanations give it; 0 turns it
        off. With none, nothing is changed.
    :param client: An opensearch-py client of the cluster. Give this or `url`.
    :param url: The cluster's URL. Default: SENSERANK_URL, else the local stack.
    :return: The weights of all signals, as they are now.
    """
    return stored_weights.set_weights(connect(client, url), index, weights)
