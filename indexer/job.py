"""One run of `index`: settle on a model, write the input, bring older documents up to date."""

import logging
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import TypeVar

from tqdm import tqdm

from senserank.engine.cluster import Cluster
from senserank.engine.searching import count
from senserank.indexer.corpus import Corpus, Document
from senserank.indexer.json_lines import Problem
from senserank.indexer.sampling import Sampler
from senserank.indexer.stored_documents import stored_documents
from senserank.indexer.writing import write_documents
from senserank.mappings import indexes
from senserank.mappings.enrichment import IS_ENRICHED, is_stale
from senserank.mappings.fields import Fields
from senserank.mappings.store import STORE_INDEX, Record, Store, StoredModel
from senserank.semantics.errors import InputError
from senserank.semantics.profiles import Sample
from senserank.semantics.wordnet.compiled import load_wordnet

log = logging.getLogger(__name__)

DEFAULT_FIELDS = ("title", "text")
REFIT_GROWTH = 4  # geometric, so all refits together rewrite a bounded multiple of the corpus
MOST_KEPT_PROBLEMS = 1000

T = TypeVar("T")


@dataclass(frozen=True)
class IndexOptions:
    fields: Sequence[str] | None = None
    pwf_fields: Sequence[str] | None = None
    id_field: str = "_id"
    progress: bool = False

    def __post_init__(self) -> None:
        if isinstance(self.fields, str) or isinstance(self.pwf_fields, str):
            raise InputError("give fields as a list of names")


@dataclass
class IndexReport:
    index: str
    model: str = ""
    fitted: bool = False
    written: int = 0
    empty: int = 0  # written, but with no text in the fields
    without_id: int = 0
    repeated_ids: int = 0
    updated_to_model: int = 0  # documents of earlier runs
    rejected: int = 0
    problems: list[Problem] = field(default_factory=list)  # the first of them; all are logged


def choose_fields(options: IndexOptions, known: Fields | None) -> Fields:
    names = tuple(dict.fromkeys(options.fields or (known.names if known else DEFAULT_FIELDS)))
    spelled = {name.lower(): name for name in names}
    if options.pwf_fields is None:
        wanted = {name.lower() for name in (known.prominent if known else ["title"])}
    else:
        wanted = {name.lower() for name in options.pwf_fields}
        if strays := wanted - spelled.keys():
            raise InputError(f"the pwf field {min(strays)!r} is not among {', '.join(names)}")
    fields = Fields(tuple(spelled.values()), tuple(spelled[n] for n in spelled if n in wanted))
    if known and _folded(known) != _folded(fields):
        raise InputError(
            f"this index uses the fields {', '.join(known.names)} (for pwf: "
            f"{', '.join(known.prominent) or 'none'}); leave the option out, or use a new index"
        )
    return known or fields


def _folded(fields: Fields) -> list[set[str]]:
    return [set(map(str.lower, names)) for names in (fields.names, fields.prominent)]


class IndexJob:
    def __init__(self, cluster: Cluster, index: str, corpus: Corpus, options: IndexOptions) -> None:
        if index == STORE_INDEX:
            raise InputError(f"{STORE_INDEX!r} holds the models; choose another index name")
        self._cluster, self._index, self._corpus, self._options = cluster, index, corpus, options
        self._store = Store(cluster, index)
        self._state = indexes.inspect(cluster, index)
        self._record = self._store.record(self._state) if self._state else None
        self._fields = choose_fields(options, self._record.fields if self._record else None)
        self._report = IndexReport(index)

    def run(self) -> IndexReport:
        self._check_input()
        stored = self._model()
        self._report.model = stored.id
        self._write_input(stored)
        self._refresh()
        self._update_stale(stored)
        return self._report

    def _input(self) -> Iterator[Document | Problem]:
        return self._corpus.documents(self._fields, self._options.id_field)

    def _check_input(self) -> None:
        """The wrong file, or the wrong field names, must not leave an index behind."""
        problem, document = None, None
        other_keys: set[str] = set()
        for item in self._input():
            if isinstance(item, Problem):
                problem = problem or item
            elif self._record or any(item.text) or self._fields.any_in(item.source):
                return
            else:
                document = item
                other_keys = other_keys or set(item.source) - {self._options.id_field}
        if document is None:
            raise InputError(
                f"no line is a document; {problem}" if problem else "the input is empty"
            )
        if other_keys:
            raise InputError(
                f"no document has a field named {' or '.join(self._fields.names)}; "
                f"name the text fields with --fields (found: {', '.join(sorted(other_keys)[:10])})"
            )

    def _model(self) -> StoredModel:
        if self._record is None:
            return self._fit(self._sample())
        stored = self._store.load_model(self._record.model)
        enough = REFIT_GROWTH * max(stored.model.sample_size, 1)
        if stored.model.sample_was_full:
            return stored
        self._refresh()
        if count(self._cluster, self._index) + self._corpus.line_count < enough:
            return stored
        sample = self._sample()  # only this tells new documents from ones loaded again
        if len(sample.texts) < enough and not sample.is_full:
            return stored
        if self._state and (hazard := self._state.rewrite_hazard):
            log.warning(f"The corpus has outgrown its model, but can't be refitted: {hazard}")
            return stored
        log.info(f"The corpus has outgrown a model of {stored.model.sample_size:,} documents")
        return self._fit(sample)

    def _sample(self) -> Sample:
        sampler = Sampler()
        if self._state:
            for document in stored_documents(self._cluster, self._index, self._fields, IS_ENRICHED):
                sampler.offer(document.id, document.text)
        for item in self._progress(self._input(), "sampling", self._corpus.line_count):
            if isinstance(item, Document):
                sampler.offer(item.id, item.text)
        return sampler.sample()

    def _fit(self, sample: Sample) -> StoredModel:
        from senserank.semantics.fitting import fit  # scikit-learn takes a second to import

        wordnet = load_wordnet()
        log.info(f"Fitting a model on {len(sample.texts):,} documents")
        stored = self._store.save_model(fit(sample, wordnet))
        self._state = indexes.prepare(self._cluster, self._index, self._state, self._fields)
        weights = self._record.weights if self._record else {}
        self._store.save_record(self._state, Record(stored.id, self._fields, weights))
        self._report.fitted = True
        return stored

    def _write_input(self, stored: StoredModel) -> None:
        report = self._report
        written = write_documents(self._cluster, self._index, self._good_input(), stored)
        for document, outcome in self._progress(written, "indexing", self._corpus.line_count):
            if outcome.error:
                self._reject(Problem(document.place, outcome.reason))
                continue
            report.written += 1
            report.empty += not any(document.text)
            report.without_id += not document.has_own_id
            if document.repeats_id:
                report.repeated_ids += 1
                log.warning(f"{document.place}: replaces the earlier document {document.id!r}")

    def _good_input(self) -> Iterator[Document]:
        for item in self._input():
            if isinstance(item, Problem):
                self._reject(item)
            else:
                yield item

    def _update_stale(self, stored: StoredModel) -> None:
        """Runs every time, so that an interrupted refit is finished by the next run."""
        query = is_stale(stored.id)
        total = count(self._cluster, self._index, query)
        if not total or (self._state and self._state.rewrite_hazard):
            return
        documents = stored_documents(self._cluster, self._index, self._fields, query)
        written = write_documents(self._cluster, self._index, documents, stored, pipeline="_none")
        for document, outcome in self._progress(written, "updating", total):
            if not outcome.error:
                self._report.updated_to_model += 1
            elif outcome.status != 409:  # a conflict is a newer write, which wins
                log.warning(f"{document.place} keeps its old profile: {outcome.reason}")
        self._refresh()

    def _reject(self, problem: Problem) -> None:
        log.warning("%s", problem)
        self._report.rejected += 1
        if len(self._report.problems) < MOST_KEPT_PROBLEMS:
            self._report.problems.append(problem)

    def _refresh(self) -> None:
        self._cluster.request("POST", (self._index, "_refresh"))

    def _progress(self, items: Iterable[T], stage: str, total: int) -> Iterable[T]:
        if not self._options.progress:
            return items
        return tqdm(items, stage, total, unit=" docs", delay=0.2, disable=None)
