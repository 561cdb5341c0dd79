"""`search` and `similar`: each builds a request, and runs it through the pipeline."""

import json
import logging
import warnings
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from itertools import islice
from typing import Any
from urllib.parse import quote

import msgspec

from senserank.engine import wire
from senserank.engine.cluster import Cluster
from senserank.engine.errors import UNAVAILABLE, EngineError
from senserank.engine.search import MAX_HITS, search_whole, with_ids
from senserank.mappings import indexes
from senserank.mappings.fields import Source
from senserank.mappings.old_values import without_old_values
from senserank.mappings.records import no_model
from senserank.rescorer.catalog import Scope
from senserank.rescorer.dsl.answers import ABOUT_OUR_IDS
from senserank.rescorer.expansion import (
    MAX_CLAUSES,
    among_the_first,
    candidate_query,
    evidence_query,
    key_word_query,
)
from senserank.rescorer.explain import Explanation
from senserank.rescorer.index_synonyms import read_synonyms
from senserank.rescorer.pipeline import Outcome, PageHit, Pipeline, Ranking, Task
from senserank.rescorer.plans import Declined, drive_on
from senserank.rescorer.profile_cache import DEFAULT_MEGABYTES
from senserank.rescorer.request import Search
from senserank.rescorer.suggestions import documents_with_key_senses, titled_documents
from senserank.rescorer.target import Target
from senserank.semantics.analysis.tokenizer import PARAGRAPH
from senserank.semantics.errors import InputError
from senserank.semantics.ranking.index_synonyms import Stretch
from senserank.semantics.ranking.passages import SHORT_WORDS, best_passage
from senserank.semantics.ranking.queries import (
    MAX_QUERY_CHARACTERS,
    Query,
    why_unusable,
)
from senserank.semantics.ranking.rankers import BLEND, Ranker
from senserank.semantics.ranking.recent_queries import read_query
from senserank.semantics.ranking.steering import steered
from senserank.semantics.ranking.window import CORE
from senserank.semantics.similarity.example import Example, read_example

log = logging.getLogger(__name__)

DEFAULT_WINDOW = CORE
MIN_SIMILAR_WINDOW = 50  # a wider one finds no better top ten
_MIN_CLAUSES = 10
_PLACEHOLDER = "the"  # for a query of which only the text and the profile are used
_BATCH_THREADS, _BATCH_QUERIES = 3, 32  # while one is scored, others wait for the engine
_WHY_NOT_RESCORED = {
    "too-much-text": "too much of their text has no profile yet; run `senserank enrich`",
    "hidden-fields": "this credential may not see all of the enriched fields",
    "no-text": "their text can't be read from _source",
    "no-named-queries": "the engine does not say which named queries a hit matches",
    "documents-changing": "they kept changing",
}

TaskMaker = Callable[[Target, int], Task]  # from a target and a limit on the query's clauses


@dataclass(frozen=True)
class SearchOptions:
    """How many hits a search returns, and how it scores and shows them."""

    size: int = 10
    window: int = DEFAULT_WINDOW  # the k of "top k"; never less than `size`
    ranker: Ranker = BLEND
    explain: bool = False
    sources: bool = True

    def __post_init__(self) -> None:
        for name, value in (("size", self.size), ("window", self.window)):
            if not 1 <= value <= MAX_HITS:
                raise InputError(f"the {name} is {value:,}; it must be from 1 to {MAX_HITS:,}")


@dataclass(frozen=True)
class Hit:
    """One document that a search has found."""

    id: str
    score: float
    raw_source: Source  # each field's JSON, as stored
    explanation: Explanation | None
    index: str
    find_passage: Callable[[], str | None] | None = field(default=None, repr=False, compare=False)

    @cached_property
    def passage(self) -> str | None:
        """The sentence of a long document that best matches the query. It takes a moment."""
        return self.find_passage() if self.find_passage else None

    def __getstate__(self) -> dict[str, Any]:
        return {"passage": self.passage, **vars(self), "find_passage": None}  # without the model

    @cached_property
    def source(self) -> dict[str, Any]:
        """The document's fields, decoded."""
        return json.loads(wire.encode(self.raw_source))


class UnusableQuery(InputError):
    """The query has no word to search for, or is too long."""


class IndexSearcher:
    """Searches one index, alias or data stream. Safe to share between threads."""

    def __init__(self, cluster: Cluster, index: str, cache_size: float = DEFAULT_MEGABYTES) -> None:
        indexes.check_name(index)
        warnings.filterwarnings("ignore", ABOUT_OUR_IDS)
        self._cluster, self._name = cluster, index
        self._pipeline = Pipeline(cluster, cache_size)
        self._scope = Scope(f"/{quote(index, safe='')}/_search")
        self._scores_named_queries = True  # until the engine refuses to
        self.target()

    def target(self) -> Target:
        """Return the fields and model, as they were at most a few seconds ago."""
        try:
            return drive_on(self._cluster, self._pipeline.catalog.target(self._scope))
        except Declined:
            raise no_model(self._name) from None
        except EngineError as error:
            if error.status == 404:
                raise indexes.no_index(self._cluster, self._name) from None
            raise

    def search(self, text: str, options: SearchOptions) -> list[Hit]:
        """Return the best hits for a text, best first. Raises UnusableQuery."""
        make = partial(self._search_task, text, options)
        outcome = self._run(make)
        if isinstance(outcome, list):
            return outcome
        query = outcome.task.query
        if query and not len(query.terms) and not outcome.page:
            raise UnusableQuery(why_unusable(text))
        target = self.target()
        return [_with_passage(hit, outcome.ranking, target) for hit in outcome.page]

    def search_each(
        self, queries: Mapping[str, str], options: SearchOptions
    ) -> Iterator[tuple[str, list[Hit]]]:
        """Yield each query's id and hits. An unusable one is logged and has none."""
        items = iter(queries.items())
        with ThreadPoolExecutor(1 if self._cluster.is_borrowed else _BATCH_THREADS) as threads:
            while part := list(islice(items, _BATCH_QUERIES)):
                running = [(key, threads.submit(self.search, text, options)) for key, text in part]
                for key, future in running:
                    try:
                        hits = future.result()
                    except UnusableQuery as error:
                        log.warning(f"Query {key!r} has no hits: {error}")
                        hits = []
                    yield key, hits

    def ranking(self, query: str | Query, window: int = DEFAULT_WINDOW) -> Ranking | None:
        """Return a query's scored window, to fit weights on, or None if it has none."""
        options = SearchOptions(1, window, sources=False)
        try:
            outcome = self._run(partial(self._search_task, query, options))
        except UnusableQuery:
            return None
        return None if isinstance(outcome, list) else outcome.ranking

    def similar(self, key: str, options: SearchOptions) -> list[Hit]:
        """Return the documents most like one of the index, other than itself."""
        hits = with_ids(self._cluster, self._name, [key]).get(key)
        if hits is None:
            raise InputError(f"{self._name!r} has no document with the id {key!r}")
        target = self.target()
        text = target.index(hits[0].index).fields.text_of(hits[0].source)
        example = read_example(text, target.stored.model)
        if not example.key_words:
            raise InputError(f"the document {key!r} has no words to compare")
        make = partial(self._similar_task, key, example, options)
        expands = options.ranker.synonyms is not None  # the measure has its own to search by
        outcome = self._run(partial(make, expands=expands))
        if not expands and _is_window_short(outcome):
            outcome = self._run(partial(make, expands=True))
        return outcome if isinstance(outcome, list) else list(map(_hit_of, outcome.page))

    def _search_task(
        self, given: str | Query, options: SearchOptions, target: Target, max_clauses: int
    ) -> Task:
        """Build the request that finds candidates for a query."""
        query = _read(given, target, options.ranker) if isinstance(given, str) else given
        stretches: list[Stretch] | None = []
        if analyzers := target.schema.synonym_analyzers():
            plan = read_synonyms(query.text.body, analyzers, self._cluster)
            if (stretches := drive_on(self._cluster, plan)) is None:
                log.warning("The index's synonyms are not scored: its analyzer can't be asked")
        query = steered(query, stretches or [], target.lexicon, target.stored.model)
        wanted = candidate_query(query, target.stored.model, target.schema, max_clauses)
        # The index's analyzer may drop stop words, and a keyword field minds the letter case.
        has_titles = bool(target.leading.fields.prominent)
        if has_titles and not (len(query.terms) and target.schema.title):
            titled = titled_documents(self._cluster, self._name, target, query)
            wanted["bool"]["should"].append(among_the_first(titled))
        name_fields = target.schema.searched if query.may_be_name else None
        evidence = evidence_query(query, target.stored.model, target.schema, max_clauses)
        task = self._task(wanted, query, options, target)
        return replace(
            task, name_fields=name_fields, evidence=evidence if self._scores_named_queries else None
        )

    def _similar_task(
        self,
        key: str,
        example: Example,
        options: SearchOptions,
        target: Target,
        max_clauses: int,
        *,
        expands: bool,
    ) -> Task:
        """Build the request that finds candidates by a document's key words.

        If it `expands`, it uses all the words, their query expansion and the key senses instead.
        """
        model = target.stored.model
        if example.model is not model:  # it has just been fitted again
            example = read_example(example.text, model)
        # Reading a whole text as a query is slow, and a measure looks only at the query's profile.
        text = PARAGRAPH.join(example.text) if expands or options.explain else _PLACEHOLDER
        query = _read(text[:MAX_QUERY_CHARACTERS], target, options.ranker)
        compared = replace(query, text=example.text, profile=example.profile)
        if expands:
            wanted = candidate_query(query, model, target.schema, max_clauses)
            alike = documents_with_key_senses(self._cluster, self._name, target, compared)
            wanted["bool"]["should"].append(among_the_first(alike))
        else:
            wanted = key_word_query(example.key_words, target.schema, max_clauses)
        wanted["bool"]["must_not"] = {"ids": {"values": [key]}}
        return self._task(wanted, compared, options, target)

    def _task(self, wanted: Any, query: Query, options: SearchOptions, target: Target) -> Task:
        parameters = {"search_pipeline": "_none"} if target.schema.has_search_pipeline else {}
        body = {"query": wanted, "track_total_hits": False}
        return Task(
            Search(self._scope.path, parameters, body, 0, options.size, None),
            max(options.window, options.size),
            query.text.body.encode(errors="replace").decode(),
            query,
            ranker=options.ranker,
            explains=options.explain,
            fetches=options.sources or options.explain,
        )

    def _run(self, make: TaskMaker, max_clauses: int = MAX_CLAUSES) -> Outcome | list[Hit]:
        """Return the pipeline's outcome or, where it declines, the engine's own hits."""
        try:
            plan = self._pipeline.run(self._scope, lambda target: make(target, max_clauses))
            return drive_on(self._cluster, plan)
        except EngineError as error:
            if "include_named_queries_score" in str(error) and self._scores_named_queries:
                self._scores_named_queries = False
                return self._run(make, max_clauses)
            # The cluster's limit may be lower, or its analyzer may make many terms of one word.
            if "maxClauseCount" not in str(error) or max_clauses < _MIN_CLAUSES:
                raise
            return self._run(make, max_clauses // 2)
        except Declined as declined:
            search = make(self.target(), max_clauses).search
            if (why := _WHY_NOT_RESCORED.get(str(declined))) is None:
                message = f"only part of {self._name!r} could be searched ({declined})"
                raise EngineError(message, UNAVAILABLE) from None
        log.warning(f"The hits are in the engine's order: {why}")
        body = search.body | {"size": search.size}
        return [
            Hit(hit.id, hit.score or 0.0, without_old_values(hit.source), None, hit.index)
            for hit in search_whole(self._cluster, self._name, body, **search.parameters)
        ]


def similar_window(size: int) -> int:
    """Return how many candidates `similar` rescores by default, for so many hits."""
    return min(max(2 * size, MIN_SIMILAR_WINDOW), DEFAULT_WINDOW)


def _read(text: str, target: Target, ranker: Ranker) -> Query:
    """Analyse a query by the target's model. Raises UnusableQuery."""
    model = target.stored.model
    query = read_query(text, model)
    if isinstance(query, InputError):
        raise UnusableQuery(str(query))
    return (
        replace(query, synonyms=ranker.synonyms(query.terms, model)) if ranker.synonyms else query
    )


def _is_window_short(outcome: Outcome | list[Hit]) -> bool:
    """Whether the engine found too few candidates to fill the window."""
    if isinstance(outcome, list):
        return False
    return outcome.ranking is None or len(outcome.ranking.found) < outcome.task.window


def _with_passage(page_hit: PageHit, ranking: Ranking | None, target: Target) -> Hit:
    """Return a hit of the page that, if it is long, can show its best passage."""
    hit, row = _hit_of(page_hit), page_hit.window_row
    if ranking is None or row is None or ranking.window.documents.lengths[row] <= SHORT_WORDS:
        return hit
    query, model, fields = (
        ranking.window.query,
        ranking.window.model,
        target.index(hit.index).fields,
    )
    return replace(
        hit, find_passage=lambda: best_passage(query, fields.text_of(hit.raw_source), model)
    )


def _hit_of(hit: PageHit) -> Hit:
    source = wire.decode(hit.shown.get("_source", b"{}"), dict[str, msgspec.Raw])
    return Hit(
        hit.found.id, hit.score, without_old_values(source), hit.explanation, hit.found.index
    )
