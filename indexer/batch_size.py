"""Cutting a stream into batches that are bounded in number and in size."""

from collections.abc import Callable, Iterable, Iterator
from typing import TypeVar

BATCH_DOCUMENTS = 1000
BATCH_CHARACTERS = 1_500_000

T = TypeVar("T")


def batches(
    items: Iterable[T], size_of: Callable[[T], float], limit: int | None = None
) -> Iterator[list[T]]:
    """Group items into lists of at most `limit` items and about `BATCH_CHARACTERS` in size."""
    limit = min(limit or BATCH_DOCUMENTS, BATCH_DOCUMENTS)
    batch: list[T] = []
    size = 0.0
    for item in items:
        batch.append(item)
        size += size_of(item)
        if len(batch) == limit or size >= BATCH_CHARACTERS:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch
