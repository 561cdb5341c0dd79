"""Query → candidates → TextSim → a page of hits."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import msgspec
import numpy as np

from senserank.engine.cluster import Cluster
from senserank.mappings import profile_format
from senserank.mappings.enrichment import enrich
from senserank.mappings.fields import Source
from senserank.mappings.opening import OpenIndex, open_index
from senserank.mappings.store import Store
from senserank.rescorer.candidates import candidate_query
from senserank.rescorer.explaining import Explanation, explain
from senserank.rescorer.trips import MAX_WINDOW, Candidate, Trips
from senserank.semantics.errors import InputError
from senserank.semantics.measures import DEFAULT_MEASURE
from senserank.semantics.measures.comparison import Comparison
from senserank.semantics.measures.registry import measure_named
from senserank.semantics.queries import Query, read_queries

DEFAULT_WINDOW = 100
_CANDIDATES_PER_REQUEST = 3200


@dataclass(frozen=True)
class SearchOptions:
    size: int = 10
    window: int = DEFAULT_WINDOW  # the k of "top k"; never less than `size`
    measure: str = DEFAULT_MEASURE
    explain: bool = False
    sources: bool = True

    def __post_init__(self) -> None:
        for name, value in (("size", self.size), ("window", self.window)):
            if not 1 <= value <= MAX_WINDOW:
                raise InputError(f"the {name} is {value:,}; it must be from 1 to {MAX_WINDOW:,}")
        measure_named(self.measure)


@dataclass(frozen=True)
class Hit:
    id: str
    score: float
    raw_source: Source  # each field's JSON, as stored
    explanation: Explanation | None

    @cached_property
    def source(self) -> dict[str, Any]:
        return {name: msgspec.json.decode(value) for name, value in self.raw_source.items()}


@dataclass(frozen=True)
class _Ranking:
    query: Query
    comparison: Comparison
    page: list[tuple[int, str, float]]  # row in the comparison, id and score


class IndexSearcher:
    """Searches one index. Safe to share between threads."""

    def __init__(self, cluster: Cluster, index: str) -> None:
        self._cluster, self._name = cluster, index
        self.index = open_index(cluster, index)
        self._trips = Trips(cluster, index)

    def run(self, texts: Sequence[str], options: SearchOptions) -> Iterator[list[Hit] | InputError]:
        """For each text its hits, or the reason why it is no query."""
        window = max(options.window, options.size)
        step = max(_CANDIDATES_PER_REQUEST // max(window, DEFAULT_WINDOW), 1)
        for start in range(0, len(texts), step):
            yield from self._run_group(texts[start : start + step], window, options)

    def _run_group(
        self, texts: Sequence[str], window: int, options: SearchOptions
    ) -> list[list[Hit] | InputError]:
        index = self.index
        model, fields = index.stored.model, index.state.spellings_of(index.fields)
        readings = list(read_queries(texts, model))
        queries = [query for query in readings if isinstance(query, Query)]
        windows = self._trips.candidates(
            [candidate_query(q, model, fields) for q in queries], window
        )

        stamp = profile_format.stamp(index.stored.id)
        stale = {
            item.id for items in windows for item in items if not item.profile.startswith(stamp)
        }
        if stale and self._follow_refit(index):
            return self._run_group(texts, window, options)
        if stale:
            windows = self._with_fresh_profiles(windows, stale, index)

        rankings = [_rank(*pair, index, options) for pair in zip(queries, windows, strict=True)]
        pages = iter(self._pages(rankings, index, options))
        return [item if isinstance(item, InputError) else next(pages) for item in readings]

    def _follow_refit(self, index: OpenIndex) -> bool:
        record = Store(self._cluster).record(index.state)
        if record is None or record.model == index.stored.id:
            return False
        self.index = open_index(self._cluster, self._name)
        return self.index.stored.id != index.stored.id

    def _with_fresh_profiles(
        self, windows: list[list[Candidate]], stale: set[str], index: OpenIndex
    ) -> list[list[Candidate]]:
        """Profile now what has no profile of this model, so that it scores like all the rest."""
        sources = self._trips.sources(stale)
        enriched = enrich([index.fields.text_of(item) for item in sources.values()], index.stored)
        fresh = {
            key: Candidate(key, ours["profile"])
            for key, ours in zip(sources, enriched, strict=True)
        }
        gone = stale - fresh.keys()
        return [[fresh.get(c.id, c) for c in items if c.id not in gone] for items in windows]

    def _pages(
        self, rankings: list[_Ranking], index: OpenIndex, options: SearchOptions
    ) -> Iterator[list[Hit]]:
        ids = {key for ranking in rankings for _, key, _ in ranking.page}
        needs_sources = options.sources or options.explain
        sources = self._trips.sources(ids) if needs_sources else {key: {} for key in ids}
        for ranking in rankings:
            page = [(row, key, score) for row, key, score in ranking.page if key in sources]
            explanations: Sequence[Explanation | None] = [None] * len(page)
            if options.explain:
                rows = [row for row, _, _ in page]
                texts = [index.fields.text_of(sources[key]) for _, key, _ in page]
                model = index.stored.model
                explanations = explain(ranking.query, ranking.comparison, rows, texts, model)
            yield [
                Hit(key, score, sources[key], explanation)
                for (_, key, score), explanation in zip(page, explanations, strict=True)
            ]


def _rank(
    query: Query, candidates: list[Candidate], index: OpenIndex, options: SearchOptions
) -> _Ranking:
    model = index.stored.model
    profiles = profile_format.decode([candidate.profile for candidate in candidates], model)
    comparison = measure_named(options.measure)(query, profiles, model)
    scores = comparison.scores
    rows = np.argsort(-scores, kind="stable")[
        : options.size
    ].tolist()  # ties keep the engine's order
    page = [(row, candidates[row].id, float(scores[row])) for row in rows]
    return _Ranking(query, comparison, page)
