"""Searches as applications make them, on collections of other kinds than abstracts."""

import json
import random
import threading
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import Any

from bench import PREFIX, Bench, Row, plain_search, row_of, seconds, serving, timed
from minilm import REPOSITORY
from opensearchpy import OpenSearch, helpers
from own_query import Application, filled, products

import senserank
from senserank.evaluation.collection import Collection, read_collection
from senserank.mappings.companion import companion_name

HEADER = ("what", "senserank", "plain", "ratio")
LANGUAGES = ("xquad-de", "xquad-ru", "xquad-ar", "xquad-th", "tquad-tr", "qbqtc-zh")
PRICES_A_SECOND = 200
RERANKED = 100  # texts

_INDEX = PREFIX + "use"


def rows(bench: Bench) -> Iterator[Row]:
    films = read_collection(bench.data / "everyday" / "msrd", None, ["test"])
    with serving() as (url, _):
        proxy = OpenSearch(url)
        yield from _own_queries(bench, proxy, films)
        yield from _one_index(bench, proxy, films)
        for name in LANGUAGES:
            collection = read_collection(bench.data / "languages" / name, None, ["test"])
            senserank.index(collection.corpus, f"{_INDEX}-{name}", url=bench.url)
            yield _searches(f"{name}, proxy", bench, proxy, f"{_INDEX}-{name}", collection)
        answers = read_collection(bench.data / "everyday" / "stackfaq", None, ["test"])
        senserank.index(answers.corpus, f"{_INDEX}-encoded", encoder=REPOSITORY, url=bench.url)
        yield _searches("with an encoder, proxy", bench, proxy, f"{_INDEX}-encoded", answers)


def _searches(what: str, bench: Bench, proxy: OpenSearch, index: str, judged: Collection) -> Row:
    ways = (partial(plain_search, client, index) for client in (bench.client, proxy))
    return timed(what, *ways, [*judged.queries.values()])


def _own_queries(bench: Bench, proxy: OpenSearch, films: Collection) -> Iterator[Row]:
    application, index = Application(bench.data / "own-query"), f"{_INDEX}-own"
    bench.client.indices.create(index=index, body=(application.folder / "index.json").read_text())
    helpers.bulk(bench.client, products(films), index=index, refresh=True)
    senserank.enrich(index, url=bench.url, fields=["name", "description"], pwf_fields=["name"])

    def search(client: OpenSearch, template: str, text: str) -> Any:
        return client.search(index=index, body=filled(template, text))

    for name, template in application.templates.items():
        ways = (partial(search, client, template) for client in (bench.client, proxy))
        yield timed(f"the template `{name}`, proxy", *ways, [*films.queries.values()])

    template = application.templates["cross-fields"]
    plain = seconds(lambda: [search(bench.client, template, q) for q in films.queries.values()])
    options = ("--index", index, "--template", application.folder / "cross-fields.json")
    usage = bench.senserank("evaluate", "retrieval", films.corpus.parent, *options)
    yield row_of(f"`evaluate retrieval`, {len(films.queries):,} queries", usage.seconds, plain)


def _one_index(bench: Bench, proxy: OpenSearch, films: Collection) -> Iterator[Row]:
    bench.index_plainly(films.corpus, "use")
    senserank.enrich(_INDEX, url=bench.url, fields=["title", "text"], pwf_fields=["title"])
    queries = [*films.queries.values()]
    yield _searches("short queries, proxy", bench, proxy, _INDEX, films)

    texts = [f"{item['title']} {item['text']}" for item in _documents(films.corpus)[:RERANKED]]

    def rerank(text: str) -> Any:
        body = {"model": _INDEX, "query": text, "documents": texts}
        return proxy.transport.perform_request("POST", "/v1/rerank", body=body)

    yield timed(
        f"reranking {RERANKED} texts", partial(plain_search, bench.client, _INDEX), rerank, queries
    )
    with serving("--shadow") as (url, _):
        yield _searches("shadow mode", bench, OpenSearch(url), _INDEX, films)

    stop = threading.Event()
    with serving() as (url, _), ThreadPoolExecutor(1) as thread:
        changing = thread.submit(_change_prices, bench, films.corpus, stop)
        try:
            what = f"{PRICES_A_SECOND} prices change a second, proxy"
            yield _searches(what, bench, OpenSearch(url), _INDEX, films)
        finally:
            stop.set()
        changing.result()

    bench.client.indices.delete(index=companion_name(_INDEX))
    with serving() as (url, _):
        yield _searches("nothing enriched yet, proxy", bench, OpenSearch(url), _INDEX, films)


def _documents(corpus: Path) -> list[dict[str, str]]:
    return list(map(json.loads, corpus.read_bytes().splitlines()))


def _change_prices(bench: Bench, corpus: Path, stop: threading.Event) -> None:
    ids, rng = [item["_id"] for item in _documents(corpus)], random.Random(0)
    client = OpenSearch(bench.url)
    while not stop.wait(0.5):
        actions = [
            {"_op_type": "update", "_id": key, "doc": {"price": rng.random()}}
            for key in rng.sample(ids, PRICES_A_SECOND // 2)
        ]
        helpers.bulk(client, actions, index=_INDEX)
