"""10,000 to 1,000,000 documents on several shards."""

from collections.abc import Iterator

import numpy as np
from bench import Bench, megabytes_of, seconds, serving
from suite import SEVEN
from synthetic import real_queries, saved, spliced
from targets import latencies

from senserank.indexer.sampler import Sampler
from senserank.semantics.profiles import Text
from senserank.semantics.training import fit
from senserank.semantics.wordnet_compiler.loader import load_wordnet

HEADER = (
    *("documents", "fitting, s", "`index` less fitting, µs each", "plain, µs each", "`index`, MB"),
    *("proxy, MB", "bytes each", "× plain", "plain p50, ms", "library p50, p99", "proxy p50, p99"),
)
SIZES = (10_000, 100_000, 1_000_000)
SHARDS = 3
TIMED = 300


def rows(bench: Bench) -> Iterator[tuple[str, ...]]:
    queries = [
        text
        for name in ("scifact", "nfcorpus", "npl")
        for text in real_queries(bench.data, name)[:100]
    ]
    for size in SIZES:
        corpus = saved(bench.scratch / "scale.jsonl", spliced(bench.data, SEVEN, size))
        fitting = _fitting_seconds(bench, size)
        plain = bench.index_plainly(corpus, "scale-plain", SHARDS)
        bench.create("scale", SHARDS)
        ours = bench.index(corpus, "scale")
        bench.settle()
        with serving() as (proxy, process):
            times = latencies(bench, proxy, ("scale-plain", "scale"), queries, TIMED)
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
            *(f"{medians[way] / p50:.1f}×, {tails[way] / p99:.1f}×" for way in (0, 2)),
        )
        bench.delete("scale*")


def _fitting_seconds(bench: Bench, size: int) -> float:
    sampler = Sampler()
    for item in spliced(bench.data, SEVEN, size):
        sampler.offer(item["_id"], Text(item["title"], item["text"]))
    sample = sampler.sample()
    return seconds(lambda: fit(sample, load_wordnet()))
