"""`senserank.demo`, which searches WordNet's definitions with BM25 and with senserank."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from opensearchpy import OpenSearch

from senserank.api.connection import connect
from senserank.engine.cluster import Cluster
from senserank.engine.search import count, search_all
from senserank.indexer.jobs.index import IndexJob, IndexOptions
from senserank.indexer.jobs.runner import RunOptions
from senserank.indexer.readers.corpus import open_corpus
from senserank.mappings import indexes
from senserank.mappings.model_store import Store
from senserank.mappings.records import records_of
from senserank.rescorer.searcher import Hit, IndexSearcher, SearchOptions
from senserank.semantics.profiles import Text
from senserank.semantics.wordnet_compiler.loader import load_wordnet

DEMO_INDEX = "senserank-demo"
QUERIES = ("shop that sells medicine", "illness from lack of vitamin C", "physician for kids")
_SIZE = 5
_MIN_DEFINITION_WORDS = 6


@dataclass(frozen=True)
class SideBySide:
    """The best hits of BM25 and of senserank for one query."""

    query: str
    bm25: list[Text]
    senserank: list[tuple[Text, Hit]]


def definitions() -> Iterator[dict[str, str]]:
    """Yield a document for each WordNet noun whose definition is more than a few words."""
    senses = load_wordnet().senses
    columns = (senses.ids.astype(str).tolist(), senses.names.tolist(), senses.definitions.tolist())
    for sense_id, names, definition in zip(*columns, strict=True):
        if sense_id.endswith("n") and len(definition.split()) >= _MIN_DEFINITION_WORDS:
            yield {"_id": sense_id, "title": names.split(", ")[0], "text": definition}


def demo(
    queries: Sequence[str] = QUERIES,
    *,
    progress: bool = False,
    client: OpenSearch | None = None,
    url: str | None = None,
) -> list[SideBySide]:
    """Index WordNet's definitions, and run each query with BM25 and with senserank.

    The index `senserank-demo` is filled only once. The local stack is installed if it is needed.

    :param queries: The queries to run.
    :param progress: Whether to show a progress bar on standard error.
    :param client: An opensearch-py client of the cluster. Give this or `url`.
    :param url: The cluster's URL. Default: SENSERANK_URL, else the local stack.
    :return: The two rankings for each query.
    """
    cluster = connect(client, url, may_install=True)
    documents = list(definitions())
    if not _is_filled(cluster, len(documents)):
        with open_corpus(documents) as corpus:
            IndexJob(
                cluster, DEMO_INDEX, corpus, IndexOptions(run=RunOptions(progress=progress))
            ).run()
    searcher = IndexSearcher(cluster, DEMO_INDEX)
    text_of = searcher.target().leading.fields.text_of
    matches = [
        {"multi_match": {"query": query, "type": "cross_fields", "fields": ["title", "text"]}}
        for query in queries
    ]
    plain = search_all(cluster, DEMO_INDEX, [{"query": query, "size": _SIZE} for query in matches])
    results = []
    for query, baseline in zip(queries, plain, strict=True):
        hits = searcher.search(query, SearchOptions(_SIZE, explain=True))
        rescored = [(text_of(hit.raw_source), hit) for hit in hits]
        results.append(SideBySide(query, [text_of(hit.source) for hit in baseline], rescored))
    return results


def _is_filled(cluster: Cluster, size: int) -> bool:
    """Tell whether the demo's index is enriched and has at least `size` documents."""
    record = records_of(Store(cluster, DEMO_INDEX), indexes.resolve(cluster, DEMO_INDEX)).leading
    return bool(record and record.companion) and count(cluster, DEMO_INDEX) >= size
