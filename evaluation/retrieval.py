"""Compares senserank with BM25 on one collection."""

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
    """One metric's mean under each ranker, and the p-value of the difference."""

    bm25: float
    senserank: float
    p_value: float


@dataclass(frozen=True)
class QueryResult:
    """One query's nDCG@10 under each ranker."""

    id: str
    text: str
    bm25: float
    senserank: float

    @property
    def gain(self) -> float:
        """By how much senserank beats BM25; negative for a loss."""
        return self.senserank - self.bm25


@dataclass(frozen=True)
class Evaluation:
    """The result of comparing senserank with BM25 on a collection."""

    collection: str
    split: str
    measure: str
    tuned: bool  # the index has weights of its own
    metrics: dict[str, Metric]
    queries: list[QueryResult]  # from the largest gain to the largest loss

    @property
    def title(self) -> str:
        """A heading with the collection, the split and the number of queries."""
        return f"{self.collection} ({self.split}): {len(self.queries):,} queries"


class Scorer:
    """Computes the metrics of runs on a collection, ignoring a hit that is the query itself."""

    def __init__(self, cluster: Cluster, index: str, fields: Fields, judged: Collection) -> None:
        self._judgments = judged.judgments
        # Some collections hold each query as a document too. Finding that is no answer.
        not_judged = [key for key, grades in judged.judgments.items() if key not in grades]
        self._copies = set()
        for key, hits in with_ids(cluster, index, not_judged).items():
            text = fields.text_of(hits[0].source)
            if judged.queries[key].split() in (text.body.split(), " ".join(text).split()):
                self._copies.add(key)

    def __call__(self, run: Run) -> dict[str, Floats]:
        """Return each metric's value for each query."""
        without_copies = {
            query: [key for key in ids if key != query or key not in self._copies]
            for query, ids in run.items()
        }
        return per_query(without_copies, self._judgments)


def senserank_run(searcher: IndexSearcher, queries: dict[str, str], ranker: Ranker) -> Run:
    """Rank the index's documents for each query with `ranker`."""
    options = SearchOptions(size=DEPTH, ranker=ranker, sources=False)
    return {key: [hit.id for hit in hits] for key, hits in searcher.search_each(queries, options)}


def evaluate(
    cluster: Cluster, index: str, collection: Collection, measure: str, ranker: Ranker
) -> Evaluation:
    """Run a collection's queries with `ranker`, whose name is `measure`, and with BM25."""
    searcher = IndexSearcher(cluster, index)
    record, queries = searcher.target().leading, collection.queries
    scorer = Scorer(cluster, index, record.fields, collection)
    log.info(f"Running {len(queries):,} queries with senserank and with BM25")
    by_senserank = scorer(senserank_run(searcher, queries, ranker))
    by_bm25 = scorer(bm25_run(cluster, index, queries))
    results = map(
        QueryResult, queries, queries.values(), by_bm25[NDCG].tolist(), by_senserank[NDCG].tolist()
    )
    return Evaluation(
        collection=collection.name,
        split=collection.split,
        measure=measure,
        tuned=bool(record.weights),
        metrics={
            name: Metric(
                float(np.mean(by_bm25[name])),
                float(np.mean(by_senserank[name])),
                paired_p_value(by_senserank[name], by_bm25[name]),
            )
            for name in by_senserank
        },
        queries=sorted(results, key=lambda result: -result.gain),
    )
