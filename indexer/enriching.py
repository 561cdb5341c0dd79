"""One run of `enrich` or `unenrich` on documents that are already in an index."""

import logging
import time
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import partial
from threading import Event

from senserank.engine.cluster import Cluster
from senserank.engine.errors import EngineError
from senserank.indexer import modelling
from senserank.indexer.files.records import Problem
from senserank.indexer.following import Follower, rewrite_order, target_of
from senserank.indexer.passes import Passes
from senserank.indexer.rejects import open_rejects
from senserank.indexer.running import Runner, RunOptions, unfinished
from senserank.indexer.sampling import Sampler
from senserank.mappings import indexes, pruning
from senserank.mappings.enrichment import IS_ENRICHED, lacks_model
from senserank.mappings.fields import Fields
from senserank.mappings.hazards import check_rewritable, write_block
from senserank.mappings.indexes import IndexState
from senserank.mappings.opening import leading_record
from senserank.mappings.store import Record, Store
from senserank.semantics.errors import InputError
from senserank.semantics.model import Model

log = logging.getLogger(__name__)

MOST_PASSES = 4  # each catches up with the writes made during the one before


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
    written: int = 0
    deleted: int = 0  # from a copy, since the original is gone
    rejected: int = 0
    rejects_file: str | None = None
    problems: list[Problem] = field(default_factory=list)  # the first of them; all are logged

    def add(self, passes: Passes, documents: int) -> None:
        rejects = passes.rejects
        self.documents, self.written, self.deleted = documents, passes.written, passes.deleted
        self.rejected, self.problems = rejects.count, rejects.first
        self.rejects_file = rejects.written_to


class EnrichJob:
    """In place. Making it checks everything, and writes nothing."""

    def __init__(self, cluster: Cluster, index: str, options: EnrichOptions) -> None:
        self.cluster, self.index, self.options = cluster.patient(), index, options
        self.store = Store(self.cluster, index)
        self.states = indexes.existing(self.cluster, index)
        for state in self.states:
            modelling.check_not_the_store(state.name)
        self.record = self._known_record()
        known = self.record.fields if self.record else None
        given = options.fields, options.pwf_fields
        self.fields = modelling.choose_fields(*given, known, may_change=options.refit)
        if self.fields is not known:
            self.fields = _as_mapped(self.fields, self.states[0])
        self._check()
        self.report = EnrichReport(index)
        self._followers: dict[str, Follower] = {}  # by the index's uuid

    @property
    def must_fit(self) -> bool:
        return self.record is None or self.options.refit

    def run(self, interval: float | None = None, stop: Event | None = None) -> EnrichReport:
        """With an interval it goes on until `stop` is set, or until Ctrl-C."""
        runner = Runner(self.cluster, self.options.run)
        with open_rejects(self.report.index, self.options.run.rejects) as rejects:
            passes = Passes(self.cluster, runner, rejects)
            self._prepare(self._fit() if self.must_fit else None)
            try:
                with unfinished(lambda: f"{passes.written:,} documents", rejects):
                    for _ in range(MOST_PASSES):
                        if not self._pass(passes):
                            break
                if interval is not None:
                    self._watch(passes, interval, stop or Event())
            finally:
                self._finish()
        self.cluster.refresh(self.report.index)
        ended = indexes.existing(self.cluster, self.report.index)
        self.report.add(passes, sum(state.count(self.cluster) for state in ended))
        return self.report

    def _known_record(self) -> Record | None:
        return leading_record(self.store, self.states)

    def _check(self) -> None:
        for state in self.states:
            if self.options.refit and "filter" in state.alias:
                raise InputError(
                    f"the model is that of all of {state.name!r}; refit it by that name"
                )
            if not self._is_archived(state):
                check_rewritable(state)
                indexes.check_room_for_ours(state)

    def _is_archived(self, state: IndexState) -> bool:
        """Behind an alias, the older indexes are often made read-only once they are enriched."""
        if len(self.states) == 1 or not write_block(state) or self.record is None:
            return False
        return not self.options.refit and self.store.record(state) is not None

    def _fit(self) -> Model:
        sampler = Sampler()
        self.cluster.refresh(self.index)
        modelling.offer_stored(sampler, self.cluster, self.states, self.fields)
        sample = sampler.sample()
        if not sample.texts:
            raise no_text(self.index, self.fields, self.states)
        return modelling.fitted(sample, self.store)

    def _prepare(self, model: Model | None) -> None:
        if model is not None:
            self._use(model, self.states)

    def _use(self, model: Model, states: list[IndexState]) -> None:
        self.record = modelling.put_to_use(self.store, model, states, self.fields, self.record)
        self.report.fitted = True

    def _finish(self) -> None:
        pass

    def _pass(self, passes: Passes) -> bool:
        """Returns whether anything had changed. An alias may have gained indexes since the last."""
        self.states = indexes.existing(self.cluster, self.index)
        records = [self.store.record(state) for state in self.states]
        self.record = next(filter(None, records), self.record)
        assert self.record is not None
        self.report.model, has_changed = self.record.model, False
        for state, record in zip(self.states, records, strict=True):
            if record is None and state.uuid in self._followers:
                raise InputError(f"{state.name!r} has been unenriched")
            if self._is_archived(state):
                continue
            check_rewritable(state)
            if record is None:
                modelling.adopt(self.store, state, record := self.record)
            follower = self._follower(state, state.name, record)
            lacking = lacks_model(record.model) if follower.is_new else None
            has_changed |= passes.follow(follower, partial(rewrite_order, state, record), lacking)
        return has_changed

    def _follower(self, state: IndexState, written_to: str, record: Record) -> Follower:
        target, follower = target_of(written_to, record), self._followers.get(state.uuid)
        if follower is None or follower.target != target:
            follower = self._followers[state.uuid] = Follower(self.store, state, target)
        return follower

    def _watch(self, passes: Passes, interval: float, stop: Event) -> None:
        log.info(f"Enriched {passes.written:,} documents; watching for changes")
        try:
            while not stop.wait(interval):
                before = passes.written
                try:
                    self._pass(passes)
                except EngineError as error:
                    if not error.may_pass:
                        raise
                    log.warning(f"Still watching, after: {error}")
                if passes.written > before:
                    log.info(f"{time.strftime('%X')} enriched {passes.written - before:,}")
        except KeyboardInterrupt:
            log.info("Stopped watching")


def no_text(index: str, fields: Fields, states: list[IndexState]) -> InputError:
    found = sorted({path for s in states for path, kind in s.types.items() if "text" in kind})
    return InputError(
        f"no document of {index!r} has text in {' or '.join(fields.names)}; add documents, or name "
        f"the text fields with --fields (found: {', '.join(found[:10]) or 'none'})"
    )


def _as_mapped(fields: Fields, state: IndexState) -> Fields:
    """In the mapping's letter case, which queries have to use."""
    mapped = {path.lower(): path for path in state.types}

    def spelled(name: str) -> str:
        return name if name in state.types else mapped.get(name.lower(), name)

    absent = [name for name in fields.names if name.lower() not in mapped]
    if 0 < len(absent) < len(fields.names):
        log.warning(f"{state.name!r} has no field {' or '.join(absent)} so far")
    return Fields(tuple(map(spelled, fields.names)), tuple(map(spelled, fields.prominent)))


def unenrich(cluster: Cluster, index: str, options: RunOptions) -> EnrichReport:
    cluster = cluster.patient()
    store, runner = Store(cluster, index), Runner(cluster, options)
    states = indexes.existing(cluster, index)
    enriched = [state for state in states if state.has_our_fields]
    for state in enriched:
        check_rewritable(state, advice="")
    report = EnrichReport(index)
    with open_rejects(index, options.rejects) as rejects:
        passes = Passes(cluster, runner, rejects)
        with unfinished(lambda: f"{passes.written:,} documents", rejects):
            for state in enriched:
                if "filter" not in state.alias:
                    pruning.forget(store, state.name)  # first, which ends any --watch
                cluster.refresh(state.name)
                passes.rewrite_matches(state, IS_ENRICHED, Record("", Fields((), ())))
    report.add(passes, sum(state.count(cluster) for state in states))
    return report
