"""Taking old values out of stored documents, while their application goes on writing.

A document is written back whole at the version that it was read at. The engine refuses that if the
version has risen since, and the application's own numbering is left as it was.
"""

import time
from typing import Any

from senserank.engine import bulk
from senserank.engine.cluster import Cluster
from senserank.engine.documents import StoredDocument, read, read_in_parts
from senserank.engine.errors import UNAVAILABLE, EngineError
from senserank.indexer.batch_size import batches
from senserank.indexer.workers.batches import BatchResult, RemoveOldValues
from senserank.mappings.old_values import has_old_values, without_old_values

_CREATED = 201


def _at_version(version: int) -> dict[str, Any]:
    return {"version": version, "version_type": "external_gte"}


def remove_old_values(batch: RemoveOldValues, cluster: Cluster) -> BatchResult:
    """Rewrite a batch's documents. One that changes meanwhile is left to the next pass."""
    result = BatchResult()
    found = enumerate(read_in_parts(cluster, batch.index, batch.refs))
    for part in batches(found, lambda item: item[1].size):
        result.rejected |= {row: document.flaw for row, document in part if document.flaw}
        due = {row: document for row, document in part if has_old_values(document.source)}
        _write_back(batch, due, cluster, result)
    return result


def _write_back(
    batch: RemoveOldValues,
    documents: dict[int, StoredDocument],
    cluster: Cluster,
    result: BatchResult,
) -> None:
    """Write documents back without their old values, unless they have changed since."""
    index, allowance = batch.index, batch.gc_seconds / 2
    sources = {row: without_old_values(document.source) for row, document in documents.items()}

    def action(row: int) -> bytes:
        old = documents[row]
        by_number = {"if_seq_no": old.seq_no, "if_primary_term": old.primary_term}
        condition = _at_version(old.version) if batch.keeps_versions else by_number
        return bulk.index_action(sources[row], **batch.refs[row].address, **condition)

    def attempt() -> None:
        # A version guards a write only while the engine remembers deletions, and not against a
        # writer that reuses versions. So each attempt begins with another look.
        actions, start = {row: action(row) for row in sources}, time.monotonic()
        now = read(cluster.once(), index, [batch.refs[row] for row in actions], _source="false")
        for row, item in zip(actions, now, strict=True):
            old = documents[row]
            if (item.seq_no, item.primary_term) != (old.seq_no, old.primary_term):
                del sources[row]
        if time.monotonic() - start > allowance:
            raise EngineError(f"{index!r} answers too slowly for its index.gc_deletes", UNAVAILABLE)
        rows = list(sources)
        limits = {"pipeline": "_none", "timeout": f"{int(1000 * allowance)}ms"}
        outcomes = bulk.write_once(cluster, index, [actions[row] for row in rows], **limits)
        revived = []
        for row, outcome in zip(rows, outcomes, strict=True):
            if outcome.is_busy:
                continue
            del sources[row]
            if outcome.status == _CREATED:  # it was deleted, and our write was delayed
                version = _at_version(documents[row].version)
                revived.append(bulk.delete_action(**batch.refs[row].address, **version))
            elif not outcome.error:
                result.written += 1
            elif not outcome.is_conflict:
                result.rejected[row] = outcome.reason
        bulk.write(cluster.patient(), index, revived)  # even if the job is being stopped
        bulk.check(index, outcomes)

    cluster.retrying(attempt)
