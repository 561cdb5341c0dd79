"""`senserank.stored_senses`, the Python form of the command `senses --id`."""

from typing import TYPE_CHECKING

from senserank.api.connection import connect
from senserank.mappings.stored_senses import StoredSenses, read_stored_senses

if TYPE_CHECKING:
    from opensearchpy import OpenSearch


def stored_senses(
    id: str, index: str, *, client: "OpenSearch | None" = None, url: str | None = None
) -> StoredSenses:
    """Read what the companion index holds for one document.

    :param id: The document's id.
    :param index: The name of an index, alias or data stream.
    :param client: An opensearch-py client of the cluster. Give this or `url`.
    :param url: The cluster's URL. Default: SENSERANK_URL, else the local stack.
    :return: The document's senses and SVD vector, and whether they are current.
    """
    return read_stored_senses(connect(client, url), index, str(id))
