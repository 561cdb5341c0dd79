"""One run of `enrich`, which reads the user's index and writes only to its companion."""

import logging
import time
from collections.abc import Sequence
from dataclasses import dataclass, field
from threading import Event

from senserank.engine.cluster import Cluster
from senserank.engine.errors import EngineError
from senserank.indexer import field_checks, training
from senserank.indexer.change_tracking import ChangeTracker, wait_for_refresh
from senserank.indexer.jobs.deleted_indexes import remove_entries_of_deleted_indexes
from senserank.indexer.jobs.dispatcher import Dispatcher
from senserank.indexer.jobs.rejects import open_rejects
from senserank.indexer.jobs.runner import Runner, RunOptions, unfinished
from senserank.indexer.readers.records import Problem
from senserank.indexer.sampler import Sampler
from senserank.mappings import indexes
from senserank.mappings.companion import Companion
from senserank.mappings.entries import EnrichedIndex
from senserank.mappings.indexes import IndexState
from senserank.mappings.model_store import Record, Store
from senserank.mappings.records import Records, records_of
from senserank.semantics.errors import InputError

log = logging.getLogger(__name__)

MAX_PASSES = 4  # each catches up with the writes made during the one before
COMPARING_SHARE = 0.1  # of a watch's time, at most; a comparison goes through the whole index
MAX_COMPARING_PAUSE = 600  # seconds


@dataclass(frozen=True)
class EnrichOptions:
    fields: Sequence[str] | None = None
    pwf_fields: Sequence[str] | None = None
    refit: bool = False
    run: RunOptions = field(default_factory=RunOptions)


@dataclass
class EnrichReport:
    index: str
    model: str = ""
    fitted: bool = False
    documents: int = 0  # in the index at the end
    written: int = 0  # new profiles; for `unenrich`, documents that lost their old values
    deleted: int = 0  # profiles removed from the companion
    rejected: int = 0
    rejects_file: str | None = None
    problems: list[Problem] = field(default_factory=list)  # the first of them; all are logged

    def add(self, dispatcher: Dispatcher, documents: int) -> None:
        rejects = dispatcher.rejects
        self.documents, self.written, self.deleted = (
            documents,
            dispatcher.written,
            dispatcher.deleted,
        )
        self.rejected, self.problems = rejects.count, rejects.first
        self.rejects_file = rejects.written_to


class Unenriched(InputError):
    """The index was unenriched while it was being followed."""


class Follower:
    """Keeps the companions of the indexes behind one name current, a pass at a time."""

    def __init__(self, store: Store, name: str, dispatcher: Dispatcher) -> None:
        self._store, self._cluster, self._name, self._dispatcher = (
            store,
            store.cluster,
            name,
            dispatcher,
        )
        self._trackers: dict[str, ChangeTracker] = {}  # by index
        self._adopted: object = None  # what the indexes were like when their records were stored
        self._next_comparison = 0.0
        self._complaint = ""
        self.model = ""

    def catch_up(self, *, must_compare: bool = True) -> bool:
        """One pass. Returns whether there were new writes."""
        trackers = self._current_trackers()
        has_changed = [self._dispatcher.enrich_new_writes(tracker) for tracker in trackers]
        if must_compare or time.monotonic() >= self._next_comparison:
            start = time.monotonic()
            self._compare(trackers)
            pause = (time.monotonic() - start) / COMPARING_SHARE
            self._next_comparison = start + min(pause, MAX_COMPARING_PAUSE)
        return any(has_changed)

    def catch_up_if_possible(self) -> None:
        """A pass that outlasts a reload, a restore or an outage. Raises only Unenriched."""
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
        """A comparison then finds them missing."""
        for tracker in self._current_trackers():
            model = self._store.load_model(tracker.index.model).model
            if tracker.companion.delete(tracker.companion.damaged(tracker.index, model)):
                tracker.companion.refresh()

    def _compare(self, trackers: list[ChangeTracker]) -> None:
        for tracker in trackers:
            self._dispatcher.mend(tracker, tracker.differences())
        labels = {tracker.index.label for tracker in trackers}
        for name in {tracker.index.companion for tracker in trackers}:
            companion = Companion(self._cluster, name)
            self._dispatcher.deleted += remove_entries_of_deleted_indexes(companion, labels)

    def _current_trackers(self) -> list[ChangeTracker]:
        """The name may stand for other indexes than in the last pass, or those for other models."""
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
        index, tracker = EnrichedIndex.of(state, record), self._trackers.get(state.name)
        if tracker and (tracker.index, tracker.state.alias) == (index, state.alias):
            return tracker
        return ChangeTracker(self._store, state, index)


class EnrichJob:
    """Making it checks everything, and writes nothing."""

    def __init__(self, cluster: Cluster, index: str, options: EnrichOptions) -> None:
        self.cluster, self.index, self.options = cluster.patient(), index, options
        self.store = Store(self.cluster, index)
        self.states = indexes.existing(self.cluster, index)
        for state in self.states:
            training.check_not_ours(state.name)
        self.records: Records = records_of(self.store, self.states)
        leading = self.records.leading
        known = leading.fields if leading else None
        may_change = options.refit or not self.records.own
        given = options.fields, options.pwf_fields
        self.fields = training.choose_fields(*given, known, may_change=may_change)
        if self.fields is not known:
            self.fields = field_checks.as_mapped(self.fields, self.states[0])
        self.must_fit = options.refit or self.fields is not known
        self._check()
        wait_for_refresh(self.cluster, self.states)
        if self.must_fit:
            sample = (source for _, source in training.Draw(self.cluster, self.states, 500))
            field_checks.check_copy_targets(self.states[0], self.fields, sample)
        elif leading and self.store.load_model(leading.model).is_outdated:
            log.info("The model was fitted with an older analysis of text")
            self.must_fit = True

    def run(self, interval: float | None = None, stop: Event | None = None) -> EnrichReport:
        """With an interval it goes on until `stop` is set, or until Ctrl-C."""
        runner = Runner(self.cluster, self.options.run)
        with open_rejects(self.index, self.options.run.rejects) as rejects:
            dispatcher = Dispatcher(runner, rejects)
            follower = Follower(self.store, self.index, dispatcher)
            if self.must_fit:
                self._fit()
            with unfinished(lambda: f"{dispatcher.written:,} documents", rejects):
                follower.remove_damaged_entries()
                for _ in range(MAX_PASSES):
                    if not follower.catch_up():
                        break
            if interval is not None:
                log.info(f"Enriched {dispatcher.written:,} documents; watching for changes")
                _watch(follower, interval, stop or Event())
        report = EnrichReport(self.index, follower.model, self.must_fit)
        states = indexes.resolve(self.cluster, self.index)
        report.add(dispatcher, sum(state.count(self.cluster) for state in states))
        return report

    def _check(self) -> None:
        for state in self.states:
            if self.options.refit and "filter" in state.alias:
                raise InputError(
                    f"the model is that of all of {state.name!r}; refit it by that name"
                )
            own = None if self.must_fit else self.records.own.get(state.name)
            field_checks.check_readable(state, own.fields if own else self.fields)

    def _fit(self) -> None:
        sampler = Sampler()
        training.offer_stored(sampler, self.cluster, self.states, self.fields)
        sample = sampler.sample()
        if not sample.texts:
            raise field_checks.no_text(self.index, self.fields, self.states)
        model = training.fitted(sample, self.store)
        training.put_to_use(self.store, model, self.states, self.fields, self.records.leading)


def _watch(follower: Follower, interval: float, stop: Event) -> None:
    try:
        while not stop.wait(interval):
            follower.catch_up_if_possible()
    except KeyboardInterrupt:
        log.info("Stopped watching")
