"""One run of `enrich`, which reads the user's index and writes only to its companion."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass, field
from threading import Event

from senserank.engine.cluster import Cluster
from senserank.indexer import field_checks, training
from senserank.indexer.change_tracking import wait_for_refresh
from senserank.indexer.encoder_choice import changes_encoder, chosen_encoder
from senserank.indexer.jobs.dispatcher import Dispatcher
from senserank.indexer.jobs.follower import Follower
from senserank.indexer.jobs.rejects import open_rejects
from senserank.indexer.jobs.runner import Runner, RunOptions, unfinished
from senserank.indexer.language_choice import (
    changes_language,
    check_language,
    chosen_language,
    with_language,
)
from senserank.indexer.readers.records import Problem
from senserank.indexer.sampler import Sampler
from senserank.mappings import indexes
from senserank.mappings.analyzers import analyzer_languages
from senserank.mappings.model_store import Store, StoredModel
from senserank.mappings.records import Records, records_of
from senserank.semantics.errors import InputError

log = logging.getLogger(__name__)

MAX_PASSES = 4  # each catches up with the writes made during the one before


@dataclass(frozen=True)
class EnrichOptions:
    """The options of `enrich`. Fields that are None stay as the index has them."""

    fields: Sequence[str] | None = None
    pwf_fields: Sequence[str] | None = None
    refit: bool = False
    run: RunOptions = field(default_factory=RunOptions)
    language: str | None = None
    encoder: str | None = None

    def __post_init__(self) -> None:
        check_language(self.language)


@dataclass
class EnrichReport:
    """What one run of `enrich` or `unenrich` has done."""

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
        """Take over the totals of a finished job."""
        rejects = dispatcher.rejects
        self.documents = documents
        self.written, self.deleted = dispatcher.written, dispatcher.deleted
        self.rejected, self.problems = rejects.count, rejects.first
        self.rejects_file = rejects.written_to


class EnrichJob:
    """One run of `enrich`. Constructing it makes all the checks, and writes nothing."""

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
        # The same fields in an index that was made again may hold quite another collection.
        self.must_fit = options.refit or self.fields is not known or self.records.is_made_again
        old = self._old_model()
        self._language = chosen_language(options.language, old.model if old else None)
        if old and changes_language(options.language, old.model):
            self.must_fit = True
        if old and changes_encoder(options.encoder, old.model):
            self.must_fit = True
        self._check()
        self.encoder = chosen_encoder(options.encoder, old.model if old else None)
        wait_for_refresh(self.cluster, self.states)
        if self.must_fit:
            sample = (
                source
                for _, source in training.Draw(
                    self.cluster, self.states, training.CHECKED_DOCUMENTS
                )
            )
            field_checks.check_copy_targets(self.states[0], self.fields, sample)
        elif old and old.is_outdated:
            log.info("The model was fitted with an older analysis of text")
            self.must_fit = True

    def run(self, interval: float | None = None, stop: Event | None = None) -> EnrichReport:
        """Fit a model if need be, and bring the companion up to date.

        With an interval it then goes on watching, until `stop` is set or until Ctrl-C.
        """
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

    def _old_model(self) -> StoredModel | None:
        """Load the model in use. One that is about to be replaced may be damaged."""
        if self.records.leading is None or self.records.is_made_again:
            return None
        try:
            return self.store.load_model(self.records.leading.model)
        except InputError:
            if self.must_fit:
                return None
            raise

    def _check(self) -> None:
        for state in self.states:
            if self.options.refit and "filter" in state.alias:
                raise InputError(
                    f"the model is that of all of {state.name!r}; refit it by that name"
                )
            own = None if self.must_fit else self.records.own.get(state.name)
            field_checks.check_readable(state, own.fields if own else self.fields)

    def _fit(self) -> None:
        """Fit a model on a sample of the stored documents, and put it to use."""
        sampler = Sampler()
        training.offer_stored(sampler, self.cluster, self.states, self.fields)
        sample = sampler.sample()
        if not sample.texts:
            raise field_checks.no_text(self.index, self.fields, self.states)
        by_analyzers = analyzer_languages(self.states, self.fields)
        sample = with_language(sample, self._language, by_analyzers)
        model = training.fitted(sample, self.encoder, self.store)
        training.put_to_use(self.store, model, self.states, self.fields, self.records.leading)


def _watch(follower: Follower, interval: float, stop: Event) -> None:
    try:
        while not stop.wait(interval):
            follower.catch_up_if_possible()
    except KeyboardInterrupt:
        log.info("Stopped watching")
