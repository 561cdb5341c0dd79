"""The collections that the benchmarks run on, and their command line."""

import argparse
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import chain
from pathlib import Path

import senserank
from senserank.api.connection import connect
from senserank.engine.cluster import Cluster
from senserank.evaluation.collection import Collection, read_collection
from senserank.mappings.indexes import resolve

SEVEN = ("cranfield", "cisi", "med", "cacm", "npl", "scifact", "nfcorpus")
EVERYDAY = (
    *("homedepot", "crowdflower", "msrd", "stackfaq"),
    *("covidfaq-en", "wikiqa", "semeval-threads"),
)
GROUPS = {"abstracts": SEVEN, "everyday": EVERYDAY}
MAX_QUERIES, SAMPLED_QUERIES = 400, 300


@dataclass(frozen=True)
class Suite:
    cluster: Cluster
    collections: dict[str, Collection]
    options: argparse.Namespace

    def index(self, name: str, encoder: str | None = None) -> str:
        """Made on first use and kept. Delete `bench-*` after a change to indexing."""
        index = f"bench-encoded-{name}" if encoder else f"bench-{name}"
        if not resolve(self.cluster, index):
            corpus = self.collections[name].corpus
            senserank.index(corpus, index, encoder=encoder, url=self.cluster.url)
        return index


def open_suite(description: str | None, parser: argparse.ArgumentParser | None = None) -> Suite:
    """`parser` has a benchmark's own options."""
    parser = parser or argparse.ArgumentParser()
    parser.description = description
    parser.add_argument("folders", nargs="+", type=Path, help="collections in BEIR's layout")
    options = parser.parse_args()
    collections = [read_collection(path, None, ["test"]) for path in options.folders]
    order = {name: place for place, name in enumerate((*SEVEN, *EVERYDAY))}
    collections.sort(key=lambda item: order.get(item.name, len(order)))
    by_name = {item.name: sampled(item) if item.name in EVERYDAY else item for item in collections}
    return Suite(connect(None, None, may_install=True), by_name, options)


def sampled(collection: Collection) -> Collection:
    keys = list(collection.queries)
    if len(keys) > MAX_QUERIES:
        keys = keys[:: len(keys) // SAMPLED_QUERIES][:SAMPLED_QUERIES]
    queries, judgments = (
        {k: of[k] for k in keys} for of in (collection.queries, collection.judgments)
    )
    return replace(collection, queries=queries, judgments=judgments)


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """In Markdown, as the docs have it."""
    for row in chain([header, ["---"] * len(header)], rows):
        cells = (f"{cell:.3f}" if isinstance(cell, float) else str(cell) for cell in row)
        print(f"| {' | '.join(cells)} |", flush=True)
    print()
