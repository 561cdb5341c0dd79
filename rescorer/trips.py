"""The two trips to the engine: profiles of the top k, then the documents of one page."""

import warnings
from collections.abc import Collection, Sequence
from typing import Any, NamedTuple

from senserank.engine.cluster import Cluster
from senserank.engine.errors import EngineError
from senserank.engine.searching import EngineHit, count, search_all, search_whole
from senserank.mappings.enrichment import ours_in, theirs_in
from senserank.mappings.fields import PROFILE_FIELD, Source

MAX_WINDOW = 10_000  # the engine's default limit on one page
MOST_IDS_ON_HEAP = 200_000
_ROOM_PER_ID = 2


class Candidate(NamedTuple):
    home: str  # its index
    id: str
    profile: str  # empty if it has none
    engine_score: float


class Trips:
    def __init__(self, cluster: Cluster, index: str) -> None:
        self._cluster, self._index = cluster, index
        # Ids from doc values make the trip three times quicker, for up to 50 bytes of the engine's
        # heap per document.
        self._ids_from_doc_values = count(cluster, index) <= MOST_IDS_ON_HEAP
        warnings.filterwarnings("ignore", "Loading the fielddata on the _id field")

    def candidates(self, queries: Sequence[Any], window: int) -> list[list[Candidate]]:
        from_doc_values = self._ids_from_doc_values
        wanted: dict[str, Any] = (
            {"stored_fields": "_none_", "docvalue_fields": ["_id", PROFILE_FIELD]}
            if from_doc_values
            else {"_source": False, "docvalue_fields": [PROFILE_FIELD]}
        )
        bodies = [
            {"query": q, "size": window, "track_total_hits": False, **wanted} for q in queries
        ]
        try:
            results = search_all(self._cluster, self._index, bodies)
        except EngineError as error:
            if not from_doc_values or "id_field_data" not in str(error):
                raise
            self._ids_from_doc_values = False  # this cluster forbids them
            return self.candidates(queries, window)
        return [
            [
                Candidate(
                    hit.index,
                    hit.id or hit.fields["_id"][0],
                    hit.fields.get(PROFILE_FIELD, [""])[0],
                    hit.score or 0,
                )
                for hit in hits
            ]
            for hits in results
        ]

    def sources(self, candidates: Sequence[Candidate]) -> list[Source | None]:
        """Without our object. None for a document deleted since the first trip."""
        found = self.by_id({candidate.id for candidate in candidates})
        return [_source_of(candidate, found.get(candidate.id, [])) for candidate in candidates]

    def by_id(self, ids: Collection[str]) -> dict[str, list[EngineHit]]:
        """An id may be in several indexes of an alias, or under several routings."""
        listed, step = list(ids), MAX_WINDOW // _ROOM_PER_ID
        found: dict[str, list[EngineHit]] = {}
        # A search, unlike a multi-get, finds documents whatever their routing.
        for page in (listed[at : at + step] for at in range(0, len(listed), step)):
            for size in (_ROOM_PER_ID * len(page), MAX_WINDOW):
                body = {"query": {"ids": {"values": page}}, "size": size, "track_total_hits": False}
                if len(hits := search_whole(self._cluster, self._index, body)) < size:
                    break
            for hit in hits:
                found.setdefault(hit.id, []).append(hit)
        return found


def _source_of(candidate: Candidate, hits: list[EngineHit]) -> Source | None:
    sources = [hit.source for hit in hits if hit.index == candidate.home]
    if len(sources) > 1:
        sources.sort(key=lambda source: ours_in(source).profile.rstrip("=") != candidate.profile)
    return theirs_in(sources[0]) if sources else None
