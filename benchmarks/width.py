"""Every other command and kind of request, on small and large inputs."""

import json
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

from bench import PREFIX, Bench, Row, plain_query, row_of, seconds, serving, timed
from opensearchpy import OpenSearch
from synthetic import real_documents, real_queries, saved

import senserank
from senserank.indexer.readers.corpus import open_corpus
from senserank.indexer.readers.records import ReadOptions
from senserank.semantics.similarity import MEASURE_NAMES

HEADER = ("what", "senserank", "plain", "ratio")
_PLAIN, _OURS = PREFIX + "wide-plain", PREFIX + "wide"


def rows(bench: Bench) -> Iterator[Row]:
    documents = real_documents(bench.data, "nfcorpus")
    yield from _kinds_of_document(bench, documents)
    corpus = saved(bench.scratch / "wide.jsonl", documents)
    plain = bench.index_plainly(corpus, "wide").seconds
    for name, note in (
        ("enrich", ", fitting"),
        ("enrich", " again"),
        ("status", ""),
        ("unenrich", ""),
    ):
        usage = bench.senserank(name, "--index", _OURS)
        yield row_of(f"`{name}`{note}, {len(documents):,} abstracts", usage.seconds, plain)
    bench.delete("wide")
    yield row_of(
        f"reading {len(documents):,} abstracts twice, as a job does",
        seconds(partial(_read, corpus)),
    )
    bench.index_plainly(corpus, "wide")
    bench.index_plainly(corpus, "wide-plain")
    bench.senserank("enrich", "--index", _OURS)
    yield from _requests(bench, documents)
    yield from _commands(bench, documents)


def _read(path: Path) -> None:
    with open_corpus(path) as corpus:
        for reading in (corpus.survey, corpus.documents):
            list(reading(ReadOptions(("title", "text"))))


def _kinds_of_document(bench: Bench, documents: list[dict[str, str]]) -> Iterator[Row]:
    text = " ".join(item["text"] for item in documents)
    chinese = bench.data / "clustering" / "sogou.jsonl"
    news = [json.loads(line)["text"] for line in chinese.read_text("utf-8").split("\n") if line]
    kinds = {
        "50,000 tweets": [text[at : at + 100] for at in range(0, 5_000_000, 100)],
        "20 documents of 1 MB": [text[at : at + 1_000_000] for at in range(0, 4_000_000, 200_000)],
        f"{len(news):,} Chinese articles": news,
    }
    for kind, texts in kinds.items():
        items = [{"_id": str(number), "text": text} for number, text in enumerate(texts)]
        corpus = saved(bench.scratch / "kind.jsonl", items)
        plain = bench.index_plainly(corpus, "wide-plain").seconds
        bench.create("wide")
        yield row_of(f"first `index`, {kind}", bench.index(corpus, "wide").seconds, plain)
        size = 8 if texts is news else 40
        queries = [text[at : at + size] for text in texts[:200] for at in (20, 60)]
        searcher = senserank.Searcher(_OURS, client=bench.client)
        ways = partial(_search, bench.client, _PLAIN, {}), partial(_unless_empty, searcher.search)
        yield timed("search of them, library", *ways, queries, 20 if len(texts) < 100 else 200)


def _search(client: OpenSearch, index: str, extras: dict[str, Any], text: str) -> Any:
    return client.search(index=index, body=plain_query(text) | extras)


def _multi_search(client: OpenSearch, index: str, lines: str) -> Any:
    body = [part for text in lines.split("\n") for part in ({}, plain_query(text))]
    return client.msearch(index=index, body=body)


def _unless_empty(search: Callable[[str], Any], text: str) -> None:
    try:
        search(text)
    except senserank.InputError:
        return


def _requests(bench: Bench, documents: list[dict[str, str]]) -> Iterator[Row]:
    client, usual = (
        bench.client,
        [text for text in real_queries(bench.data, "nfcorpus") if text.count(" ") > 3],
    )
    by_length = {
        "one word": [max(text.split(), key=len) for text in usual],
        "300 words": [" ".join((item["text"].split() * 9)[:300]) for item in documents[:100]],
    }
    plain = partial(_search, client, _PLAIN, {})
    searcher = senserank.Searcher(_OURS, client=client)
    with serving() as (url, _):
        proxy = OpenSearch(url)
        for length, queries in by_length.items():
            yield timed(
                f"{length}, library", plain, partial(_unless_empty, searcher.search), queries
            )
            yield timed(f"{length}, proxy", plain, partial(_search, proxy, _OURS, {}), queries)
        for what, extras in {
            "highlights and an aggregation": {
                "highlight": {"fields": {"text": {}}},
                "aggs": {"n": {"filter": {"exists": {"field": "title"}}}},
            },
            "`explain`": {"explain": True},
            "`from` 1,000": {"from": 1000},
            "a `sort` by score with a tie-breaker": {"sort": ["_score", "_doc"]},
            "another `sort`, passed through": {"sort": "_doc"},
        }.items():
            ways = (partial(_search, *pair, extras) for pair in ((client, _PLAIN), (proxy, _OURS)))
            yield timed(f"{what}, proxy", *ways, usual)
        others: dict[str, Callable[[OpenSearch, str, str], Any]] = {
            "field boosts and widening": lambda c, index, text: c.search(
                index=index,
                body={"query": {"multi_match": {"query": text, "fields": ["title^2", "text"]}}},
                headers={"x-senserank-widen": "true"},
            ),
            "a get": lambda c, index, _: c.get(index=index, id=documents[0]["_id"]),
            "`_count`": lambda c, index, _: c.count(index=index),
        }
        for what, call in others.items():
            yield timed(
                f"{what}, proxy",
                partial(call, client, _PLAIN),
                partial(call, proxy, _OURS),
                usual,
            )
        batches = ["\n".join(usual[at : at + 20]) for at in range(0, len(usual) - 20, 20)]
        ways = (partial(_multi_search, *pair) for pair in ((client, _PLAIN), (proxy, _OURS)))
        yield timed("`_msearch` of 20, proxy", *ways, batches)

    def like(key: str) -> Any:
        return client.search(
            index=_PLAIN, body={"query": {"more_like_this": {"like": {"_id": key}}}}
        )

    yield timed(
        "`similar`, beside `more_like_this`",
        like,
        searcher.similar,
        [d["_id"] for d in documents[:400]],
    )
    for measure in (name for name in MEASURE_NAMES[1:] if name != "paper-c"):
        search = senserank.Searcher(_OURS, measure=measure, client=client).search
        yield timed(
            f"`--measure {measure}`, library", plain, partial(_unless_empty, search), usual, 40
        )


def _commands(bench: Bench, documents: list[dict[str, str]]) -> Iterator[Row]:
    long = " ".join(item["text"] for item in documents)[:100_000]
    for what, arguments in {
        "`--help`": ["--help"],
        "one `search`": ["search", "--index", _OURS, "vitamin intake"],
        "one `similar`": ["similar", "--index", _OURS, documents[0]["_id"]],
        "`senses`, a sentence": ["senses", "The bank approved the loan"],
        "`senses`, 100 KB": ["senses", long],
        "`compare`, two sentences": ["compare", "a red car", "an automobile"],
    }.items():
        yield row_of(what, min(bench.senserank(*arguments).seconds for _ in range(2)))
