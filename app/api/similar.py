"""`senserank.similar`, the Python form of the command `similar`."""

from typing import TYPE_CHECKING

from senserank.api.searcher import Searcher
from senserank.rescorer.searcher import Hit
from senserank.semantics.parameters import DEFAULTS, Parameters
from senserank.semantics.similarity import DEFAULT_MEASURE

if TYPE_CHECKING:
    from opensearchpy import OpenSearch


def similar(
    id: str,
    index: str,
    *,
    size: int = 10,
    explain: bool = False,
    measure: str = DEFAULT_MEASURE,
    parameters: Parameters = DEFAULTS,
    client: "OpenSearch | None" = None,
    url: str | None = None,
) -> list[Hit]:
    """Find the documents that are most like one document of an index.

    :param id: The document's id.
    :param index: The name of an index, alias or data stream.
    :param size: The most hits to return.
    :param explain: Whether each hit gets an `explanation` of its score.
    :param measure: The name of the measure that scores, such as "blend" or "paper-a".
    :param parameters: The settings of the papers' measures.
    :param client: An opensearch-py client of the cluster. Give this or `url`.
    :param url: The cluster's URL. Default: SENSERANK_URL, else the local stack.
    :return: The hits, the best first, without the document itself.
    """
    searcher = Searcher(index, measure=measure, parameters=parameters, client=client, url=url)
    return searcher.similar(id, size=size, explain=explain)
