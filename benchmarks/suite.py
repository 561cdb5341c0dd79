"""The collections that the benchmarks run on, and their command line."""

import argparse
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import chain
from pathlib import Path

import senserank
from senserank.api.connection import connect
from senserank.engine.cluster import Cluster
from senserank.evaluation.collection import Collection, read_collection
from senserank.mappings.indexes import resolve

SEVEN = ("cranfield", "cisi", "med", "cacm", "npl", "scifact", "nfcorpus")
OTHER_KINDS = ("scifact-train", "paraphrases", "headlines", "threads", "halves", "questions")
NEVER_FITTED = ("examples", "docstrings", "faq")


@dataclass(frozen=True)
class Suite:
    cluster: Cluster
    collections: dict[str, Collection]

    def index(self, name: str) -> str:
        """Made on first use and kept. Delete `bench-*` after a change to indexing."""
        index = f"bench-{name}"
        if not resolve(self.cluster, index):
            senserank.index(self.collections[name].corpus, index, url=self.cluster.url)
        return index


def open_suite(description: str | None) -> Suite:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("folders", nargs="+", type=Path, help="collections in BEIR's layout")
    collections = [read_collection(path, None, ["test"]) for path in parser.parse_args().folders]
    order = {name: place for place, name in enumerate((*SEVEN, *OTHER_KINDS, *NEVER_FITTED))}
    collections.sort(key=lambda item: order.get(item.name, len(order)))
    return Suite(connect(None, None, may_install=True), {item.name: item for item in collections})


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """In Markdown, as the docs have it."""
    for row in chain([header, ["---"] * len(header)], rows):
        cells = (f"{cell:.3f}" if isinstance(cell, float) else str(cell) for cell in row)
        print(f"| {' | '.join(cells)} |", flush=True)
    print()
