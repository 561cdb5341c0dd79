"""One run of `index`: survey the input, settle on a model, write, bring older documents along."""

import logging
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from operator import attrgetter

from senserank.engine.cluster import Cluster
from senserank.engine.errors import EngineError
from senserank.indexer import training
from senserank.indexer.batch_size import BATCH_DOCUMENTS, batches
from senserank.indexer.change_tracking import ChangeTracker
from senserank.indexer.encoder_choice import changes_encoder, chosen_encoder
from senserank.indexer.field_checks import why_unreadable
from senserank.indexer.jobs.deleted_indexes import remove_entries_of_deleted_indexes
from senserank.indexer.jobs.dispatcher import Dispatcher
from senserank.indexer.jobs.earlier_loads import EarlierLoads
from senserank.indexer.jobs.rejects import Rejects, open_rejects
from senserank.indexer.jobs.runner import Runner, RunOptions, unfinished
from senserank.indexer.language_choice import (
    changes_language,
    check_language,
    chosen_language,
    with_language,
)
from senserank.indexer.readers.corpus import Corpus, Document
from senserank.indexer.readers.records import Problem, ReadOptions
from senserank.indexer.readers.text_stream import check_encoding
from senserank.indexer.sampler import Sampler
from senserank.indexer.workers.batches import Batch, BatchResult, Load
from senserank.mappings import indexes
from senserank.mappings.analyzers import analyzer_languages, documents_index
from senserank.mappings.entries import EnrichedIndex
from senserank.mappings.indexes import IndexState
from senserank.mappings.model_store import Record, Store
from senserank.mappings.records import Records, records_of
from senserank.semantics.analysis.markup import has_markup
from senserank.semantics.errors import InputError
from senserank.semantics.model import Model
from senserank.semantics.profiles import Sample

log = logging.getLogger(__name__)

_COMPARED_DOCUMENTS = 50  # with the stored ones that have their ids


@dataclass(frozen=True)
class IndexOptions:
    """The options of `index`. Fields that are None stay as the index has them."""

    fields: Sequence[str] | None = None
    pwf_fields: Sequence[str] | None = None
    id_field: str | None = None
    run: RunOptions = field(default_factory=RunOptions)
    encoding: str | None = None
    language: str | None = None
    encoder: str | None = None
    folder_name: str | None = None

    def __post_init__(self) -> None:
        check_encoding(self.encoding)
        check_language(self.language)


@dataclass
class IndexReport:
    """What one run of `index` has done.

    Every document of the input is counted in one of `written`, `repeated_ids` and `rejected`.
    """

    index: str
    model: str = ""
    fitted: bool = False
    written: int = 0
    unchanged: int = 0  # counted as written, but stored already
    empty: int = 0  # written, but with no text in the fields
    without_id: int = 0
    in_older_index: int = 0  # written, while another index of the alias has the id too
    repeated_ids: int = 0  # replaced by a later document
    left_out: int = 0  # rows that are no documents, such as one of totals
    updated_to_model: int = 0  # documents of earlier runs
    rejected: int = 0
    rejects_file: str | None = None
    problems: list[Problem] = field(default_factory=list)  # the first of them; all are logged


class IndexJob:
    """One run of `index`. Constructing it checks the target, and writes nothing."""

    def __init__(self, cluster: Cluster, index: str, corpus: Corpus, options: IndexOptions) -> None:
        training.check_not_ours(index)
        self._cluster = cluster = cluster.patient()
        self._index, self._corpus, self._options = index, corpus, options
        self._store, self._runner = Store(cluster, index), Runner(cluster, options.run)
        self._states = indexes.resolve(cluster, index)
        self._records = Records({}, None)
        if self._states:
            target = indexes.write_index(index, self._states)
            if target.mapping.get("enabled") is False:
                raise InputError(f"{target.name!r} indexes no fields, so it can't be searched")
            self._records = records_of(self._store, self._states)
        is_known = self._states and not self._records.is_made_again
        self._record = self._records.of(target) if is_known else None
        known = self._record.fields if self._record else None
        given = options.fields, options.pwf_fields
        self._fields = training.choose_fields(*given, known, may_change=not self._records.own)
        if self._fields is not known:
            self._record = None
        self._wanted = ReadOptions(self._fields.names, options.id_field, options.encoding)
        self._report = IndexReport(index)
        self._is_new_and_small = False

    def run(self) -> IndexReport:
        """Store and enrich the input, which is searchable on return."""
        report, place = self._report, self._options.run.rejects
        if place and place.is_file() and any(place.samefile(s.path) for s in self._corpus.sources):
            raise InputError(f"{place} is an input; name another file for the rejected documents")
        model = self._store.load_model(self._record.model).model if self._record else None
        if model and changes_language(self._options.language, model):
            raise InputError(
                f"this index is read as {model.language.name}; leave the option out, or change "
                "that with `senserank enrich --language`"
            )
        if model and changes_encoder(self._options.encoder, model):
            raise InputError(
                f"this index's encoder is {model.encoder.name or 'none'}; leave the option out, or "
                "change that with `senserank enrich --encoder`"
            )
        self._encoder = chosen_encoder(self._options.encoder, model)
        sampler = None if model and model.sample_was_full else Sampler()
        if self._states:
            self._cluster.refresh(self._index)
        self._earlier = EarlierLoads(self._cluster, self._index, self._states, self._fields)
        self._earlier.name_folders(self._corpus, self._options.folder_name)
        total, implied = self._survey(sampler)
        self._earlier.check_pages(self._corpus, self._wanted)
        self._earlier.check_implied_ids(implied, self._corpus.sources)
        with open_rejects(self._index, place) as rejects:
            stored = sum(state.count(self._cluster) for state in self._states)
            record = self._settle_model(model, sampler, stored, total)
            report.model = record.model
            if self._corpus.is_from_files:
                self._earlier.save(self._corpus.sources, has_implied_ids=bool(implied))
            with unfinished(lambda: f"{report.written:,} of {total:,} documents", rejects):
                self._load(record, total, bool(stored), rejects)
                self._update_stale()
        report.rejected, report.problems = rejects.count, rejects.first
        report.rejects_file = rejects.written_to
        return report

    def _survey(self, sampler: Sampler | None) -> tuple[int, list[Document]]:
        """Read the input once to sample and count it, before anything is written.

        The wrong file, or the wrong field names, must not leave an index behind. Returns the count,
        and the first documents that have implied ids.
        """
        has_fields = bool(self._record) and not self._corpus.is_from_files
        total, has_ids = 0, self._wanted.id_name == "_id"
        implied: list[Document] = []
        problem, other_keys = None, set[str]()
        for item in self._runner.bar(self._corpus.survey(self._wanted), "reading"):
            if isinstance(item, Problem):
                problem = problem or (None if item.is_left_out else item)
                continue
            total += 1
            if item.has_implied_id and len(implied) < _COMPARED_DOCUMENTS:
                implied.append(item)
            has_ids = has_ids or item.has_own_id
            has_fields = has_fields or self._fields.any_in(item.source)
            other_keys = other_keys or set(item.source) - {self._wanted.id_name}
            if sampler and sampler.wants(item.id):
                sampler.offer(item.id, self._fields.text_of(item.source))
        found = f"(found: {', '.join(sorted(other_keys)[:10])})"
        if not total:
            raise InputError(
                f"no line is a document; {problem}" if problem else "the input is empty"
            )
        if other_keys and not has_fields:
            raise InputError(
                f"no document has a field named {' or '.join(self._fields.names)}; "
                f"name the text fields with --fields {found}"
            )
        if not has_ids:
            raise InputError(f"no document has an id in {self._options.id_field!r} {found}")
        return total, implied

    def _settle_model(
        self, old: Model | None, sampler: Sampler | None, stored: int, given: int
    ) -> Record:
        """Fit a model if there is none or it is outgrown. Returns the record to use."""
        enough = training.REFIT_GROWTH * max(old.sample_size, 1) if old else 0
        if sampler and stored + given >= enough:
            if stored:
                training.offer_stored(sampler, self._cluster, self._states, self._fields)
            sample = sampler.sample()  # only this tells new documents from ones loaded again
            if old is None or (
                (len(sample.texts) >= enough or sample.is_full) and self._may_refit()
            ):
                model = self._fit(sample, old)
                states = indexes.existing(self._cluster, self._index)
                chosen = states if old else [indexes.write_index(self._index, states)]
                self._report.fitted = True
                return training.put_to_use(
                    self._store, model, chosen, self._fields, self._record, given
                )
        target = indexes.write_index(self._index, self._states)
        chosen_record = training.with_companions([target], self._records)
        training.adopt(self._store, chosen_record, given)  # it may come from a rollover
        return chosen_record[0][1]

    def _fit(self, sample: Sample, old: Model | None) -> Model:
        """Fit a model, and create the index with an analyzer for its language if need be."""
        chosen = chosen_language(self._options.language, old)
        sample = with_language(sample, chosen, analyzer_languages(self._states, self._fields))
        model = training.fitted(sample, self._encoder, self._store)
        if not self._states:
            is_html = any(has_markup(part) for text in sample.texts for part in text)
            body = documents_index(self._fields, sample.language, has_markup=is_html)
            indexes.create(self._cluster, self._index, body)
            self._is_new_and_small = not sample.is_full
        return model

    def _may_refit(self) -> bool:
        reasons = (why_unreadable(state, self._fields) for state in self._states)
        if reason := next(filter(None, reasons), None):
            log.warning(f"The corpus has outgrown its model, but can't be refitted: {reason}")
        else:
            log.info("The corpus has outgrown its model")
        return not reason

    def _load(self, record: Record, total: int, may_exist: bool, rejects: Rejects) -> None:
        """Write the input and its entries, and move the checkpoint past them."""
        # Not through an alias, since each entry must name its document's index.
        state = indexes.write_index(self._index, indexes.existing(self._cluster, self._index))
        tracker = ChangeTracker(self._store, state, EnrichedIndex.of(state, record))
        was_current = not tracker.look()
        if reason := why_unreadable(state, record.fields):
            log.warning(f"Searches of {state.name!r} will keep the engine's order: {reason}")
        # Where the engine may change the text, a profile must be made from what it has stored.
        reads_back = state.has_pipeline or state.rebuilds_source
        makes_entries = not reason and not reads_back
        self._write_input(state, tracker.index, total, may_exist, makes_entries, rejects)
        self._cluster.refresh(self._index)
        if self._is_new_and_small and total > BATCH_DOCUMENTS:
            self._merge_segments()
        tracker.companion.refresh()
        if reads_back and not reason:
            self._dispatcher().enrich_new_writes(tracker)
        elif was_current:  # a comparison will find whatever others have written meanwhile
            tracker.look()
            tracker.save_checkpoint()
        remove_entries_of_deleted_indexes(tracker.companion, [tracker.index.label])

    def _merge_segments(self) -> None:
        """Merge the many small segments of a load, each of which a search has to visit."""
        try:
            self._cluster.once().request("POST", (self._index, "_forcemerge"), max_num_segments="1")
        except EngineError as error:  # it needs a right of its own, and only saves time
            log.debug(f"The new index keeps its segments: {error}")
        self._cluster.refresh(self._index)

    def _write_input(
        self,
        state: IndexState,
        index: EnrichedIndex,
        total: int,
        may_exist: bool,
        makes_entries: bool,
        rejects: Rejects,
    ) -> None:
        """Hand the input to the workers in batches, and add up their results."""
        routing = state.alias.get("index_routing")
        report, earlier = self._report, self._index if may_exist else None

        def loads() -> Iterator[tuple[Batch, list[Document]]]:
            documents = self._earlier.with_stored_ids(self._good_input(rejects))
            for part in batches(documents, attrgetter("size"), self._runner.max_batch_size):
                ids, sources = [item.id for item in part], [item.source for item in part]
                yield Load(index, ids, sources, routing, earlier, makes_entries), part

        def take(part: list[Document], result: BatchResult) -> None:
            report.written += result.written + result.unchanged
            report.unchanged += result.unchanged
            report.empty += result.empty
            report.in_older_index += result.in_older_index
            for row, item in enumerate(part):
                if row in result.rejected:
                    own_id = item.id if item.has_own_id else None
                    rejects.add(Problem(item.place, result.rejected[row], item.source, own_id))
                else:
                    report.without_id += not item.has_own_id

        self._runner.run(loads(), take, "indexing", total)

    def _good_input(self, rejects: Rejects) -> Iterator[Document]:
        """Yield the documents to write, and account for the bad and the replaced ones."""
        for item in self._corpus.documents(self._wanted):
            if isinstance(item, Problem) and item.is_left_out:
                self._report.left_out += 1
                log.warning("%s", item)
            elif isinstance(item, Problem):
                rejects.add(item)
            elif item.is_replaced:
                self._report.repeated_ids += 1
                log.warning(f"{item.place}: replaced by a later document with the id {item.id!r}")
            else:
                yield item

    def _update_stale(self) -> None:
        """Profile again the documents whose entries are of an older model.

        It runs every time, so that the next run finishes an interrupted refit.
        """
        states = indexes.existing(self._cluster, self._index)
        own = records_of(self._store, states).own  # another job may have changed them
        chosen = [
            (state, own[state.name])
            for state in states
            if state.name in own and own[state.name].companion
        ]
        training.adopt(self._store, chosen)  # the input may have added to the mapping
        dispatcher = self._dispatcher()
        for state, record in chosen:
            if not why_unreadable(state, record.fields):
                tracker = ChangeTracker(self._store, state, EnrichedIndex.of(state, record))
                dispatcher.mend(tracker, tracker.of_other_models())
        self._report.updated_to_model = dispatcher.written

    def _dispatcher(self) -> Dispatcher:
        """Return one for stored documents, whose failures are not this input's."""
        return Dispatcher(self._runner, Rejects(self._index, None))
