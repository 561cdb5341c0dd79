"""Keeping one index an enriched copy of another."""

from senserank.engine import bulk
from senserank.engine.cluster import Cluster
from senserank.engine.reading import Stored, read
from senserank.indexer.batching import batches
from senserank.indexer.work.orders import Copy, Result
from senserank.indexer.work.rewriting import at_version
from senserank.mappings.enrichment import (
    COPY_MARK,
    enriched,
    have_same_fields,
    is_current,
    ours_in,
)
from senserank.mappings.fields import OUR_OBJECT
from senserank.mappings.store import StoredModel


def copy(order: Copy, cluster: Cluster, stored: StoredModel) -> Result:
    """A document that someone else has written to the copy is neither replaced nor deleted."""
    index, refs, text_of = order.target.index, order.refs, order.target.fields.text_of
    copies, originals = read(cluster, index, refs), read(cluster, order.origin, refs)
    result, due, gone = Result(), [], []
    for row, (old, original) in enumerate(zip(copies, originals, strict=True)):
        if original.flaw:
            result.rejected[row] = original.flaw
        elif old.flaw or (
            old.found and ours_in(old.source).model.get(COPY_MARK) != old.version + 1
        ):
            result.unchanged += 1
        elif not original.found:
            gone += [bulk.delete_action(**refs[row].address, **at_version(old.version))] * old.found
        elif _is_same(old, original) and is_current(old.source, text_of(old.source), stored.id):
            result.unchanged += 1
        else:
            due.append(row)
    result.deleted = sum(not outcome.error for outcome in bulk.write(cluster, index, gone))

    for rows in batches(due, lambda row: originals[row].size):
        sources = [originals[row].source for row in rows]
        actions = []
        for row, source in zip(
            rows, enriched(sources, [*map(text_of, sources)], stored), strict=True
        ):
            version = max(originals[row].version, copies[row].version)
            source[OUR_OBJECT]["model"][COPY_MARK] = version + 1
            actions.append(bulk.index_action(source, **refs[row].address, **at_version(version)))
        outcomes = bulk.write(cluster, index, actions, pipeline="_none")
        for row, outcome in zip(rows, outcomes, strict=True):
            if outcome.is_conflict:
                result.rejected[row] = "the copy has seen a higher version; run this again"
            elif outcome.error:
                result.rejected[row] = outcome.reason
            else:
                result.written += 1
    return result


def _is_same(old: Stored, original: Stored) -> bool:
    return old.version >= original.version and have_same_fields(old.source, original.source)
