"""senserank's time against MiniLM's and plain BM25's, as ratios from one run."""

import subprocess
import sys
import time
from collections.abc import Callable
from functools import partial
from statistics import median
from typing import Any

from minilm import MiniLM
from opensearchpy import OpenSearch, helpers
from suite import Suite, open_suite, print_table

import senserank
from senserank.evaluation.baseline import bm25_query
from senserank.evaluation.workspace import scratch_index
from senserank.indexer.corpus import Document, open_corpus
from senserank.indexer.writing import batches
from senserank.mappings.enrichment import enrich
from senserank.mappings.indexes import definition
from senserank.rescorer.gathering import Gathered, Gatherer
from senserank.semantics.ranking.blend import DEFAULT_WEIGHTS, blend
from senserank.semantics.ranking.window import CORE

ENCODED_DOCUMENTS = 200
WARM_UP_REQUESTS = 3000  # the engine's JIT needs this many


def seconds(work: Callable[[], Any]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def command(*arguments: object) -> None:
    line = [sys.executable, "-m", "senserank", *map(str, arguments)]
    subprocess.run(line, check=True, capture_output=True)


def measure(suite: Suite, name: str, encoder: MiniLM) -> dict[str, str]:
    cluster, index, collection = suite.cluster, suite.index(name), suite.collections[name]
    client, gatherer = OpenSearch(cluster.url, timeout=120), Gatherer(cluster, index)
    with open_corpus(collection.corpus) as corpus:
        read = corpus.documents(gatherer.index.fields, "_id")
        documents = [item for item in read if isinstance(item, Document)]
    queries = list(collection.queries.values())

    def enrich_all() -> None:
        for batch in batches(documents):
            enrich([document.text for document in batch], gatherer.index.stored)

    enriching = min(seconds(enrich_all) for _ in range(2)) / len(documents)
    some = [" ".join(d.text) for d in documents[:: max(len(documents) // ENCODED_DOCUMENTS, 1)]]
    encoding = seconds(lambda: encoder.encode(some)) / len(some)

    with scratch_index(cluster) as plain, scratch_index(cluster) as ours:

        def index_plainly() -> None:
            client.indices.create(index=plain, body=definition("baseline"))
            sources = ({"_id": d.id, "text": " ".join(d.text)} for d in documents)
            helpers.bulk(client, sources, index=plain)
            client.indices.refresh(index=plain)

        plain_indexing = seconds(index_plainly)
        first_load = seconds(lambda: senserank.index(collection.corpus, ours, client=client))
        later_load = seconds(lambda: senserank.index(collection.corpus, ours, client=client))
        by_command = seconds(lambda: command("index", collection.corpus, "--index", ours))

        def search_plainly(text: str) -> None:
            client.search(index=plain, body={"query": bm25_query(text)})

        searcher = senserank.Searcher(index, client=client)
        for text in queries * (WARM_UP_REQUESTS // len(queries)):
            search_plainly(text)
            searcher.search(text)
        # In turns, so that a change in the machine's speed reaches all three.
        turns = [
            [
                seconds(partial(search_plainly, text)),
                seconds(partial(searcher.search, text)),
                seconds(partial(blend, item.window, DEFAULT_WEIGHTS)),
            ]
            for text in queries
            for (item,) in gatherer.groups([text], CORE)
            if isinstance(item, Gathered)
        ]
        request, search, scoring = map(median, zip(*turns, strict=True))
        batch = seconds(lambda: list(searcher.search_batch(collection.queries))) / len(queries)

    one_off = seconds(lambda: command("search", "--index", index, "--", queries[0]))
    return {
        "documents": f"{len(documents):,}",
        "enriching, documents a second": f"{1 / enriching:,.0f}",
        "enriching, times faster than MiniLM": f"{encoding / enriching:.0f}",
        "plain indexing, s": f"{plain_indexing:.2f}",
        "indexing with a stored model, × plain": f"{later_load / plain_indexing:.1f}",
        "the same by command line, × plain": f"{by_command / plain_indexing:.1f}",
        "fitting and indexing, × plain": f"{first_load / plain_indexing:.1f}",
        "plain request, ms": f"{1000 * request:.2f}",
        "scoring a window, × plain": f"{scoring / request:.1f}",
        "search, × plain": f"{search / request:.1f}",
        "search in a batch, × plain": f"{batch / request:.1f}",
        "one search by command line, s": f"{one_off:.1f}",
    }


def main() -> None:
    suite, encoder = open_suite(__doc__), MiniLM(threads=1)
    results = {name: measure(suite, name, encoder) for name in suite.collections}
    labels = next(iter(results.values()))
    print_table(["", *results], ([key, *(row[key] for row in results.values())] for key in labels))


if __name__ == "__main__":
    main()
