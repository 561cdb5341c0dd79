"""Enriching documents in batches and writing them, one batch while the next is enriched."""

from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from operator import attrgetter
from typing import TypeVar

from senserank.engine import bulk
from senserank.engine.cluster import Cluster
from senserank.indexer.corpus import Document
from senserank.mappings.enrichment import enrich
from senserank.mappings.fields import OUR_OBJECT
from senserank.mappings.store import StoredModel

BATCH_DOCUMENTS = 1000
BATCH_CHARACTERS = 1_500_000

T = TypeVar("T")


def batches(
    documents: Iterable[T], size_of: Callable[[T], int] = attrgetter("size")
) -> Iterator[list[T]]:
    batch: list[T] = []
    size = 0
    for document in documents:
        batch.append(document)
        size += size_of(document)
        if len(batch) == BATCH_DOCUMENTS or size >= BATCH_CHARACTERS:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


def write_documents(
    cluster: Cluster,
    index: str,
    documents: Iterable[Document],
    stored: StoredModel,
    **parameters: str,
) -> Iterator[tuple[Document, bulk.Outcome]]:
    """One request at a time, so that of two documents with one id the later wins."""

    def send(batch: list[Document], actions: list[bytes]) -> list[tuple[Document, bulk.Outcome]]:
        return list(zip(batch, bulk.write(cluster, index, actions, **parameters), strict=True))

    with ThreadPoolExecutor(1) as sender:
        sending: Future[list[tuple[Document, bulk.Outcome]]] = sender.submit(list)
        for batch in batches(documents):
            enriched = enrich([document.text for document in batch], stored)
            actions = [
                bulk.index_action({**item.source, OUR_OBJECT: ours}, _id=item.id, **item.conditions)
                for item, ours in zip(batch, enriched, strict=True)
            ]
            sent = sending.result()
            sending = sender.submit(send, batch, actions)
            yield from sent
        yield from sending.result()
