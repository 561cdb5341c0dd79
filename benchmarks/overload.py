"""How long one heavy request keeps another caller of the proxy waiting, and its memory."""

import json
import random
import time
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import urllib3
from bench import plain_query, serving
from suite import open_suite, print_table

HEADERS = {"content-type": "application/json"}


def heavy_requests(index: str, words: list[str]) -> dict[str, tuple[str, list[str]]]:
    """The path and the bodies of each kind. Several bodies are sent at once."""
    rng, search = random.Random(0), f"/{index}/_search"

    def text(count: int) -> str:
        return " ".join(rng.choices(words, k=count))

    def should(count: int) -> Any:
        return {"query": {"bool": {"should": [{"match": {"text": text(1)}}] * count}}}

    def lines(count: int) -> str:
        pairs = (({}, plain_query(text(4))) for _ in range(count))
        return "".join(f"{json.dumps(line)}\n" for pair in pairs for line in pair)

    terms = {
        "must": plain_query(text(4))["query"],
        "must_not": {"ids": {"values": [*range(65_000)]}},
    }
    rerank = {"model": index, "query": text(6), "documents": [text(6000) for _ in range(190)]}
    bodies = {
        "380,000 clauses": (search, should(380_000)),
        "1,000 clauses": (search, should(1000)),
        "65,000 ids": (search, {"query": {"bool": terms}}),
        "45,000 characters": (
            search,
            {"query": {"match": {"text": (text(400) + " " * 45_000)[:45_000]}}},
        ),
        "1,000 words": (search, {"query": {"match": {"text": text(1000)}}}),
        "`explain` of 100": (f"{search}?explain&size=100", plain_query(text(8))),
        "5,000 hits, filtered": (
            f"{search}?size=5000&filter_path=**.title",
            plain_query(text(30)),
        ),
    }
    return {
        **{
            name: (path, [json.dumps(body, separators=(",", ":"))])
            for name, (path, body) in bodies.items()
        },
        **{f"`_msearch` of {n:,}": (f"/{index}/_msearch", [lines(n)]) for n in (500, 5000)},
        "four reranks of 9 MB": ("/v2/rerank", [json.dumps(rerank)] * 4),
    }


def main() -> None:
    suite = open_suite(__doc__)
    name, collection = next(iter(suite.collections.items()))
    words = [word for word in collection.corpus.read_text()[:500_000].split() if word.isalpha()]
    index, http, rows = suite.index(name), urllib3.PoolManager(maxsize=8, retries=False), []
    with (
        serving("--url", suite.cluster.url, "--max-body", "12") as (url, process),
        ThreadPoolExecutor(4) as pool,
    ):
        for start in range(0, 400, 4):  # as a proxy in use has its code loaded
            usual = json.dumps(plain_query(" ".join(words[start : start + 4])))
            http.request("POST", f"{url}/{index}/_search", usual, headers=HEADERS)
        for kind, (path, bodies) in heavy_requests(index, words).items():
            started, longest, memory = time.perf_counter(), 0.0, 0
            running = [
                pool.submit(http.request, "POST", url + path, body, headers=HEADERS)
                for body in bodies
            ]
            while not all(future.done() for future in running):
                asked = time.perf_counter()
                http.request("GET", f"{url}/_senserank/metrics")  # which needs no cluster
                longest = max(longest, time.perf_counter() - asked)
                memory = max(memory, process.memory_info().rss)
                time.sleep(0.005)
            answer = running[0].result()
            outcome = answer.headers.get("x-senserank-reason", str(answer.status))[:20]
            seconds = time.perf_counter() - started
            rows.append(
                [kind, outcome, f"{seconds:.1f}", f"{1000 * longest:.0f}", f"{memory / 1e6:.0f}"]
            )
    print_table(["request", "outcome", "seconds", "longest wait of another, ms", "proxy, MB"], rows)


if __name__ == "__main__":
    main()
