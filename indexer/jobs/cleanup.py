"""`unenrich` and `prune`: removing what we have stored."""

import logging
from collections.abc import Iterator
from contextlib import nullcontext, suppress
from dataclasses import dataclass

from senserank.engine.cluster import Cluster
from senserank.engine.errors import EngineError
from senserank.indexer.change_tracking import ChangeTracker, wait_for_refresh
from senserank.indexer.jobs import migration
from senserank.indexer.jobs.deleted_indexes import labels_of_deleted_indexes
from senserank.indexer.jobs.dispatcher import Dispatcher
from senserank.indexer.jobs.enrich import EnrichReport
from senserank.indexer.jobs.rejects import open_rejects
from senserank.indexer.jobs.runner import Runner, RunOptions, unfinished
from senserank.mappings import indexes, store_cleanup
from senserank.mappings.companion import Companion, all_companions
from senserank.mappings.entries import EnrichedIndex
from senserank.mappings.indexes import IndexState
from senserank.mappings.model_store import Record, Store
from senserank.mappings.records import records_of

log = logging.getLogger(__name__)


def unenrich(
    cluster: Cluster, name: str, options: RunOptions, *, only_old_values: bool
) -> EnrichReport:
    """Remove an index's entries, records and model, and any old values in its documents."""
    cluster = cluster.patient()
    store, runner = Store(cluster, name), Runner(cluster, options)
    states = indexes.existing(cluster, name)
    wait_for_refresh(cluster, states)
    to_clean = migration.indexes_to_clean(cluster, states, is_thorough=only_old_values)
    with open_rejects(name, options.rejects) as rejects:
        dispatcher = Dispatcher(runner, rejects)
        if not only_old_values:
            is_filtered = any("filter" in state.alias for state in states)
            dispatcher.deleted = (_remove_entries if is_filtered else _remove_all)(store, states)
        with unfinished(lambda: f"{dispatcher.written:,} documents", rejects):
            migration.remove_old_values(cluster, to_clean, dispatcher)
    report = EnrichReport(name)
    report.add(dispatcher, sum(state.count(cluster) for state in states))
    return report


def _remove_entries(store: Store, states: list[IndexState]) -> int:
    """Remove the entries of the documents that a filtered alias shows, and count them."""
    records, deleted = records_of(store, states).own, 0
    for state in states:
        if (record := records.get(state.name)) and record.companion:
            index = EnrichedIndex.of(state, record)
            companion = Companion(store.cluster, record.companion)
            keys = [index.key_of(ref.id, ref.routing) for ref in state.refs(store.cluster)]
            deleted += companion.delete(keys)
            companion.refresh()
    return deleted


def _names_to_forget(
    cluster: Cluster, states: list[IndexState], records: dict[str, Record]
) -> set[str]:
    """List these indexes, those that their alias was swapped away from, and their aliases."""
    names, alias = {state.name for state in states}, records.get(states[0].asked_as)
    if alias and states[0].asked_as not in names:
        for name, record in records.items():
            is_sibling = record.uuid and record.companion == alias.companion and not record.is_named
            if is_sibling:
                found = indexes.resolve_if_allowed(cluster, name)
                if found is not None and not any(state.other_names for state in found):
                    names.add(name)
    for name in {name for state in states for name in state.other_names} & records.keys():
        if (found := indexes.resolve_if_allowed(cluster, name)) is None:
            continue
        others = (state.name for state in found if state.name not in names)
        if records.keys().isdisjoint(others):  # it leads to no index that stays enriched
            names.add(name)
    return names


def _remove_all(store: Store, states: list[IndexState]) -> int:
    """Remove the indexes' records, entries and model. Returns how many entries there were."""
    store.refresh()
    records = store.all_records()
    names = _names_to_forget(store.cluster, states, records)
    doomed = {name: records.pop(name) for name in names & records.keys()}
    store_cleanup.forget(store, doomed)  # first, which ends any --watch
    deleted, shared = 0, {record.companion for record in records.values()}
    for name in {record.companion for record in doomed.values()} - {""}:
        companion = Companion(store.cluster, name)
        if name in shared:
            labels = [label for label in companion.labels() if label.partition("/")[0] in names]
            deleted += sum(map(companion.delete_index, labels))
        else:
            deleted += companion.count(indexes.EVERYTHING)
            companion.drop()
    if doomed:
        with suppress(store_cleanup.StoreInUse), store_cleanup.pruning(store):  # else `prune` will
            used = {record.model for record in store.all_records().values()}
            unused = {record.model for record in doomed.values()} - used
            store_cleanup.remove_models(store, unused, dry_run=False)
    return deleted


@dataclass(frozen=True)
class Pruning:
    """What `prune` has removed, or would remove."""

    models: list[str]
    bytes: int  # of their own arrays, uncompressed
    records: list[str]  # of indexes and aliases that are gone
    profiles: int = 0  # of documents and indexes that are gone


def prune(cluster: Cluster, *, dry_run: bool) -> Pruning:
    """Remove whatever belongs to no index or document any more."""
    store = Store(cluster, "")
    if not indexes.resolve(cluster, store.name):
        return Pruning([], 0, [], _prune_companions(cluster, set(), dry_run))
    store.refresh()
    with nullcontext() if dry_run else store_cleanup.pruning(store):
        records = store.all_records()
        found = {name: indexes.resolve_if_allowed(cluster, name) for name in records}
        used = {name: item for name, item in records.items() if _is_used(store, item, found[name])}
        gone = sorted(records.keys() - used.keys())
        if not dry_run:
            store_cleanup.forget(store, gone)
        models = sorted(store_cleanup.model_ids(store) - {record.model for record in used.values()})
        size = store_cleanup.remove_models(store, models, dry_run=dry_run)
        profiles = _prune_companions(cluster, {item.companion for item in used.values()}, dry_run)
    for name, record in used.items():
        states = found[name]
        if states and record.companion and record.uuid == states[0].uuid:
            tracker = ChangeTracker(store, states[0], EnrichedIndex.of(states[0], record))
            for keys in _surplus(tracker):
                profiles += len(keys) if dry_run else tracker.companion.delete(keys)
            if not dry_run:
                tracker.companion.refresh()
    return Pruning(models, size, gone, profiles)


def _is_used(store: Store, record: Record, states: list[IndexState] | None) -> bool:
    """Whether a record's name is an alias, or an index that goes by this record."""
    if states is None:  # one that we may not see may well be
        return True
    if not states:
        return False
    is_alias = states[0].name != states[0].asked_as
    return is_alias or records_of(store, states).leading == record


def _prune_companions(cluster: Cluster, used: set[str], dry_run: bool) -> int:
    """Drop the unused ones, and the entries of deleted indexes. Returns how many entries."""
    entries = 0
    for name in all_companions(cluster):
        companion = Companion(cluster, name)
        if name not in used:
            entries += companion.count(indexes.EVERYTHING)
            if not dry_run:
                companion.drop()
            continue
        for label in labels_of_deleted_indexes(companion):
            query = {"term": {"index": label}}
            entries += companion.count(query) if dry_run else companion.delete_index(label)
    return entries


def _surplus(tracker: ChangeTracker) -> Iterator[list[str]]:
    """Yield the keys of entries whose documents are gone."""
    try:
        tracker.look()
        yield from (difference.surplus for difference in tracker.differences())
    except EngineError as error:
        if error.status not in (400, 404):  # it is closed, or was deleted just now
            raise
        log.warning(f"Skipped {tracker.index.name!r}: {error}")
