"""100,000 and 1,000,000 documents on several shards."""

import random
from collections.abc import Iterator
from functools import partial

import numpy as np
from bench import PREFIX, Bench, megabytes_of, on_new_queries, plain_search, seconds, serving
from opensearchpy import OpenSearch
from suite import SEVEN
from synthetic import real_queries, saved, spliced

import senserank
from senserank.indexer.sampler import Sampler
from senserank.semantics.profiles import Text
from senserank.semantics.training import fit
from senserank.semantics.wordnet_compiler.loader import load_wordnet

HEADER = (
    *("documents", "fitting, s", "`index` less fitting, µs each", "plain, µs each", "`index`, MB"),
    *("proxy, MB", "bytes each", "× plain", "plain p50, ms", "proxy p50, p99", "library p50, p99"),
)
SIZES = (100_000, 1_000_000)
SHARDS = 3
TIMED = 300


def rows(bench: Bench) -> Iterator[tuple[str, ...]]:
    real = [real_queries(bench.data, name)[:300] for name in ("scifact", "nfcorpus", "npl")]
    queries = [text for texts in real for text in texts]
    random.Random(0).shuffle(queries)
    for size in SIZES:
        corpus = saved(bench.scratch / "scale.jsonl", spliced(bench.data, SEVEN, size))
        fitting = _fitting_seconds(bench, size)
        plain = bench.index_plainly(corpus, "scale-plain", SHARDS)
        bench.create("scale", SHARDS)
        ours = bench.index(corpus, "scale")
        bench.settle()
        with serving() as (proxy, process):
            ways = (
                partial(plain_search, bench.client, PREFIX + "scale-plain"),
                partial(plain_search, OpenSearch(proxy), PREFIX + "scale"),
                senserank.Searcher(PREFIX + "scale", client=bench.client).search,
            )
            times = on_new_queries(ways, queries, TIMED)
            memory = megabytes_of(process)
        (p50, *medians), (p99, *tails) = np.percentile(times, [50, 99], axis=1)
        yield (
            f"{size:,}",
            f"{fitting:.1f}",
            *(f"{1e6 * spent / size:.0f}" for spent in (ours.seconds - fitting, plain.seconds)),
            f"{ours.megabytes:.0f}",
            f"{memory:.0f}",
            f"{bench.size('scale') / size:,.0f}",
            f"{bench.size('scale') / bench.size('scale-plain'):.2f}",
            f"{1000 * p50:.1f}",
            *(f"{medians[way] / p50:.1f}×, {tails[way] / p99:.1f}×" for way in (0, 1)),
        )
        bench.delete("scale*")


def _fitting_seconds(bench: Bench, size: int) -> float:
    sampler = Sampler()
    for item in spliced(bench.data, SEVEN, size):
        sampler.offer(item["_id"], Text(item["title"], item["text"]))
    sample = sampler.sample()
    return seconds(lambda: fit(sample, load_wordnet()))
