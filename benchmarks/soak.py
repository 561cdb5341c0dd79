"""32 clients through the proxy for five minutes, while the index is being written."""

import random
import threading
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor

from bench import PREFIX, Bench, megabytes_of, serving, started, throughput
from opensearchpy import helpers
from synthetic import real_documents, real_queries, spliced_queries

HEADER = ("minute", "answers", "failed or not rescored", "writes", "largest proxy process, MB")
CLIENTS, MINUTES = 32, 5
_INDEX = PREFIX + "soak"


def rows(bench: Bench) -> Iterator[tuple[str, ...]]:
    bench.create("soak", shards=2)
    bench.index(bench.data / "retrieval" / "scifact" / "corpus.jsonl", "soak")
    queries = spliced_queries(real_queries(bench.data, "scifact"))
    stop, writes = threading.Event(), [0]
    with (
        serving("--workers", 2) as (proxy, process),
        started("enrich", "--index", _INDEX, "--watch"),
        ThreadPoolExecutor(1) as thread,
    ):
        writing = thread.submit(_write, bench, stop, writes)
        try:
            for minute in range(1, MINUTES + 1):
                rate, failed = throughput(f"{proxy}/{_INDEX}/_search", queries, CLIENTS, 60, True)
                counts = (minute, round(60 * rate), failed, writes[0], round(megabytes_of(process)))
                writes[0] = 0
                yield tuple(f"{count:,}" for count in counts)
        finally:
            stop.set()
        writing.result()


def _write(bench: Bench, stop: threading.Event, writes: list[int]) -> None:
    """Replaces, edits and deletes documents."""
    documents, rng = real_documents(bench.data, "scifact"), random.Random(0)
    while not stop.wait(0.1):
        *replaced, edited, deleted = rng.sample(documents, 5)
        edit = {"text": rng.choice(documents)["text"]}
        actions = [
            *replaced,
            {"_op_type": "update", "_id": edited["_id"], "doc": edit},
            {"_op_type": "delete", "_id": deleted["_id"]},
        ]
        writes[0] += helpers.bulk(bench.client, actions, index=_INDEX, raise_on_error=False)[0]
