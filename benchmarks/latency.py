"""A search of 5,000 abstracts through each interface, beside plain BM25."""

import time
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np
from bench import PREFIX, Bench, Row, on_new_queries, plain_query, plain_search, serving, throughput
from opensearchpy import OpenSearch
from synthetic import real_documents, real_queries, spliced_queries

import senserank
from senserank.engine.search import MAX_HITS
from senserank.rescorer.searcher import DEFAULT_WINDOW

HEADER = ("search", "senserank", "plain", "ratio", "must reach", "aim")
TIMED, WARM_UP = 550, 1100  # requests of each kind; the engine's JIT needs many
CLIENTS, LOAD_SECONDS = 16, 10

_OWN, _MADE = PREFIX + "own", PREFIX + "made"


def rows(bench: Bench) -> Iterator[Row]:
    corpus = bench.data / "retrieval" / "scifact" / "corpus.jsonl"
    queries = real_queries(bench.data, "scifact")
    bench.index_plainly(corpus, "own")
    bench.senserank("enrich", "--index", _OWN)
    bench.index(corpus, "made")
    with serving("--workers", 2) as (proxy, _), serving("--cache-size", 0) as (forgetful, _):
        ids = [item["_id"] for item in real_documents(bench.data, "scifact")]
        through, wrapped = OpenSearch(proxy), senserank.wrap(bench.client)
        cached = {
            "proxy": _with_profiles(through, _OWN, ids),
            "library": _searcher_with_profiles(bench, _OWN, queries),
            "wrapped client": _with_profiles(wrapped, _OWN, ids),
            "proxy, on an index that `index` made": _with_profiles(through, _MADE, ids),
            "library, on that index": _searcher_with_profiles(bench, _MADE, queries),
        }
        uncached = {
            "proxy, no cache": partial(plain_search, OpenSearch(forgetful), _OWN),
            "library, no cache": senserank.Searcher(_OWN, client=bench.client, cache_size=0).search,
        }
        ways = {"plain": partial(plain_search, bench.client, _OWN), **cached, **uncached}
        times = 1000 * on_new_queries([*ways.values()], queries, TIMED, WARM_UP)
        peer, *others = np.percentile(times, [50, 99], axis=1).T
        for name, own in zip([*ways][1:], others, strict=True):
            shown = (f"{p50:.1f}, {p99:.1f}" for p50, p99 in (own, peer))
            ratios = ", ".join(f"{ratio:.1f}×" for ratio in own / peer)
            goals = ("5×", "3.5×") if name in uncached else ("3.5×", "2.5×")
            yield f"{name}: p50, p99 in ms", *shown, ratios, *goals
        for _ in range(6):  # so that each worker gets some of these connections
            _with_profiles(OpenSearch(proxy), _OWN, ids)
        yield _under_load(bench, proxy, queries)


def _with_profiles(client: OpenSearch, index: str, ids: list[str]) -> Callable[[str], Any]:
    """Have a client's rescorer cache every profile, and return a way to search by it."""
    for at in range(0, len(ids), DEFAULT_WINDOW):
        chosen = {"ids": {"values": ids[at : at + DEFAULT_WINDOW]}}
        query = {"bool": {"should": plain_query("study")["query"], "filter": chosen}}
        client.search(index=index, body={"query": query})
    return partial(plain_search, client, index)


def _searcher_with_profiles(bench: Bench, index: str, queries: list[str]) -> Callable[[str], Any]:
    searcher = senserank.Searcher(index, client=bench.client)
    list(searcher.search_batch(dict(enumerate(queries[:20])), size=MAX_HITS, sources=False))
    return searcher.search


def _under_load(bench: Bench, proxy: str, real: list[str]) -> Row:
    rates = []
    for seed, url in enumerate([proxy, bench.url] * 2):
        place, queries = f"{url}/{_OWN}/_search", spliced_queries(real, seed)
        rate, failures = throughput(place, queries, CLIENTS, LOAD_SECONDS, url == proxy)
        assert not failures
        rates.append(rate)
        time.sleep(0.5)
    own, peer = rates[2:]  # the first two warm up
    shown = f"{own:,.0f}/s", f"{peer:,.0f}/s", f"{own / peer:.2f}×"
    return f"{CLIENTS} clients, proxy", *shown, "0.2×", "0.33×"
