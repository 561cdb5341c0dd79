"""The Python equivalent of each command.

Each talks to `client` (an opensearch-py client), else `url`, else SENSERANK_URL, else the local
stack.
"""

import logging
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from opensearchpy import OpenSearch

from senserank.choosing import check_measure, document_ranker, query_ranker
from senserank.connecting import connect, greet, named_cluster
from senserank.engine.cluster import Cluster
from senserank.engine.errors import EngineError
from senserank.engine.searching import count
from senserank.indexer.corpus import Input, open_corpus
from senserank.indexer.job import IndexJob, IndexOptions, IndexReport
from senserank.mappings.enrichment import IS_ENRICHED, is_stale
from senserank.mappings.indexes import check_name
from senserank.mappings.opening import open_index
from senserank.rescorer.searcher import DEFAULT_WINDOW, Hit, IndexSearcher, SearchOptions
from senserank.semantics.analysis import analyze
from senserank.semantics.errors import InputError
from senserank.semantics.measures import DEFAULT_MEASURE
from senserank.semantics.measures.parameters import DEFAULTS, Parameters
from senserank.semantics.naming import WordSense, word_senses
from senserank.semantics.ranking.scoring import QUERY_RANKERS
from senserank.semantics.sense_training import SenseTraining, train_senses
from senserank.semantics.wordnet.compiled import load_wordnet
from senserank.stack.local import LocalStack

log = logging.getLogger(__name__)


def index(
    documents: Input,
    index: str,
    *,
    fields: Sequence[str] | None = None,
    pwf_fields: Sequence[str] | None = None,
    id_field: str = "_id",
    progress: bool = False,
    client: OpenSearch | None = None,
    url: str | None = None,
) -> IndexReport:
    """Enrich and store documents: a JSON Lines path, several paths, or an iterable of dicts.

    They are searchable on return. A bad document is logged and counted in the report, and the
    rest are stored.
    """
    check_name(index)
    options = IndexOptions(fields, pwf_fields, id_field, progress)
    with open_corpus(documents) as corpus:
        return IndexJob(connect(client, url, may_install=True), index, corpus, options).run()


class Searcher:
    """Keeps an index's model open for many searches. Safe to share between threads."""

    def __init__(
        self,
        index: str,
        *,
        measure: str = DEFAULT_MEASURE,
        parameters: Parameters = DEFAULTS,
        window: int = DEFAULT_WINDOW,
        client: OpenSearch | None = None,
        url: str | None = None,
    ) -> None:
        check_measure(measure, parameters)
        options = SearchOptions(window=window)
        self._searcher = IndexSearcher(connect(client, url), index)
        self._choice = measure, parameters, self._searcher.index
        self._defaults = replace(options, ranker=query_ranker(*self._choice))

    def search(self, query: str, *, size: int = 10, explain: bool = False) -> list[Hit]:
        """The best hits first. Raises InputError for a query with no word to search for."""
        options = replace(self._defaults, size=size, explain=explain)
        (result,) = self._searcher.run([query], options)
        if isinstance(result, InputError):
            raise result
        return result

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
        results = self._searcher.run(list(queries.values()), options)
        for query_id, result in zip(queries, results, strict=True):
            if isinstance(result, InputError):
                log.warning(f"Query {query_id!r} has no hits: {result}")
            yield query_id, [] if isinstance(result, InputError) else result

    def similar(self, id: str, *, size: int = 10, explain: bool = False) -> list[Hit]:
        """The documents most like the one with this id, other than itself."""
        ranker = self._defaults.ranker
        if self._choice[0] in QUERY_RANKERS:  # between documents the blend is another
            ranker = document_ranker(*self._choice)
        options = replace(self._defaults, size=size, explain=explain, ranker=ranker)
        return self._searcher.similar(str(id), options)

    def text_of(self, hit: Hit) -> tuple[str, str]:
        """The text of a hit's pwf fields, and that of its other text fields."""
        return self._searcher.index.fields.text_of(hit.raw_source)


def search(
    query: str,
    index: str,
    *,
    size: int = 10,
    explain: bool = False,
    measure: str = DEFAULT_MEASURE,
    parameters: Parameters = DEFAULTS,
    client: OpenSearch | None = None,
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
    client: OpenSearch | None = None,
    url: str | None = None,
) -> list[Hit]:
    """The documents most like one of the index."""
    searcher = Searcher(index, measure=measure, parameters=parameters, client=client, url=url)
    return searcher.similar(id, size=size, explain=explain)


def senses(
    text: str,
    index: str | None = None,
    *,
    client: OpenSearch | None = None,
    url: str | None = None,
) -> list[WordSense]:
    """Each word's sense, by the model of `index`, or with no cluster by a model of `text` alone."""
    if index is not None:
        model = open_index(connect(client, url), index).stored.model
        return word_senses(text, model.wordnet, model.sense_model)
    wordnet = load_wordnet()
    sense_model = train_senses(analyze([text], wordnet.lexicon), wordnet, SenseTraining())
    return word_senses(text, wordnet, sense_model)


def up() -> str:
    """Install and start the local stack as needed. Returns its URL."""
    return LocalStack().up()


def down() -> bool:
    """Stop the local stack and keep its data. Returns whether it was running."""
    return LocalStack().down()


@dataclass(frozen=True)
class IndexStatus:
    name: str
    documents: int
    current: int
    stale: int  # enriched by another model
    not_enriched: int
    fields: tuple[str, ...]
    pwf_fields: tuple[str, ...]
    model: str
    sample_size: int
    terms: int
    svd_rank: int
    turning_point: int
    tuned_weights: dict[str, float] | None


@dataclass(frozen=True)
class Status:
    state: str  # "running", "stopped" or "not installed"
    url: str | None = None
    engine: str | None = None
    folder: str | None = None  # of the local stack
    index: IndexStatus | None = None


def status(
    index: str | None = None, *, client: OpenSearch | None = None, url: str | None = None
) -> Status:
    """The state of the cluster, and of one index. Never starts the local stack."""
    cluster, folder = named_cluster(client, url), None
    if cluster is None:
        stack = LocalStack()
        folder = str(stack.folder) if stack.is_installed else None
        if (url := stack.url) is None:
            state = "stopped" if stack.is_installed else "not installed"
            if index is not None:
                raise EngineError(f"the local stack is {state}; run `senserank up`, or give --url")
            return Status(state, folder=folder)
        cluster = Cluster.at(url)
    details = None if index is None else _index_status(greet(cluster), index)
    return Status("running", cluster.url, cluster.version(), folder, details)


def _index_status(cluster: Cluster, name: str) -> IndexStatus:
    opened = open_index(cluster, name)
    model = opened.stored.model
    queries = (None, IS_ENRICHED, is_stale(opened.stored.id))
    documents, enriched, stale = (count(cluster, name, query) for query in queries)
    return IndexStatus(
        name=name,
        documents=documents,
        current=enriched - stale,
        stale=stale,
        not_enriched=documents - enriched,
        fields=opened.fields.names,
        pwf_fields=opened.fields.prominent,
        model=opened.stored.id,
        sample_size=model.sample_size,
        terms=len(model.vocabulary.keys),
        svd_rank=len(model.space.singular_values),
        turning_point=model.space.turning_point,
        tuned_weights=opened.tuned_weights or None,
    )
