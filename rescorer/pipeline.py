"""The one search pipeline: query phase, profiles, scores, fetch phase.

The window is the engine's first hits whatever page is asked for, and those beyond it keep the
engine's order. So pages neither repeat nor skip a hit.
"""

import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
from msgspec import Raw
from xxhash import xxh3_64_hexdigest

from senserank.engine.cluster import Cluster
from senserank.mappings.model_store import Store
from senserank.rescorer.analyzers import Analyzer
from senserank.rescorer.catalog import Catalog, Scope
from senserank.rescorer.exact_match import MAX_SPELLINGS_READ, spelled_as_asked
from senserank.rescorer.expansion import Clause, match
from senserank.rescorer.explain import Explanation, explain_search
from senserank.rescorer.fetch import Envelope, Fetcher, Found, Moved, Shown, needs_query
from senserank.rescorer.index_synonyms import read_synonyms
from senserank.rescorer.plans import Declined, Plan, Refused, together
from senserank.rescorer.profile_cache import ProfileCache
from senserank.rescorer.profile_lookup import Outdated, ProfileLookup, ProfileSources
from senserank.rescorer.profile_pieces import Profile, join
from senserank.rescorer.request import BESIDES, Search
from senserank.rescorer.schema import Searched
from senserank.rescorer.score_merge import (
    EVIDENCE,
    Combination,
    EngineScores,
    Rules,
    combine,
    in_order,
    named_scores,
)
from senserank.rescorer.sorting import as_sort_values, is_beyond, position_after
from senserank.rescorer.target import Target
from senserank.rescorer.warm_up import warm_up
from senserank.semantics.arrays import Ints
from senserank.semantics.model import Model
from senserank.semantics.ranking.index_synonyms import Stretch
from senserank.semantics.ranking.queries import Query
from senserank.semantics.ranking.rankers import BLEND, Ranker
from senserank.semantics.ranking.recent_queries import expect_query, read_query
from senserank.semantics.ranking.steering import steered
from senserank.semantics.ranking.window import Window
from senserank.semantics.similarity.comparison import Scoring

SETTLED_SECONDS = 1  # after a sign of change, since during a refit every search would see one
_ATTEMPTS = 3
_LONG_QUERY = 1000  # characters
_MUCH_PROFILE = 3_000_000  # bytes of cells in a window; 100 abstracts have a tenth of that
_TRUST_IN_PLAIN_QUERY = 0.5  # against an application's, which has been tuned
_PHRASE = "senserank-phrase"  # the name of a query


@dataclass(frozen=True)
class Task:
    """A search request, and how to score its hits."""

    search: Search
    window: int
    text: str  # the user's words
    query: Query | None = None  # else they are read while the engine works
    name_fields: Searched | None = None  # where to look for them as a name or code, if anywhere
    analyzers: Sequence[Analyzer] = ()  # to ask for the words' synonyms
    rules: Rules | None = None  # with none, the engine's scores only choose the window
    evidence: Clause | None = None  # without rules: a query whose scores count among the signals
    ranker: Ranker = BLEND
    explains: bool = False
    fetches: bool = True  # without a fetch phase, hits have only their ids


@dataclass(frozen=True)
class Ranking:
    """The window's hits, scored."""

    found: list[Found]  # in the engine's order
    rows: Ints  # those of them that have profiles, and so are in `window`
    window: Window
    scoring: Scoring
    combination: Combination | None = None
    by_engine: EngineScores | None = None  # the scores that it was combined with

    @property
    def ids(self) -> list[str]:
        """The ids of the documents in `window`."""
        return [self.found[row].id for row in self.rows]


@dataclass(frozen=True)
class PageHit:
    """One rescored hit of the requested page."""

    found: Found
    score: float
    shown: Shown  # as the engine wrote it
    window_row: int | None  # None if it kept its place, since its text can't be read
    explanation: Explanation | None
    engine_rank: int  # from 1


@dataclass(frozen=True)
class Outcome:
    """All that the pipeline has found out for one search."""

    task: Task
    envelope: Envelope  # with the totals
    besides: Envelope | None = None  # with the aggregations too
    ranking: Ranking | None = None  # None if no hit was scored
    page: Sequence[PageHit] = ()
    tail: Sequence[Raw] = ()  # the rest of the page, beyond the window
    top_score: float | None = None
    start: int | None = None  # of the page among all hits; unknown for a cursor beyond the window
    skips_synonyms: bool = False  # the index may have some, but they could not be read


class Pipeline:
    """Runs searches, and keeps what they share: targets, models and profiles.

    `cluster` has our own credential. Safe to share between threads.
    """

    def __init__(self, cluster: Cluster, cache_megabytes: float) -> None:
        self.catalog, self._cluster = Catalog(cluster), cluster
        self._sources = ProfileSources(ProfileCache(cache_megabytes), cluster)
        self._ids_are_forbidden = False  # in doc values, as on Elasticsearch
        self._is_warm = False

    def run(self, scope: Scope, task_for: Callable[[Target], Task]) -> Plan[Outcome]:
        """Run the task that `task_for` makes for the scope's target.

        Raises Declined where the engine's own order has to stand.
        """
        started = time.monotonic()
        target = yield from self.catalog.target(scope)
        try:
            is_recent = target.trusted_until >= started
            return (yield from self._run(task_for, target, is_recent))
        except Outdated:
            target = yield from self.catalog.target(scope, afresh=True)
            target.trusted_until += SETTLED_SECONDS
            return (yield from self._run(task_for, target, True))

    def warm_up(self) -> None:
        """Score a text by any stored model, so that no search waits for compiled code."""
        store = Store(self._cluster, "")
        for record in list(store.all_records().values())[-1:]:
            self._warm_up_with(self.catalog.model(store, record.model).model)

    def _warm_up_with(self, model: Model) -> None:
        warm_up(model)
        self._is_warm = True

    def _run(
        self, task_for: Callable[[Target], Task], target: Target, is_recent: bool
    ) -> Plan[Outcome]:
        """Run a task, and again in a safer way if documents change or the engine refuses."""
        if target.hides_fields:
            raise Declined("hidden-fields")
        task = task_for(target)
        if task.ranker is BLEND and not self._is_warm:  # loading code would block an event loop
            yield partial(self._warm_up_with, target.stored.model)
        search = task.search
        # Replicas differ in their scores and ties, so all requests and pages keep to the same ones.
        same_copies = {"preference": xxh3_64_hexdigest(task.text.encode(errors="replace"))}
        may_use_doc_values = target.has_plain_ids and not self._ids_are_forbidden
        fetcher = Fetcher(
            search,
            {} if "pit" in search.body else same_copies,
            by_doc_values=may_use_doc_values and "collapse" not in search.body,
            resends=needs_query(search),
            max_size=task.window,
        )
        for _ in range(_ATTEMPTS):
            try:
                return (yield from _Attempt(task, target, fetcher, self._sources, is_recent).run())
            except Moved:
                fetcher = replace(fetcher, by_doc_values=False, resends=True)
            except Refused as error:
                is_forbidden = b"id_field_data" in error.reply.body
                # Some queries make the engine fail without stored fields.
                if not fetcher.by_doc_values or not (is_forbidden or error.reply.status == 500):
                    raise
                self._ids_are_forbidden |= is_forbidden
                fetcher = replace(fetcher, by_doc_values=False)
        raise Declined("documents-changing")


class _Attempt:
    """One pass through the pipeline. It raises Moved if a document changes under it."""

    def __init__(
        self, task: Task, target: Target, fetcher: Fetcher, sources: ProfileSources, is_recent: bool
    ) -> None:
        self._task, self._target, self._fetcher = task, target, fetcher
        self._cluster = sources.cluster
        self._lookup_for = partial(
            ProfileLookup, target=target, fetcher=fetcher, sources=sources, is_recent=is_recent
        )
        self._reading: object = task.query
        self._is_long = len(task.text) > _LONG_QUERY

    def run(self) -> Plan[Outcome]:
        """Run the query phase, score the window, and fetch the page."""
        task, search = self._task, self._task.search
        if self._is_long:  # reading it would block an event loop
            yield self._read_query
        elif task.query is None:
            expect_query(task.text, self._target.stored.model)
        (envelope, found), rest, stretches = yield from together(
            self._query_phase(),
            None if search.after else self._rest(search.start),
            read_synonyms(task.text, task.analyzers, self._cluster) if task.analyzers else None,
        )
        query = self._query(stretches)
        is_refused = bool(task.analyzers) and stretches is None
        skips_synonyms = is_refused or self._target.schema.is_guessed
        outcome = Outcome(task, envelope, skips_synonyms=skips_synonyms)
        if search.after and is_beyond(search.after, found):
            rest = yield from self._fetcher.rest(0, search.size, search.after)
            return replace(outcome, envelope=rest, tail=rest.hits(list[Raw]))
        if found:
            lookup = self._lookup_for(found)
            ranking = yield from self._rank(query, found, lookup)
            order, scores, start = self._ordered(ranking)
            if search.after:  # only now is it known where the page starts
                (rest,) = yield from together(self._rest(start))
            on_page = slice(start, start + search.size)
            page = yield from self._page(ranking, order[on_page], scores[on_page], lookup)
            outcome = replace(outcome, ranking=ranking, page=page, top_score=scores[0], start=start)
        if rest is None:
            return outcome
        self._fetcher.check_apart(found, rest)
        return replace(outcome, besides=rest, tail=rest.hits(list[Raw]))

    def _query_phase(self) -> Plan[tuple[Envelope, list[Found]]]:
        """Get the window, with the evidence's scores and the exact matches."""
        task = self._task
        named = (task.rules or Rules(task.evidence)).named
        if task.name_fields:
            named[_PHRASE] = match(task.text, task.name_fields, type="phrase")
        return self._fetcher.window(task.window, named, EVIDENCE in named, self._read_query)

    def _rest(self, start: int) -> Plan[Envelope] | None:
        """Get the aggregations and the page's hits beyond the window, if any are asked for."""
        search = self._task.search
        beyond, end = max(start, self._task.window), start + search.size
        if end <= beyond and not search.has_any(BESIDES):
            return None
        return self._fetcher.rest(beyond, max(end - beyond, 0))

    def _read_query(self) -> None:
        if self._reading is None:
            self._reading = read_query(self._task.text, self._target.stored.model)

    def _query(self, stretches: list[Stretch] | None) -> Query:
        """Return the user's words as a query, with the index's synonyms and lexicon."""
        self._read_query()
        query = self._reading
        if isinstance(query, Query) and self._task.query is None:
            query = steered(query, stretches or [], self._target.lexicon, self._target.stored.model)
        if not isinstance(query, Query) or not (len(query.terms) or self._task.query):
            raise Declined("no-words")
        return query

    def _ordered(self, ranking: Ranking) -> tuple[list[int], list[float], int]:
        """Return the window's rows, best first; their scores; and where the page starts."""
        found, search = ranking.found, self._task.search
        merged = ranking.combination or ranking.scoring
        order, scores = in_order(found, ranking.rows, merged.scores)
        if not found[0].sort:
            return order, scores, search.start
        hits = [found[row] for row in order]
        scores = as_sort_values(hits, scores, found[-1].score or 0)
        start = position_after(search.after, hits, scores) if search.after else search.start
        return order, scores, start

    def _rank(self, query: Query, found: list[Found], lookup: ProfileLookup) -> Plan[Ranking]:
        """Get the hits' profiles, and score them."""
        task, target = self._task, self._target
        profiles = yield from lookup.profiles()
        rows = np.array([row for row, profile in enumerate(profiles) if profile], np.int64)
        if not len(rows):
            raise Declined("no-text")
        exact = None
        if task.name_fields and not query.wordings:  # one spelling must not outrank its synonyms
            exact = yield from self._exact_matches(found, rows, lookup)
        known = [profile for profile in profiles if profile]
        score = partial(self._scored, query, found, rows, known, exact)
        is_much = sum(len(profile.cells) for profile in known) > _MUCH_PROFILE or self._is_long
        # Much work, or an encoder's, would block an event loop.
        return (yield score) if is_much or target.stored.model.encoder.name else score()

    def _scored(
        self, query: Query, found: list[Found], rows: Ints, known: list[Profile], exact: Ints | None
    ) -> Ranking:
        """Score those `rows` of the hits whose profiles are `known`."""
        task, target = self._task, self._target
        documents, derived = join(known, target.stored.model)
        window = Window(query, documents, target.stored.model, exact)
        window.derived = derived
        if task.rules is None:
            if task.evidence:
                window.engine_scores = named_scores([found[row] for row in rows.tolist()], EVIDENCE)
                window.engine_trust = _TRUST_IN_PLAIN_QUERY
            return Ranking(found, rows, window, task.ranker.score(window, target.leading.weights))
        by_engine = task.rules.engine_scores([found[row] for row in rows.tolist()])
        window.engine_scores = by_engine.evidence
        scoring = task.ranker.score(window, target.leading.weights)
        combination = combine(by_engine, scoring.scores)
        return Ranking(found, rows, window, scoring, combination, by_engine)

    def _exact_matches(self, found: list[Found], rows: Ints, lookup: ProfileLookup) -> Plan[Ints]:
        """Return 1 where a hit has the query as a name or code; 2 if in a pwf field."""
        has_phrase = [_PHRASE in (found[row].matched_queries or ()) for row in rows.tolist()]
        matches = np.array(has_phrase, np.int64)
        places = np.flatnonzero(matches)
        if 1 < len(places) <= MAX_SPELLINGS_READ:  # the engine compared stems; the texts decide
            texts = yield from lookup.texts(rows[places].tolist())
            if (spelled := spelled_as_asked(self._task.text, texts)).any():
                matches[places] = spelled
        return matches

    def _page(
        self, ranking: Ranking, rows: list[int], scores: list[float], lookup: ProfileLookup
    ) -> Plan[list[PageHit]]:
        """Fetch the hits of the page, and explain their scores if that is asked for."""
        task, found = self._task, [ranking.found[row] for row in rows]
        shown = (yield from self._fetcher.page(found)) if task.fetches else [{} for _ in rows]
        in_window = dict(zip(ranking.rows.tolist(), range(len(ranking.rows)), strict=True))
        explanations: dict[int, Explanation] = {}
        if task.explains and (scored := [row for row in rows if row in in_window]):
            texts = yield from lookup.texts(scored)
            window, window_rows = ranking.window, [in_window[row] for row in scored]
            explained = yield partial(explain_search, window, ranking.scoring, window_rows, texts)
            explanations = dict(zip(scored, explained, strict=True))
        return [
            PageHit(hit, score, content, in_window.get(row), explanations.get(row), row + 1)
            for row, hit, score, content in zip(rows, found, scores, shown, strict=True)
        ]
