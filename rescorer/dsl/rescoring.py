"""One search, rescored.

The window is the engine's first hits whatever page is asked for, and those beyond it keep the
engine's order. So pages neither repeat nor skip a hit.
"""

import math
import time
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import msgspec
import numpy as np
from xxhash import xxh3_64_hexdigest

from senserank.engine import wire
from senserank.mappings import profile_format
from senserank.mappings.enrichment import fresh_profiles
from senserank.rescorer.doubting import doubtful
from senserank.rescorer.dsl.boosts import Combination, combine
from senserank.rescorer.dsl.catalog import Target
from senserank.rescorer.dsl.explanations import explanation_tree
from senserank.rescorer.dsl.fetching import Envelope, Found, Moved, Shown, Trips, needs_query
from senserank.rescorer.dsl.formatting import is_on
from senserank.rescorer.dsl.plans import Declined, Headers, Plan, Refused
from senserank.rescorer.dsl.request import BESIDES, Search
from senserank.rescorer.dsl.widening import widen
from senserank.rescorer.dsl.words import Words, phrase_query
from senserank.rescorer.explaining import Explanation, explain
from senserank.semantics.arrays import Floats
from senserank.semantics.measures.comparison import Scoring
from senserank.semantics.profiles import Text
from senserank.semantics.queries import (
    MAX_QUERY_CHARACTERS,
    Query,
    is_short_as_a_name,
    read_queries,
)
from senserank.semantics.ranking.scoring import BLEND
from senserank.semantics.ranking.window import Window

ABOUT_OUR_IDS = "Loading the fielddata on the _id field"  # a warning that the caller didn't cause

_WORDS, _WEIGHTED, _PHRASE = "senserank-words", "senserank-weighted", "senserank-phrase"
_ATTEMPTS = 3


@dataclass(frozen=True)
class Rescored:
    answer: dict[str, Any]
    headers: Headers
    explanations: list[Explanation]  # of its first hits, if they were asked for
    kept_order: str | None = None  # the reason, if it was only widened


class Rescoring:
    def __init__(self, search: Search, target: Target, window: int, widens: bool) -> None:
        self._search, self._target, self._size = search, target, window
        self._started = time.monotonic()
        if target.schema.has_search_pipeline:
            raise Declined("search-pipeline")
        self._words = words = Words(search.body.get("query"), target.schema)
        if len(words.text) > MAX_QUERY_CHARACTERS:
            raise Declined("too-long")
        by_index = "indices_boost" in search.body
        self._reading: object = None
        self._reach = math.inf if by_index else words.reach
        has_others, weighted = words.has_others or by_index, None
        self._named = {_WORDS: words.plain} if has_others or words.has_boosts else {}
        if has_others and words.has_boosts:
            weighted = Words(search.body["query"], target.schema, keeps_boosts=True)
            self._named[_WEIGHTED] = weighted.plain
        if is_short_as_a_name(words.text):
            self._named[_PHRASE] = phrase_query(words.text, words.fields)
        if widens:
            widen(words, weighted, self._query, target.stored.model)

    def _read(self) -> None:
        if self._reading is None:
            self._reading = next(read_queries([self._words.text], self._target.stored.model))

    @property
    def _query(self) -> Query:
        self._read()
        if not isinstance(self._reading, Query) or not len(self._reading.terms):
            raise Declined("no-words")
        return self._reading

    def in_the_engines_order(self) -> Plan[Rescored]:
        """A widened search must match the same documents however it is sorted or counted."""
        search = self._search
        envelope = yield from Trips(search, {}, False, False).rest(search.start, search.size)
        return Rescored(envelope.members, envelope.headers, [], search.keeps_order)

    def run(self, may_use_doc_values: bool) -> Plan[Rescored]:
        search = self._search
        # Replicas differ in their scores and ties, so all trips and pages keep to the same ones.
        same_copies = {"preference": xxh3_64_hexdigest(self._words.text.encode())}
        trips = Trips(
            search,
            {} if "pit" in search.body else same_copies,
            by_doc_values=may_use_doc_values and "collapse" not in search.body,
            resends=needs_query(search),
        )
        for _ in range(_ATTEMPTS):
            try:
                return (yield from self._attempt(trips))
            except Moved:
                pass
            except Refused as error:  # some queries make the engine fail without stored fields
                if error.reply.status != 500 or not trips.by_doc_values:
                    raise
            trips = replace(trips, by_doc_values=False, resends=True)
        raise Declined("documents-changing")

    def _attempt(self, trips: Trips) -> Plan[Rescored]:
        search, end = self._search, self._search.start + self._search.size
        beyond = max(search.start, self._size)
        first = trips.window(self._size, self._named, self._read)
        tail: list[Any] = []
        if end > beyond or search.has_any(BESIDES):
            (_, found), envelope = yield [first, trips.rest(beyond, max(end - beyond, 0))]
            trips.check_apart(found, envelope)
            tail = envelope.hits(list[msgspec.Raw])
        else:
            envelope, found = yield from first
        query = self._query
        if not found:
            return self._rescored(envelope, tail, None, [])

        by_query = self._engine_scores(found)
        window, profiles = yield from self._window(trips, query, found, by_query[1])
        scoring = BLEND.score(window, self._target.leading.weights)
        combination = combine(by_query, self._reach, scoring, window)
        scores = combination.scores
        rows = np.argsort(-scores, kind="stable")[search.start : end].tolist()
        hits = yield from trips.page([found[row] for row in rows])
        page: list[dict[str, Any]] = [
            hit | {"_score": score} for hit, score in zip(hits, scores[rows].tolist(), strict=True)
        ]
        explanations = []
        if rows and is_on(search.body.get("explain")):
            texts = yield from self._texts(trips, [found[row] for row in rows])
            explanations = yield partial(self._explained, scoring, rows, texts, profiles)
            _add_trees(page, explanations, combination, rows)
        return self._rescored(envelope, [*page, *tail], float(scores.max()), explanations)

    def _engine_scores(self, found: list[Found]) -> tuple[Floats, Floats, Floats]:
        """That of the whole query, that of its words alone, and that with their boosts."""
        engine = np.array([hit.score for hit in found], float)
        if not (
            np.isfinite(engine).all() and engine[-1] >= 0 and (engine[:-1] >= engine[1:]).all()
        ):
            raise Declined("search-pipeline")  # something else has ordered them

        def named(name: str, otherwise: Floats) -> Floats:
            if name not in self._named:
                return otherwise
            matched = (hit.matched_queries for hit in found)
            scores = np.array(
                [m.get(name, 0) if isinstance(m, dict) else 0 for m in matched], float
            )
            return np.nan_to_num(scores, posinf=0)

        plain = named(_WORDS, engine)
        return engine, plain, named(_WEIGHTED, plain)

    def _window(
        self, trips: Trips, query: Query, found: list[Found], plain: Floats
    ) -> Plan[tuple[Window, list[str]]]:
        stored, profiles = self._target.stored, [hit.profile for hit in found]
        quoting = None
        if _PHRASE in self._named:
            quoting = np.array([_PHRASE in (hit.matched_queries or ()) for hit in found], np.int64)

        def refreshed(rows: list[int]) -> Plan[Window]:
            if rows:
                texts = yield from self._texts(trips, [found[row] for row in rows])
                fresh = yield partial(fresh_profiles, [profiles[r] for r in rows], texts, stored)
                for row, profile in zip(rows, fresh, strict=True):
                    profiles[row] = profile
            decoded = profile_format.decode(profiles, stored.model)
            return Window(query, decoded, stored.model, quoting)

        stamp = profile_format.stamp(stored.id)
        stale = [row for row, profile in enumerate(profiles) if not profile.startswith(stamp)]
        window = yield from refreshed(stale)
        doubted = [row for row in doubtful(plain, window) if row not in stale]
        if doubted := [row for row in doubted if found[row].version > 1]:  # else never edited
            window = yield from refreshed(doubted)
        return window, profiles

    def _texts(self, trips: Trips, hits: list[Found]) -> Plan[list[Text]]:
        """As far as the caller may read them."""
        sources = yield from trips.sources(hits)
        fields = (self._target.fields_of(hit.index) for hit in hits)
        return [own.text_of(source) for own, source in zip(fields, sources, strict=True)]

    def _explained(
        self, scoring: Scoring, rows: list[int], texts: list[Text], profiles: list[str]
    ) -> list[Explanation]:
        explanations = explain(self._query.text, scoring, rows, texts, self._target.stored.model)
        # Where the caller can't read all the text, even which words it has must not show.
        return [
            item
            if profile_format.describes(profiles[row], text)
            else replace(item, matches=[], wf=None)
            for item, row, text in zip(explanations, rows, texts, strict=True)
        ]

    def _rescored(
        self,
        envelope: Envelope,
        hits: list[Any],
        top: float | None,
        explanations: list[Explanation],
    ) -> Rescored:
        answer: dict[str, Any] = dict(envelope.members)
        answer.pop("terminated_early", None)  # only a trip for no hits does so
        answer["took"] = int(1000 * (time.monotonic() - self._started))
        answer["hits"] = {**envelope.about_hits, "max_score": top, "hits": hits}
        headers = [pair for pair in envelope.headers if ABOUT_OUR_IDS not in pair[1]]
        return Rescored(answer, headers, explanations)


def _add_trees(
    page: list[Shown], explanations: list[Explanation], combination: Combination, rows: list[int]
) -> None:
    for hit, explanation, row in zip(page, explanations, rows, strict=True):
        tree = explanation_tree(explanation, combination, row, hit.get("_explanation"))
        hit["_explanation"] = msgspec.Raw(wire.encode(tree))
