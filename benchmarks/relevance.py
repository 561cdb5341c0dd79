"""nDCG@10 of senserank and its peers, all in one run on one cluster."""

import argparse
from collections import Counter
from collections.abc import Mapping
from typing import Any

import numpy as np
from bench import plain_query
from minilm import MiniLM
from opensearchpy import OpenSearch
from suite import GROUPS, Suite, open_suite, print_table

import senserank
from senserank.api.measure_choice import query_ranker
from senserank.engine.cluster import Cluster
from senserank.evaluation.baseline import bm25_query, engine_run, plain_copy
from senserank.evaluation.metrics import DEPTH, NDCG, Run
from senserank.evaluation.retrieval import Scorer, senserank_run
from senserank.indexer.texts import read_texts
from senserank.rescorer.searcher import IndexSearcher
from senserank.semantics.parameters import DEFAULTS
from senserank.semantics.profiles import Text
from senserank.semantics.ranking.rankers import BLEND

Scored = dict[str, dict[str, float]]  # query id → document id → score

RM3_DOCUMENTS, RM3_TERMS, RM3_QUERY_WEIGHT = 10, 10, 0.5  # Anserini's defaults
RM3_MOST_DOCUMENT_SHARE = 0.1
MAX_ENCODED = 20_000  # documents; MiniLM is slow


def rm3_query(cluster: Cluster, index: str, text: str, first: Mapping[str, float]) -> Any:
    """Lavrenko and Croft's relevance model, mixed with the query."""
    analysed = cluster.request("POST", (index, "_analyze"), {"field": "text", "text": text})
    own = Counter(token["token"] for token in analysed["tokens"])
    expansion: Counter[str] = Counter()
    wanted = {"fields": ["text"], "term_statistics": True, "positions": False, "offsets": False}
    body = {"ids": list(first)[:RM3_DOCUMENTS], "parameters": wanted}
    for item in cluster.request("POST", (index, "_mtermvectors"), body)["docs"] if first else []:
        field = item["term_vectors"]["text"]
        limit = RM3_MOST_DOCUMENT_SHARE * field["field_statistics"]["doc_count"]
        usable = Counter(
            {
                term: facts["term_freq"]
                for term, facts in field["terms"].items()
                if facts["doc_freq"] <= limit and term.isalnum() and len(term) > 1
            }
        )
        for term, share in normalised(usable, RM3_TERMS).items():
            expansion[term] += share * first[item["_id"]]
    clauses = [
        {"term": {"text": {"value": term, "boost": weight * share}}}
        for weight, shares in (
            (RM3_QUERY_WEIGHT, normalised(own, 1000)),
            (1 - RM3_QUERY_WEIGHT, normalised(expansion, RM3_TERMS)),
        )
        for term, share in shares.items()
    ]
    return {"bool": {"should": clauses}} if clauses else {"match_none": {}}


def normalised(counts: Counter[str], limit: int) -> dict[str, float]:
    top = dict(counts.most_common(limit))
    total = sum(top.values())
    return {term: count / total for term, count in top.items()}


def dense_run(encoder: MiniLM, documents: dict[str, Text], queries: dict[str, str]) -> Scored:
    vectors = encoder.cached([" ".join(text).strip() for text in documents.values()])
    ids = list(documents)
    cosines = encoder.cached(list(queries.values())) @ vectors.T
    return {
        key: {ids[at]: float(row[at]) for at in np.argsort(-row)[:DEPTH]}
        for key, row in zip(queries, cosines, strict=True)
    }


def hybrid_run(*runs: Scored) -> Scored:
    """The sum of min-max scaled scores, each over its top 100."""
    fused: dict[str, Counter[str]] = {key: Counter() for key in runs[0]}
    for run in runs:
        for key, hits in run.items():
            low, high = min(hits.values(), default=0), max(hits.values(), default=0)
            fused[key].update({d: (s - low) / (high - low or 1) for d, s in hits.items()})
    return {key: dict(scores.most_common(DEPTH)) for key, scores in fused.items()}


def dsl_ids(client: OpenSearch, index: str, text: str) -> list[str]:
    body = plain_query(text) | {"size": DEPTH, "_source": False}
    answer = client.search(index=index, body=body)
    return [hit["_id"] for hit in answer["hits"]["hits"]]


def measure(suite: Suite, name: str) -> dict[str, float]:
    cluster, index, collection = suite.cluster, suite.index(name), suite.collections[name]
    searcher, queries, options = IndexSearcher(cluster, index), collection.queries, suite.options
    target = searcher.target()
    fields, model = target.leading.fields, target.stored.model
    with plain_copy(cluster, index, fields, model.language) as copy:
        bm25 = engine_run(cluster, copy, {k: bm25_query(text) for k, text in queries.items()})
        runs: dict[str, Run] = {"BM25": bm25}
        if options.peers:
            expanded = {key: rm3_query(cluster, copy, queries[key], bm25[key]) for key in queries}
            runs["BM25 + RM3"] = engine_run(cluster, copy, expanded)
    if options.peers and len(documents := read_texts(collection.corpus, fields)) <= MAX_ENCODED:
        dense = dense_run(MiniLM(), documents, queries)
        runs |= {"MiniLM": dense, "hybrid": hybrid_run(bm25, dense)}
    for form in ("paper-b", "paper-a", "query-side", "blend") if options.peers else ("blend",):
        runs[form] = senserank_run(searcher, queries, query_ranker(form, DEFAULTS, fields, model))
    wrapped = senserank.wrap(OpenSearch(cluster.url))
    runs["DSL"] = {key: dsl_ids(wrapped, index, text) for key, text in queries.items()}
    if options.encoder:
        encoded = IndexSearcher(cluster, suite.index(name, options.encoder))
        runs["with the encoder"] = senserank_run(encoded, queries, BLEND)
    scorer = Scorer(cluster, index, fields, collection)
    return {ranker: float(scorer(run)[NDCG].mean()) for ranker, run in runs.items()}


def main() -> None:
    parser = argparse.ArgumentParser()
    parser.add_argument(
        "--peers", action="store_true", help="also RM3, MiniLM and the papers' forms"
    )
    parser.add_argument("--encoder", help="also an index with this encoder")
    suite = open_suite(__doc__, parser)
    results = {name: measure(suite, name) for name in suite.collections}
    rankers = list(max(results.values(), key=len))
    for group, names in GROUPS.items():
        if rows := [results[name] for name in names if name in results]:
            results[f"mean of {group}"] = {
                ranker: float(np.mean([row[ranker] for row in rows]))
                for ranker in min(rows, key=len)
            }
    print_table(
        ["collection", *rankers, "blend against BM25"],
        (
            [name, *(row.get(r, "") for r in rankers), f"{row['blend'] / row['BM25'] - 1:+.1%}"]
            for name, row in results.items()
        ),
    )


if __name__ == "__main__":
    main()
