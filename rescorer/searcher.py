"""Query → candidates → scores → a page of hits."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from senserank.engine import wire
from senserank.engine.cluster import Cluster
from senserank.mappings import profile_format
from senserank.mappings.fields import Source
from senserank.mappings.opening import OpenIndex
from senserank.rescorer.explaining import Explanation, explain
from senserank.rescorer.gathering import Gathered, Gatherer
from senserank.rescorer.trips import MAX_WINDOW
from senserank.semantics.errors import InputError
from senserank.semantics.measures.comparison import Scoring
from senserank.semantics.ranking.scoring import BLEND, Ranker
from senserank.semantics.ranking.window import CORE

DEFAULT_WINDOW = CORE
_NOTHING: Source | None = {}


@dataclass(frozen=True)
class SearchOptions:
    size: int = 10
    window: int = DEFAULT_WINDOW  # the k of "top k"; never less than `size`
    ranker: Ranker = BLEND
    explain: bool = False
    sources: bool = True

    def __post_init__(self) -> None:
        for name, value in (("size", self.size), ("window", self.window)):
            if not 1 <= value <= MAX_WINDOW:
                raise InputError(f"the {name} is {value:,}; it must be from 1 to {MAX_WINDOW:,}")


@dataclass(frozen=True)
class Hit:
    id: str
    score: float
    raw_source: Source  # each field's JSON, as stored
    explanation: Explanation | None
    index: str

    @cached_property
    def source(self) -> dict[str, Any]:
        return json.loads(wire.encode(self.raw_source))


@dataclass(frozen=True)
class _Ranking:
    gathered: Gathered
    scoring: Scoring
    page: list[tuple[int, float]]  # row in the window, and score


class IndexSearcher:
    """Searches one index. Safe to share between threads."""

    def __init__(self, cluster: Cluster, index: str) -> None:
        self._gatherer = Gatherer(cluster, index)

    @property
    def index(self) -> OpenIndex:
        return self._gatherer.index

    def run(self, texts: Sequence[str], options: SearchOptions) -> Iterator[list[Hit] | InputError]:
        """For each text its hits, or the reason why it is no query."""
        for group in self._gatherer.groups(
            texts, max(options.window, options.size), options.ranker
        ):
            rankings = [self._rank(item, options) for item in group if isinstance(item, Gathered)]
            pages = self._pages(rankings, options)
            yield from (item if isinstance(item, InputError) else next(pages) for item in group)

    def similar(self, key: str, options: SearchOptions) -> list[Hit]:
        """The documents most like one of the index, other than itself."""
        gathered = self._gatherer.around(key, max(options.window, options.size), options.ranker)
        return next(self._pages([self._rank(gathered, options)], options))

    def _rank(self, gathered: Gathered, options: SearchOptions) -> _Ranking:
        scoring = options.ranker.score(gathered.window, gathered.index.tuned_weights)
        scores = scoring.scores
        best_first = np.argsort(-scores, kind="stable")  # ties keep the engine's order
        rows = best_first[: options.size].tolist()
        page = list(zip(rows, scores[rows].tolist(), strict=True))
        return _Ranking(gathered, scoring, page)

    def _pages(self, rankings: list[_Ranking], options: SearchOptions) -> Iterator[list[Hit]]:
        shown = [r.gathered.candidates[row] for r in rankings for row, _ in r.page]
        needs_sources = options.sources or options.explain
        found = self._gatherer.trips.sources(shown) if needs_sources else [_NOTHING] * len(shown)
        sources = {c: source for c, source in zip(shown, found, strict=True) if source is not None}
        for ranking in rankings:
            gathered, window = ranking.gathered, ranking.gathered.window
            page = [
                (row, candidate, score)
                for row, score in ranking.page
                if (candidate := gathered.candidates[row]) in sources
            ]
            texts = [gathered.index.fields.text_of(sources[c]) for _, c, _ in page]
            profiles = (candidate.profile for _, candidate, _ in page)
            can_tell = needs_sources and gathered.index.shows_its_text
            is_sound = not can_tell or all(map(profile_format.describes, profiles, texts))
            if not is_sound and not gathered.is_checked:  # another program has edited a document
                yield from self._pages(
                    [self._rank(self._gatherer.checked(gathered), options)], options
                )
                continue
            explanations: Sequence[Explanation | None] = [None] * len(page)
            if options.explain:
                rows = [row for row, _, _ in page]
                explanations = explain(
                    window.query.text, ranking.scoring, rows, texts, window.model
                )
            yield [
                Hit(c.id, score, sources[c], explanation, c.home)
                for (_, c, score), explanation in zip(page, explanations, strict=True)
            ]
