"""The two trips to the engine: profiles of the top k, then the documents of one page."""

import warnings
from collections.abc import Collection, Sequence
from typing import Any, NamedTuple

from senserank.engine.cluster import Cluster
from senserank.engine.errors import EngineError
from senserank.engine.searching import count, search_all
from senserank.mappings.fields import OUR_OBJECT, PROFILE_FIELD, Source

MAX_WINDOW = 10_000  # the engine's default limit on one page
_MOST_IDS_ON_HEAP = 1_000_000


class Candidate(NamedTuple):
    id: str
    profile: str  # empty if it has none
    engine_score: float


class Trips:
    def __init__(self, cluster: Cluster, index: str) -> None:
        self._cluster, self._index = cluster, index
        # Ids from doc values make the trip three times quicker, for up to 50 bytes of the engine's
        # heap per document.
        self._ids_from_doc_values = count(cluster, index) <= _MOST_IDS_ON_HEAP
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
                    hit.id or hit.fields["_id"][0],
                    hit.fields.get(PROFILE_FIELD, [""])[0],
                    hit.score or 0,
                )
                for hit in hits
            ]
            for hits in results
        ]

    def sources(self, ids: Collection[str]) -> dict[str, Source]:
        """Without our object, and without documents deleted since the first trip."""
        listed = list(ids)
        # A search, unlike a multi-get, finds documents whatever their routing.
        pages = [listed[at : at + MAX_WINDOW] for at in range(0, len(listed), MAX_WINDOW)]
        bodies = [{"query": {"ids": {"values": page}}, "size": len(page)} for page in pages]
        return {
            hit.id: {name: value for name, value in hit.source.items() if name != OUR_OBJECT}
            for hits in search_all(self._cluster, self._index, bodies)
            for hit in hits
        }
