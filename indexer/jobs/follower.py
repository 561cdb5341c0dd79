"""Keeping the companion of one name current, as `enrich` and its `--watch` do."""

import logging
import time

from senserank.engine.errors import EngineError
from senserank.indexer import field_checks, training
from senserank.indexer.change_tracking import ChangeTracker
from senserank.indexer.jobs.deleted_indexes import remove_entries_of_deleted_indexes
from senserank.indexer.jobs.dispatcher import Dispatcher
from senserank.mappings import indexes
from senserank.mappings.companion import Companion
from senserank.mappings.entries import EnrichedIndex
from senserank.mappings.indexes import IndexState
from senserank.mappings.model_store import Record, Store
from senserank.mappings.records import records_of
from senserank.semantics.errors import InputError

log = logging.getLogger(__name__)

COMPARING_SHARE = 0.1  # of a watch's time, at most; a comparison goes through the whole index
MAX_COMPARING_PAUSE = 600  # seconds


class Unenriched(InputError):
    """The index was unenriched while it was being followed."""


class Follower:
    """Keeps the companions of the indexes behind one name current, a pass at a time."""

    def __init__(self, store: Store, name: str, dispatcher: Dispatcher) -> None:
        self._store, self._cluster = store, store.cluster
        self._name, self._dispatcher = name, dispatcher
        self._trackers: dict[str, ChangeTracker] = {}  # by index
        self._adopted: object = None  # what the indexes were like when their records were stored
        self._next_comparison = 0.0
        self._complaint = ""
        self.model = ""

    def catch_up(self, *, must_compare: bool = True) -> bool:
        """Make one pass over all the indexes. Returns whether there were new writes."""
        trackers = self._current_trackers()
        has_changed = [self._dispatcher.enrich_new_writes(tracker) for tracker in trackers]
        if must_compare or time.monotonic() >= self._next_comparison:
            start = time.monotonic()
            self._compare(trackers)
            pause = (time.monotonic() - start) / COMPARING_SHARE
            self._next_comparison = start + min(pause, MAX_COMPARING_PAUSE)
        return any(has_changed)

    def catch_up_if_possible(self) -> None:
        """Make one pass, and only log a failure, since a reload, a restore or an outage will
        pass.

        It raises only Unenriched.
        """
        before = self._dispatcher.written
        try:
            self.catch_up(must_compare=False)
            self._complaint = ""
        except Unenriched:
            raise
        except (EngineError, InputError) as error:
            if str(error) != self._complaint:
                log.warning(f"Still watching {self._name!r}, after: {error}")
            self._complaint, self._adopted = str(error), None
        if written := self._dispatcher.written - before:
            log.info(f"{time.strftime('%X')} enriched {written:,} in {self._name}")

    def remove_damaged_entries(self) -> None:
        """Delete damaged entries, which a comparison then finds missing."""
        for tracker in self._current_trackers():
            model = self._store.load_model(tracker.index.model).model
            if tracker.companion.delete(tracker.companion.damaged(tracker.index, model)):
                tracker.companion.refresh()

    def _compare(self, trackers: list[ChangeTracker]) -> None:
        """Compare each index with its companion, and mend the differences."""
        for tracker in trackers:
            self._dispatcher.mend(tracker, tracker.differences())
        labels = {tracker.index.label for tracker in trackers}
        for name in {tracker.index.companion for tracker in trackers}:
            companion = Companion(self._cluster, name)
            self._dispatcher.deleted += remove_entries_of_deleted_indexes(companion, labels)

    def _current_trackers(self) -> list[ChangeTracker]:
        """Look the name up again, adopt new indexes, and return a tracker for each."""
        states = indexes.existing(self._cluster, self._name)
        records = records_of(self._store, states)
        if records.leading is None:
            if not self._store.records([self._name]):
                raise Unenriched(f"{self._name!r} has been unenriched")
            raise InputError(
                f"{self._name!r} lacks the fields that it had; run `senserank enrich --fields`"
            )
        self.model = records.leading.model
        # An index that maps no field yet is empty, and may turn out to have other fields.
        states = [state for state in states if state.mapping or state.name in records.own]
        chosen = training.with_companions(states, records)
        outline = [
            (state.uuid, state.other_names, state.mapped_among(record.fields), record.model)
            for state, record in chosen
        ]
        if outline != self._adopted:
            for state, record in chosen:
                field_checks.check_readable(state, record.fields)
            training.adopt(self._store, chosen)
            self._adopted = outline
        self._trackers = {state.name: self._tracker(state, record) for state, record in chosen}
        return list(self._trackers.values())

    def _tracker(self, state: IndexState, record: Record) -> ChangeTracker:
        """Return the index's tracker of the last pass, unless its model or alias has changed."""
        index, tracker = EnrichedIndex.of(state, record), self._trackers.get(state.name)
        if tracker and (tracker.index, tracker.state.alias) == (index, state.alias):
            return tracker
        return ChangeTracker(self._store, state, index)
