"""`senserank.Searcher`, for many searches of one index."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING

from senserank.api.connection import connect
from senserank.api.measure_choice import check_measure, document_ranker, query_ranker
from senserank.rescorer.profile_cache import DEFAULT_MEGABYTES
from senserank.rescorer.searcher import (
    DEFAULT_WINDOW,
    Hit,
    IndexSearcher,
    SearchOptions,
    similar_window,
)
from senserank.semantics.parameters import DEFAULTS, Parameters
from senserank.semantics.ranking.rankers import QUERY_RANKERS, Ranker
from senserank.semantics.similarity import DEFAULT_MEASURE

if TYPE_CHECKING:
    from opensearchpy import OpenSearch


class Searcher:
    """Searches one index, and keeps its model and recent profiles in memory between searches.

    It is safe to share between threads.
    """

    def __init__(
        self,
        index: str,
        *,
        measure: str = DEFAULT_MEASURE,
        parameters: Parameters = DEFAULTS,
        window: int | None = None,
        cache_size: float = DEFAULT_MEGABYTES,
        client: "OpenSearch | None" = None,
        url: str | None = None,
    ) -> None:
        """Connect to the cluster, and load the index's model.

        :param index: The name of an index, alias or data stream.
        :param measure: The name of the measure that scores, such as "blend" or "paper-a".
        :param parameters: The settings of the papers' measures.
        :param window: How many of the engine's best hits to rescore. Default: 100, and for
            `similar` twice its `size`, from 50 to 100.
        :param cache_size: The megabytes of document profiles to keep in memory.
        :param client: An opensearch-py client of the cluster. Give this or `url`.
        :param url: The cluster's URL. Default: SENSERANK_URL, else the local stack.
        """
        check_measure(measure, parameters)
        options = SearchOptions(window=DEFAULT_WINDOW if window is None else window)
        self._searcher = IndexSearcher(connect(client, url), index, cache_size)
        target = self._searcher.target()
        self._measure, self._parameters, self._window = measure, parameters, window
        self._fields, self._model = target.leading.fields, target.stored.model
        ranker = query_ranker(measure, parameters, self._fields, self._model)
        self._defaults = replace(options, ranker=ranker)

    def search(self, query: str, *, size: int = 10, explain: bool = False) -> list[Hit]:
        """Search the index.

        :param query: The words to search for.
        :param size: The most hits to return.
        :param explain: Whether each hit gets an `explanation` of its score.
        :return: The hits, the best first.
        :raises InputError: If the query has no word to search for.
        """
        return self._searcher.search(query, replace(self._defaults, size=size, explain=explain))

    def search_batch(
        self,
        queries: Mapping[str, str],
        *,
        size: int = 10,
        explain: bool = False,
        sources: bool = True,
    ) -> Iterator[tuple[str, list[Hit]]]:
        """Search for each of many queries. An unusable query is logged and gets no hits.

        :param queries: The text of each query, by an id of your choice.
        :param size: The most hits to return.
        :param explain: Whether each hit gets an `explanation` of its score.
        :param sources: Whether to fetch the documents. Without them a search is quicker.
        :return: Each query's id and hits, in the order of `queries`.
        """
        options = replace(self._defaults, size=size, explain=explain, sources=sources)
        return self._searcher.search_each(queries, options)

    def similar(self, id: str, *, size: int = 10, explain: bool = False) -> list[Hit]:
        """Find the documents that are most like one document of the index.

        :param id: The document's id.
        :param size: The most hits to return.
        :param explain: Whether each hit gets an `explanation` of its score.
        :return: The hits, the best first, without the document itself.
        """
        window = self._window or similar_window(size)
        options = SearchOptions(size, window, self._document_ranker, explain)
        return self._searcher.similar(str(id), options)

    def text_of(self, hit: Hit) -> tuple[str, str]:
        """Get the text that a hit was scored on.

        :param hit: A hit from this searcher.
        :return: The text of its pwf fields, such as the title, and that of its other text fields.
        """
        return self._searcher.target().index(hit.index).fields.text_of(hit.raw_source)

    @cached_property
    def _document_ranker(self) -> Ranker:
        """The ranker of `similar`, which is kept for what it learns of the model's words."""
        if self._measure in QUERY_RANKERS:  # two documents are compared by other signals
            return document_ranker(self._measure, self._parameters, self._fields, self._model)
        return self._defaults.ranker
