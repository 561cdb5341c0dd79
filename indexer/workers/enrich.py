"""Making the entries of documents, and storing them in the companion."""

from collections.abc import Iterator, Sequence
from contextlib import nullcontext
from threading import Lock
from typing import NamedTuple

import numpy as np

from senserank.engine.cluster import Cluster
from senserank.engine.documents import Ref, StoredDocument, read_in_parts
from senserank.indexer.batch_size import batches
from senserank.indexer.field_checks import why_masked
from senserank.indexer.workers.batches import BatchResult, Enrich
from senserank.mappings import profile_codec
from senserank.mappings.companion import Companion
from senserank.mappings.entries import EnrichedIndex, Entry
from senserank.mappings.fields import strings_at
from senserank.semantics.model import Model
from senserank.semantics.profiles import Text, joined, profile_texts

_LARGE = 4_000_000  # characters
_one_large_batch = Lock()  # so that memory doesn't grow with the number of threads


class Pending(NamedTuple):
    """A document that needs a new entry."""

    row: int  # its place in the batch
    ref: Ref
    text: Text
    field_mask: int
    old_entry: Entry | None


def read_changed(
    cluster: Cluster, index: EnrichedIndex, refs: Sequence[Ref]
) -> Iterator[tuple[int, StoredDocument, Entry | None]]:
    """Read the documents whose entries are not of their latest writes.

    Yields the place in `refs`, the document and the entry of each.
    """
    entries = Companion(cluster, index.companion).read([(index, r.id, r.routing) for r in refs])
    rows = [
        row
        for row, ref in enumerate(refs)
        if not index.is_of_write(entries[row], ref.seq_no, ref.primary_term)
    ]
    documents = read_in_parts(cluster, index.name, [refs[row] for row in rows])
    for row, document in zip(rows, documents, strict=True):
        if not index.is_of_write(entries[row], document.seq_no, document.primary_term):
            yield row, document, entries[row]


def enrich(batch: Enrich, cluster: Cluster, model: Model) -> BatchResult:
    """Bring the entries of a batch of stored documents up to date.

    `written` counts new profiles. An entry that only gets new numbers is `unchanged`.
    """
    index, result, gone = batch.index, BatchResult(), []
    changed = read_changed(cluster, index, batch.refs)
    for part in batches(changed, lambda item: item[1].size):
        masked = index.fields.masked_in([document.source for _, document, _ in part])
        pending = []
        for row, document, entry in part:
            asked = batch.refs[row]
            if document.flaw:
                result.rejected[row] = document.flaw
            elif masked and strings_at(document.source, masked):
                result.rejected[row] = why_masked(masked)
            elif document.found:
                ref = Ref(asked.id, document.routing, document.seq_no, document.primary_term)
                pending.append(
                    Pending(row, ref, *index.fields.text_and_mask(document.source), entry)
                )
            elif entry:
                gone.append(index.key_of(asked.id, asked.routing))
        store_entries(cluster, index, model, pending, result)
    result.deleted = Companion(cluster, index.companion).delete(gone)
    return result


def store_entries(
    cluster: Cluster,
    index: EnrichedIndex,
    model: Model,
    pending: list[Pending],
    result: BatchResult,
) -> None:
    """Profile only the documents whose text has changed, and add the outcomes to `result`."""
    if not pending:
        return
    old = [
        item.old_entry.profile
        if item.old_entry and index.is_of_text(item.old_entry, item.text)
        else b""
        for item in pending
    ]
    decoded, is_usable = profile_codec.decode(old, model)
    kept, due = np.flatnonzero(is_usable), np.flatnonzero(~is_usable)
    texts = [pending[at].text for at in due]
    with _one_large_batch if sum(text.size for text in texts) > _LARGE else nullcontext():
        profiles = joined([decoded.rows(kept), profile_texts(texts, model)])
    items = [pending[at] for at in (*kept, *due)]
    entries = [
        index.entry_for(item.ref, item.text, item.field_mask, profile)
        for item, profile in zip(items, profile_codec.encode(profiles), strict=True)
    ]
    outcomes = Companion(cluster, index.companion).write(index, entries, profiles, model)
    for place, (item, outcome) in enumerate(zip(items, outcomes, strict=True)):
        if outcome.error:
            result.rejected[item.row] = f"its profile can't be stored: {outcome.reason}"
        elif place < len(kept):
            result.unchanged += 1
        else:
            result.written += 1
