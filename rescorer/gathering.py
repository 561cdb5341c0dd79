"""Query texts → windows: each query with the profiles of its candidates."""

import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from senserank.engine.cluster import Cluster
from senserank.engine.errors import EngineError
from senserank.mappings import profile_format
from senserank.mappings.enrichment import fresh_profiles
from senserank.mappings.opening import OpenIndex, open_index
from senserank.rescorer.candidates import MOST_CLAUSES, NAME_BOOST, candidate_query
from senserank.rescorer.doubting import doubtful
from senserank.rescorer.quoting import MOST_READ, spelled_as_asked
from senserank.rescorer.trips import MAX_WINDOW, Candidate, Trips
from senserank.semantics.arrays import Ints
from senserank.semantics.errors import InputError
from senserank.semantics.profiles import PARAGRAPH, profile_texts
from senserank.semantics.queries import MAX_QUERY_CHARACTERS, Query, read_queries, why_unusable
from senserank.semantics.ranking.scoring import BLEND, Ranker
from senserank.semantics.ranking.window import CORE, Window

_CANDIDATES_PER_REQUEST = 3200
_FEWEST_CLAUSES = 10
_SETTLED_SECONDS = 2


@dataclass(frozen=True)
class Gathered:
    candidates: list[Candidate]
    window: Window
    index: OpenIndex
    is_checked: bool = False  # its profiles were made from the documents as they are now

    @property
    def ids(self) -> list[str]:
        return [candidate.id for candidate in self.candidates]


class Gatherer:
    """Safe to share between threads."""

    def __init__(self, cluster: Cluster, index: str) -> None:
        self._cluster, self._name = cluster, index
        self.index = open_index(cluster, index)
        self.trips = Trips(cluster, index)
        self._settled_until = 0.0

    def groups(
        self, texts: Sequence[str], size: int, ranker: Ranker = BLEND
    ) -> Iterator[list[Gathered | InputError]]:
        """For each text its window, or the reason why it is no query; a request's worth at once."""
        step = max(_CANDIDATES_PER_REQUEST // max(size, CORE), 1)
        for start in range(0, len(texts), step):
            yield self._group(texts[start : start + step], size, ranker)

    def _group(
        self, texts: Sequence[str], size: int, ranker: Ranker
    ) -> list[Gathered | InputError]:
        index = self.index
        readings = list(read_queries(texts, index.stored.model))
        queries = [query for query in readings if isinstance(query, Query)]
        if synonyms := ranker.synonyms:
            queries = [replace(q, synonyms=synonyms(q.terms, index.stored.model)) for q in queries]
        gathered = self.gather(queries, size, index)
        if gathered is None:
            return self._group(texts, size, ranker)
        results = map(_unless_pointless, gathered)
        return [item if isinstance(item, InputError) else next(results) for item in readings]

    def gather(
        self, queries: Sequence[Query], size: int, index: OpenIndex
    ) -> list[Gathered] | None:
        """None if the index has moved to another model than the one that read the queries."""
        windows = self._candidates(queries, size, index, MOST_CLAUSES)
        stamp = profile_format.stamp(index.stored.id)
        stale = {c for items in windows for c in items if not c.profile.startswith(stamp)}
        if any(candidate.profile for candidate in stale) and self._follow_refit(index):
            return None
        if stale:
            windows = self._with_fresh_profiles(windows, stale, index)
        gathered = (self._window(*pair, index) for pair in zip(queries, windows, strict=True))
        return [self._without_doubts(item) for item in gathered]

    def around(self, key: str, size: int, ranker: Ranker) -> Gathered:
        """A window in which a document of the index takes the place of the query."""
        hits = self.trips.by_id([key]).get(key)
        if hits is None:
            raise InputError(f"{self._name!r} has no document with the id {key!r}")
        text = self.index.fields.text_of(hits[0].source)
        words = PARAGRAPH.join(text)[:MAX_QUERY_CHARACTERS]
        (found,) = self._group([words], min(size + 1, MAX_WINDOW), ranker)
        if isinstance(found, InputError) or not len(found.window.query.terms):
            raise InputError(f"the document {key!r} has no words to compare")
        profile = profile_texts([text], found.window.model)
        others = [candidate for candidate in found.candidates if candidate.id != key]
        query = replace(found.window.query, text=text, profile=profile)
        return self._window(query, others[:size], found.index)

    def checked(self, gathered: Gathered) -> Gathered:
        """With fresh profiles for edited documents, less those that only their old text brought."""
        query, index, as_stored = gathered.window.query, gathered.index, set(gathered.candidates)
        (fresh,) = self._with_fresh_profiles([gathered.candidates], as_stored, index)
        scores = self._window(query, fresh, index).window.comparison.scores
        kept = [c for c, score in zip(fresh, scores, strict=True) if score or c in as_stored]
        return replace(self._window(query, kept, index), is_checked=True)

    def _without_doubts(self, gathered: Gathered) -> Gathered:
        candidates, index = gathered.candidates, gathered.index
        by_words = np.array([candidate.engine_score for candidate in candidates]) % NAME_BOOST
        doubted = {candidates[row] for row in doubtful(by_words, gathered.window)}
        if doubted and index.shows_its_text:
            (fresh,) = self._with_fresh_profiles([candidates], doubted, index)
            if fresh != candidates:
                return self._window(gathered.window.query, fresh, index)
        return gathered

    def _window(self, query: Query, candidates: list[Candidate], index: OpenIndex) -> Gathered:
        model = index.stored.model
        profiles = profile_format.decode([candidate.profile for candidate in candidates], model)
        quoting = self._quoting(query, candidates, index) if query.may_be_name else None
        return Gathered(candidates, Window(query, profiles, model, quoting), index)

    def _quoting(self, query: Query, candidates: list[Candidate], index: OpenIndex) -> Ints:
        quoting = np.array([c.engine_score >= NAME_BOOST for c in candidates], np.int64)
        rows = np.flatnonzero(quoting)
        if 1 < len(rows) <= MOST_READ:  # the engine compared stems, so the texts must decide
            sources = self.trips.sources([candidates[row] for row in rows])
            texts = [index.fields.text_of(source or {}) for source in sources]
            spelled = spelled_as_asked(query.text.body, texts)
            if spelled.any():
                quoting[rows] = spelled
        return quoting

    def _candidates(
        self, queries: Sequence[Query], size: int, index: OpenIndex, most_clauses: int
    ) -> list[list[Candidate]]:
        model, fields = index.stored.model, index.searched_fields
        try:
            return self.trips.candidates(
                [candidate_query(query, model, fields, most_clauses) for query in queries], size
            )
        except EngineError as error:
            # The cluster's limit may be lower, or its analyzer may make many terms of one word.
            if "maxClauseCount" not in str(error) or most_clauses < _FEWEST_CLAUSES:
                raise
            if len(queries) == 1:
                return self._candidates(queries, size, index, most_clauses // 2)
            return [self._candidates([query], size, index, most_clauses)[0] for query in queries]

    def _follow_refit(self, index: OpenIndex) -> bool:
        """While a refit runs, or an alias spans two models, every search would come here."""
        if time.monotonic() < self._settled_until:
            return False
        self.index = open_index(self._cluster, self._name)
        if self.index.stored.id != index.stored.id:
            return True
        self._settled_until = time.monotonic() + _SETTLED_SECONDS
        return False

    def _with_fresh_profiles(
        self, windows: list[list[Candidate]], doubted: set[Candidate], index: OpenIndex
    ) -> list[list[Candidate]]:
        """Profile now what has no true profile of this model, so that it scores like the rest."""
        listed = list(doubted)
        texts = {
            candidate: index.fields.text_of(source)
            for candidate, source in zip(listed, self.trips.sources(listed), strict=True)
            if source is not None
        }
        profiles = fresh_profiles([c.profile for c in texts], list(texts.values()), index.stored)
        fresh = {c: c._replace(profile=new) for c, new in zip(texts, profiles, strict=True)}
        return [
            [fresh.get(c, c) for c in items if c in fresh or c not in doubted] for items in windows
        ]


def _unless_pointless(gathered: Gathered) -> Gathered | InputError:
    """Stop words alone are a query only where they are some document's title."""
    query = gathered.window.query
    if gathered.candidates or len(query.terms):
        return gathered
    return InputError(why_unusable(query.text.body))
