"""Which model goes with a search. Indexes are found as the caller; only the store is read as us."""

import threading
import time
from collections.abc import Hashable, Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any
from urllib.parse import quote

from cachetools import LRUCache

from senserank.engine import wire
from senserank.engine.cluster import Cluster
from senserank.mappings import profile_format
from senserank.mappings.enrichment import IS_ENRICHED, fresh_profiles
from senserank.mappings.fields import Fields
from senserank.mappings.store import Record, Store, StoredModel
from senserank.rescorer.dsl.plans import Call, Declined, Plan, ask
from senserank.rescorer.dsl.schema import FACTS, Schema
from senserank.rescorer.trips import MOST_IDS_ON_HEAP
from senserank.semantics.profiles import Text
from senserank.semantics.queries import Query, read_queries
from senserank.semantics.ranking.scoring import BLEND
from senserank.semantics.ranking.window import Window

FRESH_SECONDS = 5  # so a new model is in use this soon
_ABSENT_SECONDS = 1
_MOST_INDEXES = 20
_MOST_MODELS = 32  # they are mapped, not loaded
_SCOPE = ("ignore_unavailable", "allow_no_indices", "expand_wildcards")
_ENRICHED_INDEXES = {
    "query": IS_ENRICHED,
    "terminate_after": 1,
    "aggs": {
        "of": {"terms": {"field": "_index", "size": _MOST_INDEXES, "order": {"_key": "desc"}}}
    },
}


@dataclass(frozen=True)
class Target:
    """The indexes of one search. The last by name, as after a rollover, lends its model."""

    records: dict[str, Record]
    stored: StoredModel
    is_small: bool
    schema: Schema

    @property
    def leading(self) -> Record:
        return next(iter(self.records.values()))

    def fields_of(self, index: str) -> Fields:
        return self.records.get(index, self.leading).fields


class Catalog:
    """Safe to share between threads."""

    def __init__(self, cluster: Cluster) -> None:
        self._cluster = cluster
        self._targets: LRUCache[Hashable, tuple[float, Target | None]] = LRUCache(4096)
        self._models: LRUCache[str, StoredModel] = LRUCache(_MOST_MODELS)
        self._lock, self._loading = threading.Lock(), threading.Lock()

    def target(
        self, path: str, parameters: Mapping[str, str], pit: Any, caller: Hashable
    ) -> Plan[Target]:
        scope = {name: parameters[name] for name in _SCOPE if name in parameters}
        key = (path, *scope.items(), str(pit), caller)
        with self._lock:
            until, target = self._targets.get(key, (0.0, None))
            if target and until <= time.monotonic():  # others go on with it while we look
                self._targets[key] = time.monotonic() + _ABSENT_SECONDS, target
        if until <= time.monotonic():
            target = yield from self.look(path, scope, pit)
            with self._lock:
                seconds = FRESH_SECONDS if target else _ABSENT_SECONDS
                self._targets[key] = time.monotonic() + seconds, target
        if target is None:
            raise Declined("not-enriched")
        return target

    def look(self, path: str, scope: dict[str, str], pit: Any = None) -> Plan[Target | None]:
        """Also shows that the caller may search here."""
        body = {"size": 0} | ({"pit": pit} if pit else {})
        reply = yield from ask(path, scope, body | _ENRICHED_INDEXES)
        buckets = wire.decode(reply.body).get("aggregations", {}).get("of", {}).get("buckets")
        records = buckets and (yield partial(self.records, [item["key"] for item in buckets]))
        if not records:
            return None
        index, record = next(iter(records.items()))
        stored = yield partial(self.model, index, record)
        reply = yield from ask(path, scope, body | {"track_total_hits": MOST_IDS_ON_HEAP})
        total = wire.decode(reply.body)["hits"]["total"]["value"]
        names = [*{name: None for record in records.values() for name in record.fields.names}]
        place = quote(",".join(records), safe=",")
        reply = yield Call(f"/{place}", {"filter_path": FACTS}, None, "GET")
        facts = wire.decode(reply.body) if reply.status == 200 else None
        schema = Schema.of(names, facts.values()) if facts else Schema(tuple(names))
        return Target(records, stored, total < MOST_IDS_ON_HEAP, schema)

    def records(self, indexes: list[str]) -> dict[str, Record]:
        found = ((name, Store(self._cluster, name).record_named(name)) for name in indexes)
        return {name: record for name, record in found if record}

    def model(self, index: str, record: Record) -> StoredModel:
        if stored := self._loaded(record.model):
            return stored
        with self._loading:  # whoever waited here finds it loaded
            stored = self._loaded(record.model) or _warmed(
                Store(self._cluster, index).load_model(record.model)
            )
            with self._lock:
                self._models[record.model] = stored
        return stored

    def _loaded(self, model_id: str) -> StoredModel | None:
        with self._lock:
            return self._models.get(model_id)

    def warm_up(self) -> None:
        """With any model, so that the first search need not wait for compiled code."""
        store = Store(self._cluster, "")
        found = self._cluster.get(store.name, "_search", size="1000", _source="false")
        ids = (hit["_id"].partition(":") for hit in found["hits"]["hits"]) if found else ()
        names = [name for kind, _, name in ids if kind == "index"]
        for index, record in self.records(names[-1:]).items():
            self.model(index, record)


def _warmed(stored: StoredModel) -> StoredModel:
    text, model = "the river bank", stored.model
    profiles = profile_format.decode(fresh_profiles([""], [Text("", text)], stored), model)
    for query in read_queries([text], model):
        if isinstance(query, Query):
            BLEND.score(Window(query, profiles, model), {})
    return stored
