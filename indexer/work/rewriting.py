"""Changing our object in stored documents, while their application goes on writing.

A document is written back whole at the version that it was read at. The engine refuses that if the
version has risen since, and the application's own numbering is left as it was.
"""

import time
from collections.abc import Iterator
from typing import Any

from senserank.engine import bulk
from senserank.engine.cluster import Cluster
from senserank.engine.errors import UNAVAILABLE, EngineError
from senserank.engine.reading import Stored, read
from senserank.indexer.batching import batches
from senserank.indexer.work.orders import Result, Rewrite
from senserank.mappings.enrichment import COPY_MARK, enriched, is_current, ours_in, theirs_in
from senserank.mappings.fields import OUR_OBJECT
from senserank.mappings.store import StoredModel

_CREATED = 201


def at_version(version: int) -> dict[str, Any]:
    return {"version": version, "version_type": "external_gte"}


def rewrite(order: Rewrite, cluster: Cluster, stored: StoredModel | None) -> Result:
    """A document that changes meanwhile is left to the next pass."""
    result = Result()
    documents = read(cluster, order.target.index, order.refs)
    result.rejected = {row: item.flaw for row, item in enumerate(documents) if item.flaw}
    found = [row for row, item in enumerate(documents) if item.found]
    for rows in batches(found, lambda row: documents[row].size):
        sources = dict(_new_sources(order, rows, documents, stored))
        result.unchanged += len(rows) - len(sources)
        _write_back(order, sources, documents, cluster, result)
    return result


def _new_sources(
    order: Rewrite, rows: list[int], documents: list[Stored], stored: StoredModel | None
) -> Iterator[tuple[int, Any]]:
    sources = {row: documents[row].source for row in rows}
    if stored is None:
        return ((row, theirs_in(item)) for row, item in sources.items() if OUR_OBJECT in item)
    texts = {
        row: text
        for row, source in sources.items()
        if not is_current(source, text := order.target.fields.text_of(source), stored.id)
    }
    fresh = enriched([sources[row] for row in texts], list(texts.values()), stored)
    for row, source in zip(texts, fresh, strict=True):
        if mark := ours_in(sources[row]).model.get(COPY_MARK):
            source[OUR_OBJECT]["model"][COPY_MARK] = mark
    return zip(texts, fresh, strict=True)


def _write_back(
    order: Rewrite,
    sources: dict[int, Any],
    documents: list[Stored],
    cluster: Cluster,
    result: Result,
) -> None:
    index, allowance = order.target.index, order.gc_seconds / 2

    def action(row: int) -> bytes:
        old = documents[row]
        by_number = {"if_seq_no": old.seq_no, "if_primary_term": old.primary_term}
        condition = at_version(old.version) if order.keeps_versions else by_number
        return bulk.index_action(sources[row], **order.refs[row].address, **condition)

    def attempt() -> None:
        # A version guards a write only while the engine remembers deletions, and not against a
        # writer that reuses versions. So each attempt begins with another look.
        actions, start = {row: action(row) for row in sources}, time.monotonic()
        now = read(cluster.once(), index, [order.refs[row] for row in actions], _source="false")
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
                version = at_version(documents[row].version)
                revived.append(bulk.delete_action(**order.refs[row].address, **version))
            elif not outcome.error:
                result.written += 1
                result.numbers.append(outcome.seq_no)
            elif not outcome.is_conflict:
                result.rejected[row] = outcome.reason
        bulk.write(cluster.patient(), index, revived)  # even if the job is being stopped
        bulk.check(index, outcomes)

    cluster.retrying(attempt)
