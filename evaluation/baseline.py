"""Runs BM25 on the same cluster: on an index as it is, or on a copy with all text in one field."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from senserank.engine import bulk
from senserank.engine.cluster import Cluster
from senserank.engine.errors import EngineError
from senserank.engine.search import search_all
from senserank.evaluation.metrics import DEPTH, Run
from senserank.evaluation.workspace import scratch_index
from senserank.indexer.batch_size import batches
from senserank.indexer.training import stored_sources
from senserank.mappings import indexes
from senserank.mappings.analyzers import baseline_index
from senserank.mappings.fields import Fields
from senserank.mappings.records import open_index
from senserank.rescorer.expansion import MAX_CLAUSES, match
from senserank.rescorer.schema import Searched
from senserank.semantics.analysis.languages import Language

_QUERIES_PER_REQUEST = 32


@contextmanager
def plain_copy(cluster: Cluster, index: str, fields: Fields, language: Language) -> Iterator[str]:
    """Copy an index's text into a temporary index for BM25, and yield its name.

    The index's own analyzer and fields might make a weaker baseline.
    """
    with scratch_index(cluster) as name:
        indexes.create(cluster, name, baseline_index(language))
        for batch in batches(_texts(cluster, index, fields), lambda pair: len(pair[1])):
            actions = [bulk.index_action({"text": text}, _id=key) for key, text in batch]
            for outcome in bulk.write(cluster, name, actions):
                if outcome.error:
                    raise EngineError(f"cannot index for BM25: {outcome.reason}", outcome.status)
        cluster.request("POST", (name, "_refresh"))
        yield name


def _texts(cluster: Cluster, index: str, fields: Fields) -> Iterator[tuple[str, str]]:
    """Yield each document's id, and all its text as one string."""
    for state in indexes.existing(cluster, index):
        for ref, source in stored_sources(cluster, state.name, state.refs(cluster)):
            yield ref.id, " ".join(fields.text_of(source))


def bm25_run(cluster: Cluster, index: str, queries: Mapping[str, str]) -> Run:
    """Rank the index's documents for each query by BM25."""
    opened = open_index(cluster, index)
    with plain_copy(cluster, index, opened.leading.fields, opened.stored.model.language) as copy:
        return engine_run(cluster, copy, {key: bm25_query(text) for key, text in queries.items()})


def multi_match_run(
    cluster: Cluster, index: str, fields: Searched, queries: Mapping[str, str]
) -> Run:
    """Rank an index's documents by a `multi_match` on its own fields, with their analyzers."""
    most = MAX_CLAUSES // sum(map(len, fields.values()))
    texts = (" ".join(text.split()[:most]).encode(errors="replace") for text in queries.values())
    bodies = (match(text.decode(), fields) for text in texts)
    return engine_run(cluster, index, dict(zip(queries, bodies, strict=True)))


def bm25_query(text: str) -> dict[str, Any]:
    """Build the engine's query for a text, to run on a `plain_copy`."""
    return {"match": {"text": text.encode(errors="replace").decode()}}


def engine_run(
    cluster: Cluster, index: str, queries: Mapping[str, Any]
) -> dict[str, dict[str, float]]:
    """Run queries in the engine's DSL, and return each one's scores by document id, best first."""
    bodies = [{"query": query, "size": DEPTH, "_source": False} for query in queries.values()]
    pages = (
        {hit.id: hit.score or 0.0 for hit in hits}
        for at in range(0, len(bodies), _QUERIES_PER_REQUEST)
        for hits in search_all(cluster, index, bodies[at : at + _QUERIES_PER_REQUEST])
    )
    return dict(zip(queries, pages, strict=True))
