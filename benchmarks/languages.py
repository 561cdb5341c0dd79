"""nDCG@10 in other languages, with no options, against BM25 with the language's own analyzer."""

import numpy as np
from bench import plain_query
from opensearchpy import OpenSearch
from suite import Suite, open_suite, print_table

import senserank
from senserank.evaluation.baseline import bm25_run
from senserank.evaluation.metrics import NDCG, Run
from senserank.evaluation.retrieval import Scorer, senserank_run
from senserank.rescorer.searcher import IndexSearcher
from senserank.semantics.ranking.rankers import BLEND


def dsl_run(client: OpenSearch, index: str, queries: dict[str, str]) -> Run:
    answers = {
        key: client.search(index=index, body=plain_query(text) | {"_source": False})
        for key, text in queries.items()
    }
    return {key: [hit["_id"] for hit in found["hits"]["hits"]] for key, found in answers.items()}


def measure(suite: Suite, name: str) -> tuple[str, list[float]]:
    cluster, index, collection = suite.cluster, suite.index(name), suite.collections[name]
    searcher, queries = IndexSearcher(cluster, index), collection.queries
    target = searcher.target()
    runs = (
        bm25_run(cluster, index, queries),
        senserank_run(searcher, queries, BLEND),
        dsl_run(OpenSearch(cluster.url), index, queries),
        dsl_run(senserank.wrap(OpenSearch(cluster.url)), index, queries),
    )
    scorer = Scorer(cluster, index, target.leading.fields, collection)
    return target.stored.model.language.name, [float(scorer(run)[NDCG].mean()) for run in runs]


def main() -> None:
    suite = open_suite(__doc__)
    rows, gains = [], []
    for name in suite.collections:
        language, (bm25, search, engine, wrapped) = measure(suite, name)
        gains.append((search / bm25 - 1, wrapped / engine - 1))
        by_search, by_dsl = (f"{gain:+.1%}" for gain in gains[-1])
        rows.append([name, language, bm25, search, by_search, engine, wrapped, by_dsl])
    by_search, by_dsl = (f"{gain:+.1%}" for gain in np.mean(gains, axis=0))
    print_table(
        ["collection", "read as", "BM25", "`search`", "gain", "`multi_match`", "rescored", "gain"],
        [*rows, ["mean", "", "", "", by_search, "", "", by_dsl]],
    )


if __name__ == "__main__":
    main()
