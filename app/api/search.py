"""`senserank.search`, the Python form of the command `search`."""

from typing import TYPE_CHECKING

from senserank.api.searcher import Searcher
from senserank.rescorer.searcher import Hit
from senserank.semantics.parameters import DEFAULTS, Parameters
from senserank.semantics.similarity import DEFAULT_MEASURE

if TYPE_CHECKING:
    from opensearchpy import OpenSearch


def search(
    query: str,
    index: str,
    *,
    size: int = 10,
    explain: bool = False,
    measure: str = DEFAULT_MEASURE,
    parameters: Parameters = DEFAULTS,
    client: "OpenSearch | None" = None,
    url: str | None = None,
) -> list[Hit]:
    """Search an index once. For many searches, keep a `Searcher`.

    :param query: The words to search for.
    :param index: The name of an index, alias or data stream.
    :param size: The most hits to return.
    :param explain: Whether each hit gets an `explanation` of its score.
    :param measure: The name of the measure that scores, such as "blend" or "paper-a".
    :param parameters: The settings of the papers' measures.
    :param client: An opensearch-py client of the cluster. Give this or `url`.
    :param url: The cluster's URL. Default: SENSERANK_URL, else the local stack.
    :return: The hits, the best first.
    :raises InputError: If the query has no word to search for.
    """
    searcher = Searcher(index, measure=measure, parameters=parameters, client=client, url=url)
    return searcher.search(query, size=size, explain=explain)
