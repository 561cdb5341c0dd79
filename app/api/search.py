"""The Python equivalents of `search`, `similar` and `senses`.

Each talks to `client` (an opensearch-py client), else `url`, else SENSERANK_URL, else the local
stack.
"""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import TYPE_CHECKING

from senserank.api.connection import connect
from senserank.api.measure_choice import check_measure, document_ranker, query_ranker
from senserank.mappings.records import open_index
from senserank.mappings.stored_senses import StoredSenses, read_stored_senses
from senserank.rescorer.profile_cache import DEFAULT_MEGABYTES
from senserank.rescorer.searcher import DEFAULT_WINDOW, Hit, IndexSearcher, SearchOptions
from senserank.semantics.analysis.analyzer import analyze
from senserank.semantics.feature_names import WordSense, word_senses
from senserank.semantics.parameters import DEFAULTS, Parameters
from senserank.semantics.ranking.rankers import QUERY_RANKERS
from senserank.semantics.similarity import DEFAULT_MEASURE
from senserank.semantics.wordnet_compiler.loader import load_wordnet

if TYPE_CHECKING:
    from opensearchpy import OpenSearch


class Searcher:
    """Keeps an index's model, and up to `cache_size` MB of profiles, for many searches.

    It is safe to share between threads.
    """

    def __init__(
        self,
        index: str,
        *,
        measure: str = DEFAULT_MEASURE,
        parameters: Parameters = DEFAULTS,
        window: int = DEFAULT_WINDOW,
        cache_size: float = DEFAULT_MEGABYTES,
        client: "OpenSearch | None" = None,
        url: str | None = None,
    ) -> None:
        check_measure(measure, parameters)
        options = SearchOptions(window=window)
        self._searcher = IndexSearcher(connect(client, url), index, cache_size)
        target = self._searcher.target()
        self._choice = measure, parameters, target.leading.fields, target.stored.model
        self._defaults = replace(options, ranker=query_ranker(*self._choice))

    def search(self, query: str, *, size: int = 10, explain: bool = False) -> list[Hit]:
        """The best hits first. Raises InputError for a query with no word to search for."""
        return self._searcher.search(query, replace(self._defaults, size=size, explain=explain))

    def search_batch(
        self,
        queries: Mapping[str, str],
        *,
        size: int = 10,
        explain: bool = False,
        sources: bool = True,
    ) -> Iterator[tuple[str, list[Hit]]]:
        """Each query's id and hits, in order. An unusable query is logged and has no hits."""
        options = replace(self._defaults, size=size, explain=explain, sources=sources)
        return self._searcher.search_each(queries, options)

    def similar(self, id: str, *, size: int = 10, explain: bool = False) -> list[Hit]:
        """The documents most like the one with this id, other than itself."""
        ranker = self._defaults.ranker
        if self._choice[0] in QUERY_RANKERS:  # between documents the blend is another
            ranker = document_ranker(*self._choice)
        options = replace(self._defaults, size=size, explain=explain, ranker=ranker)
        return self._searcher.similar(str(id), options)

    def text_of(self, hit: Hit) -> tuple[str, str]:
        """The text of a hit's pwf fields, and that of its other text fields."""
        return self._searcher.target().index(hit.index).fields.text_of(hit.raw_source)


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
    """One search. For many, keep a `Searcher`."""
    searcher = Searcher(index, measure=measure, parameters=parameters, client=client, url=url)
    return searcher.search(query, size=size, explain=explain)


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
    """The documents most like one of the index."""
    searcher = Searcher(index, measure=measure, parameters=parameters, client=client, url=url)
    return searcher.similar(id, size=size, explain=explain)


def senses(
    text: str,
    index: str | None = None,
    *,
    client: "OpenSearch | None" = None,
    url: str | None = None,
) -> list[WordSense]:
    """Each word's sense, by the model of `index`, or with no cluster by a model of `text` alone."""
    if index is not None:
        model = open_index(connect(client, url), index).stored.model
        return word_senses(text, model.wordnet, model.sense_model)
    from senserank.semantics.wsd.training import SenseTraining, train_senses  # slow to import

    wordnet = load_wordnet()
    sense_model = train_senses(analyze([text], wordnet.lexicon), wordnet, SenseTraining())
    return word_senses(text, wordnet, sense_model)


def stored_senses(
    id: str, index: str, *, client: "OpenSearch | None" = None, url: str | None = None
) -> StoredSenses:
    """The senses and the SVD vector that the companion holds for one document of `index`."""
    return read_stored_senses(connect(client, url), index, str(id))
