"""An index as its own application sees it: in raw JSON, with no part of senserank between."""

import json
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import urllib3

import senserank


class Live:
    def __init__(self, url, name):
        self.url, self.name = url, name
        self._pool = urllib3.connection_from_url(url, maxsize=4)

    def raw(self, method, path, body=None):
        """A path that doesn't begin with a slash is within the index."""
        path = path if path.startswith("/") else f"/{self.name}/{path}".rstrip("/")
        text = body if body is None or isinstance(body, str) else json.dumps(body)
        headers = {"content-type": "application/json"}
        reply = self._pool.urlopen(method, path, text and text.encode(), headers, retries=False)
        return reply.status, reply.data.decode()

    def call(self, method, path, body=None):
        status, text = self.raw(method, path, body)
        assert status < 300, text
        return json.loads(text)

    def create(self, documents=(), **definition):
        self.call("PUT", "", definition)
        return self.add(documents)

    def add(self, documents, action="index"):
        lines = []
        for document in map(dict, documents):
            lines += [{action: {"_id": document.pop("_id")}}, document]
        if lines:
            body = "".join(f"{json.dumps(line)}\n" for line in lines)
            assert not self.call("POST", "_bulk?refresh", body)["errors"]
        return self

    def named(self, name):
        return Live(self.url, name)

    def refresh(self):
        self.call("POST", "_refresh")

    def source(self, path):
        """The stored text."""
        return self.raw("GET", f"_source/{path}")[1]

    def everything(self):
        """All that `enrich` must leave alone: definition, and each document with its numbers."""
        self.refresh()
        body = {"size": 9999, "version": True, "seq_no_primary_term": True, "sort": "_doc"}
        documents = self.raw("POST", "_search", body)[1].partition('"hits":')[2]
        return self.raw("GET", "")[1], documents, self.writes()

    @property
    def companion(self):
        return self.named(senserank.status(self.name, url=self.url).index.companion)

    def count(self, query=None):
        self.refresh()
        return self.call("POST", "_count", query and {"query": query})["count"]

    def writes(self):
        shards = self.call("GET", "_stats?level=shards")["indices"][self.name]["shards"]
        return sum(copies[0]["seq_no"]["max_seq_no"] + 1 for copies in shards.values())

    def size(self):
        (shard,) = self.call("GET", "_segments")["indices"][self.name]["shards"]["0"]
        return sum(segment["size_in_bytes"] for segment in shard["segments"].values())

    def enrich(self, **options):
        return senserank.enrich(self.name, **{"url": self.url, **options})

    @contextmanager
    def watching(self, **options):
        """Runs `enrich --watch` on a thread, which must still be running at the end."""
        stop = threading.Event()
        with ThreadPoolExecutor(1) as pool:
            job = pool.submit(self.enrich, **{"watch": 0.02, "stop": stop, **options})
            try:
                yield job
                assert not job.done(), job.result()
            finally:
                stop.set()

    def status(self):
        self.refresh()
        return senserank.status(self.name, url=self.url).index

    def counts(self):
        status = self.status()
        return status.current, status.stale, status.not_enriched

    def ranked(self, query, **options):
        """Ids and scores, from a searcher that has cached nothing."""
        hits = senserank.search(query, self.name, url=self.url, size=100, **options)
        return [(hit.id, round(hit.score, 5)) for hit in hits]

    def found(self, query, **options):
        return [hit.id for hit in senserank.search(query, self.name, url=self.url, **options)]
