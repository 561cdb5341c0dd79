"""senserank against BM25 on one collection."""

import logging
from dataclasses import dataclass

import numpy as np

from senserank.engine.cluster import Cluster
from senserank.engine.search import with_ids
from senserank.evaluation.baseline import bm25_run
from senserank.evaluation.collection import Collection
from senserank.evaluation.metrics import DEPTH, NDCG, Run, paired_p_value, per_query
from senserank.mappings.fields import Fields
from senserank.rescorer.searcher import IndexSearcher, SearchOptions
from senserank.semantics.arrays import Floats
from senserank.semantics.ranking.rankers import Ranker

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Metric:
    bm25: float
    senserank: float
    p_value: float


@dataclass(frozen=True)
class QueryResult:
    """Its nDCG@10 under each ranker."""

    id: str
    text: str
    bm25: float
    senserank: float

    @property
    def gain(self) -> float:
        return self.senserank - self.bm25


@dataclass(frozen=True)
class Evaluation:
    collection: str
    split: str
    measure: str
    tuned: bool  # the index has weights of its own
    metrics: dict[str, Metric]
    queries: list[QueryResult]  # from the largest gain to the largest loss

    @property
    def title(self) -> str:
        return f"{self.collection} ({self.split}): {len(self.queries):,} queries"


class Scorer:
    """Measures runs on a collection."""

    def __init__(self, cluster: Cluster, index: str, fields: Fields, judged: Collection) -> None:
        self._judgments = judged.judgments
        # Some collections hold each query as a document too. Finding that is no answer.
        suspects = [key for key, grades in judged.judgments.items() if key not in grades]
        self._copies = {
            key
            for key, hits in with_ids(cluster, index, suspects).items()
            for text in [fields.text_of(hits[0].source)]
            if judged.queries[key].split() in (text.body.split(), " ".join(text).split())
        }

    def __call__(self, run: Run) -> dict[str, Floats]:
        without_copies = {
            query: [key for key in ids if key != query or key not in self._copies]
            for query, ids in run.items()
        }
        return per_query(without_copies, self._judgments)


def senserank_run(searcher: IndexSearcher, queries: dict[str, str], ranker: Ranker) -> Run:
    options = SearchOptions(size=DEPTH, ranker=ranker, sources=False)
    return {key: [hit.id for hit in hits] for key, hits in searcher.search_each(queries, options)}


def evaluate(
    cluster: Cluster, index: str, collection: Collection, measure: str, ranker: Ranker
) -> Evaluation:
    searcher = IndexSearcher(cluster, index)
    record, queries = searcher.target().leading, collection.queries
    scorer = Scorer(cluster, index, record.fields, collection)
    log.info(f"Running {len(queries):,} queries with senserank and with BM25")
    ours = scorer(senserank_run(searcher, queries, ranker))
    theirs = scorer(bm25_run(cluster, index, queries))
    results = map(
        QueryResult, queries, queries.values(), theirs[NDCG].tolist(), ours[NDCG].tolist()
    )
    return Evaluation(
        collection=collection.name,
        split=collection.split,
        measure=measure,
        tuned=bool(record.weights),
        metrics={
            name: Metric(
                float(np.mean(theirs[name])),
                float(np.mean(ours[name])),
                paired_p_value(ours[name], theirs[name]),
            )
            for name in ours
        },
        queries=sorted(results, key=lambda result: -result.gain),
    )
