"""Storing new documents as they were given, and then their entries."""

import logging
from collections.abc import Container

import msgspec

from senserank.engine import bulk
from senserank.engine.cluster import Cluster
from senserank.engine.documents import Ref
from senserank.engine.errors import EngineError
from senserank.engine.search import EngineHit, with_ids
from senserank.indexer.workers.batches import BatchResult, Load
from senserank.indexer.workers.enrich import Pending, store_entries
from senserank.mappings.companion import Companion
from senserank.mappings.fields import Source
from senserank.mappings.old_values import without_old_values
from senserank.semantics.model import Model
from senserank.semantics.profiles import Text

log = logging.getLogger(__name__)


def load(batch: Load, cluster: Cluster, model: Model) -> BatchResult:
    """Store those documents of a batch that are not there already, and make their entries."""
    index, earlier = batch.index, _earlier(batch, cluster)
    same = {row: hit for row, hit in earlier.items() if _is_same(hit.source, batch.sources[row])}
    rows = [row for row in range(len(batch.ids)) if row not in same]
    addresses = (Ref(batch.ids[row], batch.routing).address for row in rows)
    actions = [
        bulk.index_action(batch.sources[row], **address)
        for row, address in zip(rows, addresses, strict=True)
    ]
    refs = {row: hit.ref for row, hit in same.items() if hit.index == index.name}
    result = BatchResult(unchanged=len(same))
    for row, outcome in zip(rows, bulk.write(cluster, index.name, actions), strict=True):
        if outcome.error:
            result.rejected[row] = outcome.reason
        else:
            refs[row] = Ref(batch.ids[row], batch.routing, outcome.seq_no, outcome.primary_term)
            result.written += 1
            result.in_older_index += row in earlier and earlier[row].index != index.name
    texts = [index.fields.text_and_mask(source) for source in batch.sources]
    result.empty = sum(
        not mask for row, (_, mask) in enumerate(texts) if row not in result.rejected
    )
    if batch.makes_entries:
        _store_entries(batch, refs, earlier, texts, cluster, model)
    return result


def _store_entries(
    batch: Load,
    refs: dict[int, Ref],
    earlier: Container[int],
    texts: list[tuple[Text, int]],
    cluster: Cluster,
    model: Model,
) -> None:
    """Make the entries that the documents lack, from the texts of the input.

    Only the rows that were stored `earlier` can have entries to keep.
    """
    index = batch.index
    wanted = {row: (index, ref.id, ref.routing) for row, ref in refs.items() if row in earlier}
    found = Companion(cluster, index.companion).read(list(wanted.values()))
    entries = dict(zip(wanted, found, strict=True))
    pending = [
        Pending(row, ref, *texts[row], entries.get(row))
        for row, ref in refs.items()
        if not index.is_of_write(entries.get(row), ref.seq_no, ref.primary_term)
    ]
    outcome = BatchResult()
    store_entries(cluster, index, model, pending, outcome)
    for row, reason in outcome.rejected.items():  # a search profiles it on the way
        log.warning(f"The document {batch.ids[row]!r} is stored, but {reason}")


def _is_same(stored: dict[str, msgspec.Raw], given: Source) -> bool:
    """Whether two sources agree to the digit, with their members in the same order."""
    return msgspec.json.encode(without_old_values(stored)) == msgspec.json.encode(given)


def _earlier(batch: Load, cluster: Cluster) -> dict[int, EngineHit]:
    """Find the batch's documents that are stored already, even in an older index of the alias."""
    if batch.earlier is None:
        return {}
    try:
        found = with_ids(cluster, batch.earlier, batch.ids)
    except EngineError as error:
        if error.status not in (200, 400):  # we can't read them, or not so many at once
            raise
        return {}
    earlier = {}
    for row, key in enumerate(batch.ids):
        if hits := [hit for hit in found.get(key, []) if hit.routing == batch.routing]:
            earlier[row] = max(hits, key=lambda hit: hit.index == batch.index.name)
    return earlier
