"""What the speed benchmarks share: indexes, processes and stopwatches."""

import asyncio
import re
import subprocess
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

import aiohttp
import numpy as np
import psutil
from opensearchpy import OpenSearch

from senserank.mappings.analyzers import documents_index
from senserank.mappings.companion import companion_name
from senserank.mappings.fields import Fields
from senserank.semantics.analysis.languages import ENGLISH

PREFIX = "speed-"
SENSERANK = (sys.executable, "-m", "senserank")
_ENGLISH = {"type": "text", "analyzer": "english"}

Row = tuple[str, ...]


class Usage(NamedTuple):
    seconds: float
    megabytes: float  # the peak


def seconds(work: Callable[[], Any]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def run(*command: object) -> Usage:
    """A child's own figure for its peak would include what this process held when it forked."""
    start, peak = time.perf_counter(), 0
    arguments = list(map(str, command))
    with subprocess.Popen(arguments, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE) as process:
        status = Path(f"/proc/{process.pid}/status")
        while process.poll() is None:
            found = re.search(r"VmHWM:\s*(\d+)", status.read_text())
            peak = int(found[1]) if found else peak
            time.sleep(0.01)
        if process.returncode:
            raise RuntimeError(process.communicate()[1].decode())
    return Usage(time.perf_counter() - start, peak / 1000)


def plain_query(text: str) -> dict[str, Any]:
    return {"query": {"multi_match": {"query": text, "fields": ["title", "text"]}}}


def plain_search(client: OpenSearch, index: str, text: str) -> Any:
    return client.search(index=index, body=plain_query(text))


def in_turns(ways: Sequence[Callable[[str], Any]], queries: Sequence[str], count: int) -> Any:
    """Way × request, in seconds. In turns, so that a change in the machine's speed reaches all."""
    times = np.empty((len(ways), count))
    for start in range(0, count, 20):
        for row, way in enumerate(ways):
            for at in range(start, min(start + 20, count)):
                begun = time.perf_counter()
                way(queries[at % len(queries)])
                times[row, at] = time.perf_counter() - begun
    return times


def on_new_queries(
    ways: Sequence[Callable[[str], Any]], queries: Sequence[str], count: int, warm_up: int = 0
) -> Any:
    """Do `in_turns` on up to `count` queries, each once, after a warm-up on as many others."""
    distinct = list(dict.fromkeys(queries))
    count = min(count, len(distinct) // 2)
    in_turns(ways, distinct[:-count], max(warm_up, count))
    return in_turns(ways, distinct[-count:], count)


def timed(what: str, plain: Any, ours: Any, queries: Sequence[str], count: int = 200) -> Row:
    theirs, own = np.median(on_new_queries([plain, ours], queries, count), axis=1)
    return row_of(what, own, theirs)


def row_of(what: str, ours: float, plain: float | None = None) -> Row:
    def shown(spent: float) -> str:
        return f"{spent:.1f} s" if spent >= 0.3 else f"{1000 * spent:.1f} ms"

    return (what, shown(ours), *((shown(plain), f"{ours / plain:.1f}×") if plain else ("", "")))


def throughput(
    url: str, texts: Iterator[str], clients: int, duration: float, must_rescore: bool
) -> tuple[float, int]:
    """Answers a second, and the number that failed."""
    counts = [0, 0]

    async def ask(session: aiohttp.ClientSession, end: float) -> None:
        while time.perf_counter() < end:
            async with session.post(url, json=plain_query(next(texts))) as response:
                await response.read()
                is_rescored = response.headers.get("x-senserank-rescored") == "true"
                counts[response.status != 200 or is_rescored != must_rescore] += 1

    async def load() -> None:
        async with aiohttp.ClientSession(skip_auto_headers=["Accept-Encoding"]) as session:
            end = time.perf_counter() + duration
            await asyncio.gather(*(ask(session, end) for _ in range(clients)))

    elapsed = seconds(lambda: asyncio.run(load()))
    return counts[0] / elapsed, counts[1]


def megabytes_of(process: psutil.Process) -> float:
    """Of the largest process in its family."""
    return max(item.memory_info().rss for item in (process, *process.children())) / 1e6


@dataclass(frozen=True)
class Bench:
    data: Path
    scratch: Path
    url: str
    client: OpenSearch

    def senserank(self, *arguments: object) -> Usage:
        return run(*SENSERANK, *arguments)

    def index(self, path: Path, name: str, *options: object) -> Usage:
        return self.senserank("index", path, "--index", PREFIX + name, *options)

    def index_plainly(self, path: Path, name: str, shards: int = 1) -> Usage:
        mappings = {"properties": {"title": _ENGLISH, "text": _ENGLISH}}
        self._create(name, {"mappings": mappings}, shards)
        script = Path(__file__).with_name("plain_bulk.py")
        return run(sys.executable, script, self.url, PREFIX + name, path)

    def create(self, name: str, shards: int = 1) -> None:
        """As `senserank index` would."""
        fields = Fields(("title", "text"), ("title",))
        self._create(name, documents_index(fields, ENGLISH, has_markup=False), shards)

    def delete(self, name: str = "*") -> None:
        """With its companion."""
        for index in self.client.indices.get(index=PREFIX + name, ignore_unavailable=True):
            self.client.indices.delete(
                index=[index, companion_name(index)], ignore_unavailable=True
            )

    def with_companion(self, name: str) -> list[str]:
        index = PREFIX + name
        return [
            index,
            *self.client.indices.get(index=companion_name(index), ignore_unavailable=True),
        ]

    def size(self, name: str) -> int:
        """Of an index and its companion."""
        found = self.client.indices.segments(index=self.with_companion(name))["indices"]
        shards = (copies[0] for index in found.values() for copies in index["shards"].values())
        segments = (item for shard in shards for item in shard["segments"].values())
        return sum(item["size_in_bytes"] for item in segments if item["search"])

    def merge(self, *names: str) -> None:
        """Once the engine no longer keeps for recovery what an index without `_source` was sent."""
        indexes = [index for name in names for index in self.with_companion(name)]
        while not all(map(self._has_let_go, indexes)):
            time.sleep(1)
        self.client.indices.flush(index=indexes)
        self.client.indices.forcemerge(index=indexes, max_num_segments=1)
        self.client.indices.refresh(index=indexes)

    def _has_let_go(self, index: str) -> bool:
        shards = self.client.indices.stats(index=index, level="shards")["indices"][index]["shards"]
        return all(
            lease["retaining_seq_no"] > copy["seq_no"]["max_seq_no"]
            for copy, *_ in shards.values()
            for lease in copy["retention_leases"]["leases"]
        )

    def settle(self) -> None:
        """So that one run's merging is not charged to the next."""
        while any(
            node["indices"]["merges"]["current"]
            for node in self.client.nodes.stats(metric="indices")["nodes"].values()
        ):
            time.sleep(0.5)

    def _create(self, name: str, body: dict[str, Any], shards: int) -> None:
        self.delete(name)
        self.settle()
        settings = body.get("settings", {}) | {"number_of_shards": shards, "number_of_replicas": 0}
        self.client.indices.create(index=PREFIX + name, body=body | {"settings": settings})


@contextmanager
def started(*arguments: object) -> Iterator[Any]:
    command = [*SENSERANK, *map(str, arguments)]
    with subprocess.Popen(
        command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True
    ) as process:
        try:
            yield process
        finally:
            process.terminate()


@contextmanager
def serving(*options: object) -> Iterator[tuple[str, psutil.Process]]:
    with started("serve", "--port", 0, *options) as process:
        lines = (re.match(r"Serving at (\S+);", line) for line in islice(process.stderr, 9))
        url = next(filter(None, lines))[1]
        OpenSearch(url, timeout=120).info()
        yield url, psutil.Process(process.pid)
