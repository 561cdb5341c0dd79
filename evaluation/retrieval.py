"""Compares senserank with a baseline on one collection."""

import logging
from dataclasses import dataclass, field

import numpy as np

from senserank.engine.cluster import Cluster
from senserank.engine.search import with_ids
from senserank.evaluation.baseline import bm25_run, multi_match_run
from senserank.evaluation.collection import Collection
from senserank.evaluation.metrics import DEPTH, NDCG, Run, judged_share, paired_p_value, per_query
from senserank.evaluation.own_query import Answers, OwnQuery, answers_of, not_rescored
from senserank.mappings.fields import Fields
from senserank.mappings.records import open_index
from senserank.rescorer.dsl.rescorer import RESCORED
from senserank.rescorer.searcher import IndexSearcher, SearchOptions
from senserank.semantics.arrays import Floats
from senserank.semantics.ranking.rankers import BLEND, Ranker

log = logging.getLogger(__name__)

BM25 = "BM25"  # the name of the baseline on a copy


@dataclass(frozen=True)
class Metric:
    """One metric's mean under each ranker, and the p-value of the difference."""

    bm25: float  # of the baseline, whichever that is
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
        """By how much senserank beats the baseline; negative for a loss."""
        return self.senserank - self.bm25


@dataclass(frozen=True)
class Evaluation:
    """The result of comparing senserank with a baseline on a collection."""

    collection: str
    split: str
    measure: str
    tuned: bool  # the index has weights of its own
    metrics: dict[str, Metric]
    queries: list[QueryResult]  # from the largest gain to the largest loss
    baseline: str = BM25
    judged: dict[str, float] = field(default_factory=dict)  # the share of each ranker's top 10s
    not_rescored: dict[str, int] = field(default_factory=dict)  # queries, by the reason

    @property
    def title(self) -> str:
        """A heading with the collection, the split and the number of queries."""
        split = f" ({self.split})" if self.split else ""
        return f"{self.collection}{split}: {len(self.queries):,} queries"

    @property
    def baseline_label(self) -> str:
        """A short name of the baseline, for a column or a legend."""
        return BM25 if self.baseline == BM25 else "engine"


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


def compared(
    cluster: Cluster,
    index: str,
    queries: dict[str, str],
    own: OwnQuery | None,
    ranker: Ranker = BLEND,
    *,
    is_ours: bool = False,
) -> tuple[str, dict[str, Answers]]:
    """Run the queries with senserank and with a baseline, and return that one's name too.

    The baseline is the application's `own` query; else, on an index that `is_ours` and so shows
    nobody's choices, plain BM25; else a `multi_match`.
    """
    searcher = IndexSearcher(cluster, index)
    if own:
        return f"{own.name} on the engine", answers_of(cluster, index, own, queries)
    fields = searcher.target().schema.searched
    names = ", ".join(name for group in fields.values() for name in group)
    baseline = BM25 if is_ours else f"a multi_match on {names}"
    log.info(f"Running {len(queries):,} queries with senserank and with {baseline}")
    ours = senserank_run(searcher, queries, ranker)
    if is_ours:
        theirs = bm25_run(cluster, index, queries)
    else:
        theirs = multi_match_run(cluster, index, fields, queries)
    return baseline, {key: Answers([*theirs[key]], [*ours[key]], RESCORED) for key in queries}


def evaluate(
    cluster: Cluster,
    index: str,
    collection: Collection,
    measure: str,
    baseline: str,
    answers: dict[str, Answers],
) -> Evaluation:
    """Score the `answers` of the `measure` and the `baseline` by a collection's judgments."""
    record, queries = open_index(cluster, index).leading, collection.queries
    scorer = Scorer(cluster, index, record.fields, collection)
    runs = {
        "baseline": {key: item.engine for key, item in answers.items()},
        "senserank": {key: item.senserank for key, item in answers.items()},
    }
    by_bm25, by_senserank = map(scorer, runs.values())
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
        baseline=baseline,
        judged={name: judged_share(run, collection.judgments) for name, run in runs.items()},
        not_rescored=not_rescored(answers),
    )
